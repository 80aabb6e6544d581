//! The first connection, which only finds out whether the server speaks 2026-07-28.

use crate::outcome::{NoReply, Received};
use crate::probes::{self, LISTS};
use crate::rules;
use crate::run::Run;
use crate::session::{LATE_REPLY_WAIT, Session, Transport, handshake};
use crate::wire::reply::{describe, is_complete, result_of};
use crate::wire::request::{LEGACY, MODERN};
use serde_json::{Value, json};
use std::time::{Duration, Instant};

/// Returns the server's capabilities, if it speaks 2026-07-28.
///
/// An older server is allowed to refuse `server/discover`, to exit, or to say nothing. So this uses
/// a connection of its own, and forgets the faults that it finds there, except for an unreadable
/// reply.
pub fn discover(run: &mut Run) -> Option<Value> {
    let mut earlier_record = run.record.clone();
    let mut session = Session::start(run, MODERN).ok()?;
    let request = session.request("server/discover", json!({}));
    let deadline = session.deadline();
    let is_stdio = matches!(session.transport, Transport::Stdio(_));
    let mut reply = session.attempt(
        &request,
        if is_stdio {
            Instant::now() + LATE_REPLY_WAIT * 2
        } else {
            deadline
        },
    );
    if is_stdio && matches!(reply, Err(NoReply::Silence)) && session.unmatched_reply.is_none() {
        // The server may be slow to start, or may ignore this method. A reply to `initialize` tells
        // which.
        let second = json!({"jsonrpc": "2.0", "id": "second", "method": "initialize", "params": handshake(LEGACY[0])});
        let index = session.monitor.expect(&second);
        reply = session
            .send(&second.to_string(), deadline)
            .and_then(|()| session.wait(&[0, index], deadline));
        if let Some(first) = reply
            .as_ref()
            .ok()
            .filter(|reply| reply["id"] == "second")
            .cloned()
        {
            reply = session
                .wait(&[0], Instant::now() + LATE_REPLY_WAIT * 2)
                .or(Ok(first));
        }
    }
    let refusal = refusal(&session, &reply);
    let was_unreadable = matches!(reply, Err(NoReply::AlreadyRecorded));
    let result = match reply {
        Ok(reply) => result_of(&reply)
            .filter(|_| reply["id"] != "second")
            .cloned(),
        Err(
            no_reply @ (NoReply::Silence
            | NoReply::CannotContinue(_)
            | NoReply::Unjudged(_)
            | NoReply::Unreachable(_)),
        ) if session.unmatched_reply.is_none() => {
            session.record_no_reply("opens", no_reply);
            session.close(false);
            return None;
        }
        // The real session, which comes next, will show what is wrong with such a reply.
        Err(_) => session
            .unmatched_reply
            .take()
            .and_then(|unmatched_reply| result_of(&unmatched_reply).cloned()),
    };
    let is_old_transport = result.is_none() && probes::http::is_old_transport(&mut session);
    let evidence = session.record().evidence.clone();
    let is_modern_anyway = refusal.is_some() && serves_modern_requests(&mut session);
    session.close(false);
    earlier_record.last_delivered = run.record.last_delivered.take();
    if was_unreadable {
        // No revision allows an unreadable reply, and later requests may not cause it again, so it
        // is kept.
        for rule in ["stdout-clean", "one-line", "body-json"].map(rules::index) {
            earlier_record.findings[rule].violation = run.record.findings[rule].violation.take();
        }
    }
    run.record = earlier_record;
    run.time_without_replies = Duration::ZERO;
    match refusal {
        Some(Refusal { description, .. }) if is_modern_anyway => {
            run.record.evidence = evidence;
            let detail =
                format!("it gave {description}, though it serves other requests of {MODERN}");
            run.record.fail("discover-shape", &detail);
        }
        Some(Refusal {
            description,
            is_failure: true,
        }) => run.note(format!(
            "server/discover got {description}, so the server was taken not to speak {MODERN}"
        )),
        _ => {}
    }
    if is_old_transport {
        run.fatal_error = Some("this address is of the HTTP+SSE transport, which 2025-03-26 replaced. Give the server's Streamable HTTP address, often /mcp".into());
    }
    let result = result?;
    let is_modern = match result["supportedVersions"].as_array() {
        Some(versions) => versions.contains(&MODERN.into()),
        None => result.get("capabilities").is_some(),
    };
    is_modern.then(|| result["capabilities"].clone())
}

struct Refusal {
    description: String,
    /// Whether the server says that it failed, and not that it lacks the method.
    is_failure: bool,
}

fn refusal(session: &Session, reply: &Received) -> Option<Refusal> {
    let status = session
        .response()
        .map_or(200, |response| response.head.status);
    match reply {
        Ok(reply) if reply["id"] != "second" && result_of(reply).is_none() => Some(Refusal {
            description: describe(reply),
            is_failure: status >= 500 || reply["error"]["code"] == -32603,
        }),
        Err(_) if status >= 400 => Some(Refusal {
            description: format!("the status {status}"),
            is_failure: status >= 500,
        }),
        _ => None,
    }
}

/// Only a server of 2026-07-28 gives its results a `resultType`.
fn serves_modern_requests(session: &mut Session) -> bool {
    let deadline = Instant::now() + Duration::from_secs(2);
    LISTS.iter().any(|list| {
        let request = session.request(list.method, json!({}));
        session.start_evidence();
        let reply = session.attempt(&request, deadline);
        reply.is_ok_and(|reply| is_complete(&reply["result"]))
    })
}
