// `primitive_for` has no near misses: its contract covers nine names and no others.

use mcp_lab::prelude::*;
use std::collections::HashSet;

/// A reason may cut a longer key short.
const LONGEST_KEY: usize = 40;

pub fn memory_schema_is_defined(_tool: &str) -> bool {
    true
}

pub fn validate_search_is_defined(_arguments: &Value) -> bool {
    true
}

pub fn validate_search_wording(arguments: &Value) -> Value {
    let query = is_text(&arguments["query"], 1000);
    let k = arguments.get("k").is_none_or(|k| is_whole(k, 50.0));
    names_a_fault(arguments, &[("query", query), ("k", k)])
}

pub fn validate_save_is_defined(_arguments: &Value) -> bool {
    true
}

pub fn validate_save_wording(arguments: &Value) -> Value {
    let importance = arguments.get("importance");
    let known = [
        ("text", is_text(&arguments["text"], 4000)),
        ("kind", is_kind(&arguments["kind"])),
        ("importance", importance.is_none_or(|n| is_whole(n, 10.0))),
    ];
    names_a_fault(arguments, &known)
}

pub fn validate_uri_is_defined(_uri: &str) -> bool {
    true
}

pub fn handle_save_is_defined(arguments: &Value, _number: u64) -> bool {
    keys(arguments).count() == 3 && is_memory(arguments)
}

pub fn handle_search_is_defined(matches: &[Value]) -> bool {
    are_entries(matches)
}

pub fn list_entries_is_defined(entries: &[Value]) -> bool {
    are_entries(entries)
}

pub fn read_entry_is_defined(entry: &Value) -> bool {
    are_entries(std::slice::from_ref(entry))
}

pub fn reflect_on_is_defined(_topic: &str, matches: &[Value]) -> bool {
    matches.len() <= 50 && are_entries(matches)
}

pub fn reflect_on_wording(topic: &str, _matches: &[Value]) -> Value {
    json!({"$prose": topic})
}

/// Of several arguments at fault, a reason may name any. `known` says which listed ones are valid.
fn names_a_fault(arguments: &Value, known: &[(&str, bool)]) -> Value {
    if !arguments.is_object() || keys(arguments).any(|key| key.len() > LONGEST_KEY) {
        return json!({"$contains": ""});
    }
    let invalid = known.iter().filter(|known| !known.1).map(|known| known.0);
    let unlisted = keys(arguments).filter(|key| known.iter().all(|known| known.0 != *key));
    let names: Vec<_> = invalid.chain(unlisted).collect();
    json!({"$names": names})
}

fn are_entries(entries: &[Value]) -> bool {
    let mut numbers = HashSet::new();
    entries.iter().all(|entry| {
        let id = entry["id"].as_str().unwrap_or("");
        let number = id.get(1..).and_then(|digits| digits.parse::<u64>().ok());
        number.is_some_and(|number| id == format!("m{number}") && numbers.insert(number))
            && keys(entry).count() == 4
            && is_memory(entry)
    })
}

fn is_memory(fields: &Value) -> bool {
    is_text(&fields["text"], 4000)
        && is_kind(&fields["kind"])
        && matches!(fields["importance"].as_u64(), Some(1..=10))
}

fn keys(object: &Value) -> impl Iterator<Item = &str> {
    let fields = object.as_object().into_iter().flatten();
    fields.map(|(key, _)| key.as_str())
}

fn is_text(value: &Value, most: usize) -> bool {
    let length = value.as_str().map_or(0, |text| text.chars().count());
    (1..=most).contains(&length)
}

fn is_kind(value: &Value) -> bool {
    matches!(value.as_str(), Some("episodic" | "semantic" | "procedural"))
}

fn is_whole(value: &Value, most: f64) -> bool {
    let number = value.as_f64().unwrap_or(0.0);
    number.fract() == 0.0 && (1.0..=most).contains(&number)
}
