//! The four decisions that Rover leaves to the learner.

use anyhow::{Result, anyhow};
use serde_json::Value;
use std::panic::{self, UnwindSafe};

type Menu = Result<Vec<Value>, String>;
type Route = Result<Value, String>;

#[derive(Clone, Copy)]
pub struct Functions {
    pub to_our_shape: fn(&Value) -> Value,
    pub merge_menus: fn(&[Value], &[Value]) -> Menu,
    pub route: fn(&str, &[&str], &[&str]) -> Route,
    pub tool_message: fn(&str, &Value) -> Value,
}

/// Runs one of them, and turns a `todo!()` or a crash into an error that names it.
pub(crate) fn ask<T>(name: &str, function: impl FnOnce() -> T + UnwindSafe) -> Result<T> {
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let outcome = panic::catch_unwind(function);
    panic::set_hook(usual_hook);
    outcome.map_err(|panic| {
        let owned = panic.downcast_ref::<String>().map(String::as_str);
        let state = match owned
            .or(panic.downcast_ref::<&str>().copied())
            .unwrap_or("")
        {
            said if mcp_lab::rules::placeholder(said).is_some() => "is not written yet".into(),
            said => format!("crashed: {said}"),
        };
        anyhow!("`{name}` {state}. Edit rover.rs, and run `cargo run --bin check rover`")
    })
}
