/// Returns the data of each complete event in `buffer`, and the bytes after the last blank line.
///
/// - A line ends with `\r\n`, `\n` or `\r`. A blank line ends an event.
/// - A line's field is the text before its first `:`. If it has no `:`, the whole line is the
///   field.
/// - Its value is the text after that `:`, with one space removed from the start if there is one.
///   Decode it with `from_utf8_lossy`.
/// - An event's data is the values of its `data` lines, joined by `\n`.
/// - Skip an event that has no `data` line. Also skip an event if its last `event` line has a value
///   that is neither `message` nor empty. Ignore all other fields.
///
/// Refuses if the lines of any one event add up to more than `limit` bytes, not counting their line
/// endings. This applies to an incomplete event too.
/// You can assume that `buffer` does not start with a byte-order mark.
pub fn read_events(buffer: &[u8], limit: usize) -> Result<(Vec<String>, Vec<u8>), String> {
    // ANSWER
    let mut events = Vec::new();
    let mut start = 0;
    // These four describe the event that is being read.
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
            is_message = true;
            event_start = start;
            size = 0;
        }
    }
    // STARTER
    // // Wrong on purpose: this ends lines only at `\n`, treats each `data: ` line as a whole
    // // event, and has no limit.
    // let _ = limit;
    // let mut events = Vec::new();
    // let mut start = 0;
    // loop {
    //     let unread = &buffer[start..];
    //     let Some(length) = unread.iter().position(|byte| *byte == b'\n') else {
    //         return Ok((events, unread.to_vec()));
    //     };
    //     start += length + 1;
    //     let line = String::from_utf8_lossy(&unread[..length]);
    //     if let Some(value) = line.strip_prefix("data: ") {
    //         events.push(value.to_string());
    //     }
    // }
    // END
}
