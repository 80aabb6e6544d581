//! Rover with a loop of its own. A learner makes the same two changes to the lesson's main.rs.

mod agent_loop;
#[path = "../rover.rs"]
mod rover;

fn main() -> std::process::ExitCode {
    let functions = agent::Functions {
        to_our_shape: rover::to_our_shape,
        merge_menus: rover::merge_menus,
        route: rover::route,
        tool_message: rover::tool_message,
    };
    let desk = concat!(env!("CARGO_MANIFEST_DIR"), "/desk");
    agent::run_with(functions, desk, agent_loop::agent_loop)
}
