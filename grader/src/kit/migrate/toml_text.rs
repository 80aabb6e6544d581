//! Writes a `lesson.toml`. The `toml` crate's own writer would lengthen every learner's first
//! build, for the sake of a migration that few courses need.

use toml::{Table, Value};

/// The keys that a reader looks for first. The others follow in the order of the alphabet.
const FIRST_KEYS: [&str; 5] = ["version", "name", "title", "topic", "signature"];
/// The lists that are written as `[[exercise]]` and `[[stage]]`.
const SECTIONS: [&str; 2] = ["exercise", "stage"];

pub fn to_toml(table: &Table) -> String {
    let mut entries: Vec<(&String, &Value)> = table.iter().collect();
    entries.sort_by_key(|(key, _)| {
        FIRST_KEYS
            .iter()
            .position(|first| first == key)
            .unwrap_or(usize::MAX)
    });
    let mut keys = String::new();
    let mut sections = String::new();
    for (key, value) in entries {
        match value {
            Value::Array(items) if SECTIONS.contains(&key.as_str()) => {
                for section in items.iter().filter_map(Value::as_table) {
                    sections += &format!("\n[[{key}]]\n{}", to_toml(section));
                }
            }
            Value::Array(items) if key == "hints" => {
                let lines: String = items
                    .iter()
                    .map(|hint| format!("  {},\n", inline(hint)))
                    .collect();
                keys += &format!("hints = [\n{lines}]\n");
            }
            _ => keys += &format!("{key} = {}\n", inline(value)),
        }
    }
    keys + &sections
}

fn inline(value: &Value) -> String {
    match value {
        // TOML has all of JSON's escapes, and wants one more character escaped.
        Value::String(text) => serde_json::json!(text)
            .to_string()
            .replace('\x7f', "\\u007f"),
        Value::Integer(number) => number.to_string(),
        Value::Float(number) => format!("{number:?}"),
        Value::Boolean(flag) => flag.to_string(),
        Value::Datetime(time) => time.to_string(),
        Value::Array(items) => {
            let items: Vec<String> = items.iter().map(inline).collect();
            format!("[{}]", items.join(", "))
        }
        Value::Table(table) => {
            let pair = |(key, value)| format!("{key} = {}", inline(value));
            let pairs: Vec<String> = table.iter().map(pair).collect();
            format!("{{ {} }}", pairs.join(", "))
        }
    }
}
