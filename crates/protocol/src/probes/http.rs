//! Headers, status codes and sessions. On stdio, each of these does nothing.

use crate::address;
use crate::http::{HeaderEdit, Http};
use crate::outcome::{ConnectionUnusable, NoReply, ProbeResult};
use crate::rules::UNKNOWN_VERSION;
use crate::session::{Session, Transport};
use crate::wire::RuleResult;
use crate::wire::http::{self as rules, Head, StatusRule};
use crate::wire::request::MODERN;
use serde_json::Value;
use std::fmt;
use std::time::{Duration, Instant};

/// A name that is reserved for examples. It goes in headers, and is never looked up.
const OTHER_SITE: &str = "evil.example";

#[derive(Default)]
pub struct StatusReply {
    /// `None` if the connection was closed with no response.
    pub head: Option<Head>,
    /// Whether a GET got no head in time. Some servers hold that back until their first event.
    is_held_back: bool,
    /// The message in the response, or null.
    pub reply: Value,
}

impl StatusReply {
    pub fn status(&self) -> Option<u16> {
        self.head.as_ref().map(|head| head.status)
    }

    pub fn is_served(&self) -> bool {
        self.status().is_some_and(|status| status < 300) && self.reply["error"]["code"].is_null()
    }

    /// Applies a rule about the response. If none came, that breaks `rule`.
    pub fn judge(&self, rule: &'static str, judge: impl FnOnce(&Head) -> RuleResult) -> RuleResult {
        match &self.head {
            Some(head) => judge(head),
            None => RuleResult::of(rule, Some(self.to_string())),
        }
    }

    /// 501 only says that the server has no such method.
    fn is_failure(&self) -> bool {
        self.status()
            .is_none_or(|status| status >= 500 && status != 501)
    }
}

impl fmt::Display for StatusReply {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.status() {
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
    let is_stream = response.head.is_stream();
    let body = match method == "POST" || !is_stream {
        true => response.first_message(deadline),
        false => Vec::new(),
    };
    session.record().received(&response.head.summary(), &body);
    if response.head.status >= 500 && session.has_gone_down() {
        return Err(ConnectionUnusable);
    }
    let text = crate::json::text_to_parse(&body).unwrap_or_default();
    Ok(StatusReply {
        head: Some(response.head),
        is_held_back: false,
        reply: text.parse().unwrap_or_default(),
    })
}

fn require_status(session: &mut Session, rule: &StatusRule, answer: &StatusReply) {
    let judged = answer.judge(rule.rule, |head| rule.judge(head.status));
    session.record().add(judged);
}

/// Judges the response to a notification. The server may refuse any but
/// `notifications/initialized`, with an error status.
pub fn judge_acceptance(session: &mut Session, may_refuse: bool) {
    let deadline = session.deadline();
    let Some(response) = http(session).and_then(|http| http.response.as_mut()) else {
        return;
    };
    let head = response.head.clone();
    let body = match head.is_stream() {
        true => Vec::new(),
        false => response.first_message(deadline),
    };
    session.record().received(&head.summary(), &body);
    if head.status < 500 || !session.has_gone_down() {
        let judged = rules::notification_status(&head, &body, may_refuse);
        session.record().add(judged);
    }
}

/// Finds out whether a server that refused `server/discover` uses the old HTTP+SSE transport, which
/// answers a GET with an `endpoint` event.
pub fn is_old_transport(session: &mut Session) -> bool {
    let is_refused = session
        .response()
        .is_some_and(|response| matches!(response.head.status, 400 | 404 | 405));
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
    require_status(session, &rules::UNKNOWN_VERSION_HEADER, &answer);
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
        session.run.skip_with_note(RULE, why);
    } else {
        session.record().add(answer.judge(RULE, rules::get_stream));
    }
    Ok(())
}

/// A server that has no older revision has no use for GET.
pub fn only_post(session: &mut Session) -> ProbeResult {
    let rule = &rules::METHOD_NOT_ALLOWED;
    if session.run.spoken().ne([MODERN]) {
        session
            .record()
            .skip(&[rule.rule], "it speaks an older revision too");
        return Ok(());
    }
    let answer = send(session, rule.rule, "GET", &Value::Null, &[])?;
    if !answer.is_held_back {
        require_status(session, rule, &answer);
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
        require_status(session, &rules::REFUSED_ORIGIN, &answer);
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
    let judged = answer.judge("session-missing", |head| {
        rules::session_missing(head.status)
    });
    session.record().add(judged);

    let answer = send(session, RULE, "DELETE", &Value::Null, &[])?;
    if answer.is_failure() {
        let why = format!("for DELETE {answer}. End the session, or give 405");
        session.run.cannot_judge(RULE, &why);
    } else if answer.status() >= Some(300) {
        let why = format!("it lets no client end a session: for DELETE {answer}");
        session.record().skip(&[RULE], &why);
        if answer.status() != Some(405) {
            session.run.note(format!("{RULE} was skipped, since {why}"));
        }
    } else {
        let deletion = session.record().evidence.clone();
        let request = session.harmless_request();
        let answer = send(session, RULE, "POST", &request, &[])?;
        session.record().evidence.splice(..0, deletion);
        require_status(session, &rules::ENDED_SESSION, &answer);
        http(session).and_then(|http| http.session.take());
    }
    Ok(())
}
