// Style: a byte at a time, no `pub`, and debug printing.

use mcp_lab::prelude::*;

fn split_frames(buffer: &[u8], limit: usize) -> Result<(Vec<Vec<u8>>, Vec<u8>), String> {
    let mut frames = vec![];
    let mut current = vec![];
    for &byte in buffer {
        if byte == 10 {
            frames.push(std::mem::take(&mut current));
            continue;
        }
        current.push(byte);
        if current.len() == limit {
            return Err("TOO LONG".to_owned());
        }
    }
    println!("{} frames, {} bytes left", frames.len(), current.len());
    Ok((frames, current))
}
