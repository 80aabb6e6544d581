//! The first connection, which only finds out whether the server speaks 2026-07-28.

use crate::link::{Heard, Lost};
use crate::probes::{self, LISTS};
use crate::reply::{result_of, told};
use crate::rules::{self, LEGACY, MODERN};
use crate::run::Run;
use crate::session::{GRACE, Link, Session, handshake};
use serde_json::{Value, json};
use std::time::{Duration, Instant};

/// The capabilities of a server that speaks 2026-07-28.
///
/// An older server may refuse, exit or say nothing, and may be right to. So this has a connection
/// of its own, and what it finds is forgotten, unless the server answers nothing readable.
pub fn discover(run: &mut Run) -> Option<Value> {
    let mut untouched = run.record.clone();
    let mut session = Session::start(run, MODERN).ok()?;
    let request = session.request("server/discover", json!({}));
    let deadline = session.deadline();
    let is_stdio = matches!(session.link, Link::Stdio(_));
    let mut reply = session.attempt(
        &request,
        if is_stdio {
            Instant::now() + GRACE * 2
        } else {
            deadline
        },
    );
    if is_stdio && matches!(reply, Err(Lost::Silence)) && session.stray.is_none() {
        // Slow to start, or silent on purpose? A reply to this tells them apart.
        let second = json!({"jsonrpc": "2.0", "id": "second", "method": "initialize", "params": handshake(LEGACY[0])});
        let index = session.expect(&second);
        reply = session
            .send(&second.to_string(), deadline)
            .and_then(|()| session.wait(&[0, index], deadline));
        if let Some(first) = reply
            .as_ref()
            .ok()
            .filter(|reply| reply["id"] == "second")
            .cloned()
        {
            reply = session.wait(&[0], Instant::now() + GRACE * 2).or(Ok(first));
        }
    }
    let refusal = refusal(&session, &reply);
    let was_unreadable = matches!(reply, Err(Lost::Explained));
    let result = match reply {
        Ok(reply) => result_of(&reply)
            .filter(|_| reply["id"] != "second")
            .cloned(),
        Err(
            lost @ (Lost::Silence | Lost::Obstacle(_) | Lost::Unjudged(_) | Lost::Unreachable(_)),
        ) if session.stray.is_none() => {
            session.blame("opens", lost);
            session.close(false);
            return None;
        }
        // The session proper will show what is wrong with such a reply.
        Err(_) => session
            .stray
            .take()
            .and_then(|stray| result_of(&stray).cloned()),
    };
    let is_old_transport = result.is_none() && probes::http::is_old_transport(&mut session);
    let evidence = session.record().step.clone();
    let is_modern_anyway = refusal.is_some() && serves_modern_requests(&mut session);
    session.close(false);
    untouched.last_delivered = run.record.last_delivered.take();
    if was_unreadable {
        // No revision allows such a reply, and no later request may bring it again.
        for rule in ["stdout-clean", "one-line", "body-json"].map(rules::index) {
            untouched.findings[rule].breach = run.record.findings[rule].breach.take();
        }
    }
    run.record = untouched;
    run.wasted = Duration::ZERO;
    match refusal {
        Some(Refusal { told, .. }) if is_modern_anyway => {
            run.record.step = evidence;
            let detail = format!("it gave {told}, though it serves other requests of {MODERN}");
            run.record.broke("discover-shape", &detail);
        }
        Some(Refusal {
            told,
            is_failure: true,
        }) => run.note(format!(
            "server/discover got {told}, so the server was taken not to speak {MODERN}"
        )),
        _ => {}
    }
    if is_old_transport {
        run.obstacle = Some("this address is of the HTTP+SSE transport, which 2025-03-26 replaced. Give the server's Streamable HTTP address, often /mcp".into());
    }
    let result = result?;
    let is_modern = match result["supportedVersions"].as_array() {
        Some(versions) => versions.contains(&MODERN.into()),
        None => result.get("capabilities").is_some(),
    };
    is_modern.then(|| result["capabilities"].clone())
}

struct Refusal {
    told: String,
    /// Whether the server says that it failed, and not that it lacks the method.
    is_failure: bool,
}

fn refusal(session: &Session, reply: &Heard) -> Option<Refusal> {
    let status = session.response().map_or(200, |response| response.status);
    match reply {
        Ok(reply) if reply["id"] != "second" && result_of(reply).is_none() => Some(Refusal {
            told: told(reply),
            is_failure: status >= 500 || reply["error"]["code"] == -32603,
        }),
        Err(_) if status >= 400 => Some(Refusal {
            told: format!("the status {status}"),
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
        session.begin();
        let reply = session.attempt(&request, deadline);
        reply.is_ok_and(|reply| reply["result"]["resultType"] == "complete")
    })
}
