//! How a request ends.

use crate::conversation::text_of;
use serde_json::Value;

/// How a request ended, with the text that explains it.
#[derive(Debug, PartialEq)]
pub enum Outcome {
    /// The server answered with this text.
    Answered(String),
    /// The server reported a failure with this text.
    Failed(String),
    /// The policy forbids it. Nothing was sent.
    Denied(String),
    /// The request could never work, for example because its arguments are wrong. Nothing was sent.
    Invalid(String),
    /// It was sent and no answer came, so it may have been carried out.
    Lost(String),
}

impl Outcome {
    /// The outcome's name in the audit log, and its text.
    pub fn parts(&self) -> (&'static str, &str) {
        match self {
            Outcome::Answered(text) => ("ok", text),
            Outcome::Failed(text) => ("error", text),
            Outcome::Denied(text) => ("host_denied", text),
            Outcome::Invalid(text) => ("invalid", text),
            Outcome::Lost(text) => ("no_answer", text),
        }
    }

    pub(crate) fn result_bytes(&self) -> usize {
        match self {
            Outcome::Answered(text) | Outcome::Failed(text) => text.len(),
            _ => 0,
        }
    }

    pub fn of_result(result: &Value) -> Outcome {
        if result["isError"] == true {
            Outcome::Failed(text_of(result))
        } else {
            Outcome::Answered(text_of(result))
        }
    }
}
