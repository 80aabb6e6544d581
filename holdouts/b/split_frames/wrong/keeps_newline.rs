// Mistake: leaves the newline on each frame.
// Earns: each complete line is one frame, in order and without its newline, and leaves nothing behind

use mcp_lab::prelude::*;

pub fn split_frames(buffer: &[u8], limit: usize) -> Result<(Vec<Vec<u8>>, Vec<u8>), String> {
    let mut frames = Vec::new();
    let mut rest = buffer;
    while let Some(end) = rest.iter().position(|&byte| byte == b'\n') {
        let line = &rest[..end];
        if line.len() >= limit {
            return Err("line too long".into());
        }
        frames.push(rest[..=end].to_vec());
        rest = &rest[end + 1..];
    }
    if rest.len() >= limit {
        return Err("remainder too long".into());
    }
    Ok((frames, rest.to_vec()))
}
