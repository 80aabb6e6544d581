// Mistake: skips empty lines.
// Earns: an empty line is a frame too, with no bytes in it

use mcp_lab::prelude::*;

pub fn split_frames(buffer: &[u8], limit: usize) -> Result<(Vec<Vec<u8>>, Vec<u8>), String> {
    let mut frames = Vec::new();
    let mut rest = buffer;
    while let Some(end) = rest.iter().position(|&byte| byte == b'\n') {
        let line = &rest[..end];
        if line.len() >= limit {
            return Err("line too long".into());
        }
        if !line.is_empty() {
            frames.push(line.to_vec());
        }
        rest = &rest[end + 1..];
    }
    if rest.len() >= limit {
        return Err("remainder too long".into());
    }
    Ok((frames, rest.to_vec()))
}
