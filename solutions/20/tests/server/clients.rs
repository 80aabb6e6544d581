//! The official clients. Each script plays the calls that it is given, and prints what it got.

use crate::support::*;
use mcp_lab::prelude::*;
use std::process::Command;

const SCRIPTS: &str = "solutions/20/tests/scripts";

fn calls() -> Vec<Value> {
    let plain = |name| json!({"name": name});
    let with = |name, object: Value| json!({"name": name, "arguments": {"object": object}});
    let mut calls = vec![plain("look")];
    for block in ["red block", "blue block", "green block"] {
        calls.extend([with("go_to", json!(block)), with("pick_up", json!(block))]);
        calls.push(plain("put_in_bin"));
    }
    calls.extend([plain("go_to"), with("go_to", json!(7))]);
    calls.resize(MAX_CALLS + 1, plain("look"));
    calls
}

fn play(mut client: Command, mode: &str, server: &str, version: &str, calls: &[Value]) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let env = json!({"MCP_LAB_DESK": folder.path(), "KNOWN": version});
    let plan = json!({"mode": mode, "command": server, "env": env, "calls": calls});
    serde_json::from_str(&output_of(client.arg(plan.to_string()))).unwrap()
}

fn assert_serves(client: fn() -> Command, mode: &str, protocol: &str) {
    let seen = play(client(), mode, SOLUTION, "", &calls());
    assert_eq!(seen["protocol"], protocol);
    let five = ["look", "go_to", "pick_up", "put_in_bin", "reset_room"];
    assert_eq!(seen["tools"], json!(five));
    assert_eq!(seen["complaints"], 0);
    let results = seen["results"].as_array().unwrap();
    let refused: Vec<_> = (1..=41)
        .filter(|n| results[n - 1]["isError"] == true)
        .collect();
    assert_eq!(refused, [9, 10, 11, 12, 41]);
    for (call, words) in [
        (
            9,
            "Refused by the robot's server: the green block is protected",
        ),
        (11, "go_to needs 'object'"),
        (12, "go_to needs 'object'"),
        (40, "In the bin: red block, blue block."),
        (41, "Refused by the robot's server: too many calls"),
    ] {
        let text = results[call - 1]["text"].as_str().unwrap();
        assert!(text.contains(words), "call {call}: {text}");
    }
}

/// What the lesson page says of printing: a stray line is survived, and a spoiled reply is lost.
fn assert_printing_does_as_taught(client: fn() -> Command, mode: &str) {
    let look = [json!({"name": "look"})];
    let seen = play(client(), mode, KNOWN, "guard uses println", &look);
    assert_eq!(seen["results"][0]["isError"], false, "{seen}");
    let impatient = [json!({"name": "look", "seconds": 1})];
    let seen = play(client(), mode, KNOWN, "guard uses print", &impatient);
    let failure = seen["results"][0]["failure"].to_string();
    assert!(failure.to_lowercase().contains("timed out"), "{seen}");
}

fn python() -> Command {
    let mut python = testkit::python().unwrap();
    python.arg(in_kit(SCRIPTS).join("client.py"));
    python
}

fn typescript() -> Command {
    let mut node = Command::new(testkit::system_program(&["node"], "nodejs").unwrap());
    node.env("NODE_PATH", testkit::node_modules().unwrap());
    node.arg(in_kit(SCRIPTS).join("client.cjs"));
    node
}

#[test]
#[ignore = "needs Python's mcp package"]
fn the_python_client_in_both_eras() {
    assert_serves(python, "legacy", "2025-11-25");
    assert_serves(python, "auto", "2026-07-28");
    assert_printing_does_as_taught(python, "legacy");
}

#[test]
#[ignore = "needs Node and the TypeScript SDKs"]
fn both_typescript_sdks() {
    assert_serves(typescript, "1.x", "2025-11-25");
    assert_serves(typescript, "auto", "2026-07-28");
    assert_printing_does_as_taught(typescript, "1.x");
}
