//! `--selftest`, `--watch`, `--connect`, and mistakes on the command line.

use crate::support::*;
use mcp_lab::prelude::*;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

/// The server, as if it had been built in a kit at `kit`.
fn placed_in(kit: &Path) -> PathBuf {
    let program = kit.join("target/debug/robo-helper");
    fs::create_dir_all(program.parent().unwrap()).unwrap();
    fs::write(kit.join("course.toml"), "").unwrap();
    // A copy made by this process could still be open for writing in another test's fork.
    output_of(Command::new("cp").arg(SOLUTION).arg(&program));
    program.canonicalize().unwrap()
}

#[test]
fn the_selftest_is_exact_and_its_live_view_goes_to_the_kit() {
    let kit = GRADER.kit.scratch().unwrap();
    let elsewhere = TempDir::new().unwrap();
    let mut selftest = Command::new(placed_in(kit.path()));
    selftest.arg("--selftest").env_remove("MCP_LAB_DESK");
    let printed = output_of(selftest.current_dir(&elsewhere));
    assert_eq!(printed, read("crates/robo_helper/tests/selftest.txt"));
    let live = fs::read_to_string(kit.path().join("traces/live.txt")).unwrap();
    assert_eq!(live, printed[printed.find("####").unwrap()..]);
    assert_eq!(fs::read_dir(&elsewhere).unwrap().count(), 0);
}

#[test]
fn a_live_view_that_cannot_be_written_stops_nothing() {
    let mut selftest = solution(&["--selftest"]);
    let output = selftest.env("MCP_LAB_DESK", SOLUTION).output().unwrap();
    assert!(output.status.success());
    let complaints = String::from_utf8(output.stderr).unwrap();
    assert_eq!(complaints.matches("--watch won't work").count(), 1);
}

#[test]
fn the_watcher_can_start_before_or_after_the_server() {
    let mut early = Running::start(solution(&["--watch"]));
    assert!(early.line().starts_with("Waiting for the server"));
    output_of(solution(&["--selftest"]).env("MCP_LAB_DESK", early.folder.path()));
    while early.line() != "calls: 7/40" {}

    let mut late = Command::new("env");
    late.arg(format!("MCP_LAB_DESK={}", early.folder.path().display()));
    late.args([SOLUTION, "--watch"]);
    let mut late = Running::start(late);
    let frame: Vec<_> = (0..10).map(|_| late.line()).collect();
    assert_eq!((&*frame[5], &*frame[9]), ("#R.......#", "calls: 7/40"));
}

#[test]
fn the_live_view_is_never_half_written_and_holds_no_terminal_codes() {
    let mut server = Running::connected(solution(&[]));
    let file = server.folder.path().join("traces/live.txt");
    let object = format!("\n\u{1b}[2J{}", "x".repeat(5000));
    let calls = std::thread::spawn(move || {
        for _ in 0..200 {
            server.call("go_to", json!({"object": object})).unwrap_err();
        }
        server
    });
    let mut finished = false;
    while !finished {
        finished = calls.is_finished();
        let view = fs::read_to_string(&file).unwrap();
        assert!(view.lines().count() == 11 && view.ends_with('\n'), "{view}");
        assert!(!view.contains('\u{1b}') && view.len() < 1500, "{view}");
    }
    calls.join().unwrap();
}

#[test]
fn the_app_entries_survive_an_awkward_path() {
    let scratch = GRADER.kit.scratch().unwrap();
    let program = placed_in(&scratch.path().join(r#"Zoë's "lab" $HOME `x` \ !"#));
    let mut connect = Command::new(&program);
    connect.env_remove("WSL_DISTRO_NAME");
    let printed = output_of(connect.arg("--connect").env_remove("MCP_LAB_DESK"));
    let program = program.to_str().unwrap();

    let line = printed.lines().find(|line| line.starts_with("claude mcp"));
    let script = format!("claude() {{ printf '%s\\n' \"$@\"; }}; {}", line.unwrap());
    let arguments = output_of(Command::new("sh").args(["-c", &script]));
    assert_eq!(arguments, format!("mcp\nadd\nrobo-helper\n--\n{program}\n"));

    let config = &printed[printed.find("\n{").unwrap()..=printed.rfind('}').unwrap()];
    let config: Value = serde_json::from_str(config).unwrap();
    assert_eq!(config["mcpServers"]["robo-helper"]["command"], program);

    connect.env("WSL_DISTRO_NAME", "Ubuntu 24");
    let printed = output_of(connect.env("MCP_LAB_DESK", "/my desk"));
    let config = &printed[printed.find("\n{").unwrap()..=printed.rfind('}').unwrap()];
    let entry = &serde_json::from_str::<Value>(config).unwrap()["mcpServers"]["robo-helper"];
    let words = [
        "--distribution",
        "Ubuntu 24",
        "--exec",
        "env",
        "MCP_LAB_DESK=/my desk",
        program,
    ];
    assert_eq!(
        *entry,
        serde_json::json!({"command": "wsl.exe", "args": words})
    );
}

#[test]
fn a_server_older_than_the_guard_says_how_to_rebuild() {
    let kit = GRADER.kit.scratch().unwrap();
    let program = placed_in(kit.path());
    let folder = kit.path().join("practical-work/lesson20");
    fs::create_dir_all(&folder).unwrap();
    let guard = fs::File::create(folder.join("guard.rs")).unwrap();
    let built = program.metadata().unwrap().modified().unwrap();
    let complaint = |saved| {
        guard.set_modified(saved).unwrap();
        let output = Command::new(&program).env_remove("MCP_LAB_DESK").output();
        String::from_utf8(output.unwrap().stderr).unwrap()
    };
    assert_eq!(complaint(std::time::UNIX_EPOCH), "");
    let later = built + std::time::Duration::from_micros(1);
    assert!(complaint(later).contains("guard.rs has changed since this server was built"));
}

#[test]
fn a_wrong_command_line_shows_the_usage() {
    for args in [
        &["--wach"][..],
        &["--watch", "--selftest"],
        &["--port", "1"],
        &["--playground", "--port", "many"],
    ] {
        let output = solution(args).output().unwrap();
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
        assert!(String::from_utf8_lossy(&output.stderr).contains("--connect"));
    }
}
