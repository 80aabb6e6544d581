//! Finds the revisions that a server speaks, and opens a session in each.

use crate::discovery::discover;
use crate::link::{Broken, Lost, Step};
use crate::probes::{self, LISTS};
use crate::reply::{result_of, told};
use crate::rules::{LEGACY, MODERN, UNKNOWN_VERSION};
use crate::run::Run;
use crate::session::{Link, Session, handshake};
use crate::shape;
use crate::versions::judge_versions;
use serde_json::{Value, json};

pub fn judge_every_revision(run: &mut Run) {
    let discovered = discover(run);
    if let Some(capabilities) = &discovered {
        run.revisions.push(MODERN);
        if let Ok(session) = open_modern(run, capabilities) {
            probes::run_all(session, true, &|run| open_modern(run, capabilities));
        }
    }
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
                        if result_of(&reply).is_none() {
                            let why = format!(
                                "a second initialize got {}, so {agreed} was judged only in part",
                                told(&reply)
                            );
                            session.close(false).leave_unjudged(why);
                            return Err(Broken);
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
        answers.push((asked, reply, evidence));
    }
    judge_versions(run, answers);
    if run.record.is_broken("opens") {
        probes::framing::length_headers(run);
    } else if discovered.is_some() && !run.is_over() {
        probes::modern::missing_version(run);
    }
}

/// An `initialize` may be refused for its version. After any other failure, we can't tell whether
/// the server speaks the revision.
fn judge_refusal(session: &mut Session, asked: &str, reply: &Value) {
    let status = session.response().map_or(200, |response| response.status);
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
            told(reply)
        ));
    }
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
        Some(status) if !matches!(attempt, Err(Lost::Unjudged(_))) => {
            let bare = json!({"error": {"code": status, "message": "an HTTP status"}});
            attempt.ok().or(session.stray.take()).or(Some(bare))
        }
        _ => attempt.map_err(|lost| session.blame(rule, lost)).ok(),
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
    // Until ping is known to work, a list stands in for it.
    if let Some(list) = LISTS.iter().find(|list| session.declares(list.capability))
        && !session.record().has_held("ping")
    {
        session.echo = list.method;
    }
    session.begin();
    let opened = session
        .notify("answered", "notifications/initialized", None)
        .and_then(|()| {
            probes::http::judge_acceptance(&mut session, false);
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
