//! The client's own log of the lines that it has sent and received, for servers that keep none.

use serde_json::{Value, json};

const MAX_ENTRIES: usize = 1_000;
const MAX_LOGGED_BYTES: usize = 2_000;

#[derive(Default)]
pub(super) struct WireLog(Vec<Value>);

impl WireLog {
    /// Adds a line, and drops the oldest if the log is full. `direction` is `in` for a line to the
    /// server, and `out` for a line from it.
    pub(super) fn push(&mut self, direction: &str, line: &[u8]) {
        if self.0.len() == MAX_ENTRIES {
            self.0.remove(0);
        }
        let mut text = String::from_utf8_lossy(line).into_owned();
        if text.len() > MAX_LOGGED_BYTES {
            text = envelope(line).unwrap_or(text);
            text.truncate(text.floor_char_boundary(MAX_LOGGED_BYTES));
        }
        self.0
            .push(json!({"version": 1, "direction": direction, "text": text, "bytes": line.len()}));
    }

    pub(super) fn entries(&self) -> &[Value] {
        &self.0
    }
}

/// Only the id and the method of a long message. Cutting off its end would often lose them.
fn envelope(line: &[u8]) -> Option<String> {
    let mut message: Value = serde_json::from_slice(line).ok()?;
    message
        .as_object_mut()?
        .retain(|key, _| key == "id" || key == "method");
    Some(message.to_string())
}
