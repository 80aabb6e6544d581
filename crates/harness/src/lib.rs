//! The small `main` that the grader links to a learner's functions, so that it can call them.
//!
//! The resulting program reads `[function, [arguments]]` lines from a private socket and
//! answers each with what the function returned, or with why and where it stopped. It never
//! learns what was expected, so nothing it prints or exits with can make a pass.

mod crash_report;
mod glue;
mod memory;
mod os;
pub mod precompiled;

use crash_report::{GRADER, send};
use mcp_lab::ipc::harness::Report;
use mcp_lab::prelude::Value;
use std::io::{BufRead, BufReader, Write};

pub use glue::{argument, returned};

/// Calls one function. `None` means that the arguments don't fit its signature.
pub type Entry = fn(&[Value]) -> Option<Value>;

/// Answers the grader's calls until it hangs up.
pub fn serve(entries: &[(&str, Entry)]) {
    let grader = GRADER.get_or_init(os::take_socket_from_stdin);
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
        send(&returned.map_or(Report::Misfit, Report::Returned));
    }
    os::exit_now();
}
