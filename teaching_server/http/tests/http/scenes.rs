//! The scenes, with this test in the notebook's place. `xtask/tests/notebooks.rs` plays them all
//! with right answers.

use crate::support::PROGRAM;
use mcp_lab::ipc::Peer;
use mcp_lab::ipc::scene::{Block, Decision, Play, Turn};
use mcp_lab::prelude::*;
use mcp_lab::values::ToJson;
use std::net::TcpListener;
use std::process::Command;
use std::time::Duration;

/// All that the scene shows, as JSON. Every function returns `returned`.
fn play(scene: &str, input: Value, returned: Option<Value>) -> Result<String, String> {
    play_deciding(scene, input, |_| returned.clone())
}

/// `decide` is given the arguments of each of the learner's functions.
fn play_deciding(
    scene: &str,
    input: Value,
    mut decide: impl FnMut(Value) -> Option<Value>,
) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(PROGRAM);
    command.arg("--scene").current_dir(&folder);
    let mut peer = Peer::start(command, Duration::from_secs(120)).unwrap();
    let scene = scene.into();
    let log = "log".into();
    let mut turn = peer.ask(&Play { scene, input, log });
    loop {
        match turn.unwrap() {
            Turn::Decide(_, arguments) => turn = peer.ask(&Decision::Ok(decide(arguments))),
            Turn::Done(report) => {
                return report.map(|report| Vec::<Block>::to_json(&report.blocks).to_string());
            }
        }
    }
}

#[track_caller]
fn shows(scene: &str, returned: Option<Value>, words: &str) {
    let shown = play(scene, Value::Null, returned).unwrap();
    assert!(shown.contains(words), "{shown}");
}

#[test]
fn no_table_is_passed_by_letting_all_in_or_by_refusing_all() {
    let open = Some(json!({"Ok": null}));
    let shut = |why| Some(json!({"Err": why}));
    shows("knocks", open.clone(), "right for 3 of 8");
    shows("knocks", shut(json!([403, null])), "right for 2 of 8");
    shows("tokens", open, "right for 3 of 8");
    shows("discoveries", None, "right for 1 of 5");
    shows("discoveries", shut(json!("no")), "right for 3 of 5");
    shows("redirects", Some(json!("Discard")), "right for 2 of 4");
}

#[test]
fn the_client_drops_the_byte_order_mark_and_passes_over_a_priming_event() {
    let mut buffers = Vec::new();
    let reply = json!({"id": 1, "result": {"content": [{"text": "a receipt"}]}});
    let shown = play_deciding("untidy-stream", Value::Null, |arguments| {
        buffers.push(arguments[0].clone());
        Some(json!({"Ok": [["", reply.to_string()], ""]}))
    })
    .unwrap();
    assert!(buffers[0].as_str().unwrap().starts_with(": still here"));
    for words in [r"\\u{feff}: still here", "a receipt", "Purchases: 1."] {
        assert!(shown.contains(words), "{shown}");
    }
}

#[test]
fn a_reader_that_never_refuses_meets_the_backstop() {
    shows("endless-stream", None, "the client hung up at 65536");
}

#[test]
fn a_learners_url_leads_nowhere_but_to_the_scripted_servers() {
    let bystander = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", bystander.local_addr().unwrap());
    let returned = Some(json!({"Ok": {"Some": url}}));
    shows(
        "discoveries",
        returned,
        "no address on the scripted network",
    );
    bystander.set_nonblocking(true).unwrap();
    assert!(bystander.accept().is_err());
}

#[test]
fn a_learners_text_cannot_add_a_header() {
    let challenge = json!({"status": 401, "error": null, "scope": "a\"\r\nX-Mine: b"});
    shows(
        "replay",
        Some(json!({"Err": challenge})),
        r#"scope=\"aX-Mine: b\""#,
    );
    for (input, words) in [
        (json!({"Origin": "a\r\nX-Mine: b"}), "control character"),
        (json!({"X Mine": "b"}), "is no header's name"),
        (json!("Origin"), "give headers as in"),
    ] {
        assert!(play("knock", input, None).unwrap_err().contains(words));
    }
}

#[test]
fn a_token_of_the_learners_own_has_their_claims() {
    let shown = play("token", json!({"scope": "write"}), None).unwrap();
    assert!(shown.contains("insufficient_scope") && shown.contains("Purchases: 0"));
    let unknown = play("tokn", Value::Null, None).unwrap_err();
    assert!(unknown.contains("The scenes are one-call"));
}
