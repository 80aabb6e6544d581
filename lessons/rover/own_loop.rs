//! The stretch task's checks: a scripted model and scripted tools, played against the learner's loop.

use fastrand::Rng;
use mcp_lab::driver::{self, Failure, Program, Status, require};
use mcp_lab::ipc::{self, Message};
use mcp_lab::prelude::*;
use mcp_lab::process::PipeError;
use mcp_lab::transport::Transport;
use std::time::{Duration, Instant};

const TIME_LIMIT: Duration = Duration::from_secs(10);
const MAX_BYTES: usize = 4 << 20;

type Verdict<T = ()> = Result<T, Failure>;

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Works,
    Fails,
    /// The model's arguments are not JSON.
    BadJson,
}
use Step::*;

fn main() {
    driver::run(&[
        ("an answer ends the loop", an_answer),
        ("a call's result goes back", || {
            play_then_answer(&[&[Works], &[Works]])
        }),
        ("several calls in a turn", || {
            play_then_answer(&[&[Works, Works, Works], &[Works, Works]])
        }),
        ("errors are fed back", errors),
        ("the step limit", step_limit),
    ]);
}

struct Conversation {
    rover: Program,
    unread: Vec<u8>,
    random: Rng,
    /// What the model must be sent next.
    messages: Vec<Value>,
}

impl Conversation {
    fn start(max_turns: usize) -> Verdict<Conversation> {
        let rover = Program::start(&["--be-checked"], &[])?;
        let random = Rng::with_seed(driver::seed());
        let mut conversation = Conversation {
            rover,
            unread: Vec::new(),
            random,
            messages: Vec::new(),
        };
        conversation.messages = ["system", "user"]
            .map(|role| json!({"role": role, "content": conversation.random_word()}))
            .into();
        conversation.send(&(conversation.messages.clone(), max_turns));
        Ok(conversation)
    }

    fn random_word(&mut self) -> String {
        (0..8).map(|_| self.random.lowercase()).collect()
    }

    fn send(&mut self, message: &impl Message) {
        let _ = self
            .rover
            .write_all(ipc::encode(message).as_bytes(), Instant::now() + TIME_LIMIT);
    }

    /// What the loop does next: `asks`, `calls` or `returns`, and with what.
    fn next(&mut self) -> Verdict<(String, Value)> {
        let deadline = Instant::now() + TIME_LIMIT;
        loop {
            while let Some(end) = self.unread.iter().position(|byte| *byte == b'\n') {
                let mut line: Value = serde_json::from_slice(self.unread.drain(..=end).as_slice())
                    .unwrap_or_default();
                match line["loop"].as_str().map(String::from) {
                    Some(action) if action == "is supplied" => {
                        let hint = "not written yet: main.rs still uses the supplied loop. Hand yours to `agent::run_with`";
                        return Err(Failure::new(Status::NotWritten, "runs", hint));
                    }
                    Some(action) => return Ok((action, line["value"].take())),
                    None => {}
                }
            }
            match self.rover.read(deadline) {
                Ok(bytes) if self.unread.len() < MAX_BYTES => self.unread.extend(bytes),
                Ok(_) | Err(PipeError::Deadline) => {
                    return Err(Failure::new(
                        Status::TimedOut,
                        "runs",
                        "the loop neither asked, called nor returned. Look for a loop that never ends",
                    ));
                }
                Err(_) => return Err(self.rover.crash("Rover stopped")),
            }
        }
    }

    /// The loop must ask the model now, with the whole conversation so far.
    fn expect_to_be_asked(&mut self, rule: &str, hint: &str) -> Verdict {
        let (action, sent) = self.next()?;
        require(
            action != "calls",
            "extra-call",
            "carry out each call once, and none whose arguments are not JSON",
        )?;
        require(action == "asks", rule, hint)?;
        for (index, wanted) in self.messages.iter().enumerate() {
            let got = &sent[index];
            let content = wanted["content"].as_str().unwrap_or_default();
            if wanted["role"] != "tool" {
                require(
                    got == wanted,
                    "history",
                    "the model remembers nothing. Send every message so far, in order, its own replies too, and each before its results",
                )?;
                continue;
            }
            let is_its_result =
                got["role"] == "tool" && got["tool_call_id"] == wanted["tool_call_id"];
            require(
                is_its_result,
                "tool-message",
                "each call gets a message of its own, in order, with \"role\": \"tool\" and the call's id as `tool_call_id`",
            )?;
            let text = got["content"].as_str().unwrap_or_default();
            match content {
                "Error: " => require(
                    text.starts_with(content),
                    "garbled",
                    "arguments that are not JSON get a result that starts with \"Error: \"",
                )?,
                _ if content.starts_with("Error: ") => require(
                    text == content,
                    "error",
                    "a call that failed goes back as \"Error: \" and then the reason",
                )?,
                _ => require(
                    text == content,
                    "result",
                    "a result's `content` is the tool's text, as it is",
                )?,
            }
        }
        require(
            sent.get(self.messages.len()).is_none(),
            "history",
            "send the model nothing but the opening, its own replies and the results, each once",
        )
    }

    /// Sends the loop a reply in which the model asks for one call for each step. Returns each step
    /// with its call's id, name and arguments.
    fn ask_for_calls(&mut self, steps: &[Step]) -> Vec<(Step, String, String, Value)> {
        let name = self.random_word();
        // Neighbouring calls get the same arguments, to catch a loop that skips a repeated call.
        let arguments = |index: usize| json!({"text": format!("\"{name}\" é"), "n": index / 2});
        let calls: Vec<_> = steps
            .iter()
            .enumerate()
            .map(|(index, step)| (*step, self.random_word(), name.clone(), arguments(index)))
            .collect();
        let written = calls.iter().map(|(step, id, name, arguments)| {
            let text = if *step == BadJson {
                "{\"text\": oops".into()
            } else {
                arguments.to_string()
            };
            json!({"id": id, "type": "function", "function": {"name": name, "arguments": text}})
        });
        let aside = (self.messages.len() > 2).then_some("Let me see.");
        let reply = json!({"role": "assistant", "content": aside, "tool_calls": written.collect::<Value>()});
        self.send(&Ok::<_, String>(reply.clone()));
        self.messages.push(reply);
        calls
    }

    fn turn(&mut self, steps: &[Step]) -> Verdict {
        for (step, id, name, arguments) in self.ask_for_calls(steps) {
            let mut content = "Error: ".to_string();
            if step != BadJson {
                let (action, call) = self.next()?;
                require(
                    action == "calls",
                    "every-call",
                    "carry out every call of a turn before you ask again or return: after one that failed too, and when the reply also has `content`",
                )?;
                require(
                    call[1].is_object() || steps.contains(&BadJson),
                    "arguments",
                    "`function.arguments` is a string of JSON. Parse it, and pass the value",
                )?;
                require(
                    call == json!([name, arguments]),
                    "order",
                    "make the calls in the model's order, each with its `function.name` and its own arguments. Make none whose arguments are not JSON",
                )?;
                let text = format!("{} \"é\"\n", self.random_word());
                content = if step == Works {
                    text.clone()
                } else {
                    content + &text
                };
                self.send(&if step == Works { Ok(text) } else { Err(text) });
            }
            self.messages
                .push(json!({"role": "tool", "tool_call_id": id, "content": content}));
        }
        Ok(())
    }

    fn give_final_answer(&mut self, reply: Value) -> Verdict {
        let words = reply["content"].as_str().unwrap_or_default().to_string();
        self.send(&Ok::<_, String>(reply));
        let is_returned = self.next()? == ("returns".into(), json!({"Ok": words}));
        require(
            is_returned,
            "answer",
            "when `tool_calls` is absent, null or empty, return `Ok` with the reply's `content`, or with \"\" if it has none",
        )
    }
}

/// Starts the learner's loop, and plays `turns` against it. `rule` and `hint` describe the failure
/// if it does not ask the model again after a turn.
fn play_turns(
    turns: &[&[Step]],
    max_turns: usize,
    rule: &str,
    hint: &str,
) -> Verdict<Conversation> {
    let mut conversation = Conversation::start(max_turns)?;
    conversation.expect_to_be_asked(
        "asks",
        "begin by asking the model, with the messages that you are given",
    )?;
    for steps in turns {
        conversation.turn(steps)?;
        conversation.expect_to_be_asked(rule, hint)?;
    }
    Ok(conversation)
}

/// Plays `turns`, and then a final answer that the loop must return.
fn play_then_answer(turns: &[&[Step]]) -> Verdict {
    let mut conversation = play_turns(
        turns,
        10,
        "goes-on",
        "after a turn's calls, ask the model again, whether or not they worked",
    )?;
    let words = conversation.random_word();
    conversation.give_final_answer(json!({"role": "assistant", "content": words}))
}

fn an_answer() -> Verdict {
    play_then_answer(&[])?;
    for reply in [
        json!({"content": "done", "tool_calls": []}),
        json!({"content": null, "tool_calls": null}),
    ] {
        play_turns(&[], 10, "", "")?.give_final_answer(reply)?;
    }
    Ok(())
}

fn errors() -> Verdict {
    play_then_answer(&[&[Fails], &[Works, Fails, Works]])?;
    play_then_answer(&[&[BadJson], &[Works, BadJson, Works]])?;
    let mut conversation = play_turns(&[], 10, "", "")?;
    conversation.send(&Err::<Value, _>("the endpoint is down".to_string()));
    let (action, returned) = conversation.next()?;
    require(
        action == "returns" && returned.get("Err").is_some(),
        "model-error",
        "when `ask_model` fails there is nobody to tell, so return an `Err`",
    )
}

fn step_limit() -> Verdict {
    let too_soon = "a turn is one `ask_model`, however many calls it brings, and all `max_turns` of them may be used";
    for max_turns in [1, 3, 12] {
        let turns = vec![&[Works, Works][..]; max_turns - 1];
        play_turns(&turns, max_turns, "too-soon", too_soon)?
            .give_final_answer(json!({"role": "assistant", "content": "just in time"}))?;

        let mut conversation = play_turns(&turns, max_turns, "too-soon", too_soon)?;
        conversation.ask_for_calls(&[Works]);
        // The last turn's call may be carried out or not.
        let mut next = conversation.next()?;
        if next.0 == "calls" {
            conversation.send(&Ok::<_, String>(String::new()));
            next = conversation.next()?;
        }
        require(
            next.0 == "returns",
            "limit",
            "ask the model `max_turns` times at most",
        )?;
        require(
            next.1.get("Err").is_some(),
            "out-of-turns",
            "if the model still wants tools after the last turn, the task is not done, so return an `Err`",
        )?;
    }
    Ok(())
}
