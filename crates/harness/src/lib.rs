//! The small `main` that the grader links to a learner's functions, so that it can call them.
//!
//! The resulting program reads `[function, [arguments]]` lines from a private channel and
//! answers each with what the function returned, or with why and where it stopped. It never
//! learns what was expected, so nothing it prints or exits with can make a pass.

mod crash_report;
mod glue;
mod memory;
mod os;

use crash_report::{GRADER, send, send_line};
use mcp_lab::ipc::harness::{Report, returned_line};
use mcp_lab::prelude::Value;
use std::io::{BufRead, BufReader, Write};

pub use glue::{argument, list_argument, returned, value_argument};

/// Calls one function. `None` means that the arguments don't fit its signature.
pub type Entry = fn(&[Value]) -> Option<Value>;

/// Answers the grader's calls until it hangs up. The grader waits for each reply before it sends
/// the next call.
pub fn serve(entries: &[(&str, Entry)]) {
    mcp_lab::os::with_usual_stack(|| answer_calls(entries));
}

fn answer_calls(entries: &[(&str, Entry)]) {
    let grader = GRADER.get_or_init(os::take_channel_from_stdin);
    os::end_with_parent();
    mcp_lab::supplied::begin_grading();
    crash_report::install();
    send(&Report::Ready);
    for line in BufReader::new(grader).lines().map_while(Result::ok) {
        let request: Value = line.parse().unwrap_or_default();
        let entry = entries.iter().find(|(name, _)| request[0] == *name);
        let call = || entry?.1(request[1].as_array()?);
        // The panic hook has already told the grader.
        let Ok(returned) = std::panic::catch_unwind(call) else {
            break;
        };
        // An unfinished `print!` line belongs to this call, not the next.
        let _ = std::io::stdout().flush();
        match returned {
            Some(value) => send_line(&returned_line(&value.to_string())),
            None => send(&Report::Misfit),
        }
        os::wait_for_input(grader);
    }
    os::exit_now();
}
