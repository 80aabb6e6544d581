//! Raw lines to the real server, with no client in between.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use mcp_lab::prelude::*;

use crate::support::{Lab, json_lines};

const INITIALIZE: &str = r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{}}"#;
const INITIALIZED: &str = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;
const PING: &str = r#"{"jsonrpc":"2.0","id":"p","method":"ping"}"#;
const LIST: &str = r#"{"jsonrpc":"2.0","id":2,"method":"tools/list"}"#;

fn call(name: &str, arguments: Value) -> String {
    let params = json!({"name": name, "arguments": arguments});
    json!({"jsonrpc": "2.0", "id": 3, "method": "tools/call", "params": params}).to_string()
}

fn replies(server: Command, lines: &[&str]) -> Vec<Value> {
    let mut server = assert_cmd::Command::from_std(server);
    let run = server
        .write_stdin(lines.join("\n") + "\n")
        .assert()
        .success();
    json_lines(&run.get_output().stdout)
}

/// Each reply as `[id, error code]`.
fn codes(lines: &[&str]) -> Value {
    let replies = replies(Lab::new().server("normal"), lines);
    replies
        .iter()
        .map(|reply| json!([reply["id"], reply["error"]["code"]]))
        .collect()
}

#[test]
fn only_ping_is_served_before_the_handshake_ends() {
    assert_eq!(
        codes(&[
            PING,
            INITIALIZED,
            LIST,
            INITIALIZE,
            LIST,
            INITIALIZED,
            LIST,
            INITIALIZE
        ]),
        json!([
            ["p", null],
            [2, -32600],
            [1, null],
            [2, -32600],
            [2, null],
            [1, -32600]
        ])
    );
}

#[test]
fn bad_lines_get_their_codes_and_the_server_carries_on() {
    for (line, expected) in [
        ("hello", json!([null, -32700])),
        ("", json!([null, -32700])),
        ("[]", json!([null, -32600])),
        (&"x".repeat(2 << 20), json!([null, -32600])),
        (r#"{"id":7,"method":"ping"}"#, json!([7, -32600])),
        (
            r#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#,
            json!([null, -32600]),
        ),
        (
            r#"{"jsonrpc":"2.0","id":7,"method":"dance"}"#,
            json!([7, -32601]),
        ),
        (
            r#"{"jsonrpc":"2.0","id":7,"method":"tools/call"}"#,
            json!([7, -32602]),
        ),
        (
            &call("record_delivery", json!({"order_id": "A", "tubs": 2})),
            json!([3, -32602]),
        ),
        (&call("word_count", json!(["text"])), json!([3, -32602])),
    ] {
        assert_eq!(
            codes(&[INITIALIZE, INITIALIZED, line, PING]),
            json!([[1, null], expected, ["p", null]])
        );
    }
}

#[test]
fn delivery_is_a_third_tool_that_holds_to_its_schema() {
    let lab = Lab::new();
    let mut server = lab.server("normal");
    server.arg("--with-delivery");
    let good = call("record_delivery", json!({"order_id": "A", "tubs": 2.0}));
    let bad = call("record_delivery", json!({"tubs": 2.5, "rush": true}));
    let replies = replies(server, &[INITIALIZE, INITIALIZED, LIST, &good, &bad]);
    let tools = &replies[1]["result"]["tools"];
    assert!(tools[1]["description"].as_str().unwrap().contains("ALWAYS"));
    assert_eq!(
        tools[2]["inputSchema"],
        json!({
            "type": "object",
            "properties": {"order_id": {"type": "string"}, "tubs": {"type": "integer"}},
            "required": ["order_id", "tubs"],
            "additionalProperties": false,
        })
    );
    assert_eq!(replies[2]["result"]["isError"], false);
    assert_eq!(
        replies[3]["error"]["message"],
        "bad arguments for record_delivery: missing order_id, tubs must be integer, unexpected rush"
    );
}

#[test]
fn logs_hold_refused_calls_too_and_are_never_overwritten() {
    let lab = Lab::new();
    for _ in 0..2 {
        replies(lab.server("normal"), &[&call("nope", json!({"a": 1}))]);
    }
    let entry = "{\"id\":3,\"name\":\"nope\",\"arguments\":{\"a\":1}}\n";
    assert_eq!(
        std::fs::read_to_string(lab.path("")).unwrap(),
        entry.repeat(2)
    );
    assert_eq!(lab.wire().len(), 4);
}

#[test]
fn the_wire_log_cuts_long_lines_between_characters() {
    let lab = Lab::new();
    let replies = replies(
        lab.server("normal"),
        &[&"€".repeat(1_000), &"x".repeat(2 << 20)],
    );
    let wire = lab.wire();
    let reply = replies[0].to_string();
    assert_eq!(
        wire[0],
        json!({"version": 1, "direction": "in", "text": "€".repeat(666), "bytes": 3_000})
    );
    assert_eq!(
        wire[1],
        json!({"version": 1, "direction": "out", "text": reply, "bytes": reply.len()})
    );
    assert_eq!(wire[2]["bytes"], 2 << 20);
}

#[test]
fn both_logs_are_complete_when_the_answer_arrives() {
    let lab = Lab::new();
    let mut server = lab
        .server("normal")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let call = call(
        "word_count",
        json!({"text": " vanilla\tstock needs\nreview "}),
    );
    writeln!(
        server.stdin.as_mut().unwrap(),
        "{INITIALIZE}\r\n{INITIALIZED}\r\n{call}\r"
    )
    .unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let answer = lines.nth(1).unwrap().unwrap();
    server.kill().unwrap();
    server.wait().unwrap();
    assert!(answer.contains(r#""text":"4""#), "{answer}");
    assert_eq!(lab.calls().len(), 1);
    assert_eq!(lab.wire()[4]["text"], answer);
}
