//! `check protocol`, against scripted servers and real ones.

mod faults;
mod limits;
mod real;
mod safety;
#[path = "../sdk/command.rs"]
mod sdk;
mod verdicts;

use mcp_lab::process::ChildProcess;
use serde_json::Value;
use std::path::PathBuf;
use std::process::{Command, Output};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

const ONE_FAULT: &str = env!("CARGO_BIN_EXE_one-fault-server");

fn built(name: &str) -> PathBuf {
    mcp_lab::cargo::program(xtask::root(), name).unwrap()
}

const CALL: [&str; 3] = ["--call", "echo", r#"{"text": "hé"}"#];

/// From a folder that holds no course.
fn command(words: &[&str]) -> Command {
    static CHECK: LazyLock<PathBuf> = LazyLock::new(|| built("check"));
    let mut check = Command::new(&*CHECK);
    check.arg("protocol").args(words).current_dir("/");
    check
}

fn check(words: &[&str]) -> Output {
    command(words).output().unwrap()
}

fn judged(transport: &str, fault: &str, options: &[&str]) -> Report {
    let options = [&["--timeout", "8"], options].concat();
    if transport == "stdio" {
        return Report::of(&[&options[..], &["--", ONE_FAULT, "stdio", fault]].concat());
    }
    let (_server, address) = on_http(fault);
    Report::of(&[&options[..], &["--url", &address]].concat())
}

struct Report {
    status: Option<i32>,
    lesson: Value,
}

impl Report {
    fn of(words: &[&str]) -> Report {
        let output = check(&[&["--json"], words].concat());
        let report = serde_json::from_slice::<Value>(&output.stdout);
        let lesson =
            report.unwrap_or_else(|_| panic!("{words:?}: {output:?}"))["lessons"][0].take();
        Report {
            status: output.status.code(),
            lesson,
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
fn listening(command: Command) -> (ChildProcess, String) {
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
    listening(server)
}

/// Most of each run is spent waiting.
fn side_by_side<T: Send>(jobs: Vec<T>, work: impl Fn(T) + Sync) {
    let jobs = Mutex::new(jobs);
    let next = || jobs.lock().unwrap().pop();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| std::iter::from_fn(next).for_each(&work));
        }
    });
}
