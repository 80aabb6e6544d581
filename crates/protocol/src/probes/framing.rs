//! The same request, in the many ways that its bytes may come. And bytes that are no request.

use super::expect::require_code;
use super::messages::ids;
use crate::Server;
use crate::link::{Lost, Step};
use crate::record::Record;
use crate::rules::LEGACY;
use crate::run::Run;
use crate::session::{APART, GRACE, Link, Session, handshake};
use crate::stdio::{Stdio, is_length_header};
use serde_json::Value;
use std::time::Instant;

/// The text goes in the id, which is the one thing that every server sends back.
pub fn any_text(session: &mut Session) -> Step {
    if session.record().is_broken("id-text") {
        return Ok(());
    }
    // Some languages take the last two for the end of a line.
    ids(session, "utf8-in", &["café 茶 🦀 \u{2028}\u{85}".into()])
}

/// Nothing follows the closing brace: the official Go SDK takes only the newline there.
pub fn any_spelling(session: &mut Session) -> Step {
    let request = session.echo_request();
    let method = session.echo.replacen('i', "\\u0069", 1).replace('/', "\\/");
    let id = &request["id"];
    let params = &request["params"];
    let text = format!(
        " {{ \"params\" : {params} ,\t\"method\" : \"{method}\" , \"id\" : {id} , \"jsonrpc\" : \"2.0\" }}"
    );
    session.begin();
    let index = session.expect(&request);
    let deadline = session.deadline();
    let reply = session
        .send(&text, deadline)
        .and_then(|()| session.wait(&[index], deadline));
    let reply = session.settle("any-spelling", reply)?;
    session.require_echo("any-spelling", &reply);
    Ok(())
}

pub fn split_write(session: &mut Session) -> Step {
    let mut request = session.echo_request();
    if !["id-text", "utf8-in"]
        .iter()
        .any(|rule| session.record().is_broken(rule))
    {
        request["id"] = "split-茶".into();
    }
    let line = mcp_lab::message::encode(&request);
    if !matches!(session.link, Link::Stdio(_)) {
        return Ok(());
    }
    session.begin();
    let index = session.expect(&request);
    session
        .record()
        .sent("in three pieces", line.trim_ascii_end());
    // Once inside a character, and once before the newline.
    let inside = line.iter().position(|byte| !byte.is_ascii()).unwrap_or(5) + 1;
    for piece in [&line[..inside], &line[inside..line.len() - 1], b"\n"] {
        let deadline = session.deadline();
        if let Link::Stdio(stdio) = &mut session.link {
            std::thread::sleep(APART);
            stdio.write(piece, deadline);
        }
    }
    let reply = session.wait(&[index], session.deadline());
    let reply = session.settle("split-write", reply)?;
    session.require_echo("split-write", &reply);
    Ok(())
}

/// False if the transport has no such thing.
pub fn write_together(session: &mut Session, messages: &[Value]) -> bool {
    if !matches!(session.link, Link::Stdio(_)) || session.record().is_broken("joined-writes") {
        return false;
    }
    session.begin();
    for message in messages {
        if message.get("id").is_some() {
            session.expect(message);
        }
        session
            .record()
            .sent("in one write", message.to_string().as_bytes());
    }
    let bytes: Vec<u8> = messages.iter().flat_map(mcp_lab::message::encode).collect();
    let deadline = session.deadline();
    if let Link::Stdio(stdio) = &mut session.link {
        stdio.write(&bytes, deadline);
    }
    true
}

pub fn joined_writes(session: &mut Session) -> Step {
    let requests = [session.echo_request(), session.echo_request()];
    let first = session.monitor.requests.len();
    if write_together(session, &requests) {
        for index in [first, first + 1] {
            let reply = session.wait(&[index], session.deadline());
            let reply = session.settle("joined-writes", reply)?;
            session.require_echo("joined-writes", &reply);
        }
    }
    Ok(())
}

/// A client must never send these. One that does should be told, and should not end the server.
pub fn garbage(session: &mut Session) -> Step {
    let cases = [
        (
            "parse-error",
            r#"{"jsonrpc": "2.0", "method": not json"#,
            -32700,
        ),
        (
            "invalid-request",
            r#"{"jsonrpc":"2.0","id":"unreadable","method":7}"#,
            -32600,
        ),
    ];
    session.monitor.has_sent_garbage = true;
    for (rule, text, code) in cases {
        if session.record().is_broken("bad-line-survived") {
            session
                .record()
                .skip(&[rule], "it does not go on after a bad line");
            break;
        }
        session.begin();
        match session.send(text, session.deadline()) {
            Err(Lost::Ended(_) | Lost::Silence) => {}
            Err(lost) => return Err(session.blame(rule, lost)),
            _ if session.response().is_some() => _ = session.listen(session.deadline()),
            _ => std::thread::sleep(APART),
        }
        let early = session.stray.take();
        let request = session.echo_request();
        // A server may stop at such a line, so this wait is not held against the rest of the run.
        let wasted = session.run.wasted;
        let reply = session.attempt(&request, session.deadline());
        session.run.wasted = wasted;
        let complaint = early.or(session.stray.take());
        let reply = session.settle("bad-line-survived", reply)?;
        session.require_echo("bad-line-survived", &reply);
        let deadline = Instant::now() + GRACE;
        let is_awaited = complaint.is_none()
            && session.response().is_none()
            && !session.record().is_broken(rule);
        while is_awaited && session.stray.is_none() && session.listen(deadline).is_ok() {}
        match complaint.or(session.stray.take()) {
            Some(reply) => {
                session
                    .record()
                    .step
                    .retain(|line| line.text == text || line.text.contains("\"error\""));
                require_code(session, rule, &reply, code);
            }
            None => {
                let shown = if session.response().is_some() { 2 } else { 1 };
                session.record().step.truncate(shown);
                session.record().broke(rule, "it sent no JSON-RPC error");
            }
        }
    }
    Ok(())
}

/// For a server that never opened. If it answers a message that has a header, that is the reason.
pub fn length_headers(run: &mut Run) {
    let Server::Command(words) = &run.options.server else {
        return;
    };
    let Ok(mut stdio) = Stdio::start(words) else {
        return;
    };
    let request = mcp_lab::message::request(1, "initialize", handshake(LEGACY[0])).to_string();
    let framed = format!("Content-Length: {}\r\n\r\n{request}", request.len());
    let deadline = Instant::now() + run.options.timeout * 3 / 10;
    stdio.write(framed.as_bytes(), deadline);
    let mut heard = Vec::new();
    let has_result = |heard: &[u8]| String::from_utf8_lossy(heard).contains("\"result\"");
    while heard.len() < 10_000
        && !has_result(&heard)
        && let Ok(bytes) = stdio.process.read(deadline)
    {
        heard.extend(bytes);
    }
    if is_length_header(&heard) && has_result(&heard) {
        run.record = Record::new();
        run.record.revision = LEGACY[0];
        run.record.sent("", framed.as_bytes());
        run.record.heard("", &heard);
        run.record
            .broke("no-headers", "it answers only a message that has a header");
    }
}
