// Mistake: never resets the type, so one ping hides the reply after it.
// Earns: the last `event` line counts, an empty one means `message`, and a type ends with its event

pub fn read_events(buffer: &[u8], limit: usize) -> Result<(Vec<String>, Vec<u8>), String> {
    let mut events = Vec::new();
    let mut start = 0;
    let mut data: Vec<String> = Vec::new();
    let mut is_message = true;
    let mut event_start = 0;
    let mut size = 0;
    loop {
        let unread = &buffer[start..];
        let length = unread.iter().position(|byte| b"\r\n".contains(byte));
        size += length.unwrap_or(unread.len());
        if size > limit {
            return Err(format!("an event is over {limit} bytes"));
        }
        let Some(length) = length else {
            return Ok((events, buffer[event_start..].to_vec()));
        };
        let is_crlf = unread[length..].starts_with(b"\r\n");
        start += length + if is_crlf { 2 } else { 1 };
        let line = String::from_utf8_lossy(&unread[..length]);
        let (field, value) = line.split_once(':').unwrap_or((&line, ""));
        let value = value.strip_prefix(' ').unwrap_or(value);
        if field == "data" {
            data.push(value.to_string());
        } else if field == "event" {
            is_message = matches!(value, "message" | "");
        } else if line.is_empty() {
            if is_message && !data.is_empty() {
                events.push(data.join("\n"));
            }
            data.clear();
            event_start = start;
            size = 0;
        }
    }
}
