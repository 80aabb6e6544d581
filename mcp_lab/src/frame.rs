//! Bytes into lines.
//!
//! A pipe has no idea of messages: one read may bring half a line, or three. [`FrameBuffer`] keeps
//! the unfinished part between reads, and leaves the cutting to [`Rules::split_frames`].

use std::collections::VecDeque;

use crate::rules::{NoAnswer, Rules};

/// The longest line that either side may send, its newline included.
pub const MAX_FRAME_BYTES: usize = 65_536;

/// Where the client stops a `split_frames` that enforces no limit. It is far enough above the
/// real limit for the missing check to show first.
pub const BACKSTOP_BYTES: usize = 4 * MAX_FRAME_BYTES;

/// `split_frames` refuses a buffer as a whole. With less than a frame of new bytes at a time, a
/// good line has always been taken out before the long line behind it is refused.
const PIECE_BYTES: usize = MAX_FRAME_BYTES / 2;

/// Searching all of a long line after every read would take quadratic time. So with this much
/// unfinished, `split_frames` is asked again only at a newline or at the limit.
const LONG_LINE_BYTES: usize = 256;

/// Why no more lines can be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FrameError {
    /// `split_frames` refused, for this reason.
    Refused(String),
    /// `split_frames` should have refused long ago.
    Backstop(String),
    /// `split_frames` crashed, or is not written yet.
    NoAnswer(NoAnswer),
}

/// The bytes that have been read, and not yet taken out as lines.
#[derive(Debug, Default)]
pub struct FrameBuffer {
    frames: VecDeque<Vec<u8>>,
    remainder: Vec<u8>,
    /// Counted apart from the remainder, which a faulty `split_frames` may throw away.
    bytes_since_frame: usize,
    fault: Option<FrameError>,
    /// In place of [`MAX_FRAME_BYTES`].
    large_limit: Option<usize>,
}

impl FrameBuffer {
    /// A buffer with another limit, for lines of megabytes.
    pub fn with_limit(limit: usize) -> Self {
        Self {
            large_limit: Some(limit),
            ..Self::default()
        }
    }

    /// The longest line, its newline included.
    pub fn limit(&self) -> usize {
        self.large_limit.unwrap_or(MAX_FRAME_BYTES)
    }

    /// Takes in what one read brought.
    pub fn feed(&mut self, bytes: &[u8], rules: &mut dyn Rules) {
        for piece in bytes.chunks(PIECE_BYTES) {
            if self.fault.is_none() {
                self.fault = self.split(piece, rules).err();
            }
        }
    }

    /// The oldest complete line, or `None` if more bytes are needed. A fault waits its turn behind
    /// the lines that came before it, and is final: nobody knows where the next line would begin.
    pub fn next_frame(&mut self) -> Result<Option<Vec<u8>>, FrameError> {
        match (self.frames.pop_front(), &self.fault) {
            (None, Some(fault)) => Err(fault.clone()),
            (frame, _) => Ok(frame),
        }
    }

    fn split(&mut self, piece: &[u8], rules: &mut dyn Rules) -> Result<(), FrameError> {
        let is_long = self.remainder.len() >= LONG_LINE_BYTES;
        self.remainder.extend_from_slice(piece);
        self.bytes_since_frame += piece.len();
        let limit = self.limit();
        if is_long && self.remainder.len() < limit && !piece.contains(&b'\n') {
            return Ok(());
        }
        let (frames, remainder) = rules
            .split_frames(&self.remainder, limit)
            .map_err(FrameError::NoAnswer)?
            .map_err(FrameError::Refused)?;
        for frame in frames {
            backstop(frame.len(), limit)?;
            self.frames.push_back(frame);
            self.bytes_since_frame = 0;
        }
        self.remainder = remainder;
        backstop(self.remainder.len().max(self.bytes_since_frame), limit)
    }
}

fn backstop(bytes: usize, limit: usize) -> Result<(), FrameError> {
    let most = limit.saturating_mul(BACKSTOP_BYTES / MAX_FRAME_BYTES);
    if bytes > most {
        return Err(FrameError::Backstop(format!(
            "split_frames let a line grow past {most} bytes, though its limit is {limit}"
        )));
    }
    Ok(())
}
