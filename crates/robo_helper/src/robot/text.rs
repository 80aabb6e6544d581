//! Calls and values, written for people to read.

use serde_json::Value;

/// A call on one line, such as `go_to({'object': 'blue block'})`.
pub fn describe_call(name: &str, args: &Value) -> String {
    format!("{}({})", name.escape_debug(), describe_value(args))
}

/// Makes `text` safe to show in a terminal, by escaping control characters and cutting it short.
pub fn printable(text: &str) -> String {
    const MOST_CHARS: usize = 500;
    let mut line = String::new();
    for character in text.chars().take(MOST_CHARS) {
        if character.is_control() {
            line.extend(character.escape_debug());
        } else {
            line.push(character);
        }
    }
    if text.chars().nth(MOST_CHARS).is_some() {
        line += "...";
    }
    line
}

fn describe_value(value: &Value) -> String {
    match value {
        Value::String(text) => quoted(text),
        Value::Array(items) => format!("[{}]", list_or(items.iter().map(describe_value), "")),
        Value::Object(fields) => {
            let field =
                |(key, value): (&String, _)| format!("{}: {}", quoted(key), describe_value(value));
            format!("{{{}}}", list_or(fields.iter().map(field), ""))
        }
        other => other.to_string(),
    }
}

/// Quotes and escapes `text`, because an app chooses this text and it ends up on the learner's
/// terminal.
pub(super) fn quoted(text: &str) -> String {
    format!("'{}'", text.escape_debug())
}

/// The items with commas between them, or `empty` if there are none.
pub(super) fn list_or(items: impl Iterator<Item = impl Into<String>>, empty: &str) -> String {
    let list = items
        .map(Into::into)
        .reduce(|list, item| list + ", " + &item);
    list.unwrap_or_else(|| empty.into())
}
