// Style: iterators, and a type alias in the signature.

use mcp_lab::prelude::*;

type Bytes = Vec<u8>;

pub fn split_frames(buffer: &[u8], limit: usize) -> Result<(Vec<Bytes>, Bytes), String> {
    let cut = buffer
        .iter()
        .rposition(|byte| *byte == b'\n')
        .map_or(0, |last| last + 1);
    let (complete, remainder) = buffer.split_at(cut);
    let frames = complete
        .split_inclusive(|byte| *byte == b'\n')
        .map(|line| match line {
            [body @ .., _] if line.len() <= limit => Ok(body.to_vec()),
            _ => Err(format!("{} bytes in one line", line.len())),
        })
        .collect::<Result<_, _>>()?;
    (remainder.len() < limit)
        .then(|| (frames, remainder.to_vec()))
        .ok_or_else(|| "still no newline".into())
}
