//! One HTTP response, as the kit's `http-request` passes it on: a body, or a stream of events.

use crate::json::{self, MAX_MESSAGE_BYTES};
use crate::outcome::NoReply;
use crate::record::MAX_KEPT_BYTES;
use mcp_lab::ipc::{self, http::Head, http::Request};
use mcp_lab::process::{ChildProcess, PipeError};
use std::collections::VecDeque;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

/// An event of a stream, or the whole of any other body.
#[derive(Default, PartialEq)]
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

pub struct Response {
    pub status: u16,
    headers: Vec<(String, String)>,
    /// If this response resumes a stream, this is the id of the last event before it.
    pub resumed_from: Option<String>,
    pub last_event: Option<String>,
    /// How long the server asks us to wait before we resume a stream.
    pub retry: Duration,
    /// What a stream has sent since its last whole event, as evidence.
    pub since_event: Vec<u8>,
    process: ChildProcess,
    unread: VecDeque<u8>,
    line: Vec<u8>,
    after_return: bool,
    event: Event,
    has_ended: bool,
}

impl Response {
    pub fn to(program: &Path, request: &Request, deadline: Instant) -> Result<Response, NoReply> {
        let process = ChildProcess::spawn(Command::new(program));
        let mut process = process.map_err(|error| {
            NoReply::CannotContinue(format!("cannot start {}: {error}", program.display()))
        })?;
        let _ = process.write_all(ipc::encode(request).as_bytes(), deadline);
        let mut unread = Vec::new();
        let end = loop {
            if let Some(end) = unread.iter().position(|byte| *byte == b'\n') {
                break end;
            }
            unread.extend(process.read(deadline).map_err(|_| NoReply::Silence)?);
        };
        let head = ipc::decode(&unread[..=end]).ok_or(NoReply::Silence)?;
        match head {
            Head::Unreachable(why) => Err(NoReply::Unreachable(format!(
                "cannot reach the server: {why}. Check the address, and that it is running"
            ))),
            Head::Dropped(why) => Err(NoReply::ResponseEnded(format!(
                "the connection gave no HTTP response ({why})"
            ))),
            Head::Arrived { status, headers } => Ok(Response {
                status,
                headers,
                resumed_from: None,
                last_event: None,
                retry: Duration::from_millis(100),
                since_event: Vec::new(),
                process,
                unread: unread.split_off(end + 1).into(),
                line: Vec::new(),
                after_return: false,
                event: Event::default(),
                has_ended: false,
            }),
        }
    }

    /// Returns a header's value. `name` must be in lower case.
    pub fn header(&self, name: &str) -> Option<&str> {
        let found = self.headers.iter().find(|(own, _)| own == name);
        found.map(|(_, value)| value.as_str())
    }

    pub fn media_type(&self) -> String {
        let given = self.header("content-type").unwrap_or_default();
        given
            .split(';')
            .next()
            .unwrap_or_default()
            .trim()
            .to_lowercase()
    }

    pub fn is_stream(&self) -> bool {
        self.media_type() == "text/event-stream"
    }

    pub fn head(&self) -> String {
        format!("{} {}", self.status, self.media_type())
            .trim_end()
            .into()
    }

    /// Whether a message has come whole, and lacks the empty line that would end its event.
    pub fn has_unended_event(&self) -> bool {
        let last_line = self.line.strip_prefix(b"data:").unwrap_or_default();
        let data = [&self.event.data, last_line].concat();
        !data.trim_ascii().is_empty() && !json::is_unfinished_message(&data)
    }

    /// The next event, or the whole of any other body. `None` at the end.
    pub fn next(&mut self, deadline: Instant) -> Result<Option<Event>, NoReply> {
        let is_stream = self.is_stream();
        while !self.has_ended {
            if is_stream && let Some(event) = self.next_buffered() {
                return Ok(Some(event));
            } else if self.unread.len() + self.line.len() + self.event.data.len()
                > MAX_MESSAGE_BYTES
            {
                return Err(json::too_long());
            }
            match self.process.read(deadline) {
                Ok(bytes) => self.unread.extend(bytes),
                Err(PipeError::Deadline) => return Err(NoReply::Silence),
                Err(_) => self.has_ended = true,
            }
        }
        let data = Vec::from(std::mem::take(&mut self.unread));
        let has_failed = |status: ExitStatus| !status.success();
        if !is_stream && self.process.exit_status(deadline).is_some_and(has_failed) {
            return Err(NoReply::ResponseEnded(format!(
                "the body of the response ({}) broke off, or could not be decoded",
                self.head()
            )));
        }
        Ok((!data.is_empty()).then(|| Event {
            data,
            ..Event::default()
        }))
    }

    /// A line ends at a return, a newline or the two together, and an event at an empty line.
    fn next_buffered(&mut self) -> Option<Event> {
        while let Some(byte) = self.unread.pop_front() {
            let after_return = std::mem::replace(&mut self.after_return, byte == b'\r');
            if self.since_event.len() < MAX_KEPT_BYTES {
                self.since_event.push(byte);
            }
            match byte {
                b'\n' if after_return => {}
                b'\n' | b'\r' if self.line.is_empty() => {
                    if self.event != Event::default() {
                        // An event that is cut off before its end has not been received.
                        self.last_event = self.event.id.clone().or(self.last_event.take());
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
            b"retry" => self.retry = text().parse().map_or(self.retry, Duration::from_millis),
            _ => {}
        }
    }
}
