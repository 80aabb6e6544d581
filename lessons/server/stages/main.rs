//! The driver of the Server lesson. In each of ten stages it plays an app, in both eras of MCP,
//! against the learner's server.
//!
//! The rules of MCP are in `mcp_lab_protocol::wire`, which `check protocol` uses too. This folder
//! chooses what to send, says which rule counts at which stage, words the hints, and checks what is
//! particular to Abacus. `app` is the connection, `inputs` draws the random inputs, and each of the
//! other modules holds one or more stages.
//!
//! The lesson asks for more than the specification where its page says exactly what to send. An id
//! must come back unchanged and `ttlMs` must be an integer, so `7.0` does not pass for `7`. An
//! error's message must not be empty, and the server must survive a line that is not JSON. The
//! lesson asks for less where the official SDKs differ, and it does not judge optional fields that
//! it has not taught.

mod app;
mod arguments;
mod catalogue;
mod inputs;
mod json_rpc;
mod long_call;
mod opening;
mod tools;

pub use inputs::hide;

pub fn main() {
    mcp_lab::driver::run_stages(&[
        (
            "one_line",
            ("1. one line in, one line out", json_rpc::one_line),
        ),
        ("errors", ("2. errors and notifications", json_rpc::errors)),
        ("opening", ("3. opening", opening::opening)),
        ("listing", ("4. listing", tools::listing)),
        ("first_tool", ("5. a first tool", tools::first_tool)),
        ("bad_arguments", ("6. bad arguments", tools::bad_arguments)),
        ("structured", ("7. structured output", tools::structured)),
        (
            "resource_and_prompt",
            ("8. a resource and a prompt", catalogue::resource_and_prompt),
        ),
        ("paging", ("9. paging", catalogue::paging)),
        (
            "progress",
            ("10. progress and cancellation", long_call::progress),
        ),
    ]);
}
