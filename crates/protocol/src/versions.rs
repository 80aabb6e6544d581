//! Compares the replies to `initialize`, to judge how a server chooses its version.

use crate::Line;
use crate::rules::UNKNOWN_VERSION;
use crate::run::Run;
use crate::wire::reply::{describe, result_of};
use crate::wire::request::{LEGACY, MODERN};
use crate::wire::{opening, results};
use serde_json::Value;

/// One `initialize` request, and what became of it.
pub struct Handshake {
    /// The version that we asked for.
    pub asked: &'static str,
    pub reply: Value,
    pub evidence: Vec<Line>,
}

pub fn judge_versions(run: &mut Run, handshakes: Vec<Handshake>) {
    let legacy = run.revisions.iter().filter(|revision| **revision != MODERN);
    let Some(&latest) = legacy.max() else {
        if let Some(first) = handshakes.into_iter().next() {
            judge_failed_handshake(run, first);
        }
        return;
    };
    let record = &mut run.record;
    for Handshake {
        asked,
        reply,
        evidence,
    } in handshakes
    {
        record.evidence = evidence;
        record.revision = latest;
        if asked == UNKNOWN_VERSION {
            record.add(opening::version_honest(asked, &reply));
            let offered = reply["result"]["protocolVersion"].as_str();
            if let Some(offered) = offered.filter(|offered| *offered != asked) {
                let detail = format!("it offered {offered}, and speaks {latest}");
                if offered >= latest && run.options.revision.is_some() {
                    record.skip(&["version-latest"], "only one revision was judged");
                } else {
                    record.require("version-latest", offered >= latest, &detail);
                }
            }
        } else if run.revisions.contains(&asked) {
            record.revision = asked;
            record.add(opening::version_kept(asked, &reply));
        }
    }
}

/// Judges a server that agreed to no legacy revision. That is allowed if it speaks the modern one.
fn judge_failed_handshake(run: &mut Run, handshake: Handshake) {
    let record = &mut run.record;
    let reply = &handshake.reply;
    record.evidence = handshake.evidence;
    if !run.revisions.is_empty() {
        if result_of(reply).is_none() {
            record.revision = MODERN;
            let names_version = reply["error"].to_string().contains(MODERN);
            let detail = format!("it gave {}", describe(reply));
            record.require("initialize-refusal", names_version, &detail);
        }
        return;
    }
    record.revision = run.options.revision.unwrap_or(LEGACY[0]);
    if let Some(version) = reply["result"]["protocolVersion"].as_str() {
        let detail = format!("it speaks only \"{version}\", which is no revision of MCP");
        record.fail("opens", &detail);
    } else if let Some(result) = result_of(reply) {
        record.judge_shape(&results::INITIALIZE, result);
    } else {
        let detail = format!("it refused both. initialize got {}", describe(reply));
        record.fail("opens", &detail);
    }
}
