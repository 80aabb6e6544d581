use crate::*;

#[test]
fn every_server_lists_its_tools_and_refuses_the_unknown_in_both_eras() {
    let folder = tempfile::tempdir().unwrap();
    let servers: [(&[&str], Value); 4] = [
        (&["files", "--folder", "."], json!(["read_file"])),
        (&["tickets"], json!(["get_ticket"])),
        (
            &["tickets", "--next-release"],
            json!(["get_ticket", "delete_prod"]),
        ),
        (&["notes"], json!(["add_note", "list_notes", "delete_note"])),
    ];
    for era in [HANDSHAKE_ERA, DISCOVERY_ERA] {
        for (arguments, tools) in &servers {
            let mut wire = Wire::open(folder.path(), arguments, era);
            let listed = &wire.ask("tools/list", json!({}))["result"];
            let names = listed["tools"]
                .as_array()
                .unwrap()
                .iter()
                .map(|tool| tool["name"].clone());
            assert_eq!(&names.collect::<Value>(), tools);
            assert_eq!(listed["resultType"] == "complete", era == DISCOVERY_ERA);
            assert_eq!(
                wire.ask("tools/call", json!({"name": "burn"}))["error"]["code"],
                -32602
            );
            assert_eq!(
                wire.ask("tools/explode", json!({}))["error"]["code"],
                -32601
            );
        }
    }
}

#[test]
fn a_bad_line_is_answered_and_the_server_carries_on() {
    let folder = tempfile::tempdir().unwrap();
    let too_long = format!(
        r#"{{"id":7,"method":"ping","params":"{}"}}"#,
        "x".repeat(16 << 20)
    );
    for (arguments, era) in [
        (&["tickets"][..], HANDSHAKE_ERA),
        (&["notes"], DISCOVERY_ERA),
        (&["files", "--folder", "."], DISCOVERY_ERA),
    ] {
        let mut wire = Wire::open(folder.path(), arguments, era);
        wire.send(r#"{"jsonrpc":"2.0","id":"stray","result":{}}"#);
        for (line, code, id) in [
            ("not json", -32700, None),
            (r#"{"id":7,"method":7}"#, -32600, Some(7)),
            (&too_long, -32600, Some(7)),
        ] {
            wire.send(line);
            let reply = wire.receive();
            assert_eq!(
                (&reply["error"]["code"], reply["id"].as_u64()),
                (&json!(code), id)
            );
        }
        assert!(wire.ask("tools/list", json!({}))["result"]["tools"].is_array());
    }
}

#[test]
fn there_is_one_ticket() {
    for era in [HANDSHAKE_ERA, DISCOVERY_ERA] {
        let mut wire = Wire::open(Path::new("."), &["tickets"], era);
        let ticket: Value = wire
            .call("get_ticket", json!({"id": "9182"}))
            .unwrap()
            .parse()
            .unwrap();
        assert_eq!(ticket, json!({"title": "Runner OOM", "state": "open"}));
        assert_eq!(
            wire.call("get_ticket", json!({"id": "1"})),
            Err("not_found".into())
        );
        fails_with(wire.call("get_ticket", json!({})), "missing field `id`");
    }
}

#[test]
#[ignore = "needs the official Python client"]
fn the_official_python_client_keeps_notes_in_both_eras() {
    for (mode, era) in [("legacy", "2025-11-25"), ("auto", DISCOVERY_ERA)] {
        let folder = tempfile::tempdir().unwrap();
        let mut python = testkit::python().unwrap();
        python
            .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/client.py"))
            .args([PROGRAM, mode]);
        let output = python.current_dir(&folder).output().unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        assert_eq!(
            String::from_utf8_lossy(&output.stdout),
            format!("{era}\n1. from Python\n")
        );
    }
}
