//! Talks to a server on stdio. It splits the server's output into messages, and judges the rules of
//! framing as it does so.

use crate::Program;
use crate::json::{self, MAX_MESSAGE_BYTES};
use crate::outcome::{NoReply, Received};
use crate::record::Record;
use crate::wire::envelope::{self, BadLine};
use mcp_lab::process::{ChildProcess, PipeError};
use serde_json::{Deserializer, Value};
use std::collections::VecDeque;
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
    pub fn start(program: &Program) -> Result<Stdio, NoReply> {
        let words = &program.words;
        let mut command = mcp_lab::os::command(&words[0]);
        command.args(&words[1..]).envs(program.env.iter().cloned());
        if let Some(folder) = &program.folder {
            command.current_dir(folder);
        }
        let process = ChildProcess::spawn(command).map_err(|error| {
            let program = words[0].display();
            let why = match error.kind() {
                _ if program.to_string().contains(' ') => format!(
                    "{error}. Give the program and each of its arguments as a word of its own"
                ),
                std::io::ErrorKind::NotFound => format!(
                    "there is no program called `{program}`. Check its spelling, and that it is installed"
                ),
                std::io::ErrorKind::PermissionDenied => format!(
                    "{error}. If it is a script, put its interpreter first, as in `python3 {program}`"
                ),
                _ => error.to_string(),
            };
            NoReply::CannotContinue(format!("cannot start `{program}`: {why}"))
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

    /// A failed write is ignored here, because it shows later as a missing reply.
    pub fn write(&mut self, bytes: &[u8], deadline: Instant) {
        let _ = self.process.write_all(bytes, deadline);
    }

    pub fn next(&mut self, record: &mut Record, deadline: Instant) -> Received {
        loop {
            // One read can bring hundreds of messages, and each may cost us a write that blocks.
            if Instant::now() >= deadline {
                return Err(NoReply::Silence);
            } else if let Some(message) = self.queued.pop_front() {
                return Ok(message);
            } else if let Some(line) = self.lines.pop_front() {
                self.parse(record, &line)?;
            } else if self.unfinished.len() > MAX_MESSAGE_BYTES {
                return Err(self.skip_long_line(record));
            } else {
                match self.process.read(deadline) {
                    Ok(bytes) => self.split_into_lines(&bytes),
                    Err(PipeError::Deadline) => return Err(NoReply::Silence),
                    Err(_) => return Err(self.describe_exit()),
                }
            }
        }
    }

    fn split_into_lines(&mut self, bytes: &[u8]) {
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

    fn skip_long_line(&mut self, record: &mut Record) -> NoReply {
        let start = std::mem::take(&mut self.unfinished);
        self.is_skipping = true;
        record.received("", &start);
        if json::is_unfinished_message(&start) {
            return json::too_long();
        }
        let detail = format!("a line passed {} MB with no end", MAX_MESSAGE_BYTES >> 20);
        record.fail("newline", &detail);
        NoReply::AlreadyRecorded
    }

    /// Judges one line, and queues the messages in it.
    fn parse(&mut self, record: &mut Record, line: &[u8]) -> Result<(), NoReply> {
        record.received("", line);
        record.require(
            "utf8-out",
            str::from_utf8(line).is_ok(),
            "this line has bytes that are not UTF-8",
        );
        if is_length_header(line) {
            record.fail("no-headers", "this line is a header");
            return Err(NoReply::AlreadyRecorded);
        }
        let text = json::text_to_parse(line)?;
        match envelope::read_line(text.as_bytes()) {
            Ok(message) if json::is_message(&message) => {
                for rule in ["stdout-clean", "one-line", "no-headers", "newline"] {
                    record.judge(rule, None);
                }
                self.queued.push_back(message);
                Ok(())
            }
            Err(BadLine::OpeningBrace) => {
                record.fail("one-line", "this line has only the opening brace");
                Err(NoReply::AlreadyRecorded)
            }
            _ => self.parse_unusual_line(record, &text),
        }
    }

    /// Judges a line that is not exactly one message. It takes any messages that it can find there,
    /// so that one fault does not hide the server's other faults.
    fn parse_unusual_line(&mut self, record: &mut Record, text: &str) -> Result<(), NoReply> {
        if let Some(messages) = json::batch(text) {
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
            record.fail("one-line", "this line ends in the middle of its JSON");
            return Err(NoReply::AlreadyRecorded);
        }
        if error.is_some()
            && let Some(invalid) = json::invalid_message(text)?
        {
            record.fail("stdout-clean", &invalid.detail);
            if invalid.is_reply {
                return Err(NoReply::AlreadyRecorded);
            }
            record.exclude_last_message();
            return Ok(());
        }
        messages.retain(json::is_message);
        let fault = if text.trim().is_empty() {
            Some("it printed an empty line")
        } else if text.starts_with('\u{feff}') {
            Some("this line starts with a byte-order mark")
        } else if messages.is_empty() {
            Some("this line is not a JSON-RPC message")
        } else if !is_clean_start || error.is_some() {
            Some("this line has other text beside its message")
        } else {
            None
        };
        // The line alone is the evidence, because what we had sent did not cause this fault.
        let this_line = record.evidence.last().cloned().into_iter().collect();
        let whole_evidence = std::mem::replace(&mut record.evidence, this_line);
        record.judge("stdout-clean", fault.map(String::from));
        record.evidence = whole_evidence;
        if messages.is_empty() {
            record.exclude_last_message();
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

    /// Judges any bytes that have no newline after them, once no more output is expected. Returns
    /// true if they were meant as a message.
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
            record.received("", &left);
            let rule = if is_message {
                "newline"
            } else {
                "stdout-clean"
            };
            record.fail(rule, "no newline ever followed this");
        }
        is_message
    }

    fn describe_exit(&mut self) -> NoReply {
        let status = self
            .process
            .exit_status(Instant::now() + Duration::from_millis(200));
        let how = match status {
            Some(status) => format!("the server ended ({status}){}", self.stderr_summary()),
            None => "the server closed its output".into(),
        };
        match status.and_then(|status| status.code()) {
            Some(code) if NOT_RUNNABLE.contains(&code) && self.last_spoke.is_none() => {
                NoReply::CannotContinue(format!("cannot start the command: {how}"))
            }
            _ => NoReply::Exited(how),
        }
    }

    pub fn stderr_summary(&self) -> String {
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
