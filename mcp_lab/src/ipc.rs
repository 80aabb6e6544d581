//! Communication between the kit's own processes.
//!
//! A parent starts a child, and the two take turns to write one line of JSON. The parent uses a
//! [`Peer`], and the child uses [`send`] and [`receive`]. Each submodule has the messages of one
//! pair of processes. Both ends are built from the same kit, so these types may change with it.

pub mod companion;
pub mod driver;
pub mod editor;
pub mod harness;
pub mod http;
pub mod scene;

use std::io::{self, Write};
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::process::ChildProcess;
use crate::values::{FromJson, ToJson};

/// A type that can be sent from one process to another.
pub trait Message: ToJson + for<'a> FromJson<'a> {}

impl<T: ToJson + for<'a> FromJson<'a>> Message for T {}

/// Turns a message into one line of JSON.
pub fn encode(message: &impl Message) -> String {
    format!("{}\n", message.to_json())
}

/// Reads the message in a line. It returns `None` if the line holds anything else.
pub fn decode<T: Message>(line: &[u8]) -> Option<T> {
    T::from_json(&str::from_utf8(line).ok()?.parse::<Value>().ok()?)
}

/// Writes a message to the parent process, on stdout.
pub fn send(message: &impl Message) -> io::Result<()> {
    io::stdout().write_all(encode(message).as_bytes())
}

/// Reads a message from the parent process, on stdin. It returns `None` once the parent has gone.
pub fn receive<T: Message>() -> io::Result<Option<T>> {
    let line = io::stdin().lines().next().transpose()?;
    let read = |line: String| {
        decode(line.as_bytes()).ok_or(io::Error::other(format!("cannot read {line}")))
    };
    line.map(read).transpose()
}

/// A child process that answers each message with one message.
pub struct Peer {
    child: ChildProcess,
    /// How long the child may take over one answer.
    timeout: Duration,
}

impl Peer {
    /// Starts the child. It will have `timeout` for each of its answers.
    pub fn start(command: Command, timeout: Duration) -> io::Result<Peer> {
        let child = ChildProcess::spawn(command)?;
        Ok(Peer { child, timeout })
    }

    /// Sends a message, and waits for the answer. If none comes, the child is ended, and the error
    /// is what it wrote.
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
