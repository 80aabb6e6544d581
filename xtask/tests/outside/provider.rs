//! A worked client, a worked server, and npm's `oidc-provider` as their authorization server.

use crate::support::*;
use grader::language::Language;
use serde_json::{Value, json};
use teaching_http::port::Port;

const PROVIDER: &str = "oidc-provider@9.16.1";

/// The kinds of line that a client printed about one call, such as `open progress result`.
fn kinds(printed: &Value) -> String {
    let lines = printed.as_array().unwrap().iter();
    let keys = lines.flat_map(|line| line.as_object().unwrap().keys());
    keys.cloned().collect::<Vec<_>>().join(" ")
}

/// With no `secret`, the client is known by its metadata document.
fn signs_in(client: Language, server: Language, secret: Option<&str>) {
    let port = Port::reserve();
    let issuer = format!("http://127.0.0.1:{}", port.number);
    let [server, other] = [(); 2].map(|()| Server::start(worked_server(server), Some(&issuer)));
    let client_port = Port::reserve();
    let (command, document) = worked_client(client, &client_port);
    let settings = json!({
        "issuer": issuer,
        "server": server.url,
        "otherServer": other.url,
        "command": command,
        "document": document,
        "secret": secret,
    });
    let mut story = node();
    story.env(
        "NODE_PATH",
        testkit::node_modules_with(&[PROVIDER]).unwrap(),
    );
    let seen = report(story.arg(script("provider.cjs")).arg(settings.to_string()));

    // The browser opens for the first call, and again for the first call that writes.
    let printed = seen["printed"].as_array().unwrap();
    let expected = [
        "open result",
        "open progress progress result",
        "ask result",
        "result",
    ];
    let lines: Vec<_> = printed.iter().map(kinds).collect();
    assert_eq!(lines, expected, "{seen:#}");
    assert_eq!(printed[0][1]["result"], "42");
    assert_eq!(printed[3][0]["result"], "1", "the tally was reset");

    let exchanges = seen["exchanges"].as_array().unwrap();
    let grants = exchanges.iter().map(|each| &each["sent"]["grant_type"]);
    let grants: Vec<_> = grants.collect();
    let code = "authorization_code";
    assert_eq!(grants, [code, "refresh_token", "refresh_token", code, code]);
    for pair in exchanges[..3].windows(2) {
        let sent = &pair[1]["sent"]["refresh_token"];
        assert_eq!(*sent, pair[0]["got"]["refresh_token"]);
        assert_ne!(*sent, pair[1]["got"]["refresh_token"]);
    }
    for exchange in &exchanges[..4] {
        assert_eq!(exchange["sent"]["resource"], server.url);
    }

    // The other server trusts the same provider, so only the audience can make it refuse.
    assert_eq!(seen["statuses"], json!([200, 401]));
    assert_eq!(kinds(&seen["atOtherServer"]), "open result");
    assert_eq!(kinds(&seen["withoutIss"]), "open error");
    assert!(MANUAL.contains(PROVIDER));
}

#[test]
#[ignore = "needs oidc-provider, and Node 22 or micromamba"]
fn the_rust_client_signs_in_to_the_python_server() {
    signs_in(Language::Rust, Language::Python, None);
}

#[test]
#[ignore = "needs oidc-provider, and Node 22 or micromamba"]
fn the_python_client_signs_in_to_the_typescript_server_with_a_secret() {
    signs_in(Language::Python, Language::TypeScript, Some("a b:c+d/e%"));
}

#[test]
#[ignore = "needs oidc-provider, and Node 22 or micromamba"]
fn the_typescript_client_signs_in_to_the_rust_server() {
    signs_in(Language::TypeScript, Language::Rust, None);
}
