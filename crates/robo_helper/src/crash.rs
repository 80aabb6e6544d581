//! Turns the learner's panic or endless loop into a sentence, so that the server can carry on.

use crate::GuardFunction;
use crate::kit::note;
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

/// One line on stderr for each panic, in place of Rust's usual report.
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
        note(&format!("your code {what}"));
        LAST_PANIC.set(what);
    }));
}

/// Runs `code`. If it panics or outlasts `limit`, the error is a sentence about `subject`.
pub fn caught<T: Send + 'static>(
    subject: &str,
    limit: Duration,
    code: impl FnOnce() -> T + Send + 'static,
) -> Result<T, String> {
    // Caught on the thread that panicked, which is where the hook has left the line's number.
    let located = || panic::catch_unwind(AssertUnwindSafe(code)).map_err(|_| LAST_PANIC.take());
    match attempt(subject, limit, located) {
        Ok(outcome) => outcome.map_err(|what| format!("{subject} {what}")),
        Err(Stopped::GivenUp(what) | Stopped::Panicked(what)) => {
            note(&format!("{subject} {what}"));
            Err(format!("{subject} {what}"))
        }
    }
}

/// A guard that gives no answer has not said yes.
pub fn ask(guard: GuardFunction, name: &str, args: &Value, calls: &[Call]) -> Result<(), String> {
    let name = name.to_string();
    let args = args.clone();
    let calls = calls.to_vec();
    caught("the guard", TIME_LIMIT, move || guard(&name, &args, &calls))?
}
