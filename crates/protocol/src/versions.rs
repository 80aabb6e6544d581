//! What the replies to `initialize` say of how a server negotiates.

use crate::Line;
use crate::reply::{result_of, told};
use crate::rules::{LEGACY, MODERN, UNKNOWN_VERSION};
use crate::run::Run;
use crate::shape;
use serde_json::Value;

/// `answers` has each version that we asked for, with the reply and the messages.
pub fn judge_versions(run: &mut Run, answers: Vec<(&'static str, Value, Vec<Line>)>) {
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
        let offered = &reply["result"]["protocolVersion"];
        let gave = told(&reply);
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
