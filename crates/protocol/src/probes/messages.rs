//! Ids, params and errors: JSON-RPC, whatever the method.

use super::expect::{require_code, require_status};
use crate::link::Step;
use crate::reply::told;
use crate::session::Session;
use serde_json::{Value, json};

pub fn ping(session: &mut Session) -> Step {
    // Silence would cost the same wait in every revision.
    if session.is_modern() || session.record().is_broken("ping") {
        return Ok(());
    }
    let reply = session.ask("ping", "ping", json!({}))?;
    session.record().require(
        "ping",
        reply.get("result").is_some(),
        &format!("it gave {}", told(&reply)),
    );
    if reply.get("result").is_some() {
        session.echo = "ping";
    }
    Ok(())
}

pub fn logging_level(session: &mut Session) -> Step {
    if session.is_modern() || !session.declares("logging") {
        session
            .record()
            .skip(&["logging-level", "logging-declared"], "it has no logging");
        return Ok(());
    }
    let reply = session.ask("answered", "logging/setLevel", json!({"level": "info"}))?;
    session.record().require(
        "logging-level",
        reply.get("result").is_some(),
        &format!("it gave {}", told(&reply)),
    );
    Ok(())
}

pub fn unknown_method(session: &mut Session) -> Step {
    let reply = session.ask("unknown-method", "mcp-lab/no-such-method", json!({}))?;
    let is_refused = reply.get("error").is_some_and(|error| !error.is_null());
    session
        .record()
        .require("unknown-method", is_refused, "it gave a result");
    if is_refused {
        require_code(session, "unknown-method-code", &reply, -32601);
        require_status(session, "unknown-method-status", 404);
    }
    Ok(())
}

pub fn ids(session: &mut Session, rule: &str, ids: &[Value]) -> Step {
    if session.record().is_broken(rule) {
        return Ok(());
    }
    for id in ids {
        let mut request = session.echo_request();
        request["id"] = id.clone();
        session.begin();
        let reply = session.exchange(rule, &request)?;
        session.require_echo(rule, &reply);
    }
    Ok(())
}

pub fn text_ids(session: &mut Session) -> Step {
    ids(session, "id-text", &["request-a".into(), "90210".into()])
}

pub fn zero_ids(session: &mut Session) -> Step {
    match session.record().is_broken("id-text") {
        true => ids(session, "id-zero", &[0.into()]),
        false => ids(session, "id-zero", &[0.into(), "".into()]),
    }
}

pub fn far_ids(session: &mut Session) -> Step {
    // The largest that JavaScript holds exactly.
    ids(
        session,
        "id-range",
        &[(-7).into(), ((1_u64 << 53) - 1).into()],
    )
}

/// Sends the usual request with one lawful change.
pub fn is_served(session: &mut Session, rule: &str, change: fn(&mut Value)) -> Step {
    let mut request = session.echo_request();
    change(&mut request);
    session.begin();
    let reply = session.exchange(rule, &request)?;
    session.require_echo(rule, &reply);
    Ok(())
}

pub fn remove(object: &mut Value, key: &str) {
    object.as_object_mut().and_then(|object| object.remove(key));
}

pub fn no_params(session: &mut Session) -> Step {
    match session.is_modern() {
        true => Ok(()),
        false => is_served(session, "no-params", |request| remove(request, "params")),
    }
}

pub fn extra_meta(session: &mut Session) -> Step {
    is_served(session, "extra-meta", |request| {
        request["params"]["_meta"]["org.example/note"] = "unknown".into()
    })
}
