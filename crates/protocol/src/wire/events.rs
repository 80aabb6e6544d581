//! Reads an event stream, in any spelling that the standard for server-sent events allows.

use crate::json;
use std::collections::VecDeque;
use std::time::Duration;

/// How much of an unfinished event is kept as evidence.
const MAX_SHOWN_BYTES: usize = crate::record::MAX_KEPT_BYTES;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Event {
    pub id: Option<String>,
    /// What `event:` gave, if anything.
    pub kind: String,
    pub data: Vec<u8>,
}

impl Event {
    /// Whether the event carries an MCP message. An empty event does not, and nor does one of
    /// another kind, such as `ping`.
    pub fn is_message(&self) -> bool {
        ["", "message"].contains(&self.kind.as_str()) && !self.data.trim_ascii().is_empty()
    }
}

/// Takes the bytes of a stream as they arrive, and gives back its events.
#[derive(Default)]
pub struct Reader {
    /// The last id that a whole event had.
    pub last_id: Option<String>,
    /// How long the server asks a client to wait before it resumes the stream.
    pub retry: Option<Duration>,
    /// What has come since the last whole event, as evidence.
    pub since_event: Vec<u8>,
    unread: VecDeque<u8>,
    line: Vec<u8>,
    after_return: bool,
    event: Event,
}

impl Reader {
    pub fn push(&mut self, bytes: &[u8]) {
        self.unread.extend(bytes);
    }

    /// Returns how many bytes are held that no event has given back yet.
    pub fn held_bytes(&self) -> usize {
        self.unread.len() + self.line.len() + self.event.data.len()
    }

    /// Whether a message has come whole, and lacks the empty line that would end its event.
    pub fn has_unended_event(&self) -> bool {
        let last_line = self.line.strip_prefix(b"data:").unwrap_or_default();
        let data = [&self.event.data, last_line].concat();
        !data.trim_ascii().is_empty() && !json::is_unfinished_message(&data)
    }

    /// Returns the next whole event. A line ends at a return, a newline or the two together, and an
    /// event ends at an empty line.
    pub fn next_event(&mut self) -> Option<Event> {
        while let Some(byte) = self.unread.pop_front() {
            let after_return = std::mem::replace(&mut self.after_return, byte == b'\r');
            if self.since_event.len() < MAX_SHOWN_BYTES {
                self.since_event.push(byte);
            }
            match byte {
                b'\n' if after_return => {}
                b'\n' | b'\r' if self.line.is_empty() => {
                    if self.event != Event::default() {
                        // An event that is cut off before its end has not been received.
                        self.last_id = self.event.id.clone().or(self.last_id.take());
                        self.since_event.clear();
                        return Some(std::mem::take(&mut self.event));
                    }
                }
                b'\n' | b'\r' => self.take_field(),
                _ => self.line.push(byte),
            }
        }
        None
    }

    fn take_field(&mut self) {
        let line = std::mem::take(&mut self.line);
        let mut halves = line
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(&line)
            .splitn(2, |byte| *byte == b':');
        let name = halves.next().unwrap_or_default();
        let value = halves.next().unwrap_or_default();
        let value = value.strip_prefix(b" ").unwrap_or(value);
        let text = || String::from_utf8_lossy(value).into_owned();
        match name {
            b"data" if self.event.data.is_empty() => self.event.data.extend(value),
            b"data" => self.event.data.extend(b"\n".iter().chain(value)),
            b"id" if !value.is_empty() => self.event.id = Some(text()),
            b"event" => self.event.kind = text(),
            b"retry" => {
                self.retry = text()
                    .parse()
                    .ok()
                    .map(Duration::from_millis)
                    .or(self.retry)
            }
            _ => {}
        }
    }
}
