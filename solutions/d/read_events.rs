/// Returns the data of each complete event in `buffer`, and the bytes after the last blank line.
///
/// - A line ends with `\r\n`, `\n` or `\r`. A blank line ends an event.
/// - A line's field is what comes before its first `:`, or all of it. Only `data` counts.
/// - Its value is what follows the `:`, less one space at the start, read by `from_utf8_lossy`.
/// - An event's data is its values, joined by `\n`. One with no `data` line gives nothing.
///
/// Refuses if any event, complete or not, has over `limit` bytes in its lines, endings left out.
pub fn read_events(buffer: &[u8], limit: usize) -> Result<(Vec<String>, Vec<u8>), String> {
    // ANSWER
    let (mut events, mut data) = (Vec::new(), Vec::<String>::new());
    let (mut start, mut event_start, mut size) = (0, 0, 0);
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
        if field == "data" {
            data.push(value.strip_prefix(' ').unwrap_or(value).to_string());
        } else if line.is_empty() {
            if !data.is_empty() {
                events.push(data.join("\n"));
            }
            (data, event_start, size) = (Vec::new(), start, 0);
        }
    }
    // STARTER
    // // Wrong on purpose: it knows only `\n`, takes each `data: ` line for an event, and has no limit.
    // let _ = limit;
    // let (mut events, mut start) = (Vec::new(), 0);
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
