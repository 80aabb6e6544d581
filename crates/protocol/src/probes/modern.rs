//! What only 2026-07-28 has: the metadata of each request, and subscriptions.

use super::expect::{require_code, require_status};
use super::messages::is_served;
use crate::outcome::ProbeResult;
use crate::run::Run;
use crate::session::{LATE_REPLY_WAIT, Session};
use crate::wire::reply::{describe, result_of};
use crate::wire::request::{
    CAPABILITIES_KEY, CLIENT_INFO_KEY, MODERN, SUBSCRIPTION_KEY, VERSION_KEY, remove_meta,
};
use crate::wire::{errors, http, opening, subscriptions};
use serde_json::json;
use std::time::Instant;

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
        let _ = super::headers::missing_version(&mut session);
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

pub fn subscription(session: &mut Session) -> ProbeResult {
    const RULE: &str = "subscription-acknowledged";
    let changes = |list: &&str| session.capabilities[list]["listChanged"] == true;
    let Some(list) = ["tools", "prompts", "resources"]
        .into_iter()
        .find(changes)
        .filter(|_| session.is_modern())
    else {
        session.record().skip(&[RULE], "none of its lists changes");
        return Ok(());
    };
    let request = session.request(
        "subscriptions/listen",
        json!({"notifications": {format!("{list}ListChanged"): true}}),
    );
    session.start_evidence();
    let index = session.monitor.expect(&request);
    let deadline = session.deadline();
    let mut received = session.send(&request.to_string(), deadline);
    let is_about_it = |session: &Session| {
        session.notification.as_ref().is_some_and(|notice| {
            notice["method"] == subscriptions::ACKNOWLEDGED
                || notice["params"]["_meta"].get(SUBSCRIPTION_KEY).is_some()
        })
    };
    while received.is_ok() && !is_about_it(session) && !session.monitor.is_answered(index) {
        received = session.listen(deadline);
    }
    received.map_err(|no_reply| session.record_no_reply(RULE, no_reply))?;
    if !is_about_it(session) {
        let reply = session.wait(&[index], deadline).unwrap_or_default();
        let detail = format!(
            "it declares that its {list} change, and subscriptions/listen got {}",
            describe(&reply)
        );
        // Another error may mean only that it takes no more subscriptions for now.
        if result_of(&reply).is_some() || reply["error"]["code"] == -32601 {
            session.record().fail(RULE, &detail);
        } else {
            session.run.cannot_judge(RULE, &detail);
        }
        return Ok(());
    }
    let first = session.notification.take().unwrap_or_default();
    session
        .record()
        .add(subscriptions::acknowledgement(&request, &first));
    if session.run.is_http() {
        // The monitor judges what else comes, and then the next request closes the stream.
        let deadline = Instant::now() + LATE_REPLY_WAIT;
        while session.listen(deadline).is_ok() {}
        return Ok(());
    }
    let params = json!({"requestId": request["id"]});
    session.notify("cancel-race", "notifications/cancelled", Some(params))?;
    session.require_still_answering("cancel-race")
}
