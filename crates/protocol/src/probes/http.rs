//! Headers, status codes and sessions. On stdio, each of these does nothing.

use crate::address;
use crate::http::{Edit, Http};
use crate::link::{Broken, Lost, Step};
use crate::response::Response;
use crate::rules::UNKNOWN_VERSION;
use crate::session::{Link, Session};
use serde_json::Value;
use std::fmt;
use std::time::{Duration, Instant};

/// A name that is reserved for examples. It goes in headers, and is never looked up.
const OTHER_SITE: &str = "evil.example";

#[derive(Default)]
pub struct Answer {
    /// `None` if the connection was closed with no response.
    pub status: Option<u16>,
    is_stream: bool,
    /// Whether a GET got no head in time. Some servers hold that back until their first event.
    is_held_back: bool,
    pub error_code: Value,
}

impl Answer {
    pub fn is_served(&self) -> bool {
        self.status.is_some_and(|status| status < 300) && self.error_code.is_null()
    }

    /// 501 only says that the server has no such method.
    fn is_failure(&self) -> bool {
        self.status
            .is_none_or(|status| status >= 500 && status != 501)
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.status {
            Some(status) => write!(f, "the status was {status}"),
            None => write!(f, "the connection was closed with no response"),
        }
    }
}

fn http<'s>(session: &'s mut Session) -> Option<&'s mut Http> {
    match &mut session.link {
        Link::Http(http) => Some(http),
        Link::Stdio(_) => None,
    }
}

/// A request whose status is what counts.
pub fn send(
    session: &mut Session,
    rule: &str,
    method: &str,
    body: &Value,
    edits: &[Edit],
) -> Step<Answer> {
    session.begin();
    let deadline = session.deadline();
    let text = match body {
        Value::Null => String::new(),
        body => body.to_string(),
    };
    let Link::Http(http) = &mut session.link else {
        return Ok(Answer::default());
    };
    let mut response = match http.send(&mut session.run.record, method, &text, edits, deadline) {
        Ok(response) => response,
        Err(Lost::Silence) if method == "GET" => {
            return Ok(Answer {
                is_held_back: true,
                ..Answer::default()
            });
        }
        Err(Lost::Ended(_)) if session.has_gone_down() => return Err(Broken),
        Err(Lost::Ended(_)) => return Ok(Answer::default()),
        Err(lost) => return Err(session.blame(rule, lost)),
    };
    let is_stream = response.is_stream();
    let body = match method == "POST" || !is_stream {
        true => first_message(&mut response, deadline),
        false => Vec::new(),
    };
    session.record().heard(&response.head(), &body);
    if response.status >= 500 && session.has_gone_down() {
        return Err(Broken);
    }
    let text = crate::json::text_to_parse(&body).unwrap_or_default();
    let reply: Value = text.parse().unwrap_or_default();
    Ok(Answer {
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

fn require_status(session: &mut Session, rule: &str, answer: &Answer, wanted: u16) {
    session
        .record()
        .require(rule, answer.status == Some(wanted), &answer.to_string());
}

/// After a notification. Any but `notifications/initialized` may be refused, with an error status.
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
    session.record().heard(&head, &body);
    let fault = match status {
        202 if body.is_empty() => None,
        202 => Some("it has a body".into()),
        500.. if session.has_gone_down() => return,
        400.. if may_refuse => None,
        _ => Some(format!("the response was {head}")),
    };
    session.record().judge("notification-status", fault);
}

/// After `server/discover` has failed. The older transport starts with a GET, and an `endpoint` event.
pub fn is_old_transport(session: &mut Session) -> bool {
    let is_refused = session
        .response()
        .is_some_and(|response| matches!(response.status, 400 | 404 | 405));
    let deadline = Instant::now() + Duration::from_secs(1);
    let Link::Http(http) = &mut session.link else {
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

pub fn older_headers(session: &mut Session) -> Step {
    if http(session).is_none() || !session.record().applies("version-header") {
        return Ok(());
    }
    let request = session.echo_request();
    let edits = [("MCP-Protocol-Version", Some(UNKNOWN_VERSION))];
    let answer = send(session, "version-header", "POST", &request, &edits)?;
    require_status(session, "version-header", &answer, 400);
    Ok(())
}

pub fn mirrored_headers(session: &mut Session) -> Step {
    match http(session).is_some() && session.is_modern() {
        true => super::headers::standard(session),
        false => Ok(()),
    }
}

pub fn get_stream(session: &mut Session) -> Step {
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

pub fn origin(session: &mut Session) -> Step {
    let Some(is_local) = http(session).map(|http| address::is_local(&http.endpoint.url)) else {
        return Ok(());
    };
    let site = format!("http://{OTHER_SITE}");
    let request = session.echo_request();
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
        // As a page would send it, once its own name has been made to point at this machine.
        let evidence = session.record().step.clone();
        let request = session.echo_request();
        let edits = [("Origin", Some(site.as_str())), ("Host", Some(OTHER_SITE))];
        let is_served = send(session, "origin", "POST", &request, &edits)?.is_served();
        let record = session.record();
        record.require("origin", !is_served, "the request was served");
        record.skip(&["origin-alone", "origin-status"], "it refuses no Origin");
        if !is_served {
            record.step = evidence;
            record.broke("origin-alone", "the request was served");
        }
    }
    Ok(())
}

/// The only session that this ends is our own.
pub fn end_of_session(session: &mut Session) -> Step {
    const RULE: &str = "session-ended";
    if http(session).is_none_or(|http| http.session.is_none()) {
        let rules = ["session-id", "session-missing", RULE, "event-ids"];
        session.record().skip(&rules, "it has no sessions");
        return Ok(());
    }
    session
        .record()
        .skip(&["event-ids"], "its events have no ids");
    let request = session.echo_request();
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
        let deletion = session.record().step.clone();
        let request = session.echo_request();
        let answer = send(session, RULE, "POST", &request, &[])?;
        session.record().step.splice(..0, deletion);
        require_status(session, RULE, &answer, 404);
        http(session).and_then(|http| http.session.take());
    }
    Ok(())
}
