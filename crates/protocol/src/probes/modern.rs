//! What only 2026-07-28 has: the metadata of each request, and the lack of some older methods.

use super::expect::{require_code, require_status};
use super::messages::is_served;
use crate::outcome::ProbeResult;
use crate::run::Run;
use crate::session::Session;
use crate::wire::reply::{describe, result_of};
use crate::wire::request::{CAPABILITIES_KEY, CLIENT_INFO_KEY, MODERN, VERSION_KEY, remove_meta};
use crate::wire::{errors, http, opening};
use serde_json::json;

/// Sends a request with an unknown version. It must be the first of its connection, because the
/// official TypeScript SDK reads the version of no other.
pub fn unknown_version(session: &mut Session) -> ProbeResult {
    if session.record().is_broken("unsupported-version") {
        return Ok(());
    }
    let mut request = session.harmless_request();
    // This date is later than any revision, so that it cannot be taken for one with a handshake.
    let unknown = "2999-01-01";
    request["params"]["_meta"][VERSION_KEY] = unknown.into();
    session.start_evidence();
    let reply = session.exchange("unsupported-version", &request)?;
    require_code(session, &errors::UNSUPPORTED_VERSION, &reply);
    session
        .record()
        .add(opening::unsupported_version_data(unknown, &reply));
    if let Some(supported) = reply["error"]["data"]["supported"].as_array() {
        let detail = format!("its `supported` lacks {MODERN}, which it speaks");
        let holds = supported.contains(&MODERN.into());
        session
            .record()
            .require("unsupported-version", holds, &detail);
    }
    if result_of(&reply).is_none() {
        require_status(session, &http::BAD_REQUEST);
    }
    Ok(())
}

/// Leaves out each field of `_meta` in turn. The request is `server/discover`, because no server
/// can take that for a request of an older revision.
pub fn metadata(session: &mut Session) -> ProbeResult {
    if !session.is_modern() {
        return Ok(());
    }
    let mut request = session.harmless_request();
    remove_meta(&mut request, CAPABILITIES_KEY);
    session.start_evidence();
    let reply = session.exchange("meta-required", &request)?;
    require_code(session, &errors::MISSING_META, &reply);
    if result_of(&reply).is_none() {
        require_status(session, &http::BAD_REQUEST);
    }
    is_served(session, "client-info-optional", |request| {
        remove_meta(request, CLIENT_INFO_KEY)
    })
}

/// Sends a request that names no version. The right answer depends on which older revisions the
/// server speaks, so this runs after they are known.
pub fn missing_version(run: &mut Run) {
    if !run.is_http() && run.spoken().ne([MODERN]) {
        return;
    }
    let Ok(mut session) = Session::start(run, MODERN) else {
        return;
    };
    if session.run.is_http() {
        let _ = super::headers::missing_version(&mut session)
            .and_then(|()| super::headers::version_only_in_header(&mut session))
            .and_then(|()| super::http::only_post(&mut session));
    } else {
        let mut request = session.harmless_request();
        remove_meta(&mut request, VERSION_KEY);
        session.start_evidence();
        if let Ok(reply) = session.exchange("meta-required", &request) {
            require_code(&mut session, &errors::MISSING_META, &reply);
        }
    }
    session.close(false);
}

/// Sends the methods that this revision has taken away. On stdio, a server that speaks older
/// revisions too may take them for requests of those, so this is only for HTTP.
pub fn removed_methods(session: &mut Session) -> ProbeResult {
    const RULE: &str = "removed-methods";
    if !session.is_modern()
        || !session.run.is_http()
        || !session.record().has_held("unknown-method-code")
    {
        return Ok(());
    }
    for (method, params) in [
        ("ping", json!({})),
        ("logging/setLevel", json!({"level": "error"})),
        ("resources/subscribe", json!({})),
        ("resources/unsubscribe", json!({})),
    ] {
        let reply = session.ask(RULE, method, params)?;
        let detail = format!("{method} gave {}", describe(&reply));
        let is_unknown = errors::UNKNOWN_METHOD.matches(&reply);
        session.record().require(RULE, is_unknown, &detail);
    }
    Ok(())
}
