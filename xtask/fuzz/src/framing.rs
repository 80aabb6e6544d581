//! Frames don't depend on how bytes are cut into reads, nothing is lost, and the limit holds.

use mcp_lab::frame::{FrameBuffer, FrameError, MAX_FRAME_BYTES};
use mcp_lab::rules::Supplied;
use mcp_lab::supplied::split_frames;

/// Stands for a line's worth of filler, so that a short input can reach the real limit.
pub const FILLER: u8 = 0xFF;

pub fn check(bytes: &[u8]) {
    let mut random = super::choices_for(bytes);
    for limit in [1, random.usize(1..=20), bytes.len().max(1), usize::MAX] {
        let (frames, rest) = model(bytes, limit);
        assert_eq!(
            split_frames(bytes, limit).ok(),
            rest.map(|rest| (frames, rest)),
            "limit {limit}"
        );
    }

    let mut stream = Vec::new();
    for &byte in bytes {
        match byte {
            FILLER if stream.len() < 2 * MAX_FRAME_BYTES => {
                stream.extend(vec![b'x'; MAX_FRAME_BYTES - 4]);
            }
            _ => stream.push(byte),
        }
    }
    let (frames, rest) = model(&stream, MAX_FRAME_BYTES);
    let expected = (frames, rest.is_none());
    let anywhere = (0..random.usize(..6)).map(|_| random.usize(..=stream.len()));
    let newlines = (0..stream.len()).filter(|&at| stream[at] == b'\n').take(4);
    let beside_newlines = newlines.flat_map(|at| [at, at + 1]);
    for mut cuts in [vec![], anywhere.collect(), beside_newlines.collect()] {
        cuts.extend([0, stream.len()]);
        cuts.sort();
        assert!(
            read(&stream, &cuts, random.bool()) == expected,
            "cut at {cuts:?}"
        );
    }
}

/// A simple version of the contract, which reads one byte at a time. Returns the good lines, and
/// the remainder unless a line is too long.
fn model(stream: &[u8], limit: usize) -> (Vec<Vec<u8>>, Option<Vec<u8>>) {
    let mut frames = Vec::new();
    let mut start = 0;
    for (at, &byte) in stream.iter().enumerate() {
        if byte == b'\n' {
            frames.push(stream[start..at].to_vec());
            start = at + 1;
        } else if at + 1 - start == limit {
            return (frames, None);
        }
    }
    (frames, Some(stream[start..].to_vec()))
}

/// The frames, and whether a refusal followed them.
fn read(stream: &[u8], cuts: &[usize], after_each_read: bool) -> (Vec<Vec<u8>>, bool) {
    let mut buffer = FrameBuffer::default();
    let mut frames = Vec::new();
    for cut in cuts.windows(2) {
        buffer.feed(&stream[cut[0]..cut[1]], &mut Supplied);
        if after_each_read {
            frames.extend(std::iter::from_fn(|| buffer.next_frame().ok()?));
        }
    }
    frames.extend(std::iter::from_fn(|| buffer.next_frame().ok()?));
    (
        frames,
        matches!(buffer.next_frame(), Err(FrameError::Refused(_))),
    )
}
