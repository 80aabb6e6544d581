//! Reading and writing that give up at a deadline.

use std::io::{self, ErrorKind};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use crate::os::{self, Pipe};

const READ_BYTES: usize = 32 * 1024;

/// Why a read or a write did not finish.
#[derive(Debug)]
pub enum PipeError {
    /// The other end was not ready in time.
    Deadline,
    /// One end is closed, most often because the child has exited.
    Closed,
    /// The system reported this error.
    Io(io::Error),
}

impl fmt::Display for PipeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Deadline => write!(f, "the deadline passed"),
            Self::Closed => write!(f, "the pipe is closed"),
            Self::Io(error) => write!(f, "the pipe failed: {error}"),
        }
    }
}

impl std::error::Error for PipeError {}

pub(super) fn read(pipe: &Pipe, deadline: Instant) -> Result<Vec<u8>, PipeError> {
    let mut bytes = [0; READ_BYTES];
    loop {
        // The clock comes first, so that a child which is always ready can't outrun the deadline.
        os::wait_for(&[pipe], None, time_left(deadline)?).map_err(PipeError::Io)?;
        if let Some(count) = progress(pipe.read(&mut bytes))? {
            return Ok(bytes[..count].to_vec());
        }
    }
}

pub(super) fn write_all(pipe: &Pipe, mut bytes: &[u8], deadline: Instant) -> Result<(), PipeError> {
    // Writing to a dead child raises SIGPIPE, which kills a program that doesn't ignore it. A
    // thread of our own can block the signal without changing the rest of the program.
    let write = move || {
        os::block_sigpipe(pipe);
        while !bytes.is_empty() {
            // Only a full pipe can miss the deadline: a busy machine must not lose a request.
            match progress(pipe.write(bytes))? {
                Some(count) => bytes = &bytes[count..],
                None => {
                    os::wait_for(&[], Some(pipe), time_left(deadline)?).map_err(PipeError::Io)?
                }
            }
        }
        Ok(())
    };
    thread::scope(|scope| scope.spawn(write).join().expect("writing does not panic"))
}

/// How many bytes a read or write moved, or `None` if it should be tried again.
fn progress(outcome: io::Result<usize>) -> Result<Option<usize>, PipeError> {
    match outcome {
        Ok(0) => Err(PipeError::Closed),
        Ok(count) => Ok(Some(count)),
        Err(error) => match error.kind() {
            ErrorKind::WouldBlock | ErrorKind::Interrupted => Ok(None),
            ErrorKind::BrokenPipe => Err(PipeError::Closed),
            _ => Err(PipeError::Io(error)),
        },
    }
}

fn time_left(deadline: Instant) -> Result<Duration, PipeError> {
    let left = deadline.checked_duration_since(Instant::now());
    left.ok_or(PipeError::Deadline)
}
