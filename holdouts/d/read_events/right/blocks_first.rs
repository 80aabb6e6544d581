// Style: cuts out one block of lines at a time, and then reads it.

fn take_line(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let at = bytes.iter().position(|&b| b == b'\r' || b == b'\n')?;
    let (line, after) = bytes.split_at(at);
    Some((line, after.strip_prefix(b"\r\n").unwrap_or(&after[1..])))
}

fn values_of(field: &str, lines: &[&[u8]]) -> Vec<String> {
    lines
        .iter()
        .map(|line| String::from_utf8_lossy(line))
        .filter_map(|line| {
            [format!("{field}: "), format!("{field}:")]
                .iter()
                .find_map(|start| line.strip_prefix(start))
                .or((line == field).then_some(""))
                .map(String::from)
        })
        .collect()
}

pub fn read_events(buffer: &[u8], limit: usize) -> Result<(Vec<String>, Vec<u8>), String> {
    let mut events = Vec::new();
    let mut rest = buffer;
    loop {
        let mut lines = Vec::new();
        let mut cursor = rest;
        let mut is_complete = false;
        while !is_complete && let Some((line, after)) = take_line(cursor) {
            is_complete = line.is_empty();
            lines.push(line);
            cursor = after;
        }
        let tail = if is_complete { 0 } else { cursor.len() };
        if lines.concat().len() + tail > limit {
            return Err(format!("over the limit of {limit}"));
        }
        if !is_complete {
            return Ok((events, rest.to_vec()));
        }
        let values = values_of("data", &lines);
        let kind = values_of("event", &lines).pop().unwrap_or_default();
        if !values.is_empty() && (kind.is_empty() || kind == "message") {
            events.push(values.join("\n"));
        }
        rest = cursor;
    }
}
