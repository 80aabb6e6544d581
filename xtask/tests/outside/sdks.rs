//! The official SDKs' clients use the worked servers, and a server on an SDK takes the lesson.

use crate::rmcp_client;
use crate::support::*;
use mcp_lab::cargo::program;
use serde_json::{Value, json};
use std::process::Command;
use teaching_http::issuer::Issuer;

/// `visit` is given a server's URL and a token, and says what its client saw there.
fn works_with_each_server(visit: impl Fn(&str, &str) -> Value) {
    let issuer = Issuer::start();
    for language in LANGUAGES {
        let server = Server::start(worked_server(language), Some(&issuer.url));
        let token = issuer.token("ada", &server.url, "abacus:read abacus:write");
        let expected = json!({
            "product": "42",
            "progress": [1, 2, 3],
            "list_changed": true,
            "questions": 1,
            "after_reset": "0",
        });
        assert_eq!(visit(&server.url, &token), expected, "{language:?}");
    }
}

#[test]
#[ignore = "needs Python's mcp package"]
fn the_python_client_works() {
    works_with_each_server(|url, token| {
        let mut python = testkit::python().unwrap();
        report(python.arg(script("sdk_client.py")).args([url, token]))
    });
}

#[test]
#[ignore = "needs Node and the TypeScript SDK"]
fn the_typescript_client_works() {
    works_with_each_server(|url, token| {
        let mut node = node();
        node.env("NODE_PATH", testkit::node_modules().unwrap());
        report(node.arg(script("sdk_client.cjs")).args([url, token]))
    });
}

#[test]
#[ignore = "needs Python and Node"]
fn the_rust_client_works() {
    works_with_each_server(rmcp_client::visit);
}

#[test]
#[ignore = "needs Python's mcp package"]
fn the_server_on_the_python_sdk_passes_every_stage() {
    let mut check = Command::new(program(xtask::root(), "check").unwrap());
    check.args(["remote", "--"]).current_dir(xtask::root());
    check.arg(testkit::python().unwrap().get_program());
    check.arg("solutions/remote/sdk/server.py");
    let output = check.output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(printed.contains("11/11 passed"), "{printed}");
}
