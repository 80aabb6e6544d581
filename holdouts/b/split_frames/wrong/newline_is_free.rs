// Mistake: leaves the newline out of a line's length.
// Earns: a line's newline counts towards its length, so limit bytes and a newline are too many

use mcp_lab::prelude::*;

pub fn split_frames(buffer: &[u8], limit: usize) -> Result<(Vec<Vec<u8>>, Vec<u8>), String> {
    let mut frames = Vec::new();
    let mut rest = buffer;
    while let Some(end) = rest.iter().position(|&byte| byte == b'\n') {
        let line = &rest[..end];
        if line.len() > limit {
            return Err("line too long".into());
        }
        frames.push(line.to_vec());
        rest = &rest[end + 1..];
    }
    if rest.len() >= limit {
        return Err("remainder too long".into());
    }
    Ok((frames, rest.to_vec()))
}
