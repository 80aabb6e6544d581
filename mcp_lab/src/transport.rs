//! What carries bytes to a server and back. On stdio, that is a child process and its pipes.

use std::time::Instant;

use crate::process::{ChildProcess, Closing, PipeError};

/// One connection to a server. It knows nothing of lines or messages.
pub trait Transport: Send {
    /// Sends all of `bytes`, unless the server has stopped reading until past the deadline.
    fn write_all(&mut self, bytes: &[u8], deadline: Instant) -> Result<(), PipeError>;

    /// Whatever the server has sent: at least a byte, and not always whole lines.
    fn read(&mut self, deadline: Instant) -> Result<Vec<u8>, PipeError>;

    /// The end of the server's diagnostics.
    fn stderr(&self) -> String;

    /// The server's process id.
    fn id(&self) -> u32;

    /// Ends the server, and says what that took.
    fn close(&mut self) -> Closing;
}

impl Transport for ChildProcess {
    fn write_all(&mut self, bytes: &[u8], deadline: Instant) -> Result<(), PipeError> {
        ChildProcess::write_all(self, bytes, deadline)
    }

    fn read(&mut self, deadline: Instant) -> Result<Vec<u8>, PipeError> {
        ChildProcess::read(self, deadline)
    }

    fn stderr(&self) -> String {
        ChildProcess::stderr(self)
    }

    fn id(&self) -> u32 {
        ChildProcess::id(self)
    }

    fn close(&mut self) -> Closing {
        ChildProcess::close(self)
    }
}
