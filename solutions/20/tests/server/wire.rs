//! Raw lines to the real server.

use crate::support::*;
use mcp_lab::prelude::*;
use std::process::Command;

#[test]
fn each_revision_with_a_handshake_is_answered_in_that_revision() {
    for version in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let mut server = Running::start(solution(&[]));
        let result = &server.request("initialize", hello(version))["result"];
        assert_eq!(result["protocolVersion"], version);
        assert_eq!(result["serverInfo"]["name"], "robo-helper");
        assert_eq!(result["capabilities"], json!({"tools": {}}));
        assert!(result["instructions"].to_string().contains("green block"));
        let look = server.request("tools/call", json!({"name": "look"}));
        assert!(outcome(&look).unwrap().starts_with("Robot at (1, 1)"));
    }
}

#[test]
fn the_revision_with_no_handshake_is_served_too() {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let mut server = Running::start(solution(&[]));
    let found = &server.request("server/discover", json!({"_meta": meta}))["result"];
    assert!(
        found["supportedVersions"]
            .to_string()
            .contains("2026-07-28")
    );
    assert!(found["instructions"].to_string().contains("green block"));
    let args = json!({"object": "green block"});
    let params = json!({"_meta": meta, "name": "pick_up", "arguments": args});
    let reply = server.request("tools/call", params);
    assert_eq!(reply["result"]["resultType"], "complete");
    assert!(outcome(&reply).unwrap_err().contains("protected"));
}

#[test]
fn a_bad_line_gets_an_error_and_the_next_call_works() {
    let call = |params| message(9, "tools/call", params).into_bytes();
    let bad_lines = [
        (b"{not json".to_vec(), -32700, None),
        (b"\xff\xfe".to_vec(), -32700, None),
        (vec![b'['; 100_000], -32700, None),
        (vec![b'x'; 3 << 20], -32600, None),
        (b"[]".to_vec(), -32600, None),
        (br#"{"id":9,"method":"ping"}"#.to_vec(), -32600, Some(9)),
        (
            br#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#.to_vec(),
            -32600,
            None,
        ),
        (call(json!(7)), -32600, Some(9)),
        (call(json!({"name": 7})), -32602, Some(9)),
        (
            call(json!({"name": "look", "arguments": "all"})),
            -32602,
            Some(9),
        ),
        (message(9, "dance", json!({})).into_bytes(), -32601, Some(9)),
    ];
    let mut server = Running::connected(solution(&[]));
    for (line, code, id) in bad_lines {
        server.send(&line);
        let reply = server.reply();
        assert_eq!(reply["error"]["code"], code, "{reply}");
        assert_eq!(reply["id"].as_i64(), id, "{reply}");
        server.call("look", json!({})).unwrap();
    }
    for args in [
        json!({}),
        json!({"object": 7}),
        json!({"object": ["green block"]}),
    ] {
        let refusal = server.call("pick_up", args).unwrap_err();
        assert!(refusal.starts_with("pick_up needs 'object'"), "{refusal}");
        server.call("look", Value::Null).unwrap();
    }
}

#[test]
fn noise_before_the_handshake_does_not_end_the_server() {
    let mut server = Running::start(solution(&[]));
    server.send(b"\r\n{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{}}\nhello");
    assert_eq!(server.reply()["error"]["code"], -32700);
    let greeting = message(1, "initialize", hello("2025-06-18"));
    server.send(format!("\u{feff}{greeting}\r").as_bytes());
    assert_eq!(server.reply()["result"]["protocolVersion"], "2025-06-18");
}

#[test]
fn calls_sent_all_at_once_get_exactly_the_budget() {
    let mut server = Running::connected(solution(&[]));
    let calls = (2..202).map(|id| message(id, "tools/call", json!({"name": "look"})));
    server.send(calls.collect::<Vec<_>>().join("\n").as_bytes());
    let allowed = (0..200).filter(|_| outcome(&server.reply()).is_ok());
    assert_eq!(allowed.count(), MAX_CALLS);
}

#[test]
fn a_guard_with_no_answer_refuses_and_the_server_lives_on() {
    let mut server = Running::connected(known("guard is unwritten"));
    for _ in 0..2 {
        let refusal = server.call("look", json!({})).unwrap_err();
        assert!(refusal.contains("the guard is not written yet (see server.rs, line "));
    }
    let mut server = Running::connected(known("guard unwraps"));
    let refusal = server.call("look", json!({})).unwrap_err();
    assert!(refusal.starts_with("Refused by the robot's server: the guard crashed at server.rs"));
    server
        .call("go_to", json!({"object": "red block"}))
        .unwrap();
    let live = std::fs::read_to_string(server.folder.path().join("traces/live.txt"));
    assert!(live.unwrap().contains("\ncalls: 2/40\n"));
}

#[test]
fn printing_lands_among_the_messages() {
    let look = message(2, "tools/call", json!({"name": "look"}));
    let mut server = Running::connected(known("guard uses println"));
    server.send(look.as_bytes());
    assert_eq!(server.line(), "checking look");
    let mut server = Running::connected(known("guard uses print"));
    server.send(look.as_bytes());
    assert!(server.line().starts_with(r#"checking look{"jsonrpc""#));
}

#[test]
fn the_learners_service_and_the_graders_behave_alike() {
    let tools = [
        "look",
        "go_to",
        "go_to",
        "pick_up",
        "pick_up",
        "put_in_bin",
        "dance",
    ];
    let objects = ["red block", "blue block", "green block", "Green Block"];
    let mut server = Running::connected(solution(&[]));
    let mut service = robo_helper::robot::SuppliedService::new();
    let mut random = fastrand::Rng::with_seed(20);
    for step in 1..400 {
        let name = if step % 60 == 0 {
            "reset_room"
        } else {
            random.choice(tools).unwrap()
        };
        let args = json!({"object": random.choice(objects)});
        let expected = service.call(name, &args, guard::guard);
        let got = server.call(name, args);
        assert_eq!(got.is_err(), expected.refused_by.is_some());
        assert_eq!(got.unwrap_or_else(|text| text), expected.text);
        let live = std::fs::read_to_string(server.folder.path().join("traces/live.txt"));
        assert_eq!(live.unwrap(), service.live_view() + "\n");
    }
}

#[path = "../../guard.rs"]
mod guard;

#[test]
fn a_resource_is_advertised_and_an_unknown_one_is_an_error() {
    let mut server = Running::start(Command::new(STRETCH_SOLUTION));
    let greeting = server.request("initialize", hello("2025-11-25"));
    assert!(greeting["result"]["capabilities"]["resources"].is_object());
    let missing = server.request("resources/read", json!({"uri": "robot://cat"}));
    assert_eq!(missing["error"]["code"], -32002);
}

#[test]
#[ignore = "slow"]
fn a_guard_that_never_returns_refuses_that_call_alone() {
    let mut server = Running::connected(known("guard loops"));
    let refusal = server.call("put_in_bin", json!({})).unwrap_err();
    assert!(refusal.contains("the guard did not finish"), "{refusal}");
    server.call("look", json!({})).unwrap();
}
