//! The messages from a compiled answer to the grader.
//!
//! The grader sends `[function, [arguments]]`, and the answer's harness replies with a [`Report`].

use serde_json::Value;

/// The argument that tells an answer that it was built with line tables.
pub const WITH_LINES: &str = "--with-lines";

/// Windows has no signals, so there the grader interrupts an answer by setting the event that has
/// this name. It is UTF-16, with a zero at the end.
pub fn interrupt_event(pid: u32) -> Vec<u16> {
    format!("mcp-lab-interrupt-{pid}\0")
        .encode_utf16()
        .collect()
}

/// What the harness tells the grader.
pub enum Report {
    /// The program has started, and is waiting for a call.
    Ready,
    /// The function returned this value.
    Returned(Value),
    /// The arguments don't fit the function's signature.
    Misfit,
    /// The function is about to be stopped. After a panic it may still carry on, if it catches it.
    Stopping(Cause),
    /// The learner's line that was running.
    At { place: String, in_stdin: bool },
}

/// Why a function did not return.
#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    Panic(String),
    Exit,
    Abort,
    Stack,
    /// It needed more than this many megabytes.
    Memory(usize),
    /// The grader found that the time was up.
    Time,
    /// The time ran out while the function was reading its standard input.
    Stdin,
    /// The grader found that too much was printed.
    Flood,
    /// The grader could not read the result.
    Garbled,
    /// The process ended and said nothing.
    Vanished,
}

/// The line for [`Report::Returned`], made from the value's JSON text without copying the value.
pub fn returned_line(json: &str) -> String {
    format!("{{\"Returned\":{json}}}\n")
}

crate::json_enum!(Report { Ready, Returned(value), Misfit, Stopping(cause), At { place, in_stdin } });
crate::json_enum!(Cause { Panic(text), Exit, Abort, Stack, Memory(most), Time, Stdin, Flood, Garbled, Vanished });
