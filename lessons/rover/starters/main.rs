//! Rover. The loop, the host and the model's endpoint are in `agent`, and the decisions are yours.

// Like `mod rover; use rover::*;`, but it still works if rover.rs has lost a `pub`.
learner_file::module!(rover);

#[allow(clippy::redundant_closure, reason = "it lets a function be generic")]
fn main() -> std::process::ExitCode {
    let functions = ::agent::Functions {
        to_our_shape: |tool| to_our_shape(tool),
        merge_menus: |local, remote| merge_menus(local, remote),
        route: |name, local, remote| route(name, local, remote),
        tool_message: |call_id, result| tool_message(call_id, result),
    };
    ::agent::run(functions, concat!(env!("CARGO_MANIFEST_DIR"), "/desk"))
}
