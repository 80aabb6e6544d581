//! From a compiled answer to the grader, which sends it `[function, [arguments]]`.

use serde_json::Value;

/// The argument that tells an answer that it was built with line tables.
pub const WITH_LINES: &str = "--with-lines";

pub enum Report {
    Ready,
    Returned(Value),
    /// The arguments don't fit the function's signature.
    Misfit,
    /// The function is about to stop. Only a panic may yet be caught.
    Stopping(Cause),
    /// The learner's line that was running.
    At {
        place: String,
        in_stdin: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    Panic(String),
    Exit,
    Abort,
    Stack,
    /// With the limit, in megabytes.
    Memory(usize),
    /// The grader found that the time was up.
    Time,
    /// The same, while the function was reading its input.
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
