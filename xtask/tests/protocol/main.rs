//! Tests `check protocol` against scripted servers and real ones.
//!
//! The scripted server is `one-fault-server`, in `server/`. It is told the name of one fault, and
//! keeps every other rule. This file has the helpers that start it and read the report.

mod faults;
mod gate;
mod limits;
mod real;
mod remote;
mod safety;
#[path = "../sdk/command.rs"]
mod sdk;
mod verdicts;

use mcp_lab::process::ChildProcess;
use serde_json::{Value, json};
use std::path::PathBuf;
use std::process::{Command, Output};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

const THREADS: usize = 6;
const ONE_FAULT: &str = env!("CARGO_BIN_EXE_one-fault-server");

fn built(name: &str) -> PathBuf {
    mcp_lab::cargo::program(xtask::root(), name).unwrap()
}

const CALL: [&str; 3] = ["--call", "echo", r#"{"text": "hé"}"#];
const ANSWERS: [&str; 2] = [
    "--expect",
    concat!(env!("CARGO_MANIFEST_DIR"), "/tests/protocol/answers.toml"),
];
const TOKEN: [&str; 2] = ["--header", "Authorization: Bearer good-token"];
const MODERN_ONLY: [&str; 2] = ["--revision", "2026-07-28"];

/// `check protocol`, run from a folder that holds no course.
fn command(words: &[&str]) -> Command {
    static CHECK: LazyLock<PathBuf> = LazyLock::new(|| built("check"));
    let mut check = Command::new(&*CHECK);
    check.arg("protocol").args(words).current_dir("/");
    check
}

fn check(words: &[&str]) -> Output {
    command(words).output().unwrap()
}

/// Judges the scripted server that has this fault.
fn judge_scripted(transport: &str, fault: &str, options: &[&str]) -> Report {
    let mut check = command(&["--json", "--timeout", "8"]);
    check.args(options);
    replay_cargo(&mut check);
    if transport == "stdio" {
        return Report::from_command(check.args(["--", ONE_FAULT, "stdio", fault]));
    }
    let (_server, address) = on_http(fault);
    Report::from_command(check.args(["--url", &address]))
}

/// On each run, `check` asks cargo whether its helper programs are up to date. Hundreds of runs
/// would queue for cargo's lock, so cargo is asked once, and the scripted server repeats its answer.
/// The tests that use `Report::of` or `check` still go through the real cargo.
fn replay_cargo(check: &mut Command) {
    static ANSWER: LazyLock<String> = LazyLock::new(|| {
        let line = |name| json!({"target": {"name": name}, "executable": built(name)});
        format!("{}\n{}", line("http-request"), line("schema-check"))
    });
    check.env("CARGO", ONE_FAULT).env("CARGO_ANSWER", &*ANSWER);
}

struct Report {
    status: Option<i32>,
    lesson: Value,
}

impl Report {
    fn of(words: &[&str]) -> Report {
        Report::from_command(command(&["--json"]).args(words))
    }

    fn from_command(check: &mut Command) -> Report {
        let output = check.output().unwrap();
        let mut report: Value = serde_json::from_slice(&output.stdout)
            .unwrap_or_else(|_| panic!("{check:?}: {output:?}"));
        Report {
            status: output.status.code(),
            lesson: report["lessons"][0].take(),
        }
    }

    fn checks(&self, status: &str) -> impl Iterator<Item = &Value> {
        let all = self.lesson["checks"].as_array().unwrap().iter();
        all.filter(move |check| check["status"] == status)
    }

    fn rules(&self, status: &str) -> Vec<&str> {
        self.checks(status)
            .map(|check| check["rule"].as_str().unwrap())
            .collect()
    }

    fn assert_passes(&self, what: &str) {
        let failures: Vec<_> = self.checks("wrong").collect();
        assert!(
            failures.is_empty() && self.status == Some(0),
            "{what}: {failures:#?} {}",
            self.lesson["notes"]
        );
    }
}

/// Starts a server that prints its address, on stdout or on stderr.
fn start_http_server(command: Command) -> (ChildProcess, String) {
    let mut server = ChildProcess::spawn(command).unwrap();
    let mut said = String::new();
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        let bytes = server.read(Instant::now() + Duration::from_millis(10));
        said += &String::from_utf8_lossy(&bytes.unwrap_or_default());
        let all = said.clone() + &server.stderr();
        match all
            .split_whitespace()
            .find(|word| word.starts_with("http://") && word.ends_with("/mcp"))
        {
            Some(address) => return (server, address.into()),
            None => assert!(Instant::now() < deadline, "no address in {all}"),
        }
    }
}

fn on_http(fault: &str) -> (ChildProcess, String) {
    let mut server = Command::new(ONE_FAULT);
    server.args(["http", fault]);
    start_http_server(server)
}

/// Runs several jobs at once, because most of each run is spent waiting. They start in order, so
/// put a job with a long wait early.
fn in_parallel<T: Send>(jobs: Vec<T>, work: impl Fn(T) + Sync) {
    let jobs = Mutex::new(jobs.into_iter());
    let next_job = || jobs.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..THREADS {
            scope.spawn(|| {
                while let Some(job) = next_job() {
                    work(job);
                }
            });
        }
    });
}
