//! Programs in other languages, and programs on the official SDKs, get the scores that they should.

mod languages;
#[path = "sdk/command.rs"]
mod sdk;

use mcp_lab::cargo::program;
use std::process::Command;

fn passes(lesson: &str, command: Vec<String>) {
    let mut check = Command::new(program(xtask::root(), "check").unwrap());
    check
        .args([lesson, "--"])
        .args(&command)
        .current_dir(xtask::root());
    let output = check.output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(
        output.status.success() && printed.contains("10/10 passed"),
        "{command:?}\n{printed}"
    );
}

fn in_mode(file: &str, mode: &str) -> Vec<String> {
    [sdk::command(file).unwrap(), vec![mode.into()]].concat()
}

#[test]
#[ignore = "slow"]
fn rust() {
    for lesson in ["server", "client"] {
        let built = program(xtask::root(), &format!("rmcp-{lesson}")).unwrap();
        passes(lesson, vec![built.display().to_string()]);
    }
}

#[test]
#[ignore = "needs the official SDK"]
fn typescript() {
    passes("server", sdk::command("server.cjs").unwrap());
    passes("client", in_mode("client.cjs", "legacy"));
}

#[test]
#[ignore = "needs the official SDK"]
fn python() {
    passes("server", sdk::command("server.py").unwrap());
    passes("client", in_mode("client.py", "auto"));
}
