//! What a client's end and a server's end have in common: reading and writing by a deadline, and
//! finding where a body ends. A read that times out loses nothing, so it can be tried again.

use crate::wire::Pairs;
use httparse::Status;
use mcp_lab::driver::Deadline;
use mcp_lab::process::PipeError;
use std::io::{ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::Duration;
use std::{fmt, thread};

const MAX_HEAD_BYTES: usize = 64 * 1024;
const READ_BYTES: usize = 32 * 1024;
/// How long to sleep before trying again something that the system cannot wait for.
pub const RETRY_AFTER: Duration = Duration::from_millis(1);

/// Why a message was not sent or received.
#[derive(Clone, Debug, PartialEq)]
pub enum Error {
    /// Nothing accepted the connection before the deadline.
    NotListening,
    /// The program that the deadline belongs to has ended.
    ProgramEnded,
    TimedOut,
    /// The other end closed the connection before the end of the headers.
    HungUp,
    /// The other end closed the connection before the end that it had promised for the body.
    CutShort,
    /// The body is over this number of bytes.
    TooLarge(u64),
    /// What came is not HTTP/1.1, for this reason.
    Malformed(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::NotListening => write!(f, "nothing is listening on the port"),
            Error::ProgramEnded => write!(f, "the program has ended"),
            Error::TimedOut => write!(f, "the message did not come in time"),
            Error::HungUp => write!(f, "the connection closed before the headers had come"),
            Error::CutShort => write!(f, "the connection closed in the middle of the body"),
            Error::TooLarge(limit) => write!(f, "a body may have at most {limit} bytes"),
            Error::Malformed(why) => write!(f, "this is not HTTP/1.1: {why}"),
        }
    }
}

impl std::error::Error for Error {}

impl From<PipeError> for Error {
    fn from(error: PipeError) -> Error {
        match error {
            PipeError::Deadline => Error::TimedOut,
            PipeError::Closed | PipeError::Io(_) => Error::ProgramEnded,
        }
    }
}

fn malformed(why: impl ToString) -> Error {
    Error::Malformed(why.to_string())
}

/// What is expected next of a message's body.
#[derive(Clone, Copy, PartialEq)]
pub enum Body {
    Ended,
    /// This many more bytes.
    Bytes(u64),
    UntilClosed,
    ChunkSize,
    /// This many more bytes of a chunk, and then a line break.
    Chunk(u64),
    Trailers,
}

impl Body {
    /// The body that these headers announce, by RFC 9112, section 6.3.
    pub fn announced_by(headers: &Pairs) -> Result<Option<Body>, Error> {
        if let Some(coding) = headers.get("Transfer-Encoding") {
            return match headers.is_chunked() {
                true => Ok(Some(Body::ChunkSize)),
                false => Err(malformed(format!(
                    "Transfer-Encoding is `{coding}`, and only `chunked` was agreed"
                ))),
            };
        }
        let Some(lengths) = headers.get("Content-Length") else {
            return Ok(None);
        };
        // The header may come twice, if both times it has the same number.
        let mut numbers = lengths.split(',').map(|length| length.trim().parse().ok());
        match numbers.next().flatten() {
            Some(first) if numbers.all(|other| other == Some(first)) => {
                Ok(Some(Body::Bytes(first)))
            }
            _ => Err(malformed("Content-Length is not one number")),
        }
    }
}

pub struct Socket {
    stream: TcpStream,
    /// What has arrived, and has not yet been parsed.
    unread: Vec<u8>,
    body: Body,
    body_bytes: u64,
    max_body_bytes: u64,
    /// The pieces that [`Socket::whole_body`] has gathered so far.
    gathered: Vec<u8>,
}

impl Socket {
    pub fn new(stream: TcpStream, max_body_bytes: u64) -> Socket {
        // Otherwise a small write can be held back for 40 ms, until the last one is acknowledged.
        let _ = stream.set_nodelay(true);
        Socket {
            stream,
            unread: Vec::new(),
            body: Body::Ended,
            body_bytes: 0,
            max_body_bytes,
            gathered: Vec::new(),
        }
    }

    pub fn write(&mut self, mut bytes: &[u8], deadline: &mut Deadline) -> Result<(), Error> {
        let _ = self.stream.set_nonblocking(true);
        let outcome = deadline.wait_for(|_| {
            match self.stream.write(bytes) {
                Ok(count) => bytes = &bytes[count..],
                Err(error) if is_no_fault(error.kind()) => thread::sleep(RETRY_AFTER),
                Err(_) => return Some(Err(Error::HungUp)),
            }
            bytes.is_empty().then_some(Ok(()))
        });
        let _ = self.stream.set_nonblocking(false);
        outcome?
    }

    /// Waits for more bytes, and returns false if the other end has closed or reset the connection.
    fn fill(&mut self, deadline: &mut Deadline) -> Result<bool, Error> {
        let mut bytes = [0; READ_BYTES];
        let count = deadline.wait_for(|pause| {
            // A Mac refuses this once the connection is reset, and then a read does not block.
            let _ = self.stream.set_read_timeout(Some(pause));
            // On Windows, a read that times out can lose the bytes that came at that moment.
            let waited = self.stream.peek(&mut [0]);
            match waited.and_then(|_| self.stream.read(&mut bytes)) {
                Err(error) if is_no_fault(error.kind()) => None,
                outcome => Some(outcome.unwrap_or(0)),
            }
        })?;
        self.unread.extend(&bytes[..count]);
        Ok(count > 0)
    }

    /// Waits for the first byte of a message, and returns false if none is coming.
    pub fn has_message(&mut self, deadline: &mut Deadline) -> bool {
        !self.unread.is_empty() || self.fill(deadline) == Ok(true)
    }

    /// Reads until `parse` finds a whole head. It returns the head's length and what it has parsed.
    pub fn head<T>(
        &mut self,
        deadline: &mut Deadline,
        parse: fn(&[u8]) -> httparse::Result<(usize, T)>,
    ) -> Result<T, Error> {
        loop {
            let start = &self.unread[..self.unread.len().min(MAX_HEAD_BYTES)];
            if let Status::Complete((length, head)) = parse(start).map_err(malformed)? {
                self.unread.drain(..length);
                return Ok(head);
            }
            if start.len() == MAX_HEAD_BYTES {
                return Err(malformed(format!(
                    "the headers are over {MAX_HEAD_BYTES} bytes"
                )));
            }
            if !self.fill(deadline)? {
                return Err(Error::HungUp);
            }
        }
    }

    pub fn expect(&mut self, body: Body) -> Result<(), Error> {
        self.body = body;
        self.body_bytes = 0;
        self.gathered.clear();
        match body {
            Body::Bytes(length) if length > self.max_body_bytes => {
                Err(Error::TooLarge(self.max_body_bytes))
            }
            _ => Ok(()),
        }
    }

    /// The next bytes of the body, as soon as there are any. It is `None` once the body has ended.
    pub fn next_piece(&mut self, deadline: &mut Deadline) -> Result<Option<Vec<u8>>, Error> {
        loop {
            let has_bytes = !self.unread.is_empty();
            let body = self.body;
            match body {
                Body::Ended | Body::Bytes(0) => return Ok(None),
                Body::UntilClosed if has_bytes => return self.take(u64::MAX).map(Some),
                Body::Bytes(left) if has_bytes => {
                    let piece = self.take(left)?;
                    self.body = Body::Bytes(left - piece.len() as u64);
                    return Ok(Some(piece));
                }
                Body::Chunk(left) if has_bytes && left > 0 => {
                    let piece = self.take(left)?;
                    self.body = Body::Chunk(left - piece.len() as u64);
                    return Ok(Some(piece));
                }
                Body::ChunkSize | Body::Chunk(0) | Body::Trailers if self.read_framing()? => {}
                _ if self.fill(deadline)? => {}
                Body::UntilClosed => self.body = Body::Ended,
                _ => return Err(Error::CutShort),
            }
        }
    }

    pub fn whole_body(&mut self, deadline: &mut Deadline) -> Result<Vec<u8>, Error> {
        while let Some(piece) = self.next_piece(deadline)? {
            self.gathered.extend(piece);
        }
        Ok(std::mem::take(&mut self.gathered))
    }

    fn take(&mut self, most: u64) -> Result<Vec<u8>, Error> {
        let count = most.min(self.unread.len() as u64);
        self.body_bytes += count;
        if self.body_bytes > self.max_body_bytes {
            return Err(Error::TooLarge(self.max_body_bytes));
        }
        Ok(self.unread.drain(..count as usize).collect())
    }

    /// Reads one of the lines around a chunk's data, and returns false if it has not all come yet.
    fn read_framing(&mut self) -> Result<bool, Error> {
        let not_chunks =
            || malformed("the body is not in chunks, though Transfer-Encoding says so");
        let Some(end) = self.unread.iter().position(|&byte| byte == b'\n') else {
            // A body that was sent with no chunks at all may have no line break to wait for.
            let is_size = self.unread.first().is_none_or(u8::is_ascii_hexdigit);
            if self.unread.len() > MAX_HEAD_BYTES || (self.body == Body::ChunkSize && !is_size) {
                return Err(not_chunks());
            }
            return Ok(false);
        };
        let line: Vec<u8> = self.unread.drain(..=end).collect();
        let is_blank = line.trim_ascii().is_empty();
        self.body = match (self.body, httparse::parse_chunk_size(&line)) {
            (Body::Chunk(_), _) if is_blank => Body::ChunkSize,
            (Body::Chunk(_), _) => return Err(malformed("a chunk is longer than its size says")),
            (Body::Trailers, _) if is_blank => Body::Ended,
            (Body::Trailers, _) => Body::Trailers,
            _ if is_blank => return Err(not_chunks()),
            (_, Ok(Status::Complete((_, 0)))) => Body::Trailers,
            (_, Ok(Status::Complete((_, size)))) => Body::Chunk(size),
            _ => return Err(not_chunks()),
        };
        Ok(true)
    }

    /// Says that nothing more will be written.
    pub fn end_output(&mut self) {
        let _ = self.stream.shutdown(Shutdown::Write);
    }

    /// Throws away all that comes, until the other end closes or the deadline passes.
    pub fn discard_input(&mut self, deadline: &mut Deadline) {
        while self.fill(deadline) == Ok(true) {
            self.unread.clear();
        }
    }
}

/// Whether an error means only that the call should be made again.
fn is_no_fault(kind: ErrorKind) -> bool {
    matches!(
        kind,
        ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted
    )
}
