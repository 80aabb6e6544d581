//! `one-fault-server stdio|http FAULT`: a server that keeps every rule but the one that is named.
//!
//! FAULT may also be one of the lawful oddities that the tests name. Each call is noted on stderr.

mod edits;
mod http;
mod replies;

use serde_json::{Value, json};
use std::io::{Read, Write, stdin, stdout};
use std::process::exit;
use std::thread::sleep;
use std::time::Duration;

pub fn is(fault: &str) -> bool {
    std::env::args().nth(2).is_some_and(|own| own == fault)
}

fn main() {
    if std::env::args()
        .nth(1)
        .is_some_and(|transport| transport == "http")
    {
        return http::serve();
    } else if is("slow-start") {
        sleep(Duration::from_secs(1));
    } else if is("stdout-clean") {
        println!("Server started");
    }
    let (mut unread, mut bytes) = (Vec::new(), [0; 1 << 16]);
    while let Ok(count @ 1..) = stdin().read(&mut bytes) {
        if is("split-write") {
            unread.clear();
        }
        unread.extend(&bytes[..count]);
        let whole = unread
            .iter()
            .rposition(|byte| *byte == b'\n')
            .map_or(0, |end| end + 1);
        let mut text = String::from_utf8_lossy(&Vec::from_iter(unread.drain(..whole))).into_owned();
        if is("utf8-in") {
            text = text.bytes().map(char::from).collect();
        }
        let mut lines = Vec::from_iter(text.lines());
        if is("joined-writes") && lines.iter().all(|line| line.starts_with("{\"id\"")) {
            lines.truncate(1);
        } else if is("cancel-race")
            && lines.len() == 2
            && lines[0].contains("\"ping\"")
            && lines[1].contains("cancelled")
        {
            exit(1);
        } else if is("out-of-order") {
            lines.reverse();
        }
        lines.into_iter().flat_map(replies::to_line).for_each(say);
    }
    while is("shutdown") {
        sleep(Duration::from_secs(1));
    }
}

fn say(message: Value) {
    let mut line = match () {
        _ if is("one-line") => format!("{message:#}\n"),
        _ if is("newline") => message.to_string(),
        _ if is("crlf") => format!("{message}\r\n"),
        _ if is("in-between") => format!(
            "{}\n{message}\n",
            json!({"jsonrpc": "2.0", "method": "notifications/tools/list_changed"})
        ),
        _ => format!("{message}\n"),
    }
    .into_bytes();
    if let Some(place) = line
        .iter()
        .position(|byte| *byte == b'~')
        .filter(|_| is("utf8-out"))
    {
        line[place] = 0xE9;
    } else if is("noisy") {
        eprintln!("{}", "error: only a log line ".repeat(5_000));
    }
    stdout()
        .write_all(&line)
        .and_then(|()| stdout().flush())
        .unwrap_or_else(|_| exit(0));
}
