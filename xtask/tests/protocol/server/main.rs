//! `one-fault-server stdio|http FAULT` is a server that keeps every rule but the one that is named.
//!
//! FAULT may also be one of the unusual but valid behaviours that the tests name. Each call to a
//! tool is noted on stderr. `one-fault-server build` stands in for cargo: see `replay_cargo` in the
//! tests. With `plain` after FAULT, event streams have only their simplest spelling, because the
//! official conformance suite cannot read the others.

mod edits;
mod http;
mod questions;
mod replies;
mod sign_in;
mod subscriptions;

use serde_json::Value;
use std::io::{Read, Write, stdin, stdout};
use std::process::exit;
use std::sync::LazyLock;
use std::thread::sleep;
use std::time::Duration;

/// Whether this is the fault that the server was told to have.
pub fn is(fault: &str) -> bool {
    static FAULT: LazyLock<Option<String>> = LazyLock::new(|| std::env::args().nth(2));
    FAULT.as_deref() == Some(fault)
}

fn main() {
    let mode = std::env::args().nth(1).unwrap_or_default();
    if mode == "build" {
        return println!("{}", std::env::var("CARGO_ANSWER").unwrap());
    } else if mode == "http" {
        return http::serve();
    } else if is("slow-start") {
        sleep(Duration::from_secs(1));
    } else if is("stdout-clean") {
        println!("Server started");
    } else if is("needs-headers") {
        return serve_with_headers();
    }
    let mut unread = Vec::new();
    let mut bytes = [0; 1 << 16];
    while let Ok(count @ 1..) = stdin().read(&mut bytes) {
        if is("split-write") {
            unread.clear();
        }
        unread.extend(&bytes[..count]);
        let whole = unread
            .iter()
            .rposition(|byte| *byte == b'\n')
            .map_or(0, |end| end + 1);
        let mut text =
            String::from_utf8_lossy(&unread.drain(..whole).collect::<Vec<_>>()).into_owned();
        if is("utf8-in") {
            text = text.bytes().map(char::from).collect();
        }
        let mut lines: Vec<_> = text.lines().collect();
        if is("joined-writes") && lines.iter().all(|line| line.starts_with("{\"id\"")) {
            lines.truncate(1);
        } else if is("cancel-race") && lines.windows(2).any(cancels_a_ping_at_once) {
            exit(1);
        } else if is("like-go") && lines.iter().any(|line| !line.ends_with('}')) {
            // The Go SDK 1.7.0 takes only the end of the line after a message.
            eprintln!("invalid trailing data at the end of stream");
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

fn cancels_a_ping_at_once(lines: &[&str]) -> bool {
    let [first, second] = [0, 1].map(|index| lines[index].parse::<Value>().unwrap_or_default());
    first["method"] == "ping" && second["params"]["requestId"] == first["id"]
}

/// Reads messages as a language server does, and passes over all other lines.
fn serve_with_headers() {
    let mut line = String::new();
    while let Ok(1..) = stdin().read_line(&mut line) {
        if let Some(length) = line.strip_prefix("Content-Length: ") {
            let mut body = vec![0; length.trim().parse::<usize>().unwrap() + "\r\n".len()];
            stdin().read_exact(&mut body).unwrap();
            replies::to_line(&String::from_utf8_lossy(&body))
                .into_iter()
                .for_each(say);
        }
        line.clear();
    }
}

fn say(message: Value) {
    let mut line = match () {
        _ if is("one-line") => format!("{message:#}\n"),
        _ if is("newline") => message.to_string(),
        _ if is("crlf") => format!("{message}\r\n"),
        _ if is("no-headers") || is("needs-headers") => {
            format!(
                "Content-Length: {}\r\n\r\n{message}",
                message.to_string().len()
            )
        }
        _ if is("batches") || is("batches-always") => format!("[{message}]\n"),
        _ if is("half-an-emoji") => format!("{message}\n").replace('~', "\\ud83d"),
        _ if is("small-objects") && message["result"]["structuredContent"].is_object() => {
            let rows = format!(
                r#""rows":[{}{{}}],"content":"#,
                r#"{"a":1},"#.repeat(900_000)
            );
            format!("{message}\n").replace(r#""content":"#, &rows)
        }
        _ if is("long-message") && message["result"]["prompts"].is_array() => {
            let padding = format!(r#""padding":"{}","prompts":"#, "a".repeat(17 << 20));
            format!("{message}\n").replace(r#""prompts":"#, &padding)
        }
        _ if is("many-tools")
            && message["result"]["nextCursor"] == "2"
            && message["result"]["ttlMs"] == 0 =>
        {
            let tool =
                |number| format!(r#"{{"name":"t{number}","inputSchema":{{"type":"object"}}}},"#);
            let tools: String = (0..50_000).map(tool).collect();
            format!("{message}\n").replace(r#""tools":["#, &format!(r#""tools":[{tools}"#))
        }
        _ if is("printed-dict") => format!("{message}\n").replace('"', "'"),
        _ => edits::with_raw_text(format!("{message}\n")),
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
