//! The results of grading. These types are also the `--json` output, which other programs read, so
//! a field may be added but never renamed or removed.

use crate::examples::Trials;
use crate::text::one_line;
use mcp_lab::driver::Line;
use mcp_lab::notebook::{Panel, failure_diagram};
use serde::{Deserialize, Serialize};
use std::fmt;

const MESSAGES_IN_FULL: usize = 3;
const MAX_MESSAGE_CHARS: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Passed,
    Wrong,
    NotWritten,
    Crashed,
    TimedOut,
    DoesNotCompile,
}

/// One of the learner's own lines.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// A file's name, or `cell 7`, counting every cell from 1.
    pub source: String,
    pub line: usize,
    pub code: String,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}, line {}", self.source, self.line)
    }
}

/// A visible case that failed, written as Rust.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Example {
    pub call: String,
    pub expected: String,
    pub returned: Option<String>,
    /// Where two long values first differ.
    #[serde(default)]
    pub difference: Option<String>,
    /// The same case for a learner who can't read the Rust yet.
    #[serde(default)]
    pub in_words: Option<InWords>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InWords {
    pub tried: String,
    pub wanted: String,
    pub got: Option<String>,
}

impl Example {
    /// The lines to show under the hint. Each is a label, padded to the same width, and its text.
    pub fn lines(&self) -> Vec<(&'static str, &str)> {
        let lines = match &self.in_words {
            Some(words) => vec![
                ("we tried: ", Some(&words.tried)),
                ("we wanted:", Some(&words.wanted)),
                ("we got:   ", words.got.as_ref()),
            ],
            None => vec![
                ("call:    ", Some(&self.call)),
                ("expected:", Some(&self.expected)),
                ("returned:", self.returned.as_ref()),
                ("differs: ", self.difference.as_ref()),
            ],
        };
        let present = lines
            .into_iter()
            .filter_map(|(label, text)| Some((label, text?.as_str())));
        present.collect()
    }
}

impl fmt::Display for Example {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let lines = self.lines().into_iter();
        let lines: Vec<String> = lines
            .map(|(label, text)| format!("{label} {text}"))
            .collect();
        f.write_str(&lines.join("\n"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckResult {
    pub name: String,
    pub exercise: String,
    pub holdout: bool,
    pub status: Status,
    /// The id of the first rule that was broken.
    pub rule: Option<String>,
    /// The hint, or what went wrong. Empty for a pass.
    pub message: String,
    pub place: Option<Place>,
    pub example: Option<Example>,
    /// The start of what the function printed. Always empty for a holdout.
    pub printed: String,
    /// For a program, the messages that show the failure. Always empty for a holdout.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub messages: Vec<WireMessage>,
}

impl CheckResult {
    /// The diagram of the messages that show the failure, if there are any.
    pub fn diagram(&self) -> Option<Panel> {
        let rule = self.rule.as_deref().unwrap_or_default();
        (!self.messages.is_empty()).then(|| diagram(&self.messages, rule))
    }

    /// The messages that are written out under the diagram, which has room only for their starts.
    pub fn last_messages(&self) -> &[WireMessage] {
        &self.messages[self.messages.len().saturating_sub(MESSAGES_IN_FULL)..]
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WireMessage {
    /// The party that sent it, such as `client` or `server`.
    pub from: String,
    /// The party that it was sent to. It is left out between `client` and `server`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
    /// How it was sent, where that matters.
    pub head: String,
    pub text: String,
}

impl WireMessage {
    /// Such as `server:`, or `client to issuer:`.
    pub fn parties(&self) -> String {
        match &self.to {
            Some(to) => format!("{} to {to}:", self.from),
            None => format!("{}:", self.from),
        }
    }

    /// Its head and its text, on one line.
    pub fn content(&self) -> String {
        let content = match self.head.as_str() {
            "" => self.text.clone(),
            head => format!("({head}) {}", self.text),
        };
        one_line(&content, MAX_MESSAGE_CHARS)
    }
}

impl fmt::Display for WireMessage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.parties(), self.content())
    }
}

/// Who receives a message from `sender`, unless the message names another party.
fn usual_receiver(sender: &str) -> Option<&'static str> {
    match sender {
        "client" => Some("server"),
        "server" => Some("client"),
        _ => None,
    }
}

impl From<Line> for WireMessage {
    fn from(line: Line) -> WireMessage {
        WireMessage {
            to: Some(line.to).filter(|to| usual_receiver(&line.from) != Some(to.as_str())),
            from: line.from,
            head: line.head,
            text: line.text,
        }
    }
}

/// The messages as a notebook draws them, with `note` under the last.
pub fn diagram(messages: &[WireMessage], note: &str) -> Panel {
    let line = |message: &WireMessage| {
        let to = message.to.as_deref().or(usual_receiver(&message.from));
        Line::between(
            &message.from,
            to.unwrap_or_default(),
            &message.head,
            &message.text,
        )
    };
    failure_diagram(&messages.iter().map(line).collect::<Vec<_>>(), note)
}

/// Why some functions could not be run at all.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BuildError {
    pub exercises: Vec<String>,
    pub message: String,
    pub place: Option<Place>,
    /// The compiler's own words, where it had any.
    pub compiler: String,
}

impl BuildError {
    /// How the message starts if the learner's code does not have the function at all.
    pub(crate) const NO_FUNCTION: &str = "there is no function named";

    pub(crate) fn is_missing_function(&self) -> bool {
        self.message.starts_with(Self::NO_FUNCTION)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LessonReport {
    pub lesson: String,
    pub title: String,
    pub file: String,
    pub passed: usize,
    pub total: usize,
    pub checks: Vec<CheckResult>,
    pub errors: Vec<BuildError>,
    /// Things worth knowing that change no verdict.
    pub notes: Vec<String>,
    /// How the functions did on the learner's own examples. This changes no verdict either.
    #[serde(default, skip_serializing_if = "Trials::is_empty")]
    pub examples: Trials,
    /// With [`Options::partial_credit`](crate::Options), the error that stops a `.rs` file from
    /// compiling as a whole. It is not part of the JSON.
    #[serde(skip)]
    pub whole_file_error: Option<BuildError>,
}

impl LessonReport {
    pub fn complete(&self) -> bool {
        self.passed == self.total
    }

    pub fn first_failure(&self) -> Option<&CheckResult> {
        self.checks
            .iter()
            .find(|check| check.status != Status::Passed)
    }

    /// How many of one exercise's checks passed, and how many it has.
    pub fn score(&self, exercise: &str) -> (usize, usize) {
        let checks = self
            .checks
            .iter()
            .filter(|check| check.exercise == exercise);
        let passed = checks
            .clone()
            .filter(|check| check.status == Status::Passed);
        (passed.count(), checks.count())
    }
}
