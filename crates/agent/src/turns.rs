//! The loop: the model proposes, Rover acts, and the results go back.

use crate::model::{Model, ToolCall, words_of};
use crate::toolbox::Toolbox;
use crate::{excerpt, printable};
use anyhow::Result;
use host::conversation::opening;
use mcp_lab::say;
use serde_json::Value;

pub const MAX_TURNS: usize = 10;

#[derive(PartialEq)]
pub enum Ending {
    Answered,
    OutOfTurns,
}

/// [`converse`], or the learner's loop in its place.
pub type Converse<'a> = &'a dyn Fn(&str, &mut dyn Model, &mut Toolbox) -> Result<Ending>;

pub fn converse(task: &str, model: &mut dyn Model, toolbox: &mut Toolbox) -> Result<Ending> {
    let mut messages = opening(task);
    for turn in 1..=MAX_TURNS {
        let mut reply = model.reply(&messages, &toolbox.menu)?;
        let said = words_of(&reply);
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
