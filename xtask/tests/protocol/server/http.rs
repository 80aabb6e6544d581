//! The server on Streamable HTTP, on loopback. It prints its address.

use crate::replies::{self, NEW, VERSION};
use crate::{is, sign_in};
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, Engine};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;

type Headers = BTreeMap<String, String>;

static SESSIONS: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
static COUNTER: AtomicUsize = AtomicUsize::new(0);
static POLLS: AtomicUsize = AtomicUsize::new(0);
/// What a stream that was closed early still owes.
static OWED: Mutex<String> = Mutex::new(String::new());

pub fn serve() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    println!("http://{}/mcp", listener.local_addr().unwrap());
    for stream in listener.incoming().flatten() {
        thread::spawn(move || connection(stream));
    }
}

fn connection(mut stream: TcpStream) -> io::Result<()> {
    let mut reader = BufReader::new(stream.try_clone()?);
    let mut lines = (&mut reader)
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty());
    let first = lines.next().unwrap_or_default();
    let header = |line: String| {
        line.split_once(": ").map(|(name, value)| {
            (
                name.to_lowercase(),
                if is("keeps-spaces") {
                    value
                } else {
                    value.trim()
                }
                .to_string(),
            )
        })
    };
    let headers: Headers = lines.filter_map(header).collect();
    let mut body = String::new();
    reader
        .by_ref()
        .take(
            headers
                .get("content-length")
                .map_or(0, |length| length.parse().unwrap()),
        )
        .read_to_string(&mut body)?;
    if is("drops-bad-headers")
        && headers
            .get("mcp-protocol-version")
            .is_some_and(|own| own.as_str() < "2024")
    {
        return Ok(());
    }
    let [verb, path] = [0, 1].map(|place| first.split(' ').nth(place).unwrap_or_default());
    let authorization = headers.get("authorization").map(String::as_str);
    let message: Value = body.parse().unwrap_or_default();
    let (status, mut head, text) = sign_in::guard(path, &headers["host"], authorization, &message)
        .unwrap_or_else(|| respond(verb, &headers, &body));
    let mut bytes = crate::edits::with_raw_text(text).into_bytes();
    if is("no-blank-line")
        && body.contains(NEW)
        && head.contains("event-stream")
        && body.contains("tools/list")
    {
        bytes.pop();
    }
    if head.contains("application/json") {
        if is("gzip") || is("secret-gzip") {
            bytes = gzipped(&bytes)?;
        }
        if is("gzip") || is("brotli") {
            head += if is("gzip") {
                "Content-Encoding: gzip\r\n"
            } else {
                "Content-Encoding: br\r\n"
            };
        }
    }
    write!(
        stream,
        "HTTP/1.1 {status} Status\r\nConnection: close\r\n{head}\r\n"
    )?;
    if is("crashes-in-a-body") && body.contains("prompts/list") {
        stream.write_all(&bytes[..10])?;
        std::process::exit(1);
    }
    stream.write_all(&bytes)?;
    let is_listening = is("listens-in-json") && message["method"] == "subscriptions/listen";
    if is_listening || is("stream-ends") && head.contains("event-stream") {
        reader.read_line(&mut body)?;
    }
    Ok(())
}

fn gzipped(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut gzip = Command::new("gzip")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    gzip.stdin.take().unwrap().write_all(bytes)?;
    Ok(gzip.wait_with_output()?.stdout)
}

fn decoded(value: &str) -> String {
    match value
        .strip_prefix("=?base64?")
        .and_then(|rest| rest.strip_suffix("?="))
    {
        Some(letters) if !is("headers-accepted") => {
            let bytes = match is("base64-strict") {
                true => BASE64_STANDARD_NO_PAD.decode(letters.replace(['!', '='], "")),
                false => BASE64_STANDARD.decode(letters),
            };
            String::from_utf8(bytes.unwrap_or_default()).unwrap()
        }
        _ if is("folds-case") => value.replace("SERVER/DISCOVER", "server/discover"),
        _ => value.into(),
    }
}

fn respond(verb: &str, headers: &Headers, body: &str) -> (u16, String, String) {
    let message: Value = body.parse().unwrap_or_default();
    let header = |name: &str| headers.get(name).map(String::as_str);
    let refuse = |status, code: i64| {
        let words = format!(
            "refused, and you sent {}",
            header("authorization").unwrap_or("no key")
        );
        let error = json!({"jsonrpc": "2.0", "id": message["id"], "error": {"code": code, "message": words}});
        (
            status,
            "Content-Type: application/json\r\n".to_string(),
            error.to_string(),
        )
    };
    let bare = |status| (status, String::new(), String::new());
    let params = &message["params"];
    let session = header("mcp-session-id").unwrap_or_default();
    let is_new =
        params["_meta"].get(VERSION).is_some() || header("mcp-protocol-version") == Some(NEW);
    let differs = |rule, name, value: &Value| {
        let is_missing = header(name).is_none();
        let rule = if rule == "version-mismatch" && is_missing {
            "version-header-required"
        } else {
            rule
        };
        is_new
            && value.is_string()
            && !is(rule)
            && header(name).map(decoded).as_deref() != value.as_str()
    };
    let mut head = String::new();
    match verb {
        _ if is("redirects") => {
            return (
                307,
                "Location: http://127.0.0.1:9/elsewhere\r\n".into(),
                String::new(),
            );
        }
        _ if is("wants-a-key") && header("authorization").is_none() => return bare(401),
        _ if is("wants-a-key") && message["method"] == "ping" => return refuse(200, -32603),
        _ if is("wants-a-scope") && params["name"] == "echo" => {
            let challenge = r#"Bearer error="insufficient_scope", scope="tools:write""#;
            return (
                403,
                format!("WWW-Authenticate: {challenge}\r\n"),
                String::new(),
            );
        }
        _ if is("unavailable") && message["method"] == "mcp-lab/no-such-method" => {
            return bare(503);
        }
        _ if is("fails-with-no-id") && message["method"] == "prompts/list" => {
            let error =
                json!({"jsonrpc": "2.0", "id": null, "error": {"code": -32603, "message": "no"}});
            return (
                500,
                "Content-Type: application/json\r\n".into(),
                error.to_string(),
            );
        }
        _ if is("failing-origin") && header("origin").is_some() => return bare(500),
        "DELETE" if is("failing-delete") => return bare(500),
        _ if is("oldest-too") && header("mcp-protocol-version").is_none() && is_new => {}
        _ if is("origin-alone") && header("host") == Some("evil.example") => return bare(403),
        _ if header("origin").is_some() && !is("origin") && !is("origin-alone") => {
            return bare(if is("origin-status") { 400 } else { 403 });
        }
        // The first poll brings nothing, not even a new id.
        "GET"
            if header("last-event-id").is_some()
                && is("polls-twice")
                && POLLS.fetch_add(1, SeqCst).is_multiple_of(2) =>
        {
            return (
                200,
                "Content-Type: text/event-stream\r\n".into(),
                ": not yet\n\n".into(),
            );
        }
        "GET" if header("last-event-id").is_some() => {
            return (
                200,
                "Content-Type: text/event-stream\r\n".into(),
                OWED.lock().unwrap().clone(),
            );
        }
        "GET" => {
            return bare(if is("get-stream") || is("only-post") {
                404
            } else {
                405
            });
        }
        "DELETE" => {
            return bare(if SESSIONS.lock().unwrap().remove(session) {
                200
            } else {
                404
            });
        }
        _ if differs(
            "version-mismatch",
            "mcp-protocol-version",
            &params["_meta"][VERSION],
        ) || differs("method-header", "mcp-method", &message["method"])
            || differs(
                "name-header",
                "mcp-name",
                params.get("name").unwrap_or(&params["uri"]),
            )
            || differs(
                "param-header",
                "mcp-param-text",
                &params["arguments"]["text"],
            ) =>
        {
            return refuse(400, -32020);
        }
        _ if is_new
            && message["method"] == "server/discover"
            && params["_meta"][VERSION].is_null()
            && !is("trusts-the-header") =>
        {
            return refuse(400, -32602);
        }
        _ if is_new => {}
        _ if message["method"] == "initialize" => {
            let id = format!(
                "session{}{}",
                if is("session-id") { " " } else { "-" },
                COUNTER.fetch_add(1, SeqCst)
            );
            head += &format!("Mcp-Session-Id: {id}\r\n");
            SESSIONS.lock().unwrap().insert(id);
        }
        _ if session.is_empty() => return bare(if is("session-missing") { 404 } else { 400 }),
        _ if !SESSIONS.lock().unwrap().contains(session) => {
            return bare(if is("session-ended") { 400 } else { 404 });
        }
        _ if header("mcp-protocol-version").is_some_and(|own| own < "2024")
            && !is("version-header") =>
        {
            return bare(400);
        }
        _ => {}
    }
    let messages = replies::to_line(body);
    let Some(last) = messages.last() else {
        return bare(if is("notification-status") { 200 } else { 202 });
    };
    let status = match last["error"]["code"].as_i64() {
        Some(-32601) if is_new && !is("unknown-method-status") => 404,
        Some(-32022 | -32021 | -32602) if is_new && !is("bad-request-status") => 400,
        None if is("result-status") => 202,
        _ => 200,
    };
    if !["tools/list", "tools/call", "subscriptions/listen"]
        .iter()
        .any(|method| message["method"] == *method)
        || status >= 400
        || is("listens-in-json")
    {
        let kind = if is("content-type") {
            "text/plain"
        } else {
            "application/json; charset=utf-8"
        };
        return (
            status,
            format!("{head}Content-Type: {kind}\r\n"),
            if is("batches") {
                format!("[{last}]")
            } else {
                last.to_string()
            },
        );
    }
    head += if is("stream-unbuffered") {
        ""
    } else {
        "X-Accel-Buffering: no\r\n"
    };
    if std::env::args().nth(3).as_deref() == Some("plain") {
        let events = messages
            .iter()
            .map(|message| format!("data: {message}\n\n"));
        let head = format!("{head}Content-Type: text/event-stream\r\n");
        return (status, head, events.collect());
    }
    let id = || {
        if is("event-ids") {
            0
        } else {
            COUNTER.fetch_add(1, SeqCst)
        }
    };
    // Each lawful spelling of a stream: a comment, an empty event, and data on two lines.
    let mut text = format!(": hello\r\n\r\nid: {}\rretry: 5\rdata:\r\r", id());
    text += if is("body-json") {
        "data: [DONE]\n\n"
    } else {
        ""
    };
    if is("pings") {
        text += "event: ping\ndata: 2026-07-28 12:00:00\n\n";
    }
    let events = messages.iter().map(|message| {
        format!(
            "event: message\nid: {}\ndata: {{\ndata:{}\n\n",
            id(),
            &message.to_string()[1..]
        )
    });
    match (is("closes-early") || is("polls-twice")) && !is_new {
        true => *OWED.lock().unwrap() = events.collect(),
        false => text.extend(events),
    }
    (
        status,
        format!("{head}Content-Type: text/event-stream\r\n"),
        text,
    )
}
