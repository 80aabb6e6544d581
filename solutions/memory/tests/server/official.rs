//! Against the official Python client and the official conformance suite.

use crate::support::*;
use mcp_lab::client::Client;
use mcp_lab::prelude::*;
use mcp_lab::rules::Supplied;
use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;
use testkit::conformance;

const TEXT: &str = "Ana boit du thé: 乌龙茶";
const MANUAL: &str = include_str!("../../../../docs/conformance.md");

fn saved_by_our_client() -> Scratch {
    let scratch = Scratch::new();
    let client = Client::start(scratch.command(&[]), Box::new(Supplied), &["memory_save"]);
    let mut client = client.unwrap().with_deadline(Duration::from_secs(120));
    client.initialize().unwrap();
    let reply = client.call_tool("memory_save", json!({"text": TEXT, "kind": "semantic"}));
    assert_eq!(reply.unwrap(), "Saved m0.");
    scratch
}

fn python_reads_and_confirms(scratch: &Scratch, server: &[&str]) {
    let mut python = testkit::python().unwrap();
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/server/official_client.py");
    let output = python.arg(script).args(server).output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let seen = |version, saved| {
        json!({
            "version": version,
            "read": TEXT,
            "searched": format!("m0 (semantic, importance 5): {TEXT}"),
            "prompt": TEXT,
            "declined": "Not saved: the user did not agree.",
            "accepted": saved,
        })
    };
    assert_eq!(
        serde_json::from_slice::<Value>(&output.stdout).unwrap(),
        json!([
            seen(HANDSHAKE, "Saved m1."),
            seen(NO_HANDSHAKE, "Saved m2.")
        ])
    );
    assert_eq!(scratch.count(), 3);
}

#[test]
#[ignore = "needs Python's mcp package"]
fn python_reads_our_clients_memory_over_stdio() {
    let scratch = saved_by_our_client();
    let store = scratch.store.to_str().unwrap();
    python_reads_and_confirms(&scratch, &[SOLUTION, "--store", store, "--confirm"]);
}

#[test]
#[ignore = "needs Python's mcp package"]
fn python_reads_our_clients_memory_over_http() {
    let scratch = saved_by_our_client();
    let token = scratch.folder.path().join("token");
    std::fs::write(&token, "sesame").unwrap();
    let flags = ["--confirm", "--token-file", token.to_str().unwrap()];
    let (_server, url) = listen(scratch.command(&flags));
    python_reads_and_confirms(&scratch, &[&url, "sesame"]);
}

/// The manual's table is the expectation, so it can't drift from what the suite says.
#[test]
#[ignore = "needs the conformance suite, and Node 22 or micromamba"]
fn every_conformance_scenario_that_applies_passes() {
    let scratch = saved_by_our_client();
    let (_server, url) = listen(scratch.command(&[]));
    let mut suite = conformance::command_in(&testkit::node_modules().unwrap()).unwrap();
    suite.args(["server", "--suite", "all", "--url", &url]);
    let scenarios = conformance::run(&mut suite).unwrap();
    let names = scenarios.keys().cloned();
    let (passed, others): (BTreeSet<_>, _) = names.partition(|name| scenarios[name].passed());
    assert_eq!(passed, listed_in_the_manual("| pass |"));
    assert_eq!(others, listed_in_the_manual("| need "));
}

fn listed_in_the_manual(row_start: &str) -> BTreeSet<String> {
    let rows = MANUAL.lines().filter(|line| line.starts_with(row_start));
    let names = rows.flat_map(|row| row.split('`').skip(1).step_by(2));
    names.map(String::from).collect()
}
