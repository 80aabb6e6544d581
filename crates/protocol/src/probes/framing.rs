//! Sends one request in the many ways that its bytes may arrive, and then sends bytes that are not
//! a request.

use super::expect::require_code;
use super::messages::ids;
use crate::Server;
use crate::outcome::{NoReply, ProbeResult};
use crate::record::Record;
use crate::run::Run;
use crate::session::{LATE_REPLY_WAIT, PAUSE_BETWEEN_WRITES, Session, Transport, handshake};
use crate::stdio::{Stdio, is_length_header};
use crate::wire::errors;
use crate::wire::request::LEGACY;
use serde_json::Value;
use std::time::Instant;

/// The text goes in the id, which is the one thing that every server sends back.
pub fn any_text(session: &mut Session) -> ProbeResult {
    if session.record().is_broken("id-text") {
        return Ok(());
    }
    // Some languages take the last two for the end of a line.
    ids(session, "utf8-in", &["café 茶 🦀 \u{2028}\u{85}".into()])
}

/// Sends a request with unusual spaces, escapes and order of keys. No space follows the closing
/// brace, because the official Go SDK accepts only a newline there.
pub fn any_spelling(session: &mut Session) -> ProbeResult {
    let request = session.harmless_request();
    let method = session
        .harmless_method
        .replacen('i', "\\u0069", 1)
        .replace('/', "\\/");
    let id = &request["id"];
    let params = &request["params"];
    let text = format!(
        " {{ \"params\" : {params} ,\t\"method\" : \"{method}\" , \"id\" : {id} , \"jsonrpc\" : \"2.0\" }}"
    );
    session.start_evidence();
    let index = session.monitor.expect(&request);
    let deadline = session.deadline();
    let reply = session
        .send(&text, deadline)
        .and_then(|()| session.wait(&[index], deadline));
    let reply = session.require_reply("any-spelling", reply)?;
    session.require_harmless_result("any-spelling", &reply);
    Ok(())
}

pub fn split_write(session: &mut Session) -> ProbeResult {
    let mut request = session.harmless_request();
    if !["id-text", "utf8-in"]
        .iter()
        .any(|rule| session.record().is_broken(rule))
    {
        request["id"] = "split-茶".into();
    }
    let line = mcp_lab::message::encode(&request);
    if !matches!(session.transport, Transport::Stdio(_)) {
        return Ok(());
    }
    session.start_evidence();
    let index = session.monitor.expect(&request);
    session
        .record()
        .sent("in three pieces", line.trim_ascii_end());
    // The line is split once inside a character, and once before the newline.
    let inside = line.iter().position(|byte| !byte.is_ascii()).unwrap_or(5) + 1;
    for piece in [&line[..inside], &line[inside..line.len() - 1], b"\n"] {
        let deadline = session.deadline();
        if let Transport::Stdio(stdio) = &mut session.transport {
            std::thread::sleep(PAUSE_BETWEEN_WRITES);
            stdio.write(piece, deadline);
        }
    }
    let reply = session.wait(&[index], session.deadline());
    let reply = session.require_reply("split-write", reply)?;
    session.require_harmless_result("split-write", &reply);
    Ok(())
}

/// Sends the messages in one write, and returns the indexes of those that are requests. Returns
/// `None` if it sent nothing: over HTTP, or to a server that is known to fail at this.
pub fn write_together(session: &mut Session, messages: &[Value]) -> Option<Vec<usize>> {
    if !matches!(session.transport, Transport::Stdio(_))
        || session.record().is_broken("joined-writes")
    {
        return None;
    }
    session.start_evidence();
    let mut indexes = Vec::new();
    for message in messages {
        if message.get("id").is_some() {
            indexes.push(session.monitor.expect(message));
        }
        session
            .record()
            .sent("in one write", message.to_string().as_bytes());
    }
    let bytes: Vec<u8> = messages.iter().flat_map(mcp_lab::message::encode).collect();
    let deadline = session.deadline();
    if let Transport::Stdio(stdio) = &mut session.transport {
        stdio.write(&bytes, deadline);
    }
    Some(indexes)
}

pub fn joined_writes(session: &mut Session) -> ProbeResult {
    let requests = [session.harmless_request(), session.harmless_request()];
    for index in write_together(session, &requests).unwrap_or_default() {
        let reply = session.wait(&[index], session.deadline());
        let reply = session.require_reply("joined-writes", reply)?;
        session.require_harmless_result("joined-writes", &reply);
    }
    Ok(())
}

/// Sends two lines that are not requests. A client must never do that, but the server should answer
/// with an error and keep running.
pub fn garbage(session: &mut Session) -> ProbeResult {
    let cases = [
        (
            errors::PARSE_ERROR,
            r#"{"jsonrpc": "2.0", "method": not json"#,
        ),
        (
            errors::INVALID_REQUEST,
            r#"{"jsonrpc":"2.0","id":"unreadable","method":7}"#,
        ),
    ];
    session.monitor.has_sent_garbage = true;
    for (expected, text) in cases {
        let rule = expected.rule;
        if session.record().is_broken("bad-line-survived") {
            session
                .record()
                .skip(&[rule], "it does not go on after a bad line");
            break;
        }
        session.start_evidence();
        match session.send(text, session.deadline()) {
            Err(NoReply::ResponseEnded(_) | NoReply::Silence) => {}
            Err(no_reply) => return Err(session.record_no_reply(rule, no_reply)),
            _ if session.response().is_some() => _ = session.listen(session.deadline()),
            _ => std::thread::sleep(PAUSE_BETWEEN_WRITES),
        }
        let early = session.unmatched_reply.take();
        let request = session.harmless_request();
        // A server may stop at such a line, so this wait is not held against the rest of the run.
        let time_without_replies = session.run.time_without_replies;
        let reply = session.attempt(&request, session.deadline());
        session.run.time_without_replies = time_without_replies;
        let complaint = early.or(session.unmatched_reply.take());
        let reply = session.require_reply("bad-line-survived", reply)?;
        session.require_harmless_result("bad-line-survived", &reply);
        let deadline = Instant::now() + LATE_REPLY_WAIT;
        let is_awaited = complaint.is_none()
            && session.response().is_none()
            && !session.record().is_broken(rule);
        while is_awaited && session.unmatched_reply.is_none() && session.listen(deadline).is_ok() {}
        match complaint.or(session.unmatched_reply.take()) {
            Some(reply) => {
                session
                    .record()
                    .evidence
                    .retain(|line| line.text == text || line.text.contains("\"error\""));
                require_code(session, &expected, &reply);
            }
            None => {
                let shown = if session.response().is_some() { 2 } else { 1 };
                session.record().evidence.truncate(shown);
                session.record().fail(rule, "it sent no JSON-RPC error");
            }
        }
    }
    Ok(())
}

/// Finds out whether a server that never opened was waiting for a `Content-Length` header.
pub fn length_headers(run: &mut Run) {
    let Server::Command(program) = &run.options.server else {
        return;
    };
    let Ok(mut stdio) = Stdio::start(program) else {
        return;
    };
    let request = mcp_lab::message::request(1, "initialize", handshake(LEGACY[0])).to_string();
    let framed = format!("Content-Length: {}\r\n\r\n{request}", request.len());
    let deadline = Instant::now() + run.options.timeout * 3 / 10;
    stdio.write(framed.as_bytes(), deadline);
    let mut received = Vec::new();
    let has_result = |received: &[u8]| String::from_utf8_lossy(received).contains("\"result\"");
    while received.len() < 10_000
        && !has_result(&received)
        && let Ok(bytes) = stdio.process.read(deadline)
    {
        received.extend(bytes);
    }
    if is_length_header(&received) && has_result(&received) {
        run.record = Record::new();
        run.record.revision = LEGACY[0];
        run.record.sent("", framed.as_bytes());
        run.record.received("", &received);
        run.record
            .fail("no-headers", "it answers only a message that has a header");
    }
}
