//! Rover. The loop, the host and the model's endpoint are in `agent`, and the decisions are yours.

mod rover;

fn main() -> std::process::ExitCode {
    let functions = agent::Functions {
        to_our_shape: rover::to_our_shape,
        merge_menus: rover::merge_menus,
        route: rover::route,
        tool_message: rover::tool_message,
    };
    agent::run(functions, concat!(env!("CARGO_MANIFEST_DIR"), "/desk"))
}
