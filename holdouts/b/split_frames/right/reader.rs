// Style: reads the buffer through `BufRead`, never past the limit.

use mcp_lab::prelude::*;

use std::io::{BufRead, Read};

pub fn split_frames(mut buffer: &[u8], limit: usize) -> Result<(Vec<Vec<u8>>, Vec<u8>), String> {
    let mut frames = Vec::new();
    loop {
        let mut line = Vec::new();
        let read = (&mut buffer)
            .take(limit as u64)
            .read_until(b'\n', &mut line)
            .map_err(|error| error.to_string())?;
        match line.pop_if(|last| *last == b'\n') {
            Some(_) => frames.push(line),
            None if read == limit => break Err(format!("gave up after {read} bytes")),
            None => break Ok((frames, line)),
        }
    }
}
