//! The worked answers take the official suite. The manual's tables are the expectation.

use crate::support::*;
use grader::language::Language;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use teaching_http::port::Port;
use testkit::conformance::{self, Scenario};

const REQUIREMENTS: [&str; 2] = ["--requirements", "2026-07-28"];

/// The scenarios in which a client's last call must end in an error, and some words of that error.
/// The suite would also pass a client that gave up for another reason.
const REFUSALS: [(&str, &str); 9] = [
    ("auth/iss-normalized", "the redirect is not from"),
    ("auth/iss-supported-missing", "the redirect is not from"),
    ("auth/iss-unexpected", "the redirect is not from"),
    ("auth/iss-wrong-issuer", "the redirect is not from"),
    ("auth/metadata-issuer-mismatch", "another issuer's"),
    ("auth/resource-mismatch", "metadata is for"),
    ("auth/scope-retry-limit", "refuses every token"),
    ("http-invalid-tool-headers", "x-mcp-header"),
    // This scenario's server lists a tool, and has no `tools/call`.
    ("json-schema-ref-no-deref", "-32601"),
];

/// The names in the first column of the manual's table that has this heading.
fn listed_in_the_manual(heading: &str) -> BTreeSet<&'static str> {
    let (_, table) = MANUAL.split_once(&format!("| {heading} |")).expect(heading);
    let rows = table.lines().skip(2).take_while(|row| row.starts_with('|'));
    rows.flat_map(|row| row.split('`').nth(1)).collect()
}

/// Requires that the manual has the misses and the count. Returns the checks that were skipped.
fn require_score<'a>(
    side: &str,
    scenarios: &'a BTreeMap<String, Scenario>,
    misses: &BTreeSet<&str>,
) -> BTreeSet<&'a str> {
    let required = conformance::required(side).unwrap();
    let mut skipped = BTreeSet::new();
    for name in &required {
        let scenario = &scenarios[name];
        let should_pass = !misses.contains(name.as_str());
        assert_eq!(scenario.passed(), should_pass, "{name}: {scenario:#?}");
        skipped.extend(scenario.ids("SKIPPED"));
    }
    let passed = required.iter().filter(|name| scenarios[*name].passed());
    let score = format!("| {side} | {} of {} |", passed.count(), required.len());
    assert!(MANUAL.contains(&score), "{score}");
    skipped
}

fn server_passes(language: Language) {
    let fixtures = "xtask/tests/outside/fixtures/server";
    let server = Server::start(command(language, "fixture-server", fixtures), None);
    let run = || {
        let mut suite = conformance::command().unwrap();
        suite.args(["server", "--url", &server.url]);
        conformance::run(suite.args(REQUIREMENTS)).unwrap()
    };
    let mut scenarios = run();
    // This scenario gives a stream half a second, which a busy machine can miss.
    if !scenarios["server-stateless"].passed() {
        scenarios = run();
    }
    let misses = listed_in_the_manual("missed scenario");
    let skipped = require_score("server", &scenarios, &misses);
    assert_eq!(skipped, listed_in_the_manual("skipped check of the server"));
    assert!(scenarios["http-header-validation"].passed());
    assert!(MANUAL.contains(conformance::SUITE));
}

fn client_passes(language: Language) {
    let required = conformance::required("client").unwrap();
    let ports: Vec<_> = required.iter().map(|_| Port::reserve()).collect();
    let uris: BTreeMap<_, _> = required
        .iter()
        .zip(ports.iter().map(redirect_uri))
        .collect();
    let (command, document) = worked_client(language, &ports[0]);
    let client = json!({"command": command, "document": document, "redirectUris": uris});
    let mut suite = conformance::command().unwrap();
    // The suite splits the command at spaces, so it has no paths in it.
    suite.env("PATH", testkit::path_with_node_22().unwrap());
    suite.current_dir(script(""));
    suite.env("WORKED_CLIENT", client.to_string());
    // It runs every scenario at once, so each must be allowed the time of all.
    suite.args(["client", "--command", "node adapter.cjs"]);
    suite.args(["--timeout", "600000"]).args(REQUIREMENTS);
    let scenarios = conformance::run(&mut suite).unwrap();

    let skipped = require_score("client", &scenarios, &BTreeSet::new());
    assert_eq!(skipped, listed_in_the_manual("skipped check of the client"));
    for name in &required {
        let endings: Vec<Value> = serde_json::from_str(&scenarios[name].stdout).expect(name);
        let last = endings.last().unwrap();
        let is_right = match REFUSALS.iter().find(|(refused, _)| refused == name) {
            Some((_, words)) => last["error"].to_string().contains(words),
            None => endings.iter().all(|ending| ending["result"].is_string()),
        };
        assert!(is_right, "{name}: {endings:?}");
    }
}

#[test]
#[ignore = "needs the conformance suite, and Node 22 or micromamba"]
fn the_rust_server() {
    server_passes(Language::Rust);
}

#[test]
#[ignore = "needs the conformance suite, and Node 22 or micromamba"]
fn the_python_server() {
    server_passes(Language::Python);
}

#[test]
#[ignore = "needs the conformance suite, and Node 22 or micromamba"]
fn the_rust_client() {
    client_passes(Language::Rust);
}

#[test]
#[ignore = "needs the conformance suite, and Node 22 or micromamba"]
fn the_python_client() {
    client_passes(Language::Python);
}
