//! What a scripted server will do, and the words that are drawn for it.

use fastrand::Rng;
use mcp_lab::prelude::{Value, json};
use std::sync::OnceLock;

static SALT: OnceLock<u64> = OnceLock::new();

/// For the holdouts: other names, texts, ids and sizes.
pub fn hide(salt: u64) {
    SALT.get_or_init(|| salt);
}

#[derive(Clone, Copy, PartialEq)]
pub enum Habit {
    Polite,
    /// Writes a few bytes at a time.
    Dribbles,
    /// Sends this many notifications before each reply, in the same write.
    Notifies(usize),
    Pings,
    AsksTheUnknown,
    FillsStderr,
    PrintsBanner,
    /// Ignores the end of its input, and SIGTERM.
    Lingers,
    NeverSpeaks,
}

#[derive(Clone, Copy, PartialEq)]
pub enum List {
    OnePage,
    Paged,
    LacksTool,
    Refused,
    Endless,
}

/// What becomes of the call.
#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Answers,
    /// With `"isError": false`, and a text that looks like an error.
    SaysNoError,
    AnswersAtLength,
    AnswersInParts,
    AnswersSlowly,
    AnswersAnotherFirst,
    AnswersOnlyAnother,
    ToolFails,
    RefusesCall,
    /// 2026-07-28's way to ask. To an older client, the server simply answers.
    NeedsInput,
    SendsBadContent,
    Dies,
    DiesInMidLine,
    FallsSilent,
    ChattersForEver,
}

#[derive(Clone, Copy)]
pub struct Script {
    pub habit: Habit,
    pub list: List,
    pub ending: Ending,
}

pub enum Expected {
    /// With the rule and the hint for a client that gives up.
    Answer(&'static str, &'static str),
    /// With those for a client that exits with 0.
    NoAnswer(&'static str, &'static str),
    /// The server broke the protocol, and then answered. A strict client is right too.
    Either,
}

impl Script {
    pub fn ending(ending: Ending) -> Script {
        Script {
            habit: Habit::Polite,
            list: List::OnePage,
            ending,
        }
    }

    pub fn with(habit: Habit) -> Script {
        Script {
            habit,
            ..Script::ending(Ending::Answers)
        }
    }

    pub fn listing(list: List) -> Script {
        Script {
            list,
            ..Script::ending(Ending::Answers)
        }
    }

    pub fn expected(self, is_new_era: bool) -> Expected {
        use {Ending::*, Expected::*, Habit::*};
        match (self.habit, self.list, self.ending) {
            (NeverSpeaks, ..) | (.., FallsSilent) => NoAnswer(
                "silent",
                "the server has gone silent. Give up after 5 s, with a status that is not 0",
            ),
            (.., ChattersForEver) => NoAnswer(
                "chatter",
                "notifications keep coming, and no reply does. Set a deadline that they don't put off",
            ),
            (_, List::LacksTool, _) => NoAnswer(
                "unlisted",
                "the tool is not in the list, so exit with a status that is not 0",
            ),
            (_, List::Refused, _) => NoAnswer(
                "list-error",
                "tools/list got an error, so exit with a status that is not 0",
            ),
            (_, List::Endless, _) => NoAnswer(
                "endless",
                "these pages never end. Stop after a number that no real list needs, with a status that is not 0",
            ),
            (.., ToolFails) => NoAnswer(
                "is-error",
                "a result with \"isError\": true is no answer, so exit with a status that is not 0",
            ),
            (.., RefusesCall) => NoAnswer(
                "error",
                "the call got a JSON-RPC error, so exit with a status that is not 0",
            ),
            (.., NeedsInput) if is_new_era => NoAnswer(
                "input-required",
                "an `input_required` result is a question, and no answer, so exit with a status that is not 0",
            ),
            (.., AnswersOnlyAnother) => NoAnswer(
                "wrong-id",
                "that reply has another id, so it is no answer to your call",
            ),
            (.., SendsBadContent) => NoAnswer(
                "bad-content",
                "a result whose `content` is not a list is no answer, so exit with a status that is not 0",
            ),
            (.., Dies | DiesInMidLine) => NoAnswer(
                "died",
                "the server died before it answered, so exit with a status that is not 0",
            ),
            (PrintsBanner, ..) | (.., AnswersAnotherFirst) => Either,
            (.., SaysNoError) => Answer(
                "no-error",
                "\"isError\": false is a success, whatever the text says",
            ),
            (.., AnswersAtLength) => Answer(
                "long-line",
                "a reply can be hundreds of kilobytes long. Read until the newline",
            ),
            (.., AnswersInParts) => Answer(
                "parts",
                "`content` can have several pieces. Print each one of type text, and pass over the others",
            ),
            (.., AnswersSlowly) => {
                Answer("slow", "this server took 3 s. Wait 5 s before you give up")
            }
            (Dribbles, ..) => Answer(
                "dribble",
                "a reply can come a few bytes at a time. Gather them up to the newline, and only then decode",
            ),
            (Notifies(_), ..) => Answer(
                "notification",
                "a message with a method and no id is a notification. Read past it, however many come",
            ),
            (Pings, ..) => Answer(
                "ping",
                "a message with a method and an id is the server's own request, even if the id is yours. Answer a ping with an empty result",
            ),
            (AsksTheUnknown, ..) => Answer(
                "unknown-request",
                "the server waits for a reply to its request. Answer a method that you don't have with error -32601",
            ),
            (FillsStderr, ..) => Answer(
                "stderr",
                "the server is stuck writing to a full stderr. Keep reading that pipe, or don't make it one",
            ),
            (Lingers, ..) => Answer(
                "lingers",
                "this server ignores the end of its input, and SIGTERM. Wait a moment for it, and then kill it",
            ),
            (_, List::Paged, _) => Answer(
                "pages",
                "the tool is on a later page. Ask again with `cursor` for as long as there is a `nextCursor`, even after an empty page, or if the cursor is an empty string",
            ),
            _ => Answer(
                "polite",
                "open, list the tools, call the one that was named, print its text and exit with 0",
            ),
        }
    }
}

/// All that a client could be tempted to assume.
pub struct Words {
    pub tool: String,
    pub arguments: Value,
    /// The pieces of the true answer.
    pub texts: Vec<String>,
    /// What is in every message that is not the answer.
    pub decoy: String,
    pub cursors: Vec<String>,
}

impl Words {
    pub fn draw(script: Script, number: u64) -> Words {
        let mut dice = Rng::with_seed(
            (mcp_lab::driver::seed() ^ SALT.get().unwrap_or(&0)).wrapping_add(number),
        );
        let (size, pages) = (dice.usize(300_000..600_000), dice.usize(3..12));
        let amount = dice.u32(..);
        let mut word = || String::from_iter((0..6).map(|_| dice.lowercase()));
        let mut text = || format!("{} \"é茶\" {}\n{}", word(), word(), word());
        let texts = match script.ending {
            Ending::AnswersInParts => vec![text(), text(), text()],
            Ending::AnswersAtLength => {
                vec![format!("{}{}{}", text(), "茶".repeat(size / 3), text())]
            }
            Ending::SaysNoError => vec![format!("Error: {}", text())],
            _ => vec![text()],
        };
        Words {
            texts,
            tool: format!("find_{}", word()),
            arguments: json!({word(): format!("{} \"é\"", word()), "amount": amount, "more": {"list": [true, null]}}),
            decoy: format!("decoy-{}", word()),
            cursors: (0..pages).map(|_| format!("{} +/\"=", word())).collect(),
        }
    }
}
