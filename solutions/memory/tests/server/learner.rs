use crate::support::*;
use mcp_lab::prelude::*;

const STARTER: &str = env!("CARGO_BIN_EXE_personal-memory-starter");

#[test]
fn the_starter_names_each_unwritten_function_and_lives_on() {
    let scratch = Scratch::new();
    let mut host = Host::start(command(STARTER, &scratch.store, &[]), HANDSHAKE, json!({}));
    for (method, params, function) in [
        ("tools/list", json!({}), "memory_schema"),
        (
            "tools/call",
            json!({"name": "memory_search"}),
            "validate_search",
        ),
        (
            "tools/call",
            json!({"name": "memory_save"}),
            "validate_save",
        ),
        (
            "resources/read",
            json!({"uri": "memory://entries/m0"}),
            "validate_uri",
        ),
        ("resources/list", json!({}), "list_entries"),
    ] {
        let error = host.request(method, params)["error"].take();
        assert_eq!(error["code"], -32603);
        assert_has(
            &error["message"].to_string(),
            &format!("`{function}` is not written yet"),
        );
    }
    assert_eq!(host.request("ping", json!({}))["result"], json!({}));
}

#[test]
fn the_smoke_test_fails_every_step_of_the_starter() {
    let scratch = Scratch::new();
    let output = command(STARTER, &scratch.store, &["--smoke-test"])
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_has(&String::from_utf8_lossy(&output.stdout), "11 failed");
    assert!(!scratch.store.exists());
}

#[test]
fn the_page_shows_what_the_smoke_test_prints() {
    let scratch = Scratch::new();
    let output = scratch.command(&["--smoke-test"]).output().unwrap();
    assert!(output.status.success());
    let printed = String::from_utf8(output.stdout).unwrap();
    let (steps, saved) = printed.split_once("\nIn ").unwrap();
    assert_has(&include_str!("../../lesson.md").replace('\r', ""), steps);
    assert_has(saved, "Saved m0.");
    assert_eq!(scratch.count(), 1);
}

#[test]
fn the_smoke_test_outlives_a_closed_pipe() {
    let (_, closed) = std::io::pipe().unwrap();
    let status = Scratch::new()
        .command(&["--smoke-test"])
        .stdout(closed)
        .status();
    assert_eq!(status.unwrap().code(), Some(0));
}
