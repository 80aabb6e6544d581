//! Runs the loop that a learner writes in the stretch task, in place of `supplied_loop`.
//!
//! That loop reaches the model and the tools only through a [`World`]. `RealWorld` connects it to
//! the real ones, and `CheckedWorld` connects it to the grader.

use crate::model::{Model, ToolCall, text_of};
use crate::supplied_loop::{Ending, MAX_TURNS};
use crate::toolbox::Toolbox;
use crate::{excerpt, printable};
use anyhow::Result;
use mcp_lab::ipc::{self, Message};
use mcp_lab::say;
use serde_json::{Value, json};

/// The two things that a learner's loop can do: ask the model, and call a tool.
pub trait World {
    /// Returns the model's next message, or the reason why the request failed. Rover adds the menu
    /// of tools to the request for you.
    fn ask_model(&mut self, messages: &[Value]) -> Result<Value, String>;

    /// Returns the tool's text, or the reason why the call failed. The call is checked against the
    /// policy and written to the audit log, as it is in the supplied loop.
    fn call_tool(&mut self, name: &str, arguments: Value) -> Result<String, String>;
}

/// A learner's loop. It takes the first messages and the greatest number of turns allowed, and
/// returns the text of the model's final reply.
pub type Loop = fn(&mut dyn World, Vec<Value>, usize) -> Result<String, String>;

struct RealWorld<'a> {
    model: &'a mut dyn Model,
    toolbox: &'a mut Toolbox,
    turn: usize,
    /// The error that stopped Rover. After one, nothing more is sent, even if the loop carries on.
    /// Otherwise the loop could repeat a call that got no answer but was carried out.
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
        // The lesson promises the loop that `content` is a string, that each call has an id, and
        // that invalid arguments reach it as the model wrote them. Not every endpoint does that.
        let words = text_of(&reply);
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

/// Does one task with the learner's loop, a real or scripted model, and the real tools.
pub(crate) fn run_task(
    own_loop: Loop,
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
    let returned = own_loop(&mut world, host::conversation::opening(task), MAX_TURNS);
    if let Some(error) = world.fault {
        return Err(error);
    }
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
    /// Tells the grader what the loop has done. The message starts with a newline, so that it is on
    /// a line of its own even if the loop has used `print!`.
    fn send(what: &str, value: Value) {
        say!("\n{}", json!({"loop": what, "value": value}));
    }

    /// Reads the grader's answer. If the grader has finished with us, the program ends.
    fn receive<T: Message>() -> T {
        match ipc::receive() {
            Ok(Some(message)) => message,
            _ => std::process::exit(0),
        }
    }
}

impl World for CheckedWorld {
    fn ask_model(&mut self, messages: &[Value]) -> Result<Value, String> {
        Self::send("asks", json!(messages));
        Self::receive()
    }

    fn call_tool(&mut self, name: &str, arguments: Value) -> Result<String, String> {
        Self::send("calls", json!([name, arguments]));
        Self::receive()
    }
}

/// Runs the learner's loop against the grader, or reports that there is no such loop yet.
pub(crate) fn run_for_checker(own_loop: Option<Loop>) {
    let Some(own_loop) = own_loop else {
        return CheckedWorld::send("is supplied", Value::Null);
    };
    let (messages, max_turns) = CheckedWorld::receive();
    CheckedWorld::send(
        "returns",
        json!(own_loop(&mut CheckedWorld, messages, max_turns)),
    );
}
