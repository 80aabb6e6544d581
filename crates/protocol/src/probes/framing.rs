//! The same request, in the many ways that its bytes may come. And bytes that are no request.

use super::expect::require_code;
use super::messages::ids;
use crate::link::{Lost, Step};
use crate::reply::told;
use crate::session::{APART, GRACE, Link, Session};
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

pub fn any_spelling(session: &mut Session) -> Step {
    let request = session.echo_request();
    let method = session.echo.replacen('i', "\\u0069", 1).replace('/', "\\/");
    let (id, params) = (&request["id"], &request["params"]);
    let text = format!(
        " {{ \"params\" : {params} ,\t\"method\" : \"{method}\" , \"id\" : {id} , \"jsonrpc\" : \"2.0\" }} "
    );
    let usual = session.ask("answered", session.echo, serde_json::json!({}))?;
    session.begin();
    let (index, deadline) = (session.expect(&request), session.deadline());
    let reply = session
        .send(&text, deadline)
        .and_then(|()| session.wait(&[index], deadline));
    let reply = session.settle("any-spelling", reply)?;
    let is_same = reply.get("result").is_some() == usual.get("result").is_some();
    session.record().require(
        "any-spelling",
        is_same,
        &format!("it gave {}", told(&reply)),
    );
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
        if let Link::Stdio(stdio) = &mut session.link {
            std::thread::sleep(APART);
            stdio.write(piece);
        }
    }
    let reply = session.wait(&[index], session.deadline());
    session.settle("split-write", reply).map(drop)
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
    if let Link::Stdio(stdio) = &mut session.link {
        stdio.write(&Vec::from_iter(
            messages.iter().flat_map(mcp_lab::message::encode),
        ));
    }
    true
}

pub fn joined_writes(session: &mut Session) -> Step {
    let (requests, first) = (
        [session.echo_request(), session.echo_request()],
        session.monitor.requests.len(),
    );
    if write_together(session, &requests) {
        for index in [first, first + 1] {
            let reply = session.wait(&[index], session.deadline());
            session.settle("joined-writes", reply)?;
        }
    }
    Ok(())
}

/// A client must never send these. One that does should be told, and must not end the server.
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
            break;
        }
        session.begin();
        match session.send(text, session.deadline()) {
            Err(lost @ Lost::Obstacle(_)) => return Err(session.blame("bad-line-survived", lost)),
            _ if session.response().is_some() => _ = session.listen(session.deadline()),
            _ => std::thread::sleep(APART),
        }
        let early = session.stray.take();
        let request = session.echo_request();
        let reply = session.attempt(&request, session.deadline());
        let complaint = early.or(session.stray.take());
        session.settle("bad-line-survived", reply)?;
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
