use mcp_lab::prelude::*;

/// Returns the complete lines in `buffer`, without their `\n`, and the bytes after the last one.
///
/// Refuses a line that is over `limit` bytes with its newline counted, and a remainder of
/// `limit` bytes or more. Bytes stay as they are: no decoding and no trimming.
pub fn split_frames(buffer: &[u8], limit: usize) -> Result<(Vec<Vec<u8>>, Vec<u8>), String> {
    let mut frames = Vec::new();
    let mut rest = buffer;
    while let Some(newline) = rest.iter().position(|&byte| byte == b'\n') {
        // ANSWER
        if newline + 1 > limit {
            return Err(format!("a line is over the limit of {limit} bytes"));
        }
        // END
        frames.push(rest[..newline].to_vec());
        rest = &rest[newline + 1..];
    }
    // ANSWER
    if rest.len() >= limit {
        return Err(format!("no newline within {limit} bytes"));
    }
    // STARTER
    // // Wrong on purpose: nothing here looks at `limit`.
    // END
    Ok((frames, rest.to_vec()))
}
