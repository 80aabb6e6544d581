//! The functions that the learner writes, and how to call them without letting a mistake in one
//! stop the server.

use crate::store::Store;
use mcp_lab::attempt::{self, Stopped, TIME_LIMIT};
use mcp_lab::rules::placeholder;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// The functions of the learner's `memory.rs`. Their doc comments there are their contracts. The
/// server does not repeat their checks, so a client sees the effect of any mistake in them.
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
    /// Runs the tool. Nothing has validated the arguments. An `Err` reaches the model as a result
    /// with `isError`.
    pub call: fn(&Value, &Store) -> Result<String, String>,
}

/// Runs the learner's `function`, and turns a panic or an endless loop into an error that names it.
pub fn call_learner<T: Send + 'static>(
    function: &str,
    call: impl FnOnce() -> T + Send + 'static,
) -> anyhow::Result<T> {
    attempt::attempt(function, TIME_LIMIT, call).map_err(|stopped| match stopped {
        Stopped::Panicked(message) if placeholder(&message).is_some() => {
            anyhow::anyhow!("`{function}` is not written yet. Write it in memory.rs")
        }
        Stopped::Panicked(message) => learner_error(function, &format!("panicked ({message})")),
        Stopped::GivenUp(why) => learner_error(function, &why),
    })
}

/// Like [`call_learner`], for an [`OwnTool`]. Its errors do not point to `memory.rs`, because the
/// tool may be in any file.
pub fn call_own_tool<T: Send + 'static>(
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
pub fn parse_returned<T: DeserializeOwned>(function: &str, returned: Value) -> anyhow::Result<T> {
    serde_json::from_value(returned)
        .map_err(|error| learner_error(function, &format!("returned the wrong shape ({error})")))
}

/// An error that blames one of the learner's functions, and says how to find the mistake.
pub fn learner_error(function: &str, what: &str) -> anyhow::Error {
    anyhow::anyhow!("`{function}` {what}. Run `cargo run --bin check memory`")
}
