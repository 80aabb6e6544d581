//! Reads lines from stdin, writes lines to stdout, and logs them all.
//!
//! A line is logged before it is sent or acted on. So when a client has its answer, the logs are
//! already complete.

use std::fs::File;
use std::io::{self, BufRead, Read, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;

const WIRE_LOG_VERSION: u32 = 1;
const MAX_LOGGED_BYTES: usize = 2_000;

/// The longest line that the server takes, without its newline.
pub const MAX_LINE_BYTES: usize = 1 << 20;

pub enum Line {
    Whole(Vec<u8>),
    TooLong,
}

pub struct Wire {
    calls: Log,
    messages: Log,
    line_ending: &'static str,
}

impl Wire {
    pub fn open(log: &Path, line_ending: &'static str) -> io::Result<Self> {
        Ok(Self {
            calls: Log::open(log.into())?,
            messages: Log::open(with_suffix(log, ".wire"))?,
            line_ending,
        })
    }

    /// The next line, or `None` at the end of the input.
    pub fn receive(&mut self) -> io::Result<Option<Line>> {
        let mut stdin = io::stdin().lock();
        let mut line = Vec::new();
        let mut bounded = stdin.by_ref().take(MAX_LINE_BYTES as u64 + 1);
        if bounded.read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        line.pop_if(|byte| *byte == b'\n');
        if line.len() <= MAX_LINE_BYTES {
            self.log_message("in", &line, line.len())?;
            return Ok(Some(Line::Whole(line)));
        }
        let mut length = line.len();
        for byte in stdin.bytes() {
            if byte? == b'\n' {
                break;
            }
            length += 1;
        }
        self.log_message("in", &line, length)?;
        Ok(Some(Line::TooLong))
    }

    pub fn send(&mut self, line: impl ToString) -> io::Result<()> {
        let line = line.to_string();
        self.log_message("out", line.as_bytes(), line.len())?;
        let mut stdout = io::stdout().lock();
        stdout.write_all((line + self.line_ending).as_bytes())?;
        stdout.flush()
    }

    /// Writes one line that never ends, until the client closes the pipe. Logs its first burst.
    pub fn send_endlessly(&mut self) -> io::Result<()> {
        let burst = [b'x'; 65_536];
        self.log_message("out", &burst, burst.len())?;
        loop {
            io::stdout().write_all(&burst)?;
        }
    }

    /// Records a `tools/call` as it came, with null for whatever it lacks.
    pub fn log_call(&mut self, call: &Value) -> io::Result<()> {
        let id = &call["id"];
        let params = &call["params"];
        let name = &params["name"];
        let arguments = &params["arguments"];
        // This JSON is written by hand because json! would sort the keys, and people read these
        // files.
        self.calls.append(format!(
            r#"{{"id":{id},"name":{name},"arguments":{arguments}}}"#
        ))
    }

    fn log_message(&mut self, direction: &str, line: &[u8], bytes: usize) -> io::Result<()> {
        let line = String::from_utf8_lossy(line);
        let text = Value::from(&line[..line.floor_char_boundary(MAX_LOGGED_BYTES)]);
        self.messages.append(format!(
            r#"{{"version":{WIRE_LOG_VERSION},"direction":"{direction}","text":{text},"bytes":{bytes}}}"#
        ))
    }
}

/// A file of JSON lines that is only ever added to.
struct Log {
    path: PathBuf,
    file: File,
}

impl Log {
    fn open(path: PathBuf) -> io::Result<Self> {
        match File::options().append(true).create(true).open(&path) {
            Ok(file) => Ok(Self { path, file }),
            Err(error) => Err(write_error(&path, &error)),
        }
    }

    /// A `File` has no buffer of its own, so there is nothing to flush.
    fn append(&mut self, entry: String) -> io::Result<()> {
        let written = self.file.write_all((entry + "\n").as_bytes());
        written.map_err(|error| write_error(&self.path, &error))
    }
}

/// The log's path with `suffix` added to it.
pub fn with_suffix(log: &Path, suffix: &str) -> PathBuf {
    let mut path = log.as_os_str().to_owned();
    path.push(suffix);
    path.into()
}

pub fn write_error(path: &Path, error: &io::Error) -> io::Error {
    io::Error::other(format!(
        "can't write to {}: {error}. Give --log a file in a folder that exists and can be written to.",
        path.display()
    ))
}
