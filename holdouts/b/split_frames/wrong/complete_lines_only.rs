// Mistake: limits complete lines only, so a server that never ends one fills memory.
// Earns: refuse a remainder that is over the limit: its newline may never come

use mcp_lab::prelude::*;

pub fn split_frames(buffer: &[u8], limit: usize) -> Result<(Vec<Vec<u8>>, Vec<u8>), String> {
    let mut frames = Vec::new();
    let mut rest = buffer;
    while let Some(end) = rest.iter().position(|&byte| byte == b'\n') {
        let line = &rest[..end];
        if line.len() >= limit {
            return Err("line too long".into());
        }
        frames.push(line.to_vec());
        rest = &rest[end + 1..];
    }
    Ok((frames, rest.to_vec()))
}
