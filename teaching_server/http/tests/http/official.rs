//! Against the official clients and the official conformance suite.

use crate::support::*;
use mcp_lab::prelude::*;
use std::process::Command;
use testkit::conformance;

const SCRIPTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/http");

/// From a 401 to a count, then through a 403 to a purchase.
fn signs_in_and_steps_up(mut client: Command, mode: &str, stream: &str, revision: &str) {
    let servers = Servers::start(&format!("protected,both-eras,{stream}"));
    let output = client.args([servers.shop(), mode]).output().unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    let seen: Value = serde_json::from_slice(&output.stdout).expect(&complaint);
    let receipt = "Pretend purchase placed: flavor \"crème\", tubs 2.";
    assert_eq!(seen, json!(["2", receipt]));
    assert_eq!(servers.ran().len(), 2);
    let requests = servers.messages("in");
    let count = |words| requests.iter().filter(|text| text.contains(words)).count();
    assert_eq!((count("GET /authorize"), count("POST /token")), (2, 2));
    let purchase = requests.iter().rfind(|text| text.contains("tubs")).unwrap();
    assert!(
        purchase
            .to_lowercase()
            .contains(&format!("mcp-protocol-version: {revision}"))
    );
}

#[test]
#[ignore = "needs Python's mcp package"]
fn the_python_client_completes_the_flow_in_both_eras() {
    for (mode, revision) in [("auto", "2026-07-28"), ("legacy", "2025-11-25")] {
        let mut python = testkit::python().unwrap();
        python.arg(format!("{SCRIPTS}/client.py"));
        signs_in_and_steps_up(python, mode, "untidy-stream", revision);
    }
}

#[test]
#[ignore = "needs Node and the TypeScript SDK"]
fn the_typescript_client_completes_the_flow_in_both_eras() {
    for (mode, revision) in [("auto", "2026-07-28"), ("legacy", "2025-11-25")] {
        let mut node = Command::new(testkit::system_program(&["node"], "nodejs").unwrap());
        node.env("NODE_PATH", testkit::node_modules().unwrap());
        node.arg(format!("{SCRIPTS}/client.cjs"));
        signs_in_and_steps_up(node, mode, "untidy-stream", revision);
    }
}

/// Each scenario that applies, with the checks in it that need what the shop doesn't have.
#[rustfmt::skip]
const SCENARIOS: [(&str, &str, &[&str]); 10] = [
    ("2026-07-28", "tools-list", &[]),
    ("2026-07-28", "dns-rebinding-protection", &[]),
    ("2026-07-28", "http-header-validation", &[]),
    ("2026-07-28", "server-sse-multiple-streams", &[]),
    ("2026-07-28", "server-stateless", &["rejects-undeclared-capability", "missing-capability-http-400", "no-independent-requests-on-stream", "no-log-without-loglevel"]),
    ("2026-07-28", "caching", &["prompts-list-caching-hints", "resources-list-caching-hints", "resources-templates-list-caching-hints"]),
    ("2025-11-25", "server-initialize", &[]),
    ("2025-11-25", "ping", &[]),
    ("2025-11-25", "tools-list", &[]),
    ("2025-11-25", "dns-rebinding-protection", &[]),
];

#[test]
#[ignore = "needs the conformance suite, and Node 22 or micromamba"]
fn every_conformance_scenario_that_applies_passes() {
    let servers = Servers::start("both-eras");
    for revision in ["2026-07-28", "2025-11-25"] {
        let mut suite = conformance::command().unwrap();
        suite.args(["server", "--url", servers.shop()]);
        let scenarios = conformance::run(suite.args(["--requirements", revision])).unwrap();
        for (_, name, excused) in SCENARIOS.iter().filter(|(own, ..)| *own == revision) {
            let scenario = &scenarios[*name];
            assert!(!scenario.ids("SUCCESS").is_empty());
            for check in &scenario.checks {
                let id = check["id"].as_str().unwrap();
                let is_faulted = check["status"] == "FAILURE" || check["status"] == "WARNING";
                let is_excused = excused.iter().any(|ending| id.ends_with(ending));
                assert_eq!(is_faulted, is_excused, "{name}: {check:#}");
            }
        }
    }
}
