//! One HTTP response, as the kit's `http-request` passes it on: a body, or a stream of events.

use crate::link::{Lost, MAX_MESSAGE_BYTES};
use mcp_lab::ipc::{self, http::Head, http::Request};
use mcp_lab::process::{ChildProcess, PipeError};
use std::collections::VecDeque;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

/// An event's id, and its data.
type Event = (Option<String>, Vec<u8>);

pub struct Response {
    pub status: u16,
    headers: Vec<(String, String)>,
    pub is_resumed: bool,
    pub last_event: Option<String>,
    /// How long the server asks us to wait before we take a stream up again.
    pub retry: Duration,
    /// The type of the last event that had one.
    pub event_type: String,
    process: ChildProcess,
    unread: VecDeque<u8>,
    line: Vec<u8>,
    after_return: bool,
    event: Event,
    has_ended: bool,
}

impl Response {
    pub fn to(program: &Path, request: &Request, deadline: Instant) -> Result<Response, Lost> {
        let process = ChildProcess::spawn(Command::new(program));
        let mut process = process.map_err(|error| {
            Lost::Obstacle(format!("cannot start {}: {error}", program.display()))
        })?;
        let _ = process.write_all(ipc::encode(request).as_bytes(), deadline);
        let mut unread = Vec::new();
        let end = loop {
            if let Some(end) = unread.iter().position(|byte| *byte == b'\n') {
                break end;
            }
            unread.extend(process.read(deadline).map_err(|_| Lost::Silence)?);
        };
        let head = ipc::decode(&unread[..=end]).ok_or(Lost::Silence)?;
        match head {
            Head::Unreachable(why) => Err(Lost::Obstacle(format!(
                "cannot reach the server: {why}. Check the address, and that it is running"
            ))),
            Head::Dropped(why) => Err(Lost::Ended(format!(
                "the connection gave no HTTP response ({why})"
            ))),
            Head::Arrived { status, headers } => Ok(Response {
                status,
                headers,
                is_resumed: request.method == "GET",
                last_event: None,
                retry: Duration::from_millis(100),
                event_type: String::new(),
                process,
                unread: unread.split_off(end + 1).into(),
                line: Vec::new(),
                after_return: false,
                event: Event::default(),
                has_ended: false,
            }),
        }
    }

    /// `name` is in lower case.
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

    /// The next event, or the whole of any other body. `None` at the end.
    pub fn next(&mut self, deadline: Instant) -> Result<Option<Event>, Lost> {
        let is_stream = self.is_stream();
        while !self.has_ended {
            if is_stream && let Some(event) = self.next_buffered() {
                return Ok(Some(event));
            } else if self.unread.len() + self.line.len() + self.event.1.len() > MAX_MESSAGE_BYTES {
                return Err(Lost::TooLong);
            }
            match self.process.read(deadline) {
                Ok(bytes) => self.unread.extend(bytes),
                Err(PipeError::Deadline) => return Err(Lost::Silence),
                Err(_) => self.has_ended = true,
            }
        }
        let body = Vec::from(std::mem::take(&mut self.unread));
        Ok((!body.is_empty()).then_some((None, body)))
    }

    pub fn ends_by(&mut self, deadline: Instant) -> bool {
        loop {
            match self.next(deadline) {
                Ok(Some(_)) => {}
                ending => return ending.is_ok(),
            }
        }
    }

    /// A line ends at a return, a newline or the two together, and an event at an empty line.
    fn next_buffered(&mut self) -> Option<Event> {
        while let Some(byte) = self.unread.pop_front() {
            let after_return = std::mem::replace(&mut self.after_return, byte == b'\r');
            match byte {
                b'\n' if after_return => {}
                b'\n' | b'\r' if self.line.is_empty() => {
                    if self.event != Event::default() {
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
        let (name, value) = (
            halves.next().unwrap_or_default(),
            halves.next().unwrap_or_default(),
        );
        let value = value.strip_prefix(b" ").unwrap_or(value);
        let text = || String::from_utf8_lossy(value).into_owned();
        match name {
            b"data" if self.event.1.is_empty() => self.event.1.extend(value),
            b"data" => self.event.1.extend(b"\n".iter().chain(value)),
            b"id" if !value.is_empty() => {
                (self.event.0, self.last_event) = (Some(text()), Some(text()))
            }
            b"event" => self.event_type = text(),
            b"retry" => self.retry = text().parse().map_or(self.retry, Duration::from_millis),
            _ => {}
        }
    }
}
