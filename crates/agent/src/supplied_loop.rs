//! The agent's loop. In each turn it asks the model for a reply, runs the tools that the reply asks
//! for, and adds their results to the conversation.

use crate::model::{Model, ToolCall, text_of};
use crate::toolbox::Toolbox;
use crate::{excerpt, printable};
use anyhow::Result;
use host::conversation::opening;
use mcp_lab::say;
use serde_json::Value;

pub const MAX_TURNS: usize = 10;

/// Why the loop stopped. `Answered` means that the model asked for no more tools, which does not
/// prove that the task is done.
#[derive(PartialEq)]
pub enum Ending {
    Answered,
    OutOfTurns,
}

/// A function that does one task: either [`run_task`], or the learner's loop.
pub type RunTask<'a> = &'a dyn Fn(&str, &mut dyn Model, &mut Toolbox) -> Result<Ending>;

/// Works on `task` until the model asks for no tool or the turns run out, and prints each step.
pub fn run_task(task: &str, model: &mut dyn Model, toolbox: &mut Toolbox) -> Result<Ending> {
    let mut messages = opening(task);
    for turn in 1..=MAX_TURNS {
        let mut reply = model.reply(&messages, &toolbox.menu)?;
        let said = text_of(&reply);
        if !said.trim().is_empty() {
            say!(
                "{turn:2}  model: {}",
                printable(said.trim()).replace('\n', "\n           ")
            );
        }
        let calls = ToolCall::read_all(&mut reply, turn);
        if calls.is_empty() {
            if said.trim().is_empty() {
                say!("{turn:2}  (the model's reply has no text)");
            }
            say!("Stopped on turn {turn}: the model asked for no tool.");
            return Ok(Ending::Answered);
        }
        messages.push(reply);
        for call in &calls {
            let arguments = call
                .arguments
                .as_ref()
                .map_or("(not JSON)".into(), Value::to_string);
            say!("{turn:2}  {} {}", excerpt(&call.name), excerpt(&arguments));
            let (outcome, message) = toolbox.call(call)?;
            let (kind, text) = outcome.parts();
            say!(
                "      {kind}: {}",
                excerpt(text.trim_start_matches("host_denied: "))
            );
            messages.push(message);
        }
    }
    say!("Stopped after {MAX_TURNS} turns: the model was still asking for tools.");
    Ok(Ending::OutOfTurns)
}
