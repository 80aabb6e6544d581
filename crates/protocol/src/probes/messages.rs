//! Probes the rules of JSON-RPC that hold for any method: ids, params and errors.

use super::expect::{require_code, require_status};
use crate::outcome::ProbeResult;
use crate::session::Session;
use crate::wire::reply::describe;
use crate::wire::request::LARGEST_ID;
use crate::wire::{errors, http};
use serde_json::{Value, json};

pub fn ping(session: &mut Session) -> ProbeResult {
    // Silence would cost the same wait in every revision.
    if session.is_modern() || session.record().is_broken("ping") {
        return Ok(());
    }
    let reply = session.ask("ping", "ping", json!({}))?;
    session.record().require(
        "ping",
        reply.get("result").is_some(),
        &format!("it gave {}", describe(&reply)),
    );
    if reply.get("result").is_some() {
        session.harmless_method = "ping";
    }
    Ok(())
}

pub fn logging_level(session: &mut Session) -> ProbeResult {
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
        &format!("it gave {}", describe(&reply)),
    );
    Ok(())
}

pub fn unknown_method(session: &mut Session) -> ProbeResult {
    let reply = session.ask("unknown-method", "mcp-lab/no-such-method", json!({}))?;
    let is_refused = reply.get("error").is_some_and(|error| !error.is_null());
    session
        .record()
        .require("unknown-method", is_refused, "it gave a result");
    if is_refused {
        require_code(session, &errors::UNKNOWN_METHOD, &reply);
        require_status(session, &http::UNKNOWN_METHOD);
    }
    Ok(())
}

pub fn ids(session: &mut Session, rule: &str, ids: &[Value]) -> ProbeResult {
    if session.record().is_broken(rule) {
        return Ok(());
    }
    for id in ids {
        let mut request = session.harmless_request();
        request["id"] = id.clone();
        session.start_evidence();
        let reply = session.exchange(rule, &request)?;
        session.require_harmless_result(rule, &reply);
    }
    Ok(())
}

pub fn text_ids(session: &mut Session) -> ProbeResult {
    ids(session, "id-text", &["request-a".into(), "90210".into()])
}

pub fn zero_ids(session: &mut Session) -> ProbeResult {
    match session.record().is_broken("id-text") {
        true => ids(session, "id-zero", &[0.into()]),
        false => ids(session, "id-zero", &[0.into(), "".into()]),
    }
}

pub fn extreme_ids(session: &mut Session) -> ProbeResult {
    ids(session, "id-range", &[(-7).into(), LARGEST_ID.into()])
}

/// Sends the harmless request with one valid change, and requires a result.
pub fn is_served(session: &mut Session, rule: &str, change: fn(&mut Value)) -> ProbeResult {
    let mut request = session.harmless_request();
    change(&mut request);
    session.start_evidence();
    let reply = session.exchange(rule, &request)?;
    session.require_harmless_result(rule, &reply);
    Ok(())
}

pub fn no_params(session: &mut Session) -> ProbeResult {
    if session.is_modern() {
        return Ok(());
    }
    is_served(session, "no-params", |request| {
        if let Some(fields) = request.as_object_mut() {
            fields.remove("params");
        }
    })
}

pub fn extra_meta(session: &mut Session) -> ProbeResult {
    is_served(session, "extra-meta", |request| {
        request["params"]["_meta"]["org.example/note"] = "unknown".into()
    })
}
