//! The first layer: it cuts a stream of bytes into lines, which are also called *frames*.
//!
//! On stdio, each MCP message is one line. But a pipe knows nothing of lines, so one read may bring
//! half a line, or three. [`FrameBuffer`] keeps the unfinished part between reads, and leaves the
//! cutting to [`Rules::split_frames`].

use std::collections::VecDeque;

use crate::rules::{NoAnswer, Rules};

/// The longest line that either side may send, its newline included.
pub const MAX_FRAME_BYTES: usize = 65_536;

/// A learner's `split_frames` may enforce no limit. The buffer then stops it at this many times the
/// limit, which is late enough for the learner to see that the check is missing.
const BACKSTOP_FACTOR: usize = 4;

/// How many new bytes `split_frames` is given at a time. It accepts or refuses a buffer as a whole.
/// With pieces this small, a good line is always taken out before a long line behind it is refused.
const PIECE_BYTES: usize = MAX_FRAME_BYTES / 2;

/// Searching all of a long line after every read would take quadratic time. So once the unfinished
/// part is this long, `split_frames` is asked again only at a newline or at the limit.
const LONG_LINE_BYTES: usize = 256;

/// Why no more lines can be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FrameError {
    /// `split_frames` refused, for this reason.
    Refused(String),
    /// `split_frames` let a line grow far beyond the limit, so the buffer stopped it.
    Backstop(String),
    /// `split_frames` crashed, or is not written yet.
    NoAnswer(NoAnswer),
}

/// The bytes that have been read, and not yet taken out as lines.
#[derive(Debug, Default)]
pub struct FrameBuffer {
    frames: VecDeque<Vec<u8>>,
    remainder: Vec<u8>,
    /// This is counted separately, because a faulty `split_frames` may throw the remainder away.
    bytes_since_frame: usize,
    fault: Option<FrameError>,
    /// The limit, if it is not [`MAX_FRAME_BYTES`].
    custom_limit: Option<usize>,
}

impl FrameBuffer {
    /// Makes a buffer whose longest line is `limit` bytes, instead of [`MAX_FRAME_BYTES`].
    pub fn with_limit(limit: usize) -> Self {
        Self {
            custom_limit: Some(limit),
            ..Self::default()
        }
    }

    /// The length of the longest line that is allowed, with its newline.
    pub fn limit(&self) -> usize {
        self.custom_limit.unwrap_or(MAX_FRAME_BYTES)
    }

    /// Adds the bytes that one read brought, and has `rules` cut out any complete lines.
    pub fn feed(&mut self, bytes: &[u8], rules: &mut dyn Rules) {
        for piece in bytes.chunks(PIECE_BYTES) {
            if self.fault.is_none() {
                self.fault = self.split(piece, rules).err();
            }
        }
    }

    /// Takes the oldest complete line, or returns `None` if more bytes are needed.
    ///
    /// An error is returned only after all the lines that came before it. It is then returned for
    /// ever, because nobody knows where the next line would begin.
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
    let most = limit.saturating_mul(BACKSTOP_FACTOR);
    if bytes > most {
        return Err(FrameError::Backstop(format!(
            "split_frames let a line grow past {most} bytes, though its limit is {limit}"
        )));
    }
    Ok(())
}
