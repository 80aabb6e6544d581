//! The client at its limits, against shell scripts that do what the teaching server doesn't.

use std::process::Command;
use std::time::Duration;

use mcp_lab::client::{Client, ClientError, MAX_TRACE_STEPS, Step};
use mcp_lab::frame::{FrameBuffer, FrameError, MAX_FRAME_BYTES};
use mcp_lab::message;
use mcp_lab::prelude::*;
use mcp_lab::process::MAX_STDERR_BYTES;
use mcp_lab::rules::{NoAnswer, Rules, Supplied};

use crate::support::*;

fn reply(id: u64, result: Value) -> String {
    json!({"jsonrpc": "2.0", "id": id, "result": result}).to_string()
}

fn answer(text: &str) -> String {
    reply(3, json!({"content": [{"type": "text", "text": text}]}))
}

fn tool(name: &str) -> Value {
    json!({"name": name, "inputSchema": {"type": "object"}})
}

/// Shakes hands, lists `tools`, then runs `script`, in which `say` writes lines.
fn fake(tools: Value, script: &str) -> Command {
    let hello = reply(1, json!({"protocolVersion": "2025-06-18"}));
    let list = reply(2, json!({"tools": tools}));
    shell(&format!(
        r#"say() {{ printf '%s\n' "$@"; }}
        read l; say '{hello}'; read l; read l; say '{list}'; {script}"#
    ))
}

fn scripted(script: &str) -> Client {
    connect(fake(json!([tool("word_count")]), script), Supplied)
}

/// The outcome of a call that is answered with these lines.
fn answered_with(lines: &[String]) -> Result<String, ClientError> {
    count(&mut scripted(&format!(
        "read l; say '{}'; cat >/dev/null",
        lines.join("' '")
    )))
}

#[test]
fn sixteen_notifications_or_server_requests_are_the_most() {
    let after = |times, first: &Value| {
        answered_with(&[vec![first.to_string(); times], vec![answer("3")]].concat())
    };
    let note = message::notification("note");
    let ping = message::request(3, "ping", json!({}));
    assert_eq!(after(16, &note).unwrap(), "3");
    assert_eq!(after(17, &note), Err(ClientError::TooManyNotifications));
    assert_eq!(after(16, &ping).unwrap(), "3");
    assert!(matches!(after(17, &ping), Err(ClientError::Malformed(_))));
}

#[test]
fn the_servers_own_requests_are_answered() {
    let ping = message::request(3, "ping", json!({}));
    let roots = json!({"jsonrpc": "2.0", "id": "r", "method": "roots/list"});
    let mut client = scripted(&format!(
        r#"read l; say '{ping}' '{roots}'; read a; read b; say "$a" "$b" >&2; say '{}'"#,
        answer("3")
    ));
    assert_eq!(count(&mut client).unwrap(), "3");
    let heard = json_lines(client.stderr().as_bytes());
    assert_eq!(heard[0], json!({"jsonrpc": "2.0", "id": 3, "result": {}}));
    assert_eq!(
        json!([heard[1]["id"], heard[1]["error"]["code"]]),
        json!(["r", -32601])
    );
}

#[test]
fn a_list_holds_at_most_32_well_formed_tools() {
    let list = |tools| start(fake(tools, ""), Supplied).initialize();
    let many = |count| (0..count).map(|n| tool(&format!("t{n}"))).collect();
    assert_eq!(list(many(32)), Ok(()));
    for tools in [
        many(33),
        json!(null),
        json!([{"name": "a"}]),
        json!([tool("a"), tool("a")]),
    ] {
        assert!(matches!(list(tools), Err(ClientError::Malformed(_))));
    }
}

#[test]
fn only_text_results_are_taken() {
    let text = json!({"type": "text", "text": "a"});
    assert_eq!(
        answered_with(&[reply(3, json!({"content": [text, text]}))]).unwrap(),
        "a\na"
    );
    for result in [
        json!({}),
        json!({"content": [text, {"type": "image", "text": "a"}]}),
        json!({"content": [text], "isError": "true"}),
    ] {
        assert!(matches!(
            answered_with(&[reply(3, result)]),
            Err(ClientError::Malformed(_))
        ));
    }
}

#[test]
fn a_frame_may_reach_the_limit_in_either_direction() {
    let text = "x".repeat(MAX_FRAME_BYTES - 1 - answer("").len());
    assert_eq!(answered_with(&[answer(&text)]).unwrap(), text);
    assert!(matches!(
        answered_with(&[answer(&(text + "x"))]),
        Err(ClientError::Frame(_))
    ));

    let lab = Lab::new();
    let mut client = connect(lab.server("normal"), Supplied);
    let mut send = |bytes| client.call_tool("word_count", json!({"text": "x".repeat(bytes)}));
    send(0).unwrap();
    let room = MAX_FRAME_BYTES - 1 - lab.wire()[5]["bytes"].as_u64().unwrap() as usize;
    assert_eq!(send(room).unwrap(), "1");
    assert!(matches!(send(room + 1), Err(ClientError::Malformed(_))));
    assert_eq!(lab.calls().len(), 2);
}

#[test]
fn lines_before_a_fault_come_first() {
    let mut buffer = FrameBuffer::default();
    buffer.feed(
        format!("a\nb\n{}\nc\n", "x".repeat(MAX_FRAME_BYTES)).as_bytes(),
        &mut Supplied,
    );
    assert_eq!(buffer.next_frame(), Ok(Some(b"a".into())));
    assert_eq!(buffer.next_frame(), Ok(Some(b"b".into())));
    assert!(matches!(buffer.next_frame(), Err(FrameError::Refused(_))));
}

#[test]
fn dripping_bytes_does_not_renew_the_deadline() {
    let mut client = scripted("while printf x; do sleep 0.02; done").with_deadline(BRIEF);
    assert_eq!(count(&mut client), Err(ClientError::Deadline(BRIEF)));
}

#[test]
fn the_deadline_covers_writing_to_a_server_that_never_reads() {
    // Each ping earns a large reply, and no pipe holds them all.
    let pings = r#"id=$(printf %060000d 0)
        while say '{"jsonrpc":"2.0","method":"ping","id":"'$id'"}'; do :; done"#;
    let deadline = Duration::from_secs(1);
    let mut client = scripted(pings).with_deadline(deadline);
    assert_eq!(count(&mut client), Err(ClientError::Deadline(deadline)));
    assert_closes(&mut client);
}

#[test]
fn a_flood_on_stderr_is_drained_and_its_end_is_kept() {
    let flood = "head -c 5000000 /dev/zero >&2; say last words >&2";
    let mut client = scripted(&format!("read l; {flood}; say '{}'", answer("3")));
    assert_eq!(count(&mut client).unwrap(), "3");
    assert_eq!(client.stderr().len(), MAX_STDERR_BYTES);
    assert!(client.stderr().ends_with("last\nwords\n"));
}

#[test]
fn the_trace_keeps_its_latest_steps() {
    let lab = Lab::new();
    let mut client = connect(lab.server("notify"), Supplied).with_deadline(Duration::MAX);
    for _ in 0..100 {
        count(&mut client).unwrap();
    }
    assert_eq!(client.trace().len(), MAX_TRACE_STEPS);
    assert!(matches!(
        client.trace().last(),
        Some(Step::Arrived { awaited: 102, .. })
    ));
}

#[test]
fn a_server_that_cannot_start_is_explained() {
    let lab = Lab::new();
    let missing = Client::connect(Command::new(lab.path(".exe")), Box::new(Supplied), &[]);
    assert!(matches!(missing, Err(ClientError::Start(why)) if why.contains("calls.jsonl.exe")));
    let wrong_mode = start(lab.server("nope"), Supplied).initialize();
    assert!(matches!(wrong_mode, Err(ClientError::Disconnected(why)) if why.contains("no mode")));
}

#[test]
fn a_long_line_that_comes_a_byte_at_a_time_is_not_searched_at_each() {
    struct Counting(usize);
    impl Rules for Counting {
        fn split_frames(
            &mut self,
            buffer: &[u8],
            limit: usize,
        ) -> Result<Result<(Vec<Vec<u8>>, Vec<u8>), String>, NoAnswer> {
            self.0 += buffer.len();
            Supplied.split_frames(buffer, limit)
        }
    }
    let mut buffer = FrameBuffer::default();
    let mut searched = Counting(0);
    let line = vec![b'x'; MAX_FRAME_BYTES - 1];
    for byte in line.iter().chain(b"\n") {
        buffer.feed(&[*byte], &mut searched);
    }
    assert_eq!(buffer.next_frame(), Ok(Some(line)));
    assert!(searched.0 < 2 * MAX_FRAME_BYTES, "{}", searched.0);
}
