// Mistake: takes each `data: ` line for an event.
// Earns: an event with no blank line yet gives nothing: hand back all its bytes, untouched

pub fn read_events(buffer: &[u8], limit: usize) -> Result<(Vec<String>, Vec<u8>), String> {
    // Wrong on purpose: it knows only `\n`, takes each `data: ` line for an event, and has no limit.
    let _ = limit;
    let (mut events, mut start) = (Vec::new(), 0);
    loop {
        let unread = &buffer[start..];
        let Some(length) = unread.iter().position(|byte| *byte == b'\n') else {
            return Ok((events, unread.to_vec()));
        };
        start += length + 1;
        let line = String::from_utf8_lossy(&unread[..length]);
        if let Some(value) = line.strip_prefix("data: ") {
            events.push(value.to_string());
        }
    }
}
