//! The learner's functions, and how the server survives them.

use crate::store::Store;
use mcp_lab::attempt::{self, Stopped, TIME_LIMIT};
use mcp_lab::rules::placeholder;
use rmcp::ErrorData;
use rmcp::model::ErrorCode;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

const MAX_REASON_CHARACTERS: usize = 1_000;

/// The functions of `memory.rs`, whose doc comments are their contracts. Nothing validates a
/// second time, so a mistake in one of them shows on the real wire.
#[derive(Clone, Copy)]
pub struct Answers {
    pub memory_schema: fn(&str) -> Option<Value>,
    pub validate_search: fn(&Value) -> Result<Value, String>,
    pub validate_save: fn(&Value) -> Result<Value, String>,
    pub validate_uri: fn(&str) -> Result<u64, String>,
    pub handle_save: fn(&Value, u64) -> (Value, Value),
    pub handle_search: fn(&[Value]) -> Value,
    pub list_entries: fn(&[Value]) -> Value,
    pub read_entry: fn(&Value) -> Value,
    pub reflect_on: fn(&str, &[Value]) -> Value,
}

/// A tool that the learner adds.
pub struct OwnTool {
    /// Its entry in `tools/list`.
    pub listing: Value,
    /// Takes the arguments as they came. An `Err` reaches the model as a result with `isError`.
    pub call: fn(&Value, &Store) -> Result<String, String>,
}

/// Why a request has no ordinary result.
#[derive(Debug)]
pub enum Failure {
    /// The client asked for something that it may not have.
    Refused(String),
    NotFound(String),
    /// The request needs a form, and the client has not declared that it can show one.
    NoForms(String),
    /// The fault is on this side: in a learner's function, or in the store.
    Fault(anyhow::Error),
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        Failure::Fault(error)
    }
}

impl From<Failure> for ErrorData {
    fn from(failure: Failure) -> Self {
        let reason = failure.reason();
        match failure {
            Failure::Refused(_) => ErrorData::invalid_params(reason, None),
            Failure::NotFound(_) => ErrorData::resource_not_found(reason, None),
            Failure::NoForms(_) => ErrorData::new(
                ErrorCode::MISSING_REQUIRED_CLIENT_CAPABILITY,
                reason,
                Some(json!({"requiredCapabilities": {"elicitation": {"form": {}}}})),
            ),
            Failure::Fault(_) => ErrorData::internal_error(reason, None),
        }
    }
}

impl Failure {
    /// Cut short, since a reason may quote the five megabytes that it refuses.
    pub fn reason(&self) -> String {
        let reason = match self {
            Failure::Refused(reason) | Failure::NotFound(reason) | Failure::NoForms(reason) => {
                reason
            }
            Failure::Fault(error) => &format!("{error:#}"),
        };
        match reason.char_indices().nth(MAX_REASON_CHARACTERS) {
            Some((end, _)) => format!("{}…", &reason[..end]),
            None => reason.clone(),
        }
    }
}

/// Runs the learner's `function`, and turns a panic or an endless loop into an error that names it.
pub fn attempt<T: Send + 'static>(
    function: &str,
    call: impl FnOnce() -> T + Send + 'static,
) -> anyhow::Result<T> {
    attempt::attempt(function, TIME_LIMIT, call).map_err(|stopped| match stopped {
        Stopped::Panicked(message) if placeholder(&message).is_some() => {
            anyhow::anyhow!("`{function}` is not written yet. Write it in memory.rs")
        }
        Stopped::Panicked(message) => mistake(function, &format!("panicked ({message})")),
        Stopped::GivenUp(why) => mistake(function, &why),
    })
}

/// The same for an [`OwnTool`], which may be in any file.
pub fn attempt_own<T: Send + 'static>(
    tool: &str,
    call: impl FnOnce() -> T + Send + 'static,
) -> anyhow::Result<T> {
    attempt::attempt(tool, TIME_LIMIT, call).map_err(|stopped| match stopped {
        Stopped::Panicked(message) if placeholder(&message).is_some() => {
            anyhow::anyhow!("`{tool}` is not written yet")
        }
        Stopped::Panicked(message) => anyhow::anyhow!("`{tool}` panicked ({message})"),
        Stopped::GivenUp(why) => anyhow::anyhow!("`{tool}` {why}"),
    })
}

/// Reads what `function` returned as the type that the next step needs.
pub fn shaped<T: DeserializeOwned>(function: &str, returned: Value) -> anyhow::Result<T> {
    serde_json::from_value(returned)
        .map_err(|error| mistake(function, &format!("returned the wrong shape ({error})")))
}

pub fn mistake(function: &str, what: &str) -> anyhow::Error {
    anyhow::anyhow!("`{function}` {what}. Run `cargo run --bin check memory`")
}
