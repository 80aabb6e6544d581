//! One HTTP response, as the kit's `http-request` passes it on: a body, or a stream of events.

use crate::json::{self, MAX_MESSAGE_BYTES};
use crate::outcome::NoReply;
use crate::wire::events::{Event, Reader};
use crate::wire::http::Head;
use mcp_lab::ipc::{self, http::Head as Start, http::Request};
use mcp_lab::process::{ChildProcess, PipeError};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::Instant;

pub struct Response {
    pub head: Head,
    /// If this response resumes a stream, this is the id of the last event before it.
    pub resumed_from: Option<String>,
    pub events: Reader,
    /// What has come of a body that is not a stream.
    body: Vec<u8>,
    process: ChildProcess,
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
            Start::Unreachable(why) => Err(NoReply::Unreachable(format!(
                "cannot reach the server: {why}. Check the address, and that it is running"
            ))),
            Start::Dropped(why) => Err(NoReply::ResponseEnded(format!(
                "the connection gave no HTTP response ({why})"
            ))),
            Start::Arrived { status, headers } => {
                let mut response = Response {
                    head: Head { status, headers },
                    resumed_from: None,
                    events: Reader::default(),
                    body: Vec::new(),
                    process,
                    has_ended: false,
                };
                response.take(&unread[end + 1..]);
                Ok(response)
            }
        }
    }

    fn take(&mut self, bytes: &[u8]) {
        match self.head.is_stream() {
            true => self.events.push(bytes),
            false => self.body.extend(bytes),
        }
    }

    /// The next event, or the whole of any other body. `None` at the end.
    pub fn next(&mut self, deadline: Instant) -> Result<Option<Event>, NoReply> {
        while !self.has_ended {
            if let Some(event) = self.events.next_event() {
                return Ok(Some(event));
            } else if self.body.len() + self.events.held_bytes() > MAX_MESSAGE_BYTES {
                return Err(json::too_long());
            }
            match self.process.read(deadline) {
                Ok(bytes) => self.take(&bytes),
                Err(PipeError::Deadline) => return Err(NoReply::Silence),
                Err(_) => self.has_ended = true,
            }
        }
        let data = std::mem::take(&mut self.body);
        let has_failed = |status: ExitStatus| !status.success();
        if !self.head.is_stream() && self.process.exit_status(deadline).is_some_and(has_failed) {
            return Err(NoReply::ResponseEnded(format!(
                "the body of the response ({}) broke off, or could not be decoded",
                self.head.summary()
            )));
        }
        Ok((!data.is_empty()).then(|| Event {
            data,
            ..Event::default()
        }))
    }

    /// Returns the first message of the response, or nothing if it has none.
    pub fn first_message(&mut self, deadline: Instant) -> Vec<u8> {
        let mut events = std::iter::from_fn(|| self.next(deadline).ok().flatten());
        events.find(Event::is_message).unwrap_or_default().data
    }
}
