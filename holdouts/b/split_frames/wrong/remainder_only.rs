// Mistake: limits the remainder only.
// Earns: refuse a line that is longer than limit

use mcp_lab::prelude::*;

pub fn split_frames(buffer: &[u8], limit: usize) -> Result<(Vec<Vec<u8>>, Vec<u8>), String> {
    let mut frames = Vec::new();
    let mut rest = buffer;
    while let Some(end) = rest.iter().position(|&byte| byte == b'\n') {
        let line = &rest[..end];
        frames.push(line.to_vec());
        rest = &rest[end + 1..];
    }
    if rest.len() >= limit {
        return Err("remainder too long".into());
    }
    Ok((frames, rest.to_vec()))
}
