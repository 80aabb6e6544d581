//! Headers, status codes and sessions. On stdio, each of these does nothing.

use crate::address;
use crate::http::{HeaderEdit, Http};
use crate::outcome::{ConnectionUnusable, NoReply, ProbeResult};
use crate::response::Response;
use crate::rules::UNKNOWN_VERSION;
use crate::session::{Session, Transport};
use serde_json::Value;
use std::fmt;
use std::time::{Duration, Instant};

/// A name that is reserved for examples. It goes in headers, and is never looked up.
const OTHER_SITE: &str = "evil.example";

#[derive(Default)]
pub struct StatusReply {
    /// `None` if the connection was closed with no response.
    pub status: Option<u16>,
    is_stream: bool,
    /// Whether a GET got no head in time. Some servers hold that back until their first event.
    is_held_back: bool,
    pub error_code: Value,
}

impl StatusReply {
    pub fn is_served(&self) -> bool {
        self.status.is_some_and(|status| status < 300) && self.error_code.is_null()
    }

    /// 501 only says that the server has no such method.
    fn is_failure(&self) -> bool {
        self.status
            .is_none_or(|status| status >= 500 && status != 501)
    }
}

impl fmt::Display for StatusReply {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.status {
            Some(status) => write!(f, "the status was {status}"),
            None => write!(f, "the connection was closed with no response"),
        }
    }
}

fn http<'s>(session: &'s mut Session) -> Option<&'s mut Http> {
    match &mut session.transport {
        Transport::Http(http) => Some(http),
        Transport::Stdio(_) => None,
    }
}

/// Sends a request for which the HTTP status is what we judge.
pub fn send(
    session: &mut Session,
    rule: &str,
    method: &str,
    body: &Value,
    edits: &[HeaderEdit],
) -> ProbeResult<StatusReply> {
    session.start_evidence();
    let deadline = session.deadline();
    let text = match body {
        Value::Null => String::new(),
        body => body.to_string(),
    };
    let Transport::Http(http) = &mut session.transport else {
        return Ok(StatusReply::default());
    };
    let mut response = match http.send(&mut session.run.record, method, &text, edits, deadline) {
        Ok(response) => response,
        Err(NoReply::Silence) if method == "GET" => {
            return Ok(StatusReply {
                is_held_back: true,
                ..StatusReply::default()
            });
        }
        Err(NoReply::ResponseEnded(_)) if session.has_gone_down() => {
            return Err(ConnectionUnusable);
        }
        Err(NoReply::ResponseEnded(_)) => return Ok(StatusReply::default()),
        Err(no_reply) => return Err(session.record_no_reply(rule, no_reply)),
    };
    let is_stream = response.is_stream();
    let body = match method == "POST" || !is_stream {
        true => first_message(&mut response, deadline),
        false => Vec::new(),
    };
    session.record().received(&response.head(), &body);
    if response.status >= 500 && session.has_gone_down() {
        return Err(ConnectionUnusable);
    }
    let text = crate::json::text_to_parse(&body).unwrap_or_default();
    let reply: Value = text.parse().unwrap_or_default();
    Ok(StatusReply {
        status: Some(response.status),
        is_stream,
        is_held_back: false,
        error_code: reply["error"]["code"].clone(),
    })
}

fn first_message(response: &mut Response, deadline: Instant) -> Vec<u8> {
    let mut events = std::iter::from_fn(|| response.next(deadline).ok().flatten());
    events
        .find(|event| event.is_message())
        .unwrap_or_default()
        .data
}

fn require_status(session: &mut Session, rule: &str, answer: &StatusReply, wanted: u16) {
    session
        .record()
        .require(rule, answer.status == Some(wanted), &answer.to_string());
}

/// Judges the response to a notification. The server may refuse any but
/// `notifications/initialized`, with an error status.
pub fn judge_acceptance(session: &mut Session, may_refuse: bool) {
    let deadline = session.deadline();
    let Some(response) = http(session).and_then(|http| http.response.as_mut()) else {
        return;
    };
    let status = response.status;
    let head = response.head();
    let body = match response.is_stream() {
        true => Vec::new(),
        false => first_message(response, deadline),
    };
    session.record().received(&head, &body);
    let fault = match status {
        202 if body.is_empty() => None,
        202 => Some("it has a body".into()),
        500.. if session.has_gone_down() => return,
        400.. if may_refuse => None,
        _ => Some(format!("the response was {head}")),
    };
    session.record().judge("notification-status", fault);
}

/// Finds out whether a server that refused `server/discover` uses the old HTTP+SSE transport, which
/// answers a GET with an `endpoint` event.
pub fn is_old_transport(session: &mut Session) -> bool {
    let is_refused = session
        .response()
        .is_some_and(|response| matches!(response.status, 400 | 404 | 405));
    let deadline = Instant::now() + Duration::from_secs(1);
    let Transport::Http(http) = &mut session.transport else {
        return false;
    };
    let edits = [("MCP-Protocol-Version", None)];
    is_refused
        && http
            .send(&mut session.run.record, "GET", "", &edits, deadline)
            .is_ok_and(|mut response| {
                matches!(response.next(deadline), Ok(Some(event)) if event.kind == "endpoint")
            })
}

pub fn older_headers(session: &mut Session) -> ProbeResult {
    if http(session).is_none() || !session.record().applies("version-header") {
        return Ok(());
    }
    let request = session.harmless_request();
    let edits = [("MCP-Protocol-Version", Some(UNKNOWN_VERSION))];
    let answer = send(session, "version-header", "POST", &request, &edits)?;
    require_status(session, "version-header", &answer, 400);
    Ok(())
}

pub fn mirrored_headers(session: &mut Session) -> ProbeResult {
    match http(session).is_some() && session.is_modern() {
        true => super::headers::standard(session),
        false => Ok(()),
    }
}

pub fn get_stream(session: &mut Session) -> ProbeResult {
    const RULE: &str = "get-stream";
    if http(session).is_none() || session.is_modern() {
        return Ok(());
    }
    let answer = send(session, RULE, "GET", &Value::Null, &[])?;
    if answer.is_held_back {
        let why =
            "GET got no head in time, as happens when a stream holds it back until its first event";
        session.record().skip(&[RULE], why);
        session.run.note(format!("{RULE} was skipped: {why}"));
    } else {
        let is_right = answer.status == Some(405) || answer.status == Some(200) && answer.is_stream;
        let detail = format!("{answer}, with no stream");
        session.record().require(RULE, is_right, &detail);
    }
    Ok(())
}

pub fn origin(session: &mut Session) -> ProbeResult {
    let Some(is_local) = http(session).map(|http| address::is_local(&http.endpoint.url)) else {
        return Ok(());
    };
    let site = format!("http://{OTHER_SITE}");
    let request = session.harmless_request();
    let answer = send(
        session,
        "origin",
        "POST",
        &request,
        &[("Origin", Some(&site))],
    )?;
    if !answer.is_served() {
        require_status(session, "origin-status", &answer, 403);
        if answer.is_failure() {
            let why = format!(
                "for a page from another site {answer}, which may be a refusal or a crash. Refuse it with 403"
            );
            session.run.cannot_judge("origin", &why);
        } else {
            session.record().judge("origin", None);
            session.record().judge("origin-alone", None);
        }
    } else if !is_local {
        let rules = ["origin", "origin-alone", "origin-status"];
        let why = "it serves a page from any site, which a public server may choose to do";
        session.record().skip(&rules, why);
        session.run.note(format!("origin was skipped: {why}"));
    } else {
        // This is what a web page sends after DNS rebinding has pointed its name at this machine.
        let evidence = session.record().evidence.clone();
        let request = session.harmless_request();
        let edits = [("Origin", Some(site.as_str())), ("Host", Some(OTHER_SITE))];
        let is_served = send(session, "origin", "POST", &request, &edits)?.is_served();
        let record = session.record();
        record.require("origin", !is_served, "the request was served");
        record.skip(&["origin-alone", "origin-status"], "it refuses no Origin");
        if !is_served {
            record.evidence = evidence;
            record.fail("origin-alone", "the request was served");
        }
    }
    Ok(())
}

/// Judges a request with no session id, and then one for a session that has been deleted. Only our
/// own session is deleted.
pub fn end_of_session(session: &mut Session) -> ProbeResult {
    const RULE: &str = "session-ended";
    if http(session).is_none_or(|http| http.session.is_none()) {
        let rules = ["session-id", "session-missing", RULE, "event-ids"];
        session.record().skip(&rules, "it has no sessions");
        return Ok(());
    }
    session
        .record()
        .skip(&["event-ids"], "its events have no ids");
    let request = session.harmless_request();
    let edits = [("Mcp-Session-Id", None)];
    let answer = send(session, "session-missing", "POST", &request, &edits)?;
    let is_right = matches!(answer.status, Some(200..300 | 400));
    session
        .record()
        .require("session-missing", is_right, &answer.to_string());

    let answer = send(session, RULE, "DELETE", &Value::Null, &[])?;
    if answer.is_failure() {
        let why = format!("for DELETE {answer}. End the session, or give 405");
        session.run.cannot_judge(RULE, &why);
    } else if answer.status >= Some(300) {
        let why = format!("it lets no client end a session: for DELETE {answer}");
        session.record().skip(&[RULE], &why);
        if answer.status != Some(405) {
            session.run.note(format!("{RULE} was skipped, since {why}"));
        }
    } else {
        let deletion = session.record().evidence.clone();
        let request = session.harmless_request();
        let answer = send(session, RULE, "POST", &request, &[])?;
        session.record().evidence.splice(..0, deletion);
        require_status(session, RULE, &answer, 404);
        http(session).and_then(|http| http.session.take());
    }
    Ok(())
}
