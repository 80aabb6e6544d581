//! Finds the revisions that a server speaks, and opens a session in each.

use crate::link::Lost;
use crate::probes::{self, LISTS};
use crate::rules::{LEGACY, MODERN, UNKNOWN_VERSION};
use crate::run::Run;
use crate::session::{Broken, GRACE, Link, Session, Step, client_info, result_of, told};
use crate::shape;
use serde_json::{Value, json};
use std::time::Instant;

pub fn judge_every_revision(run: &mut Run) {
    let discovered = discover(run);
    if let Some(capabilities) = &discovered {
        run.revisions.push(MODERN);
        if let Ok(session) = open_modern(run, capabilities) {
            probes::run_all(session, true, &|run| open_modern(run, capabilities));
        }
    }
    // What each version that we asked for got in reply, with the messages.
    let mut answers = Vec::new();
    for asked in LEGACY.into_iter().chain([UNKNOWN_VERSION]) {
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
        let evidence = session.record().step.clone();
        let agreed = LEGACY
            .into_iter()
            .find(|known| reply["result"]["protocolVersion"] == *known);
        match agreed.filter(|agreed| !session.run.revisions.contains(agreed)) {
            Some(agreed) => {
                let is_first = session.run.revisions.iter().all(|judged| *judged == MODERN);
                session.run.revisions.push(agreed);
                if let Ok(session) = finish_handshake(session, agreed, &reply) {
                    probes::run_all(session, is_first, &|run| {
                        let (session, reply) = initialize(run, asked, "answered")?;
                        finish_handshake(session, agreed, &reply)
                    });
                }
            }
            None => _ = session.close(false),
        }
        answers.push((asked, reply, evidence));
    }
    judge_versions(run, answers);
}

fn judge_versions(run: &mut Run, answers: Vec<(&'static str, Value, Vec<crate::Line>)>) {
    let latest = run
        .revisions
        .iter()
        .copied()
        .filter(|own| *own != MODERN)
        .max();
    let record = &mut run.record;
    let Some(latest) = latest else {
        if let Some((_, reply, evidence)) = answers.into_iter().next() {
            record.step = evidence;
            if run.revisions.is_empty() {
                record.revision = LEGACY[0];
                match result_of(&reply).map(|result| (result, &result["protocolVersion"])) {
                    Some((_, Value::String(version))) => record.broke(
                        "opens",
                        &format!("it speaks only \"{version}\", which is no revision of MCP"),
                    ),
                    Some((result, _)) => record.judge(
                        "initialize-shape",
                        shape::INITIALIZE.fault(result, "the result", LEGACY[0]),
                    ),
                    None => record.broke(
                        "opens",
                        &format!("it refused both. initialize got {}", told(&reply)),
                    ),
                }
            } else if result_of(&reply).is_none() {
                record.revision = MODERN;
                record.require(
                    "initialize-refusal",
                    reply["error"].to_string().contains(MODERN),
                    &format!("it gave {}", told(&reply)),
                );
            }
        }
        return;
    };
    for (asked, reply, evidence) in answers {
        let (offered, gave) = (&reply["result"]["protocolVersion"], told(&reply));
        (record.step, record.revision) = (evidence, latest);
        if asked == UNKNOWN_VERSION {
            record.require(
                "version-honest",
                offered != asked,
                &format!("it agreed to {asked}, which never existed"),
            );
            if let Some(offered) = offered.as_str().filter(|offered| *offered != asked) {
                record.require(
                    "version-latest",
                    offered >= latest,
                    &format!("it offered {offered}, and speaks {latest}"),
                );
            }
        } else if run.revisions.contains(&asked) {
            let gave = offered.as_str().map_or(gave, String::from);
            record.revision = asked;
            record.require(
                "version-kept",
                offered == asked,
                &format!("it offers {asked} to others, and asked for that it gave {gave}"),
            );
        }
    }
}

/// The capabilities of a server that speaks 2026-07-28.
///
/// An older server may refuse, exit or say nothing, and may be right to. So this has a connection
/// of its own, and what it finds is forgotten, unless the server answers nothing at all.
fn discover(run: &mut Run) -> Option<Value> {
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

fn open_modern<'a, 'o>(run: &'a mut Run<'o>, capabilities: &Value) -> Step<Session<'a, 'o>> {
    let mut session = Session::start(run, MODERN)?;
    session.capabilities = capabilities.clone();
    let opened = (|| {
        probes::modern::unknown_version(&mut session)?;
        let list = LISTS.iter().find(|list| session.declares(list.capability));
        let before = list
            .map(|list| session.ask("answered", list.method, json!({})))
            .transpose()?;
        let evidence = session.record().step.clone();
        let reply = session.ask("answered", "server/discover", json!({}))?;
        session.record().judge("opens", None);
        let result = &reply["result"];
        session.record().judge(
            "discover-shape",
            shape::DISCOVER.fault(result, "the result", MODERN),
        );
        session.record().judge(
            "discover-names-server",
            shape::NAMED.fault(result, "the result", MODERN),
        );
        name_server(
            session.run,
            &result["_meta"]["io.modelcontextprotocol/serverInfo"],
        );
        if let Some((list, before)) = list.zip(before) {
            let is_served = result_of(&before).is_some();
            if is_served || result_of(&session.ask("answered", list.method, json!({}))?).is_some() {
                session.record().step = evidence;
                session.record().require(
                    "stateless",
                    is_served,
                    "this is served only after server/discover",
                );
            }
        }
        Ok(())
    })();
    unless_broken(session, opened)
}

fn handshake(version: &str) -> Value {
    json!({"protocolVersion": version, "capabilities": {}, "clientInfo": client_info()})
}

fn initialize<'a, 'o>(
    run: &'a mut Run<'o>,
    version: &'static str,
    rule: &str,
) -> Step<(Session<'a, 'o>, Value)> {
    let mut session = Session::start(
        run,
        if version == UNKNOWN_VERSION {
            LEGACY[0]
        } else {
            version
        },
    )?;
    let request = session.request("initialize", handshake(version));
    session.begin();
    let attempt = session.attempt(&request, session.deadline());
    // A server that opens in another way may refuse this one by its status alone.
    let status = session.response().map(|response| response.status);
    let reply = match status.filter(|status| *status >= 400 && !session.run.revisions.is_empty()) {
        Some(status) => attempt
            .ok()
            .or(session.stray.take())
            .or(Some(json!({"error": {"code": status}}))),
        None => attempt.map_err(|lost| session.blame(rule, lost)).ok(),
    };
    if let Link::Http(http) = &mut session.link {
        http.session = http
            .response
            .as_ref()
            .and_then(|response| response.header("mcp-session-id"))
            .map(String::from);
    }
    match reply {
        Some(reply) => Ok((session, reply)),
        None => unless_broken(session, Err(Broken)).map(|session| (session, Value::Null)),
    }
}

fn finish_handshake<'a, 'o>(
    mut session: Session<'a, 'o>,
    agreed: &'static str,
    reply: &Value,
) -> Step<Session<'a, 'o>> {
    let result = &reply["result"];
    session.record().revision = agreed;
    session.record().judge("opens", None);
    session.record().judge(
        "initialize-shape",
        shape::INITIALIZE.fault(result, "the result", agreed),
    );
    name_server(session.run, &result["serverInfo"]);
    session.capabilities = result["capabilities"].clone();
    if let Link::Http(http) = &mut session.link {
        http.agreed = Some(agreed);
        if let Some(id) = &http.session {
            let is_visible = !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_graphic());
            session.record().require(
                "session-id",
                is_visible,
                "the Mcp-Session-Id header has other characters",
            );
        }
    }
    if let Some(list) = LISTS.iter().find(|list| session.declares(list.capability)) {
        session.echo = list.method;
    }
    session.begin();
    let opened = session
        .notify("answered", "notifications/initialized", None)
        .and_then(|()| {
            probes::http::judge_acceptance(&mut session);
            session.goes_on("answered")
        });
    unless_broken(session, opened)
}

fn unless_broken<'a, 'o>(session: Session<'a, 'o>, opened: Step) -> Step<Session<'a, 'o>> {
    match opened {
        Ok(()) => Ok(session),
        Err(broken) => {
            session.close(false);
            Err(broken)
        }
    }
}

fn name_server(run: &mut Run, info: &Value) {
    if let (true, Some(name)) = (run.server_name.is_empty(), info["name"].as_str()) {
        run.server_name = format!("{name} {}", info["version"].as_str().unwrap_or_default());
    }
}
