//! What a server can make `check protocol` spend, or leave behind.

use crate::{CALL, ONE_FAULT, Report, command};
use mcp_lab::process::{ChildProcess, is_running};
use std::fs;
use std::process::Command;
use std::time::{Duration, Instant};

/// Far longer than any of these takes. It only turns a hang into a failure.
const HANG_LIMIT: Duration = Duration::from_secs(120);

/// The same `check protocol`, started by another program.
fn started_by(words: &[&str], check: &Command) -> Command {
    let mut starter = Command::new(words[0]);
    starter
        .args(&words[1..])
        .arg(check.get_program())
        .args(check.get_args());
    starter
}

#[test]
#[ignore = "slow"]
fn fifty_thousand_tools_are_all_judged() {
    let report = Report::of(&[
        "--call-once",
        "t49999",
        "{}",
        "--",
        ONE_FAULT,
        "stdio",
        "many-tools",
    ]);
    assert_eq!(report.rules("wrong"), [""; 0]);
    assert!(report.rules("passed").contains(&"tool-order"));
    // The server lists the tool and refuses the call, so the last tool of the page was found.
    assert!(
        report.lesson["unjudged"][0]
            .as_str()
            .unwrap()
            .contains("-32602")
    );
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "slow"]
fn a_reply_of_a_million_small_objects_fits_in_300_mb() {
    let call = ["--call-once", CALL[1], CALL[2]];
    let check = command(&[&call[..], &["--", ONE_FAULT, "stdio", "small-objects"]].concat());
    let limited = ["sh", "-c", "ulimit -d 300000; exec \"$@\"", "sh"];
    let output = started_by(&limited, &check).output().unwrap();
    assert_eq!(output.status.code(), Some(2), "{output:?}");
    assert!(String::from_utf8_lossy(&output.stderr).contains("300000 objects"));
}

#[test]
#[ignore = "slow"]
fn a_flood_of_pings_from_a_server_that_reads_nothing_comes_to_an_end() {
    // It refuses server/discover, so that its pings come in a revision where they are answered.
    // Their long ids soon fill its input with our replies.
    let script = r#"read first
        case "$first" in *discover*) echo '{"jsonrpc":"2.0","id":1,"error":{"code":-32601,"message":"no"}}'; exit;; esac
        exec yes '{"jsonrpc":"2.0","id":"'"$(printf %060d 1)"'","method":"ping"}'"#;
    let words = ["--timeout", "12", "--", "sh", "-c", script];
    let mut check = ChildProcess::spawn(command(&words)).unwrap();
    let status = check.exit_status(Instant::now() + HANG_LIMIT);
    assert_eq!(status.and_then(|status| status.code()), Some(1));
}

#[test]
#[cfg(target_os = "linux")]
fn an_interrupt_ends_a_child_in_a_session_of_its_own() {
    for signal in ["INT", "TERM", "HUP"] {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("id");
        let script = r#"setsid sh -c 'echo $$ >"$0"; exec sleep 200' "$0" & sleep 200"#;
        let check = command(&[
            "--timeout",
            "200",
            "--",
            "sh",
            "-c",
            script,
            file.to_str().unwrap(),
        ]);
        // A test that runs in the background starts with SIGINT ignored.
        let mut check =
            ChildProcess::spawn(started_by(&["env", "--default-signal"], &check)).unwrap();
        let deadline = Instant::now() + HANG_LIMIT;
        let detached = loop {
            match fs::read_to_string(&file).unwrap_or_default().trim().parse() {
                Ok(id) => break id,
                Err(_) => assert!(Instant::now() < deadline, "the server never started"),
            }
            std::thread::sleep(Duration::from_millis(20));
        };
        assert!(is_running(detached));
        let kill = format!("kill -s {signal} {}", check.id());
        Command::new("sh").args(["-c", &kill]).status().unwrap();
        let status = check.exit_status(deadline).unwrap();
        assert_eq!(status.code(), None, "{signal} must end it as a signal does");
        assert!(check.read(deadline).is_err(), "{signal} left a report");
        assert!(!is_running(detached), "{signal}");
    }
}
