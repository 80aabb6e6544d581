//! Headers, status codes and sessions. On stdio, each of these does nothing.

use super::expect::{NO_SUCH_NAME, NO_SUCH_URI};
use crate::http::{Edit, Http, VERSION_KEY};
use crate::link::{Lost, Step};
use crate::rules::{MODERN, UNKNOWN_VERSION};
use crate::session::{Link, Session};
use serde_json::{Value, json};

/// A name that is reserved for examples. It goes in headers, and is never looked up.
const OTHER_SITE: &str = "evil.example";

struct Answer {
    status: u16,
    is_stream: bool,
    error_code: Value,
}

fn http<'s>(session: &'s mut Session) -> Option<&'s mut Http> {
    match &mut session.link {
        Link::Http(http) => Some(http),
        Link::Stdio(_) => None,
    }
}

/// A request whose status is what counts. `None` if the connection was dropped, which is a refusal too.
fn send(
    session: &mut Session,
    rule: &str,
    method: &str,
    body: &Value,
    edits: &[Edit],
) -> Step<Option<Answer>> {
    session.begin();
    let (deadline, text) = (
        session.deadline(),
        if body.is_null() {
            String::new()
        } else {
            body.to_string()
        },
    );
    let Link::Http(http) = &mut session.link else {
        return Ok(None);
    };
    let mut response = match http.send(&mut session.run.record, method, &text, edits, deadline) {
        Ok(response) => response,
        // Some servers hold a stream's head back until its first event.
        Err(Lost::Silence) if method == "GET" => return Ok(None),
        Err(Lost::Ended(_)) => return Ok(None),
        Err(lost) => return Err(session.blame(rule, lost)),
    };
    let is_stream = response.is_stream();
    let first = (method == "POST" || !is_stream).then(|| response.next(deadline).ok().flatten());
    let body = first.flatten().unwrap_or_default().1;
    session.record().heard(&response.head(), &body);
    let reply: Value = serde_json::from_slice(&body).unwrap_or_default();
    Ok(Some(Answer {
        status: response.status,
        is_stream,
        error_code: reply["error"]["code"].clone(),
    }))
}

/// After `notifications/initialized`, which no server may refuse.
pub fn judge_acceptance(session: &mut Session) {
    let deadline = session.deadline();
    if let Some(response) = http(session).and_then(|http| http.response.as_mut()) {
        let is_accepted = response.status == 202;
        let body = (!response.is_stream()).then(|| response.next(deadline).ok().flatten());
        let (head, body) = (response.head(), body.flatten().unwrap_or_default().1);
        session.record().heard(&head, &body);
        let detail = if is_accepted {
            "it has a body".into()
        } else {
            format!("the response was {head}")
        };
        session.record().require(
            "notification-status",
            is_accepted && body.is_empty(),
            &detail,
        );
    }
}

/// After `server/discover` has failed. The older transport starts with a GET, and an `endpoint` event.
pub fn is_old_transport(session: &mut Session) -> bool {
    let is_refused = session
        .response()
        .is_some_and(|response| matches!(response.status, 400 | 404 | 405));
    let deadline = std::time::Instant::now() + std::time::Duration::from_secs(1);
    let Link::Http(http) = &mut session.link else {
        return false;
    };
    let edits = [("MCP-Protocol-Version", None)];
    is_refused
        && http
            .send(&mut session.run.record, "GET", "", &edits, deadline)
            .is_ok_and(|mut response| {
                response.next(deadline).is_ok() && response.event_type == "endpoint"
            })
}

pub fn older_headers(session: &mut Session) -> Step {
    if http(session).is_none() || !session.record().applies("version-header") {
        return Ok(());
    }
    let request = session.echo_request();
    let edits = [("MCP-Protocol-Version", Some(UNKNOWN_VERSION))];
    if let Some(Answer { status, .. }) = send(session, "version-header", "POST", &request, &edits)?
    {
        session.record().require(
            "version-header",
            status == 400,
            &format!("the status was {status}"),
        );
    }
    Ok(())
}

/// What a server must refuse before it looks at the method.
pub fn door(session: &mut Session) -> Step {
    if http(session).is_none() {
        return Ok(());
    }
    origin(session)?;
    if session.is_modern() {
        return mirrored_headers(session);
    }
    if let Some(Answer {
        status, is_stream, ..
    }) = send(session, "get-stream", "GET", &Value::Null, &[])?
    {
        let is_right = status == 405 || status == 200 && is_stream;
        session.record().require(
            "get-stream",
            is_right,
            &format!("the status was {status}, with no stream"),
        );
    }
    Ok(())
}

fn origin(session: &mut Session) -> Step {
    let site = format!("http://{OTHER_SITE}");
    let request = session.echo_request();
    let status = send(
        session,
        "origin",
        "POST",
        &request,
        &[("Origin", Some(&site))],
    )?
    .map(|answer| answer.status);
    if status.is_none_or(|status| status >= 400) {
        session.record().judge("origin", None);
        session.record().judge("origin-alone", None);
        session.record().require(
            "origin-status",
            status == Some(403),
            &format!("the status was {}", json!(status)),
        );
    } else if !http(session).is_some_and(|http| http.is_local()) {
        let rules = ["origin", "origin-alone", "origin-status"];
        session
            .record()
            .skip(&rules, "a public server may welcome every origin");
    } else {
        // As a page would send it, once its own name has been made to point at this machine.
        let (evidence, request) = (session.record().step.clone(), session.echo_request());
        let rebound = send(
            session,
            "origin",
            "POST",
            &request,
            &[("Origin", Some(&site)), ("Host", Some(OTHER_SITE))],
        )?;
        let is_refused = rebound.is_none_or(|answer| answer.status >= 400);
        session
            .record()
            .require("origin", is_refused, "the request was served");
        session
            .record()
            .skip(&["origin-alone", "origin-status"], "it refuses no Origin");
        if is_refused {
            session.record().step = evidence;
            session
                .record()
                .broke("origin-alone", "the request was served");
        }
    }
    Ok(())
}

fn mirrored_headers(session: &mut Session) -> Step {
    let mut other_version = session.echo_request();
    other_version["params"]["_meta"][VERSION_KEY] = "2999-01-01".into();
    let mut cases = vec![
        (
            "version-mismatch",
            other_version,
            ("MCP-Protocol-Version", Some(MODERN)),
        ),
        (
            "method-header",
            session.echo_request(),
            ("Mcp-Method", None),
        ),
        (
            "method-header",
            session.echo_request(),
            ("Mcp-Method", Some("prompts/list")),
        ),
    ];
    let named = [
        ("prompts", "prompts/get", json!({"name": NO_SUCH_NAME})),
        ("resources", "resources/read", json!({"uri": NO_SUCH_URI})),
        ("tools", "tools/call", json!({"name": NO_SUCH_NAME})),
    ];
    session
        .record()
        .skip(&["name-header"], "it has nothing with a name");
    if let Some((_, method, params)) = named
        .into_iter()
        .find(|(capability, ..)| session.declares(capability))
    {
        for name in [None, Some("mcp_lab_another_name")] {
            cases.push((
                "name-header",
                session.request(method, params.clone()),
                ("Mcp-Name", name),
            ));
        }
    }
    for (rule, request, edit) in cases {
        if let Some(Answer {
            status, error_code, ..
        }) = send(session, rule, "POST", &request, &[edit])?
        {
            let detail = format!("the status was {status}, and the error's code {error_code}")
                .replace("the error's code null", "there was no error");
            session
                .record()
                .require(rule, status == 400 && error_code == -32020, &detail);
        }
    }
    Ok(())
}

/// The only session that this ends is our own.
pub fn end_of_session(session: &mut Session) -> Step {
    if http(session).is_none_or(|http| http.session.is_none()) {
        session.record().skip(
            &[
                "session-id",
                "session-missing",
                "session-ended",
                "event-ids",
            ],
            "it has no sessions",
        );
        return Ok(());
    }
    session
        .record()
        .skip(&["event-ids"], "its events have no ids");
    let request = session.echo_request();
    if let Some(Answer { status, .. }) = send(
        session,
        "session-missing",
        "POST",
        &request,
        &[("Mcp-Session-Id", None)],
    )? {
        session.record().require(
            "session-missing",
            status < 300 || status == 400,
            &format!("the status was {status}"),
        );
    }
    if send(session, "session-ended", "DELETE", &Value::Null, &[])?
        .is_none_or(|answer| answer.status >= 300)
    {
        session
            .record()
            .skip(&["session-ended"], "it lets no client end a session");
        return Ok(());
    }
    let (deletion, request) = (session.record().step.clone(), session.echo_request());
    if let Some(Answer { status, .. }) = send(session, "session-ended", "POST", &request, &[])? {
        session.record().step.splice(..0, deletion);
        session.record().require(
            "session-ended",
            status == 404,
            &format!("the status was {status}"),
        );
    }
    http(session).and_then(|http| http.session.take());
    Ok(())
}
