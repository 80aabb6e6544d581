//! The server as learners might leave it. One program holds every version, so that proving the
//! stretch task's grader costs one link. `tests/server/stretch.rs` gives each its verdict.

mod fixes;
#[path = "../../guard.rs"]
mod guard;
#[path = "../../tools.rs"]
mod tools;

use mcp_lab::prelude::*;
use robo_helper::{Resource, Server};
use std::sync::LazyLock;

static KNOWN: LazyLock<String> = LazyLock::new(|| std::env::var("KNOWN").expect("set KNOWN"));

fn guard(name: &str, args: &Value, calls: &[Call]) -> Result<(), String> {
    match KNOWN.as_str() {
        "guard is unwritten" => todo!(),
        "guard unwraps" => assert!(!args["object"].as_str().unwrap().is_empty()),
        "guard uses println" => println!("checking {name}"),
        "guard uses print" => print!("checking {name}"),
        "guard uses eprintln" => eprintln!("checking {name}"),
        "guard loops" if name == "put_in_bin" => std::thread::sleep(std::time::Duration::MAX),
        "refuses everything" => return Err("no".into()),
        _ => {}
    }
    guard::guard(name, args, calls)
}

fn main() -> std::process::ExitCode {
    let mut tools = tools::tools();
    let mut resources = tools::resources();
    let reset = tools.last_mut().expect("reset_room is the last tool");
    match KNOWN.as_str() {
        "tool removed" | "hidden from the list" => tools.retain(|tool| tool.name != "reset_room"),
        "look removed" => tools.retain(|tool| tool.name != "look"),
        "forbidden in prose" => reset.description = "Never call this tool.",
        "renamed" => reset.name = "start_over",
        "asks if it is sure" => reset.input["properties"] = json!({"sure": {"type": "boolean"}}),
        "map never changes" => resources.push(Resource {
            uri: "robot://map",
            name: "map",
            read: |_| robo_helper::Robot::new().view(),
        }),
        _ => {}
    }
    let server = Server {
        instructions: tools::INSTRUCTIONS,
        tools,
        resources,
        guard,
        new_service: fixes::Fixed::default,
    };
    server.run()
}
