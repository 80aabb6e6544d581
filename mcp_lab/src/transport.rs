//! The third layer: it carries bytes to a server and back.
//!
//! On stdio, the transport is a [`ChildProcess`] and its pipes. The trait lets a lesson's driver
//! give the client a server that the grader has started instead.

use std::time::Instant;

use crate::process::{ChildProcess, Closing, PipeError};

/// One connection to a server. It knows nothing of lines or messages.
pub trait Transport: Send {
    /// Sends all of `bytes`, unless the server has stopped reading until past the deadline.
    fn write_all(&mut self, bytes: &[u8], deadline: Instant) -> Result<(), PipeError>;

    /// Waits for the server to send something. That is at least one byte, and it is not always a
    /// whole line.
    fn read(&mut self, deadline: Instant) -> Result<Vec<u8>, PipeError>;

    /// The last part of what the server has written to stderr.
    fn stderr(&self) -> String;

    /// The server's process id.
    fn id(&self) -> u32;

    /// Ends the server, and returns the steps that were needed.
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
