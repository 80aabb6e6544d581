//! Lets the client call the learner's functions. The companion runs each call in a child process,
//! where a crash or an endless loop does no harm.

use super::companion::Companion;
use super::panel::{Panel, Tone};
use crate::ipc::Message;
use crate::ipc::companion::{Author, Request};
use crate::message::ReplyError;
use crate::rules::{Frames, NoAnswer, Rules, Supplied};
use crate::values::ToJson;
use serde_json::{Value, json};

/// The type of `answer_for`. A demonstration can pass such a function in place of the learner's.
pub type AnswerFor = fn(&Value, u64) -> Result<Option<Value>, ReplyError>;

pub(super) const STAND_IN: &str = "the stand-in that this cell names";

#[derive(Clone)]
pub(super) struct LearnerFunctions {
    pub companion: Companion,
    /// The functions that a cell has replaced or switched off, each with a label that says how.
    pub replaced: Vec<(&'static str, &'static str)>,
    pub answer_for: Option<AnswerFor>,
}

/// Whose version of each function ran: the learner's or the kit's.
pub(super) struct Authors {
    credits: Vec<String>,
    /// The learner's functions that fail some of their checks.
    pub failing: Vec<String>,
    /// The same facts as JSON, for `events.jsonl`.
    pub entries: Vec<Value>,
}

impl LearnerFunctions {
    pub fn new(companion: &Companion) -> Self {
        Self {
            companion: companion.clone(),
            replaced: Vec::new(),
            answer_for: None,
        }
    }

    /// Asks the companion whose version of each of these functions will run.
    pub fn authors(&self, functions: &[&str]) -> Result<Authors, String> {
        let names = functions.iter().map(|name| name.to_string()).collect();
        let known: Vec<Author> = self.companion.ask(Request::Authors(names))?;
        let mut credits = Vec::new();
        let mut failing = Vec::new();
        let mut entries = Vec::new();
        for (function, author) in functions.iter().zip(known) {
            let (label, score) = match (self.replacement(function), author) {
                (Some(label), _) => (label, None),
                (_, Author::Learner(score)) => ("yours", Some(score)),
                (_, Author::Handoff(score)) => ("LEARNER_SELECTED", Some(score)),
                (_, Author::Reference) => ("SUPPLIED_REFERENCE", None),
                (_, Author::Supplied) => ("supplied", None),
            };
            if score.is_some_and(|(passed, total)| passed < total) {
                failing.push(format!("`{function}`"));
            }
            credits.push(format!("`{function}`: {label}"));
            entries.push(json!({"function": function, "author": label, "score": score}));
        }
        Ok(Authors {
            credits,
            failing,
            entries,
        })
    }

    /// Runs the learner's function. It returns `None` if the supplied version is to run instead.
    pub fn run<T: Message>(&self, function: &str, arguments: Value) -> Result<Option<T>, NoAnswer> {
        if self.replacement(function).is_some() {
            return Ok(None);
        }
        let unreadable = || NoAnswer {
            unwritten: false,
            detail: format!(
                "`{function}` returned a value of the wrong type. Compare its signature with the lesson's."
            ),
        };
        let returned = self.companion.call(function, arguments)?;
        returned
            .map(|value| T::from_json(&value).ok_or_else(unreadable))
            .transpose()
    }

    fn replacement(&self, function: &str) -> Option<&'static str> {
        let found = self.replaced.iter().rfind(|(name, _)| *name == function);
        found.map(|(_, label)| *label)
    }
}

impl Rules for LearnerFunctions {
    fn answer_for(
        &mut self,
        message: &Value,
        expected_id: u64,
    ) -> Result<Result<Option<Value>, ReplyError>, NoAnswer> {
        if let Some(stand_in) = self.answer_for {
            return Ok(stand_in(message, expected_id));
        }
        let own = self.run("answer_for", json!([message, expected_id]))?;
        own.map_or_else(|| Supplied.answer_for(message, expected_id), Ok)
    }

    fn authorize(
        &mut self,
        name: &str,
        advertised: &[&str],
        allowed: &[&str],
    ) -> Result<Result<(), String>, NoAnswer> {
        let own = self.run("authorize", json!([name, advertised, allowed]))?;
        own.map_or_else(|| Supplied.authorize(name, advertised, allowed), Ok)
    }

    fn split_frames(
        &mut self,
        buffer: &[u8],
        limit: usize,
    ) -> Result<Result<Frames, String>, NoAnswer> {
        let own = self.run("split_frames", json!([buffer.to_vec().to_json(), limit]))?;
        own.map_or_else(|| Supplied.split_frames(buffer, limit), Ok)
    }
}

impl Panel {
    /// Adds a line that says whose functions ran, and a warning if any of them fails its checks.
    pub(super) fn credit(self, authors: Option<&Authors>) -> Panel {
        let Some(authors) = authors else { return self };
        self.caution(authors)
            .aside(&format!("Functions: {}.", authors.credits.join("; ")))
    }

    /// Warns if any function fails its checks, so that a result from unfinished code is never taken
    /// for a pass.
    pub(super) fn caution(self, authors: &Authors) -> Panel {
        match authors.failing.join(" and ").as_str() {
            "" => self,
            failing => self.verdict(
                Tone::Waiting,
                &format!(
                    "Unfinished: this ran with {failing} failing checks, so don't trust it yet."
                ),
            ),
        }
    }
}
