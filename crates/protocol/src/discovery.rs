//! The first connection, which only finds out whether the server speaks 2026-07-28.

use crate::link::Lost;
use crate::probes;
use crate::reply::result_of;
use crate::rules::{LEGACY, MODERN};
use crate::run::Run;
use crate::session::{GRACE, Link, Session, handshake};
use serde_json::{Value, json};
use std::time::Instant;

/// The capabilities of a server that speaks 2026-07-28.
///
/// An older server may refuse, exit or say nothing, and may be right to. So this has a connection
/// of its own, and what it finds is forgotten, unless the server answers nothing at all.
pub fn discover(run: &mut Run) -> Option<Value> {
    let untouched = run.record.clone();
    let mut session = Session::start(run, MODERN).ok()?;
    let (request, deadline) = (
        session.request("server/discover", json!({})),
        session.deadline(),
    );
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
    let result = match reply {
        Ok(reply) => result_of(&reply)
            .filter(|_| reply["id"] != "second")
            .cloned(),
        Err(lost @ (Lost::Silence | Lost::Obstacle(_))) if session.stray.is_none() => {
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
    session.close(false);
    (run.record, run.wasted) = (untouched, Default::default());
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
