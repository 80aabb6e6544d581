//! What only 2026-07-28 has: the metadata of each request, and subscriptions.

use super::expect::{require_code, require_status};
use super::messages::{is_served, remove};
use crate::http::VERSION_KEY;
use crate::link::Step;
use crate::reply::{result_of, told};
use crate::rules::MODERN;
use crate::run::Run;
use crate::session::{CAPABILITIES_KEY, CLIENT_KEY, GRACE, SUBSCRIPTION_KEY, Session};
use serde_json::json;
use std::time::Instant;

/// The first request of its connection: the official TypeScript SDK reads the version of no other.
pub fn unknown_version(session: &mut Session) -> Step {
    if session.record().is_broken("unsupported-version") {
        return Ok(());
    }
    let mut request = session.echo_request();
    // Later than any that exists, so that it can't be taken for one with a handshake.
    let unknown = "2999-01-01";
    request["params"]["_meta"][VERSION_KEY] = unknown.into();
    session.begin();
    let reply = session.exchange("unsupported-version", &request)?;
    require_code(session, "unsupported-version", &reply, -32022);
    let data = &reply["error"]["data"];
    let is_helpful = data["supported"]
        .as_array()
        .is_some_and(|list| !list.is_empty())
        && data["requested"] == unknown;
    session.record().require(
        "unsupported-version",
        is_helpful,
        &format!("its data must have `supported` and `requested`, and is {data}"),
    );
    if result_of(&reply).is_none() {
        require_status(session, "bad-request-status", 400);
    }
    Ok(())
}

/// `server/discover` carries these, since no older revision could be meant by it.
pub fn metadata(session: &mut Session) -> Step {
    if !session.is_modern() {
        return Ok(());
    }
    let mut request = session.echo_request();
    remove(&mut request["params"]["_meta"], CAPABILITIES_KEY);
    session.begin();
    let reply = session.exchange("meta-required", &request)?;
    require_code(session, "meta-required", &reply, -32602);
    if result_of(&reply).is_none() {
        require_status(session, "bad-request-status", 400);
    }
    is_served(session, "client-info-optional", |request| {
        remove(&mut request["params"]["_meta"], CLIENT_KEY)
    })
}

/// What a request that names no version is due depends on the older revisions that the server
/// speaks, so this comes when they are known.
pub fn missing_version(run: &mut Run) {
    if !run.is_http() && run.revisions != [MODERN] {
        return;
    }
    let Ok(mut session) = Session::start(run, MODERN) else {
        return;
    };
    if session.run.is_http() {
        let _ = super::headers::missing_version(&mut session);
    } else {
        let mut request = session.echo_request();
        remove(&mut request["params"]["_meta"], VERSION_KEY);
        session.begin();
        if let Ok(reply) = session.exchange("meta-required", &request) {
            require_code(&mut session, "meta-required", &reply, -32602);
        }
    }
    session.close(false);
}

pub fn subscription(session: &mut Session) -> Step {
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
    session.begin();
    let index = session.expect(&request);
    let deadline = session.deadline();
    let mut heard = session.send(&request.to_string(), deadline);
    let is_about_it = |session: &Session| {
        session.notification.as_ref().is_some_and(|notice| {
            notice["method"] == "notifications/subscriptions/acknowledged"
                || notice["params"]["_meta"].get(SUBSCRIPTION_KEY).is_some()
        })
    };
    while heard.is_ok() && !is_about_it(session) && !session.monitor.requests[index].is_answered {
        heard = session.listen(deadline);
    }
    heard.map_err(|lost| session.blame(RULE, lost))?;
    if !is_about_it(session) {
        let reply = session.wait(&[index], deadline).unwrap_or_default();
        let detail = format!(
            "it declares that its {list} change, and subscriptions/listen got {}",
            told(&reply)
        );
        // Another error may mean only that it takes no more subscriptions for now.
        if result_of(&reply).is_some() || reply["error"]["code"] == -32601 {
            session.record().broke(RULE, &detail);
        } else {
            session.run.cannot_judge(RULE, &detail);
        }
        return Ok(());
    }
    let first = session.notification.take().unwrap_or_default();
    let is_right = first["method"] == "notifications/subscriptions/acknowledged"
        && first["params"]["_meta"][SUBSCRIPTION_KEY] == request["id"];
    session.record().require(RULE, is_right, "this came first");
    if session.run.is_http() {
        // The monitor judges what else comes, and then the next request closes the stream.
        let deadline = Instant::now() + GRACE;
        while session.listen(deadline).is_ok() {}
        return Ok(());
    }
    let params = json!({"requestId": request["id"]});
    session.notify("cancel-race", "notifications/cancelled", Some(params))?;
    session.goes_on("cancel-race")
}
