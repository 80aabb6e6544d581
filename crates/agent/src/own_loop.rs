//! For the stretch task: a loop of the learner's own, in place of the one in `turns`.

use crate::model::{Model, ToolCall, words_of};
use crate::toolbox::Toolbox;
use crate::turns::{Ending, MAX_TURNS};
use crate::{excerpt, printable};
use anyhow::Result;
use mcp_lab::ipc::{self, Message};
use mcp_lab::say;
use serde_json::{Value, json};

/// All that a loop can reach.
pub trait World {
    /// The model's next message, or why it can't be had. The menu of tools goes along by itself.
    fn ask_model(&mut self, messages: &[Value]) -> Result<Value, String>;

    /// The tool's text, or why the call failed. The policy and the audit log apply as ever.
    fn call_tool(&mut self, name: &str, arguments: Value) -> Result<String, String>;
}

/// Takes the opening messages and the most turns allowed, and returns the model's last words.
pub type Loop = fn(&mut dyn World, Vec<Value>, usize) -> Result<String, String>;

struct RealWorld<'a> {
    model: &'a mut dyn Model,
    toolbox: &'a mut Toolbox,
    turn: usize,
    /// Once a call's fate is unknown, nothing more may be sent, whatever the loop wants.
    fault: Option<anyhow::Error>,
}

impl RealWorld<'_> {
    fn unless_stopped<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T, String> {
        if self.fault.is_none() {
            match work(self) {
                Ok(value) => return Ok(value),
                Err(error) => self.fault = Some(error),
            }
        }
        Err("Rover has stopped".into())
    }
}

impl World for RealWorld<'_> {
    fn ask_model(&mut self, messages: &[Value]) -> Result<Value, String> {
        self.turn += 1;
        let mut reply =
            self.unless_stopped(|world| world.model.reply(messages, &world.toolbox.menu))?;
        // Endpoints differ, and the loop is promised text, an id, and the arguments as written.
        let words = words_of(&reply);
        if !words.is_empty() || reply["content"].is_array() {
            reply["content"] = json!(words);
        }
        let written = reply["tool_calls"].clone();
        for (index, call) in ToolCall::read_all(&mut reply, self.turn).iter().enumerate() {
            if call.arguments.is_err() {
                reply["tool_calls"][index]["function"]["arguments"] =
                    written[index]["function"]["arguments"].clone();
            }
        }
        Ok(reply)
    }

    fn call_tool(&mut self, name: &str, arguments: Value) -> Result<String, String> {
        say!(
            "{:2}  {} {}",
            self.turn,
            excerpt(name),
            excerpt(&arguments.to_string())
        );
        let call = ToolCall {
            id: String::new(),
            name: name.into(),
            arguments: Ok(arguments),
        };
        let (outcome, text) = self.unless_stopped(|world| world.toolbox.text_for_model(&call))?;
        let (kind, said) = outcome.parts();
        say!("      {kind}: {}", excerpt(said));
        if matches!(outcome, host::Outcome::Answered(_)) {
            Ok(text)
        } else {
            Err(text)
        }
    }
}

pub(crate) fn converse(
    own: Loop,
    task: &str,
    model: &mut dyn Model,
    toolbox: &mut Toolbox,
) -> Result<Ending> {
    let mut world = RealWorld {
        model,
        toolbox,
        turn: 0,
        fault: None,
    };
    let returned = own(&mut world, host::conversation::opening(task), MAX_TURNS);
    world.fault.map_or(Ok(()), Err)?;
    say!("Your loop returned {}", printable(&format!("{returned:?}")));
    Ok(if returned.is_ok() {
        Ending::Answered
    } else {
        Ending::OutOfTurns
    })
}

/// `check rover --stretch` plays the model and the tools, over stdio.
struct CheckedWorld;

impl CheckedWorld {
    /// On a line of its own, whatever the loop has printed.
    fn tell(what: &str, value: Value) {
        say!("\n{}", json!({"loop": what, "value": value}));
    }

    fn hear<T: Message>() -> T {
        ipc::receive()
            .ok()
            .flatten()
            .unwrap_or_else(|| std::process::exit(0))
    }
}

impl World for CheckedWorld {
    fn ask_model(&mut self, messages: &[Value]) -> Result<Value, String> {
        Self::tell("asks", json!(messages));
        Self::hear()
    }

    fn call_tool(&mut self, name: &str, arguments: Value) -> Result<String, String> {
        Self::tell("calls", json!([name, arguments]));
        Self::hear()
    }
}

pub(crate) fn be_checked(own: Option<Loop>) {
    let Some(own) = own else {
        return CheckedWorld::tell("is supplied", Value::Null);
    };
    let (messages, max_turns) = CheckedWorld::hear();
    CheckedWorld::tell(
        "returns",
        json!(own(&mut CheckedWorld, messages, max_turns)),
    );
}
