//! Finds the revisions that a server speaks, and opens a session in each.

use crate::discovery::discover;
use crate::outcome::{ConnectionUnusable, NoReply, ProbeResult};
use crate::probes::{self, LISTS};
use crate::rules::UNKNOWN_VERSION;
use crate::run::Run;
use crate::session::{Session, Transport, handshake};
use crate::versions::{Handshake, judge_versions};
use crate::wire::opening::agreed_revision;
use crate::wire::reply::{describe, result_of};
use crate::wire::request::{LEGACY, MODERN, SERVER_INFO_KEY};
use crate::wire::{self, results};
use serde_json::{Value, json};

pub fn judge_revisions(run: &mut Run) {
    let chosen = run.options.revision;
    let discovered = match chosen {
        None | Some(MODERN) => discover(run),
        Some(_) => None,
    };
    if let Some(capabilities) = &discovered {
        run.revisions.push(MODERN);
        if let Ok(session) = open_modern(run, capabilities) {
            probes::run_all(session, true, &|run| open_modern(run, capabilities));
        }
    }
    match chosen {
        None => judge_handshakes(run, LEGACY.into_iter().chain([UNKNOWN_VERSION])),
        Some(MODERN) => judge_handshake_of_modern_server(run),
        Some(legacy) => judge_handshakes(run, [legacy, UNKNOWN_VERSION]),
    }
    if run.record.is_broken("opens") {
        probes::framing::length_headers(run);
    } else if discovered.is_some() && !run.is_over() {
        probes::modern::missing_version(run);
    }
}

/// When only the modern revision is judged, some of its rules still depend on which older ones the
/// server speaks. This finds that out, and keeps none of the faults that it meets in those.
fn judge_handshake_of_modern_server(run: &mut Run) {
    if run.is_over() {
        return;
    }
    let record = run.record.clone();
    let unjudged = run.unjudged.clone();
    let waited = run.time_without_replies;
    let mut refusal = None;
    for asked in [LEGACY[0], LEGACY[2]] {
        let Ok((mut session, reply)) = initialize(run, asked, "opens") else {
            break;
        };
        let evidence = session.record().evidence.clone();
        session.close(false);
        run.other_revisions.extend(agreed_revision(&reply));
        refusal.get_or_insert(Handshake {
            asked,
            reply,
            evidence,
        });
    }
    if run.revisions.is_empty() && run.other_revisions.is_empty() {
        // The server opens in no way, so what went wrong is its verdict.
        return judge_versions(run, refusal.into_iter().collect());
    }
    run.record = record;
    run.unjudged = unjudged;
    run.time_without_replies = waited;
    if run.is_down {
        run.leave_unjudged(format!(
            "the server stopped after an initialize, so {MODERN} was judged only in part. Leave out --revision to see the fault"
        ));
    }
    match run.other_revisions.first() {
        Some(offered) if run.revisions.is_empty() => {
            run.fatal_error = Some(not_spoken(MODERN, offered));
        }
        Some(_) => {}
        None => judge_versions(run, refusal.into_iter().collect()),
    }
}

fn not_spoken(chosen: &str, offered: &str) -> String {
    format!(
        "the server does not speak {chosen}, and offers {offered}. Give --revision {offered}, or leave that option out"
    )
}

/// Sends `initialize` with each of these versions, and judges each revision that is agreed to.
fn judge_handshakes(run: &mut Run, versions: impl IntoIterator<Item = &'static str>) {
    let chosen = run.options.revision;
    let mut handshakes = Vec::new();
    for asked in versions {
        if run.is_over() {
            break;
        }
        let rule = match asked {
            UNKNOWN_VERSION if !run.revisions.is_empty() => "version-honest",
            _ if run.revisions.is_empty() => "opens",
            _ => "answered",
        };
        let Ok((mut session, reply)) = initialize(run, asked, rule) else {
            break;
        };
        let evidence = session.record().evidence.clone();
        let agreed = agreed_revision(&reply);
        if chosen == Some(asked) && agreed != chosen {
            session.close(false);
            match agreed.or_else(|| discover(run).map(|_| MODERN)) {
                Some(offered) => return run.fatal_error = Some(not_spoken(asked, offered)),
                None => handshakes.push(Handshake {
                    asked,
                    reply,
                    evidence,
                }),
            }
            break;
        }
        let is_wanted = |agreed: &&str| chosen.is_none_or(|chosen| chosen == *agreed);
        match agreed.filter(|agreed| is_wanted(agreed) && !session.run.revisions.contains(agreed)) {
            Some(agreed) => {
                let is_first = session.run.revisions.iter().all(|judged| *judged == MODERN);
                session.run.revisions.push(agreed);
                if let Ok(session) = finish_handshake(session, agreed, &reply) {
                    probes::run_all(session, is_first, &|run| {
                        let (session, reply) = initialize(run, asked, "answered")?;
                        if result_of(&reply).is_none() {
                            let why = format!(
                                "a second initialize got {}, so {agreed} was judged only in part",
                                describe(&reply)
                            );
                            session.close(false).leave_unjudged(why);
                            return Err(ConnectionUnusable);
                        }
                        finish_handshake(session, agreed, &reply)
                    });
                }
            }
            None => {
                judge_refusal(&mut session, asked, &reply);
                session.close(false);
            }
        }
        handshakes.push(Handshake {
            asked,
            reply,
            evidence,
        });
    }
    judge_versions(run, handshakes);
}

/// An `initialize` may be refused for its version. After any other failure, we can't tell whether
/// the server speaks the revision.
fn judge_refusal(session: &mut Session, asked: &str, reply: &Value) {
    let status = session
        .response()
        .map_or(200, |response| response.head.status);
    let error = &reply["error"];
    let has_failed = status >= 500 || error["code"] == -32603;
    let has_handshake = session.run.revisions.iter().any(|own| *own != MODERN);
    let is_about_version = matches!(error["code"].as_i64(), Some(-32602 | -32022 | 400))
        || error.to_string().to_lowercase().contains("version");
    if result_of(reply).is_none()
        && !session.run.revisions.is_empty()
        && (has_failed || has_handshake && !is_about_version)
    {
        session.run.leave_unjudged(format!(
            "initialize for {asked} could not be judged: it got {}. The server must take a new client, and agree to its version or offer another",
            describe(reply)
        ));
    }
}

fn open_modern<'a, 'o>(run: &'a mut Run<'o>, capabilities: &Value) -> ProbeResult<Session<'a, 'o>> {
    let mut session = Session::start(run, MODERN)?;
    session.capabilities = capabilities.clone();
    let opened = probe_modern_opening(&mut session);
    close_on_error(session, opened)
}

/// Asks for a list before `server/discover`, since a server must serve it without any opening.
fn probe_modern_opening(session: &mut Session) -> ProbeResult {
    probes::modern::unknown_version(session)?;
    let list = LISTS.iter().find(|list| session.declares(list.capability));
    let before = list
        .map(|list| session.ask("answered", list.method, json!({})))
        .transpose()?;
    let evidence = session.record().evidence.clone();
    let reply = session.ask("answered", "server/discover", json!({}))?;
    let result = &reply["result"];
    let record = session.record();
    record.judge("opens", None);
    record.judge_shape(&results::DISCOVER, result);
    record.judge_shape(&results::NAMES_SERVER, result);
    name_server(session.run, &result["_meta"][SERVER_INFO_KEY]);
    if let Some((list, before)) = list.zip(before) {
        let is_served = result_of(&before).is_some();
        if is_served || result_of(&session.ask("answered", list.method, json!({}))?).is_some() {
            let record = session.record();
            record.evidence = evidence;
            record.require(
                "stateless",
                is_served,
                "this is served only after server/discover",
            );
        }
    }
    Ok(())
}

fn initialize<'a, 'o>(
    run: &'a mut Run<'o>,
    version: &'static str,
    rule: &str,
) -> ProbeResult<(Session<'a, 'o>, Value)> {
    let revision = match version {
        UNKNOWN_VERSION => run.options.revision.unwrap_or(LEGACY[0]),
        version => version,
    };
    let mut session = Session::start(run, revision)?;
    let request = session.request("initialize", handshake(version));
    session.start_evidence();
    let attempt = session.attempt(&request, session.deadline());
    // A server that opens in another way may refuse this one by its status alone.
    let status = session.response().map(|response| response.head.status);
    let reply = match status.filter(|status| *status >= 400 && !session.run.revisions.is_empty()) {
        Some(status) if !matches!(attempt, Err(NoReply::Unjudged(_))) => {
            let bare = json!({"error": {"code": status, "message": "an HTTP status"}});
            attempt
                .ok()
                .or(session.unmatched_reply.take())
                .or(Some(bare))
        }
        _ => attempt
            .map_err(|no_reply| session.record_no_reply(rule, no_reply))
            .ok(),
    };
    if let Transport::Http(http) = &mut session.transport {
        http.session = http
            .response
            .as_ref()
            .and_then(|response| response.head.header("mcp-session-id"))
            .map(String::from);
    }
    match reply {
        Some(reply) => Ok((session, reply)),
        None => {
            close_on_error(session, Err(ConnectionUnusable)).map(|session| (session, Value::Null))
        }
    }
}

fn finish_handshake<'a, 'o>(
    mut session: Session<'a, 'o>,
    agreed: &'static str,
    reply: &Value,
) -> ProbeResult<Session<'a, 'o>> {
    let result = &reply["result"];
    session.record().revision = agreed;
    session.record().judge("opens", None);
    session.record().judge_shape(&results::INITIALIZE, result);
    name_server(session.run, &result["serverInfo"]);
    session.capabilities = result["capabilities"].clone();
    if let Transport::Http(http) = &mut session.transport {
        http.agreed = Some(agreed);
        if let Some(id) = &http.session {
            session.run.record.add(wire::http::session_id(id));
        }
    }
    // Until `ping` is known to work, a list is used as the harmless request.
    if let Some(list) = LISTS.iter().find(|list| session.declares(list.capability))
        && !session.record().has_held("ping")
    {
        session.harmless_method = list.method;
    }
    session.start_evidence();
    let opened = session
        .notify("answered", "notifications/initialized", None)
        .and_then(|()| {
            probes::http::judge_acceptance(&mut session, false);
            session.require_still_answering("answered")
        });
    close_on_error(session, opened)
}

fn close_on_error<'a, 'o>(
    session: Session<'a, 'o>,
    opened: ProbeResult,
) -> ProbeResult<Session<'a, 'o>> {
    match opened {
        Ok(()) => Ok(session),
        Err(broken) => {
            session.close(false);
            Err(broken)
        }
    }
}

fn name_server(run: &mut Run, info: &Value) {
    if run.server_name.is_empty()
        && let Some(name) = info["name"].as_str()
    {
        run.server_name = format!("{name} {}", info["version"].as_str().unwrap_or_default());
    }
}
