//! Children end, however their parent does.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs, io, thread};

use mcp_lab::client::{Client, ClientError, Step};
use mcp_lab::process::{ChildProcess, PipeError, is_running};
use mcp_lab::rules::Supplied;

use crate::support::*;

/// Set when a test runs in a process of its own; it holds the path of a log.
const ALONE: &str = "MCP_LAB_TEST_ALONE";

/// Runs the calling test again, in a new process.
fn this_test_alone(lab: &Lab) -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", thread::current().name().unwrap()]);
    command.env(ALONE, lab.path("")).stdout(Stdio::null());
    command
}

/// A script that prints a pid, and that pid.
fn spawn_and_read_pid(script: &str) -> (ChildProcess, u32) {
    let mut child = ChildProcess::spawn(shell(script)).unwrap();
    let line = String::from_utf8(child.read(Instant::now() + AMPLE).unwrap()).unwrap();
    (child, line.trim().parse().unwrap())
}

#[test]
fn a_child_that_has_left_needs_no_signal() {
    let (mut child, pid) = spawn_and_read_pid("echo $$");
    assert_eq!(child.id(), pid);
    // Nobody has collected it yet, so it is a zombie.
    eventually("the child ended", || !is_running(pid));
    assert_eq!(child.close().steps, ["closed the server's input"]);
    assert!(matches!(
        child.read(Instant::now() + AMPLE),
        Err(PipeError::Closed)
    ));
    assert!(is_running(std::process::id()) && !is_running(0) && !is_running(u32::MAX));
}

#[test]
fn a_grandchild_is_ended_though_its_parent_left_quietly() {
    let (mut child, grandchild) = spawn_and_read_pid("sleep 600 & echo $!");
    eventually("the child ended", || !is_running(child.id()));
    assert!(is_running(grandchild));
    assert!(child.close().steps[1].contains("SIGTERM"));
    assert!(!is_running(grandchild));
}

#[test]
#[ignore = "slow"]
fn dropping_closes() {
    let lab = Lab::new();
    let server = connect(lab.server("lingering"), Supplied).server_id();
    assert!(!is_running(server) && !is_running(lab.grandchild()));
}

#[test]
fn writing_stops_at_the_deadline_only_when_the_pipe_is_full() {
    let (mut child, _) = spawn_and_read_pid("echo $$; exec sleep 600");
    child.write_all(b"fits\n", Instant::now() - BRIEF).unwrap();
    let written = child.write_all(&vec![0; 8 << 20], Instant::now() + BRIEF);
    assert!(matches!(written, Err(PipeError::Deadline)));
}

#[test]
fn writing_to_a_dead_child_is_an_error_even_where_sigpipe_kills() {
    if env::var_os(ALONE).is_none() {
        return assert!(this_test_alone(&Lab::new()).status().unwrap().success());
    }
    // SAFETY: this restores the default action, and installs no handler.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
    let (mut child, pid) = spawn_and_read_pid("echo $$");
    eventually("the child ended", || !is_running(pid));
    let written = child.write_all(b"hello\n", Instant::now() + AMPLE);
    assert!(matches!(written, Err(PipeError::Closed)));
}

#[test]
fn nothing_outlives_a_killed_parent() {
    if let Ok(log) = env::var(ALONE) {
        let mut server = Command::new(env!("CARGO_BIN_EXE_teaching_server"));
        server.args(["--mode", "lingering", "--log", &log]);
        let client = connect(server, Supplied);
        fs::write(log + ".server", client.server_id().to_string()).unwrap();
        // Waits here to be killed.
        io::stdin().read_line(&mut String::new()).unwrap();
        return;
    }
    for kill in [libc::kill, libc::killpg] {
        let lab = Lab::new();
        let mut parent = this_test_alone(&lab)
            .stdin(Stdio::piped())
            .process_group(0)
            .spawn()
            .unwrap();
        let server = || fs::read_to_string(lab.path(".server")).ok()?.parse().ok();
        eventually("the parent connected", || server().is_some());
        let pids = [server().unwrap(), lab.grandchild()];
        assert_eq!(pids.map(is_running), [true, true]);
        // SAFETY: two integers; the process is our own child, in a group of its own.
        unsafe { kill(parent.id().cast_signed(), libc::SIGKILL) };
        assert_eq!(parent.wait().unwrap().code(), None);
        eventually("both ended", || pids.map(is_running) == [false, false]);
    }
}

/// A notebook can keep a variable between cells only if its type allows this.
const _: fn() = || {
    fn keepable<T: Send + 'static>() {}
    keepable::<(Client, ClientError, Step, ChildProcess, PipeError)>();
};
