//! Turns the learner's panic or endless loop into a sentence, so that the server can carry on.

use crate::GuardFunction;
use crate::kit::log;
use crate::robot::printable;
use mcp_lab::attempt::{Stopped, TIME_LIMIT, attempt};
use mcp_lab::prelude::{Call, Value};
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::time::Duration;

thread_local! {
    static LAST_PANIC: Cell<String> = const { Cell::new(String::new()) };
}

/// Makes each panic print one line on stderr, in place of Rust's usual report.
pub fn report_briefly() {
    panic::set_hook(Box::new(|panic| {
        let message = printable(panic.payload_as_str().unwrap_or("a panic"));
        let place = panic.location().map_or(String::new(), |place| {
            let file = Path::new(place.file()).file_name().unwrap_or_default();
            format!("{}, line {}", file.display(), place.line())
        });
        let what = match mcp_lab::rules::placeholder(&message) {
            Some(_) => format!("is not written yet (see {place})"),
            None => format!("crashed at {place}: {message}"),
        };
        log(&format!("your code {what}"));
        LAST_PANIC.set(what);
    }));
}

/// Runs `code`. If it panics or outlasts `limit`, the error is a sentence about `subject`.
pub fn run_learner_code<T: Send + 'static>(
    subject: &str,
    limit: Duration,
    code: impl FnOnce() -> T + Send + 'static,
) -> Result<T, String> {
    // We catch the panic on the thread that runs `code`, because the panic hook has left its
    // description in that thread's `LAST_PANIC`.
    let located = || panic::catch_unwind(AssertUnwindSafe(code)).map_err(|_| LAST_PANIC.take());
    match attempt(subject, limit, located) {
        Ok(outcome) => outcome.map_err(|what| format!("{subject} {what}")),
        Err(Stopped::GivenUp(what) | Stopped::Panicked(what)) => {
            log(&format!("{subject} {what}"));
            Err(format!("{subject} {what}"))
        }
    }
}

/// Runs the learner's guard. If it panics or does not finish, the call is refused.
pub fn run_guard(
    guard: GuardFunction,
    name: &str,
    args: &Value,
    calls: &[Call],
) -> Result<(), String> {
    let name = name.to_string();
    let args = args.clone();
    let calls = calls.to_vec();
    run_learner_code("the guard", TIME_LIMIT, move || guard(&name, &args, &calls))?
}
