//! The headers of a request in the modern revision, most of which mirror a part of its body.

use super::http::header;
use super::request::{MODERN, VERSION_KEY};
use super::{RuleResult, schema};
use serde_json::Value;
use std::collections::HashSet;

pub const ACCEPT: &str = "application/json, text/event-stream";
const ANNOTATION: &str = "x-mcp-header";

/// Returns the name of each header that mirrors this request, and its value before any encoding.
fn mirrored(request: &Value) -> impl Iterator<Item = (&'static str, &str)> {
    let params = &request["params"];
    let method = request["method"].as_str();
    let version = params["_meta"][VERSION_KEY].as_str().or(Some(MODERN));
    let name = match method {
        Some("tools/call" | "prompts/get") => params["name"].as_str(),
        Some("resources/read") => params["uri"].as_str(),
        _ => None,
    };
    let all = [
        ("MCP-Protocol-Version", version),
        ("Mcp-Method", method),
        ("Mcp-Name", name),
    ];
    all.into_iter()
        .filter_map(|(name, value)| Some((name, value?)))
}

/// Returns the headers of the POST that carries this request, except for those of [`for_arguments`].
pub fn for_request(request: &Value) -> Vec<(String, String)> {
    let fixed = [("Accept", ACCEPT), ("Content-Type", "application/json")];
    let all = fixed.into_iter().chain(mirrored(request));
    all.map(|(name, value)| (name.into(), encode(value)))
        .collect()
}

/// Returns the `Mcp-Param-…` headers that a call with these arguments must have.
pub fn for_arguments(input_schema: &Value, arguments: &Value) -> Vec<(String, String)> {
    let mut headers = Vec::new();
    for (key, parameter) in input_schema["properties"].as_object().into_iter().flatten() {
        let argument = &arguments[key];
        headers.extend(for_arguments(parameter, argument));
        if let Some(name) = parameter[ANNOTATION].as_str()
            && !argument.is_null()
        {
            let text = argument.as_str().map_or(argument.to_string(), String::from);
            headers.push((format!("Mcp-Param-{name}"), encode(&text)));
        }
    }
    headers
}

/// Judges the headers of a client's POST. Returns the name of the first that is missing or wrong.
pub fn first_wrong(headers: &[(String, String)], request: &Value) -> Option<&'static str> {
    let media_types = |name: &str| -> Vec<String> {
        let lines = headers.iter();
        let lines = lines.filter(|(own, _)| own.eq_ignore_ascii_case(name));
        let entries = lines.flat_map(|(_, value)| value.split(','));
        let names = entries.filter_map(|entry| entry.split(';').next());
        names.map(|name| name.trim().to_lowercase()).collect()
    };
    let accepted = media_types("Accept");
    let is_accepted = |wanted: &str| accepted.iter().any(|own| own == wanted);
    if !ACCEPT.split(", ").all(is_accepted) {
        return Some("Accept");
    } else if media_types("Content-Type") != ["application/json"] {
        return Some("Content-Type");
    }
    let is_right = |name: &str, value: &str| {
        header(headers, name).is_some_and(|given| {
            given == encode(value) || name == "Mcp-Name" && given == in_base64(value)
        })
    };
    let (name, _) = mirrored(request).find(|(name, value)| !is_right(name, value))?;
    Some(name)
}

/// Returns a text as a header's value, which is in Base64 only if the text could not arrive as it is.
pub fn encode(text: &str) -> String {
    let is_plain = text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) && text.trim() == text;
    let looks_encoded = text.starts_with("=?base64?") && text.ends_with("?=");
    match is_plain && !looks_encoded {
        true => text.into(),
        false => in_base64(text),
    }
}

/// Returns a text in the form `=?base64?…?=`. This uses no crate, because every learner compiles it
/// before their first verdict.
pub fn in_base64(text: &str) -> String {
    const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let mut letters = String::new();
    for chunk in text.as_bytes().chunks(3) {
        let mut bytes = [0; 4];
        bytes[1..=chunk.len()].copy_from_slice(chunk);
        let bits = u32::from_be_bytes(bytes) as usize;
        letters.extend((0..4).map(|place| match place <= chunk.len() {
            true => char::from(DIGITS[(bits >> (18 - 6 * place)) & 63]),
            false => '=',
        }));
    }
    format!("=?base64?{letters}?=")
}

/// Whether HTTP allows this character in a header's name, or in a value that has no quotes.
pub fn is_token_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c)
}

/// Judges each `x-mcp-header` in a tool's input schema, which is found at `path`.
pub fn annotations(input_schema: &Value, path: &str) -> Vec<RuleResult> {
    let mut names = HashSet::new();
    let mut results = Vec::new();
    for part in schema::parts(input_schema, path) {
        let Some(header) = part.schema.get(ANNOTATION) else {
            continue;
        };
        let name = header.as_str().unwrap_or_default();
        let is_forbidden = |kind| schema::allows_type(part.schema, kind);
        let fault = if !part.is_property {
            Some("is not reached through `properties` alone".into())
        } else if name.is_empty() || !name.chars().all(is_token_char) {
            Some(format!("is {header}, which can't be the name of a header"))
        } else if !names.insert(name.to_lowercase()) {
            Some(format!("repeats the name {header}"))
        } else if ["number", "array", "object"].into_iter().any(is_forbidden) {
            Some(format!("is on a value of type {}", part.schema["type"]))
        } else {
            None
        };
        let fault = fault.map(|fault| format!("the one at {} {fault}", part.path));
        results.push(RuleResult::of("header-parameters", fault));
    }
    results
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn values_are_encoded_as_in_the_specifications_table() {
        for (text, value) in [
            ("us-west1", "us-west1"),
            ("Hello, 世界", "=?base64?SGVsbG8sIOS4lueVjA==?="),
            (" padded ", "=?base64?IHBhZGRlZCA=?="),
            ("line1\nline2", "=?base64?bGluZTEKbGluZTI=?="),
            ("=?base64?literal?=", "=?base64?PT9iYXNlNjQ/bGl0ZXJhbD89?="),
            ("=?base64?unclosed", "=?base64?unclosed"),
        ] {
            assert_eq!(encode(text), value);
        }
    }

    #[test]
    fn a_clients_headers_may_have_any_lawful_spelling() {
        let request = json!({"method": "tools/call", "params": {"name": "add"}});
        for (name, value, wrong) in [
            ("accept", "Text/Event-Stream;q=0.9,application/json", None),
            ("content-type", "application/json; charset=utf-8", None),
            ("MCP-NAME", "=?base64?YWRk?=", None),
            ("accept", "*/*", Some("Accept")),
            ("mcp-method", "TOOLS/CALL", Some("Mcp-Method")),
            ("mcp-name", "other", Some("Mcp-Name")),
        ] {
            let mut headers = for_request(&request);
            headers.retain(|(own, _)| !own.eq_ignore_ascii_case(name));
            headers.push((name.into(), value.into()));
            assert_eq!(first_wrong(&headers, &request), wrong, "{value}");
        }
    }
}
