//! The four functions that the learner writes, and a safe way to call them.

use anyhow::{Result, anyhow};
use mcp_lab::attempt::{Stopped, TIME_LIMIT, attempt};
use mcp_lab::rules::placeholder;
use serde_json::Value;
use std::panic;

type Menu = Result<Vec<Value>, String>;
type Route = Result<Value, String>;

/// The functions of the learner's `rover.rs`. Their doc comments there are their contracts.
#[derive(Clone, Copy)]
pub struct Functions {
    pub to_our_shape: fn(&Value) -> Value,
    pub merge_menus: fn(&[Value], &[Value]) -> Menu,
    pub route: fn(&str, &[&str], &[&str]) -> Route,
    pub tool_message: fn(&str, &Value) -> Value,
}

/// Runs one of the learner's functions, and turns a `todo!()`, a crash or an endless loop into an
/// error that names it.
pub(crate) fn call_learner<T: Send + 'static>(
    name: &str,
    function: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    // The error below reports a panic, so Rust's own report would only repeat it.
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let outcome = attempt(name, TIME_LIMIT, function);
    panic::set_hook(usual_hook);
    outcome.map_err(|stopped| {
        let state = match stopped {
            Stopped::Panicked(said) if placeholder(&said).is_some() => "is not written yet".into(),
            Stopped::Panicked(said) => format!("crashed: {said}"),
            Stopped::GivenUp(why) => why,
        };
        anyhow!("`{name}` {state}. Edit rover.rs, and run `cargo run --bin check rover`")
    })
}
