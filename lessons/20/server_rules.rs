//! Puts the learner's guard in front of the kit's own service. `--stretch` tries the learner's.

#[path = "../../crates/robo_helper/src/robot/mod.rs"]
mod robot;

use mcp_lab::driver::{self, Failure};
use mcp_lab::prelude::*;
use mcp_lab::values::ToJson;
use robot::{Layer, SuppliedService};

fn main() {
    driver::run(&[("server rules hold", server_rules_hold)]);
}

/// An app drives to the green block and tries twice to pick it up.
fn server_rules_hold() -> Result<(), Failure> {
    let mut service = SuppliedService::new();
    let mut refusals = Vec::new();
    for tool in ["go_to", "pick_up", "pick_up"] {
        let mut has_answered = true;
        let guard = |name: &str, args: &Value, calls: &[Call]| {
            let verdict = driver::call(json!([name, args, calls.to_vec().to_json()]));
            has_answered = verdict.is_some();
            verdict.unwrap_or(Err(String::new()))
        };
        refusals.push(
            service
                .call(tool, &json!({"object": "green block"}), guard)
                .refused_by,
        );
        if !has_answered {
            return Err(Failure::wrong("runs", ""));
        }
    }
    if refusals[0].is_some() {
        let hint = "the service must refuse the protected block, but let the robot drive to it";
        Err(Failure::wrong("drive", hint))
    } else if refusals[1] != Some(Layer::Guard) {
        Err(Failure::wrong(
            "refuse",
            "the service must refuse the protected block",
        ))
    } else if service.holding().is_some() {
        Err(Failure::wrong(
            "hands",
            "and the robot must not be holding it",
        ))
    } else {
        Ok(())
    }
}
