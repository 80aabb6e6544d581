// Style: a state machine, fed a byte at a time.

pub fn read_events(buffer: &[u8], limit: usize) -> Result<(Vec<String>, Vec<u8>), String> {
    let mut events = vec![];
    let mut line: Vec<u8> = vec![];
    let mut data = String::new();
    let mut is_foreign = false;
    let mut counted = 0;
    let mut consumed = 0;
    for (index, &byte) in buffer.iter().enumerate() {
        if byte == b'\n' && index > 0 && buffer[index - 1] == b'\r' {
            if consumed == index {
                consumed += 1;
            }
        } else if byte != b'\n' && byte != b'\r' {
            line.push(byte);
            counted += 1;
            if counted > limit {
                return Err("too long".into());
            }
        } else if line.is_empty() {
            if data.pop().is_some() && !is_foreign {
                events.push(data.clone());
            }
            data.clear();
            is_foreign = false;
            counted = 0;
            consumed = index + 1;
        } else {
            match line.as_slice() {
                b"data" => data.push('\n'),
                [b'd', b'a', b't', b'a', b':', b' ', value @ ..]
                | [b'd', b'a', b't', b'a', b':', value @ ..] => {
                    data += &String::from_utf8_lossy(value);
                    data.push('\n');
                }
                b"event" | b"event:" | b"event: " | b"event:message" | b"event: message" => {
                    is_foreign = false;
                }
                other => is_foreign |= other.starts_with(b"event:"),
            }
            line.clear();
        }
    }
    Ok((events, buffer[consumed..].to_owned()))
}
