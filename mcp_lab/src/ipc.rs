//! The messages between the kit's own processes: one value a line, as JSON.
//!
//! Both ends are built from the same kit, so these types may change with it.

pub mod companion;
pub mod driver;
pub mod editor;
pub mod harness;
pub mod host;
pub mod http;
pub mod scene;

use std::io::{self, Write};
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::process::ChildProcess;
use crate::values::{FromJson, ToJson};

/// A type that can cross from one process to another.
pub trait Message: ToJson + for<'a> FromJson<'a> {}

impl<T: ToJson + for<'a> FromJson<'a>> Message for T {}

pub fn encode(message: &impl Message) -> String {
    format!("{}\n", message.to_json())
}

pub fn decode<T: Message>(line: &[u8]) -> Option<T> {
    T::from_json(&str::from_utf8(line).ok()?.parse::<Value>().ok()?)
}

/// A child's side: writes to its parent.
pub fn send(message: &impl Message) -> io::Result<()> {
    io::stdout().write_all(encode(message).as_bytes())
}

/// A child's side: reads from its parent. `None` once that has gone.
pub fn receive<T: Message>() -> io::Result<Option<T>> {
    let line = io::stdin().lines().next().transpose()?;
    let read = |line: String| {
        decode(line.as_bytes()).ok_or(io::Error::other(format!("cannot read {line}")))
    };
    line.map(read).transpose()
}

/// The parent's side. The two take turns, so one line never runs into the next.
pub struct Peer {
    child: ChildProcess,
    /// How long it may take over one answer.
    timeout: Duration,
}

impl Peer {
    pub fn start(command: Command, timeout: Duration) -> io::Result<Peer> {
        let child = ChildProcess::spawn(command)?;
        Ok(Peer { child, timeout })
    }

    /// If no answer comes, the child is ended, and the error is what it wrote to stderr.
    pub fn ask<T: Message>(&mut self, message: &impl Message) -> Result<T, String> {
        let deadline = Instant::now() + self.timeout;
        let mut line = Vec::new();
        let mut progress = self.child.write_all(encode(message).as_bytes(), deadline);
        while progress.is_ok() && !line.ends_with(b"\n") {
            progress = self.child.read(deadline).map(|bytes| line.extend(bytes));
        }
        decode(&line).ok_or_else(|| {
            self.child.close();
            format!(
                "{}{}",
                String::from_utf8_lossy(&line),
                self.child.stderr().trim()
            )
        })
    }
}
