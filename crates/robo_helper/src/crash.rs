//! Turns a panic in the learner's code into a sentence, so that the server can carry on.

use crate::GuardFunction;
use crate::kit::note;
use crate::robot::printable;
use mcp_lab::prelude::{Call, Value};
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;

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

/// Runs `code`. If it panics, the error is a sentence about `subject`.
pub fn caught<T>(subject: &str, code: impl FnOnce() -> T) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(code))
        .map_err(|_| format!("{subject} {}", LAST_PANIC.take()))
}

/// A guard that gives no answer has not said yes.
pub fn ask(guard: GuardFunction, name: &str, args: &Value, calls: &[Call]) -> Result<(), String> {
    caught("the guard", || guard(name, args, calls))?
}
