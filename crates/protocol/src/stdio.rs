//! A server on stdio: bytes into messages, with the rules of framing judged on the way.

use crate::json::{self, MAX_MESSAGE_BYTES};
use crate::link::{Heard, Lost};
use crate::record::Record;
use mcp_lab::process::{ChildProcess, PipeError};
use serde_json::{Deserializer, Value};
use std::collections::VecDeque;
use std::ffi::OsString;
use std::process::Command;
use std::time::{Duration, Instant};

/// What a shell exits with when it can't run the program that it was given.
const NOT_RUNNABLE: [i32; 2] = [126, 127];

pub struct Stdio {
    pub process: ChildProcess,
    lines: VecDeque<Vec<u8>>,
    unfinished: Vec<u8>,
    /// Whether the rest of a line that was too long is still to come.
    is_skipping: bool,
    /// The further messages of a line that had several.
    queued: VecDeque<Value>,
    last_spoke: Option<Instant>,
}

impl Stdio {
    pub fn start(words: &[OsString]) -> Result<Stdio, Lost> {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]);
        let process = ChildProcess::spawn(command).map_err(|error| {
            let program = words[0].display();
            Lost::Obstacle(format!(
                "cannot start `{program}`: {error}. Give the program and each of its arguments as a word of its own"
            ))
        })?;
        Ok(Stdio {
            process,
            lines: VecDeque::new(),
            unfinished: Vec::new(),
            is_skipping: false,
            queued: VecDeque::new(),
            last_spoke: None,
        })
    }

    /// A failure shows when the reply doesn't come.
    pub fn write(&mut self, bytes: &[u8], deadline: Instant) {
        let _ = self.process.write_all(bytes, deadline);
    }

    pub fn next(&mut self, record: &mut Record, deadline: Instant) -> Heard {
        loop {
            // One read can bring hundreds of messages, and each may cost us a write that blocks.
            if Instant::now() >= deadline {
                return Err(Lost::Silence);
            } else if let Some(message) = self.queued.pop_front() {
                return Ok(message);
            } else if let Some(line) = self.lines.pop_front() {
                self.parse(record, &line)?;
            } else if self.unfinished.len() > MAX_MESSAGE_BYTES {
                return Err(self.skip_long_line(record));
            } else {
                match self.process.read(deadline) {
                    Ok(bytes) => self.cut(&bytes),
                    Err(PipeError::Deadline) => return Err(Lost::Silence),
                    Err(_) => return Err(self.ending()),
                }
            }
        }
    }

    fn cut(&mut self, bytes: &[u8]) {
        self.last_spoke = Some(Instant::now());
        // Most reads of a long message have no newline, and this finds that out far faster.
        if !self.is_skipping && !bytes.contains(&b'\n') {
            return self.unfinished.extend_from_slice(bytes);
        }
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            if self.is_skipping {
                self.is_skipping = !piece.ends_with(b"\n");
                continue;
            }
            self.unfinished.extend_from_slice(piece);
            if self.unfinished.pop_if(|last| *last == b'\n').is_some() {
                self.lines.push_back(std::mem::take(&mut self.unfinished));
            }
        }
    }

    fn skip_long_line(&mut self, record: &mut Record) -> Lost {
        let start = std::mem::take(&mut self.unfinished);
        self.is_skipping = true;
        record.heard("", &start);
        if json::is_unfinished_message(&start) {
            return json::too_long();
        }
        let detail = format!("a line passed {} MB with no end", MAX_MESSAGE_BYTES >> 20);
        record.broke("newline", &detail);
        Lost::Explained
    }

    /// Takes what it can from a faulty line, so that one fault doesn't hide the server's others.
    fn parse(&mut self, record: &mut Record, line: &[u8]) -> Result<(), Lost> {
        record.heard("", line);
        record.require(
            "utf8-out",
            str::from_utf8(line).is_ok(),
            "this line has bytes that are not UTF-8",
        );
        if is_length_header(line) {
            record.broke("no-headers", "this line is a header");
            return Err(Lost::Explained);
        }
        let text = json::text_to_parse(line)?;
        if let Some(messages) = json::batch(&text) {
            record.judge(
                "stdout-clean",
                json::batch_fault(&messages, record.revision),
            );
            self.queued.extend(messages);
            return Ok(());
        }
        let (before, rest) = text.split_at(text.find('{').unwrap_or(text.len()));
        let mut stream = Deserializer::from_str(rest).into_iter::<Value>();
        let mut messages = Vec::new();
        let error = stream.find_map(|value| value.map(|value| messages.push(value)).err());
        let is_clean_start = before.trim_matches([' ', '\t', '\r']).is_empty();
        if is_clean_start
            && error.as_ref().is_some_and(|error| error.is_eof())
            && messages.is_empty()
        {
            let detail = match rest.trim() {
                "{" => "this line has only the opening brace",
                _ => "this line ends in the middle of its JSON",
            };
            record.broke("one-line", detail);
            return Err(Lost::Explained);
        }
        if error.is_some()
            && let Some(invalid) = json::invalid_message(&text)?
        {
            record.broke("stdout-clean", &invalid.detail);
            if invalid.is_reply {
                return Err(Lost::Explained);
            }
            record.set_aside();
            return Ok(());
        }
        messages.retain(json::is_message);
        let fault = match () {
            _ if text.trim().is_empty() => Some("it printed an empty line"),
            _ if text.starts_with('\u{feff}') => Some("this line starts with a byte-order mark"),
            _ if messages.is_empty() => Some("this line is not a JSON-RPC message"),
            _ if !is_clean_start || error.is_some() => {
                Some("this line has other text beside its message")
            }
            _ => None,
        };
        // What we had sent has no part in this.
        let earlier = fault.map(|_| {
            record
                .step
                .drain(..record.step.len() - 1)
                .collect::<Vec<_>>()
        });
        record.judge("stdout-clean", fault.map(String::from));
        record.step.splice(..0, earlier.unwrap_or_default());
        if messages.is_empty() {
            record.set_aside();
        } else {
            record.judge("one-line", None);
            record.judge("no-headers", None);
            record.require(
                "newline",
                messages.len() == 1,
                "this line has more than one message",
            );
        }
        self.queued.extend(messages);
        Ok(())
    }

    /// Once no more is to come. True if what is left over was meant as a message.
    pub fn judge_leftover(&mut self, record: &mut Record) -> bool {
        // A server that is still writing was only cut off by our deadline.
        let is_writing = self
            .last_spoke
            .is_some_and(|time| time.elapsed() < Duration::from_millis(500));
        if is_writing && self.process.exit_status(Instant::now()).is_none() {
            return false;
        }
        let left = std::mem::take(&mut self.unfinished);
        let is_message = left.trim_ascii_start().starts_with(b"{");
        if !left.is_empty() {
            record.heard("", &left);
            let rule = if is_message {
                "newline"
            } else {
                "stdout-clean"
            };
            record.broke(rule, "no newline ever followed this");
        }
        is_message
    }

    fn ending(&mut self) -> Lost {
        let status = self
            .process
            .exit_status(Instant::now() + Duration::from_millis(200));
        let how = match status {
            Some(status) => format!("the server ended ({status}){}", self.last_complaint()),
            None => "the server closed its output".into(),
        };
        match status.and_then(|status| status.code()) {
            Some(code) if NOT_RUNNABLE.contains(&code) && self.last_spoke.is_none() => {
                Lost::Obstacle(format!("cannot start the command: {how}"))
            }
            _ => Lost::Exited(how),
        }
    }

    pub fn last_complaint(&self) -> String {
        let stderr = self.process.stderr();
        let lines = || {
            stderr
                .lines()
                .rev()
                .map(str::trim)
                .filter(|line| !line.is_empty())
        };
        // Rust and Node print a line of their own after the error.
        let last = lines()
            .take(12)
            .find(|line| line.to_lowercase().contains("error"));
        let last = last.or(lines().find(|line| !line.starts_with("note: ")));
        last.map_or(String::new(), |line| format!(". On stderr it said: {line}"))
    }
}

/// The Language Server Protocol puts this line before each message, and MCP does not.
pub fn is_length_header(line: &[u8]) -> bool {
    let name = b"content-length:";
    line.get(..name.len())
        .is_some_and(|start| start.eq_ignore_ascii_case(name))
}
