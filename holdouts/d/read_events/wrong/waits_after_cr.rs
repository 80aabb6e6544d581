// Mistake: holds back a last `\r` in case `\n` follows, so a stream that ends with one loses its reply.
// Earns: a lone `\r` ends a line too, even as the last byte, and endings may be mixed

pub fn read_events(buffer: &[u8], limit: usize) -> Result<(Vec<String>, Vec<u8>), String> {
    let (mut events, mut data) = (Vec::new(), Vec::<String>::new());
    let (mut start, mut event_start, mut size) = (0, 0, 0);
    let mut is_message = true;
    loop {
        let unread = &buffer[start..];
        let length = unread.iter().position(|byte| b"\r\n".contains(byte));
        size += length.unwrap_or(unread.len());
        if size > limit {
            return Err(format!("an event is over {limit} bytes"));
        }
        let Some(length) = length.filter(|&at| unread[at..] != *b"\r") else {
            return Ok((events, buffer[event_start..].to_vec()));
        };
        let is_crlf = unread[length..].starts_with(b"\r\n");
        start += length + if is_crlf { 2 } else { 1 };
        let line = String::from_utf8_lossy(&unread[..length]);
        let (field, value) = line.split_once(':').unwrap_or((&line, ""));
        if field == "data" {
            data.push(value.strip_prefix(' ').unwrap_or(value).to_string());
        } else if field == "event" {
            is_message = matches!(value, "message" | " message" | "" | " ");
        } else if line.is_empty() {
            if is_message && !data.is_empty() {
                events.push(data.join("\n"));
            }
            is_message = true;
            (data, event_start, size) = (Vec::new(), start, 0);
        }
    }
}
