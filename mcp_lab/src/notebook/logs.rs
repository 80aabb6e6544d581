//! Reading a server's logs, and showing what is in them.

use super::panel::{Panel, Piece, text};
use serde_json::Value;
use std::path::Path;

const CHARS_SHOWN: usize = 220;

impl Panel {
    /// Adds a table of the tool calls in a teaching server's log.
    pub(super) fn calls_logged_in(self, log: &Path) -> Panel {
        let calls = lines(log);
        let row = |call: &Value| {
            vec![
                cut(&call["id"].to_string()),
                cut(text(&call["name"])),
                cut(&call["arguments"].to_string()),
            ]
        };
        let purchases = calls
            .iter()
            .filter(|call| call["name"] == "place_purchase")
            .count();
        let count = format!(
            "Tool calls: {}. Purchases among them: {purchases}.",
            calls.len()
        );
        if calls.is_empty() {
            self.say(&count)
        } else {
            self.table(
                &["id", "tool", "arguments"],
                calls.iter().map(row).collect(),
            )
            .say(&count)
        }
    }
}

/// The JSON values in a log file, one for each line. A missing file has none.
pub(super) fn lines(log: &Path) -> Vec<Value> {
    let text = std::fs::read_to_string(log).unwrap_or_default();
    text.lines()
        .filter_map(|line| serde_json::from_str(line).ok())
        .collect()
}

/// Writes a message as JSON, with `jsonrpc`, `id` and `method` first. `Value` sorts its keys, which
/// would put them behind a long result.
pub(super) fn in_reading_order(message: &Value) -> String {
    let Some(fields) = message.as_object() else {
        return message.to_string();
    };
    let mut fields: Vec<_> = fields.iter().collect();
    fields.sort_by_key(|(key, _)| {
        ["jsonrpc", "id", "method"]
            .iter()
            .position(|first| first == key)
            .unwrap_or(3)
    });
    let fields: Vec<String> = fields
        .iter()
        .map(|(key, value)| format!("{}:{value}", Value::from(key.as_str())))
        .collect();
    format!("{{{}}}", fields.join(","))
}

/// Shows the start of some data, and says how much was left out.
pub(super) fn cut(data: &str) -> Piece {
    match data.char_indices().nth(CHARS_SHOWN) {
        Some((end, _)) => Piece::code(&data[..end]).then(Piece::prose(&format!(
            "(and {} more bytes)",
            data.len() - end
        ))),
        None => Piece::code(data),
    }
}
