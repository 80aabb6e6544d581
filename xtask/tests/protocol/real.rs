//! Real servers must pass, because a false ✗ is the worst bug that `check protocol` can have.

use crate::{Report, TOKEN, built, start_http_server};
use std::process::Command;

const DIVIDE: [&str; 6] = [
    "--call",
    "divide",
    r#"{"a": 7, "b": 2}"#,
    "--call",
    "count",
    r#"{"to": 2}"#,
];

fn passes(options: &[&str], server: &[&str]) -> Report {
    let report = Report::of(&[options, &["--"], server].concat());
    report.assert_passes(&server.join(" "));
    report
}

fn passes_on_http(options: &[&str], server: &[&str]) {
    let mut command = Command::new(server[0]);
    command.args(&server[1..]);
    let (_server, address) = start_http_server(command);
    let report = Report::of(&[options, &["--url", &address]].concat());
    report.assert_passes(&server.join(" "));
    assert!(report.rules("passed").contains(&"method-header"));
}

#[test]
#[ignore = "slow"]
fn the_kits_own_servers_pass() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| built(name).to_str().unwrap().to_string();
    let [store, notes] =
        ["store.db", "notes.json"].map(|name| format!("{}/{name}", folder.path().display()));
    assert_eq!(
        passes(&DIVIDE, &[&path("my-server")]).rules("warning"),
        [""; 0]
    );
    passes(&DIVIDE, &[&path("rmcp-server")]);
    passes(
        &["--call", "look", "{}"],
        &[
            "env",
            "MCP_LAB_NO_LIVE_VIEW=1",
            &path("robo-helper-solution"),
        ],
    );
    let memory = path("personal-memory-solution");
    let servers = path("mcp-servers");
    let save = [
        "--call",
        "memory_save",
        r#"{"text": "synthetic", "kind": "semantic"}"#,
    ];
    passes(&save, &[&memory, "--store", &store]);
    passes_on_http(&save, &[&memory, "--store", &store, "--http", "0"]);
    passes(&[], &[&servers, "tickets"]);
    passes(&[], &[&servers, "notes", "--store", &notes]);
    passes(
        &[],
        &[
            &servers,
            "files",
            "--folder",
            folder.path().to_str().unwrap(),
        ],
    );
}

#[test]
#[ignore = "needs the official SDKs"]
fn servers_on_the_official_sdks_pass() {
    for server in ["server.cjs", "server.py"].map(crate::sdk::command) {
        let server = server.unwrap();
        let server: Vec<_> = server.iter().map(String::as_str).collect();
        let report = passes(&DIVIDE, &server);
        assert_eq!(report.lesson["revisions"].as_array().unwrap().len(), 5);
        assert!(report.rules("passed").contains(&"structured-content"));
        passes_on_http(&DIVIDE, &[&server[..], &["http"]].concat());
    }
}

#[test]
#[ignore = "needs the official SDKs"]
fn servers_on_the_official_sdks_that_ask_change_and_want_a_token_pass() {
    let calls = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/sdk/remote_calls.toml");
    let options = ["--expect", calls, "--revision", "2026-07-28"];
    let assert_passed = |report: &Report, rules: &[&str]| {
        let passed = report.rules("passed");
        assert!(rules.iter().all(|rule| passed.contains(rule)), "{passed:?}");
    };
    let on_both = ["input-requests", "state-checked", "changes-announced"];
    let of_tokens = ["token-refused", "metadata-found", "resource-matches"];
    for server in ["remote_server.cjs", "remote_server.py"].map(crate::sdk::command) {
        let server = server.unwrap();
        let server: Vec<_> = server.iter().map(String::as_str).collect();
        assert_passed(&passes(&options, &server), &on_both);

        let mut command = Command::new(server[0]);
        command.args(&server[1..]).arg("http");
        let (_server, address) = start_http_server(command);
        let report = Report::of(&[&options[..], &TOKEN, &["--url", &address]].concat());
        report.assert_passes(&server.join(" "));
        assert_passed(&report, &[on_both, of_tokens].concat());
        let refused = Report::of(&["--url", &address]);
        assert_eq!(refused.status, Some(2));
        assert_passed(&refused, &of_tokens);
    }
}
