//! Each kind of verdict, and what is left running afterwards.

use crate::computer::{Desk, GUARD, Running, command, guard_starting_with, run};
use grader::Status;
use std::io::{ErrorKind, Read};
use std::net::{TcpListener, TcpStream};
use std::time::Duration;

/// A guard's first line, its verdict, and words that the verdict must have.
const VERDICTS: [(&str, Status, &str); 13] = [
    ("eprintln!(\"é\");", Status::Passed, ""),
    ("return Err(String::new());", Status::Wrong, ""),
    ("todo!();", Status::NotWritten, "guard.rs, line 4"),
    (
        "let count: u8 = name;",
        Status::DoesNotCompile,
        "mismatched types",
    ),
    ("panic!(\"é\");", Status::Crashed, "é (guard.rs, line 4)"),
    (
        "json!(3)[\"key\"] = json!(1);",
        Status::Crashed,
        "cannot access key",
    ),
    ("std::process::exit(0);", Status::Crashed, "exit"),
    ("std::process::abort();", Status::Crashed, "abort"),
    (
        "fn down(n: u64) -> u64 { let pad = [n; 999]; down(pad[0] + 1) + 1 } down(0);",
        Status::Crashed,
        "stack overflow",
    ),
    (
        "let mut all = Vec::new(); loop { all.push(vec![1_u8; 1 << 20]); }",
        Status::Crashed,
        "256 MB",
    ),
    (
        "loop { println!(\"{:999}\", 1); }",
        Status::Crashed,
        "1 MB printed",
    ),
    ("loop {}", Status::TimedOut, "timed out"),
    (
        "std::thread::sleep(std::time::Duration::MAX);",
        Status::TimedOut,
        "timed out",
    ),
];

#[test]
#[ignore = "needs Windows or Wine"]
fn each_kind_of_verdict() {
    let desk = Desk::new();
    let mut faults = String::new();
    for (line, status, words) in VERDICTS {
        let report = desk.save(GUARD, guard_starting_with(line)).report("20");
        let first = &report.checks[0];
        if first.status != status || !first.message.contains(words) {
            faults += &format!("{line}\n  {:?}: {}\n", first.status, first.message);
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

/// Grades a guard that starts a program of its own, and then goes on with `next`. That program
/// holds the connection which this returns, and the connection closes only when the program ends.
fn grade_with_grandchild(desk: &Desk, next: &str) -> (Running, TcpStream) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let script = format!("require('net').connect({port}, '127.0.0.1', () => console.log())");
    let node = run(command("node").args(["-p", "process.execPath"])).expect(0, "node.exe");
    let node = node.stdout.trim();
    let start = format!(
        "static ONCE: std::sync::Once = std::sync::Once::new();
        ONCE.call_once(|| {{
            let mut node = std::process::Command::new({node:?});
            node.args([\"-e\", {script:?}]).stdout(std::process::Stdio::piped());
            let mut stdout = node.spawn().unwrap().stdout.unwrap();
            std::io::Read::read_exact(&mut stdout, &mut [0]).unwrap();
        }}); {next}"
    );
    desk.save(GUARD, guard_starting_with(&start));
    let mut check = Running::start(&mut desk.command("check", "20"));
    listener.set_nonblocking(true).unwrap();
    let (connection, _) = check.wait_until(|_| listener.accept().ok());
    (check, connection)
}

#[test]
#[ignore = "needs Windows or Wine"]
fn no_process_is_left_behind() {
    let desk = Desk::new();
    for (next, is_check_killed) in [("", false), ("loop {}", false), ("loop {}", true)] {
        let (check, mut connection) = grade_with_grandchild(&desk, next);
        if is_check_killed {
            drop(check);
        } else {
            check.finish();
        }
        connection.set_nonblocking(false).unwrap();
        connection
            .set_read_timeout(Some(Duration::from_secs(30)))
            .unwrap();
        let read = connection.read(&mut [0]).map_err(|error| error.kind());
        let has_ended = matches!(read, Ok(0) | Err(ErrorKind::ConnectionReset));
        assert!(has_ended, "`{next}`, killed: {is_check_killed}: {read:?}");
    }
}
