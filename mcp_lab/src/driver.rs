//! For a lesson's driver: checks that put a learner's function to work, or talk to their program.
//!
//! A driver is a small program whose `main` calls [`run`]. It reaches the learner's code only
//! through the grader, which starts that code, confines it and ends it. So nothing that the code
//! prints or exits with can make a pass. Standard output belongs to the grader: use `eprintln!`.

mod deadline;

use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::ipc::driver::{Broken, Order, Request};
pub use crate::ipc::driver::{Failure, Line, Ports, Status};
use crate::ipc::{self, Message};
use crate::process::{Closing, PipeError};
use crate::transport::Transport;
pub use deadline::Deadline;

static SEED: AtomicU64 = AtomicU64::new(0);
static SALT: OnceLock<u64> = OnceLock::new();

/// A line of the report, and the function that decides it.
pub type Check = (&'static str, fn() -> Result<(), Failure>);

/// The whole of a driver's `main`.
pub fn run(checks: &[Check]) {
    run_with_notes(checks, |_| Vec::new());
}

/// As [`run`], for a driver that several exercises share. Each check comes with its exercise's name.
pub fn run_stages(stages: &[(&str, Check)]) {
    let exercise = std::env::args().nth(1).unwrap_or_default();
    let own = stages.iter().filter(|(name, _)| *name == exercise);
    run(&own.map(|(_, check)| *check).collect::<Vec<_>>());
}

/// As [`run`]. After the checks, `notes` is told whether all passed, and may add to the report.
pub fn run_with_notes(checks: &[Check], notes: fn(bool) -> Vec<String>) {
    while let Ok(Some(order)) = ipc::receive() {
        let (texts, failure) = match order {
            Order::List => (checks.iter().map(|check| check.0.into()).collect(), None),
            Order::Remark { is_complete } => (notes(is_complete), None),
            Order::Run { check, seed } => {
                SEED.store(seed, Relaxed);
                (Vec::new(), checks[check].1().err())
            }
        };
        ipc::send(&Request::Done { texts, failure }).expect("the grader listens");
    }
}

/// The number after `--seed`, for a driver that varies its inputs. [`hide`] changes it.
pub fn seed() -> u64 {
    SEED.load(Relaxed) ^ SALT.get().unwrap_or(&0)
}

/// A holdouts' driver calls this first, to run the visible driver's checks on other inputs.
pub fn hide(salt: u64) {
    SALT.get_or_init(|| salt);
}

/// Whether [`hide`] was called. A check may then try more inputs, and must give none away in a hint.
pub fn is_hidden() -> bool {
    SALT.get().is_some()
}

/// A scratch folder that the learner's program can read and write, in a sandbox too.
pub fn folder() -> PathBuf {
    ask::<String>(&Request::Folder).into()
}

/// Calls the exercise's function with a JSON list of arguments. If it crashes or loops, the result
/// is `None`, and whatever failure the check then returns is reported as that crash.
pub fn call<T: Message>(arguments: Value) -> Option<T> {
    let arguments = arguments.as_array().expect("a list of arguments").clone();
    let returned: Option<Value> = ask(&Request::Call(arguments));
    Some(T::from_json(&returned?).expect("the type in the function's signature"))
}

/// Fails the check under `rule` unless the condition holds.
pub fn require(holds: bool, rule: &str, hint: &str) -> Result<(), Failure> {
    if holds {
        Ok(())
    } else {
        Err(Failure::wrong(rule, hint))
    }
}

/// Whether an error's line is Python's or Node's way to say `todo!()`.
pub fn is_placeholder(error: &str) -> bool {
    error.starts_with("NotImplementedError")
        || error.to_lowercase().starts_with("error: not implemented")
}

/// The learner's program, running. It is a [`Transport`], so a client can be put over it.
pub struct Program {
    id: u32,
}

impl Program {
    /// Starts it afresh, with these further arguments and variables.
    pub fn start(arguments: &[&str], environment: &[(&str, &str)]) -> Result<Program, Failure> {
        Program::start_with_ports(arguments, environment, Ports::NONE)
    }

    /// As [`Program::start`], for a lesson with `network = true`. Such a program need not watch its
    /// stdin, so closing or dropping it kills it at once.
    pub fn start_with_ports(
        arguments: &[&str],
        environment: &[(&str, &str)],
        ports: Ports,
    ) -> Result<Program, Failure> {
        let started: Result<u32, String> = ask(&Request::Start {
            arguments: arguments.iter().map(|word| word.to_string()).collect(),
            environment: environment
                .iter()
                .map(|&(name, value)| (name.into(), value.into()))
                .collect(),
            ports,
        });
        let failure =
            |why| Failure::new(Status::Crashed, "runs", format!("cannot start it: {why}"));
        started.map(|id| Program { id }).map_err(failure)
    }

    /// Ends its stdin. What it writes can still be read.
    pub fn close_input(&mut self) {
        ask::<bool>(&Request::CloseInput(self.id));
    }

    /// Ends it and all that it started, with no warning. Its stderr can still be read.
    pub fn kill(&mut self) {
        ask::<bool>(&Request::Kill(self.id));
    }

    /// A time limit for something that it should do, such as to answer on a socket.
    pub fn deadline(&self, time: Duration) -> Deadline {
        Deadline::new(Some(self.id), time)
    }

    /// `None` while it runs, and -1 if a signal ended it.
    pub fn exit_status(&self) -> Option<i32> {
        ask(&Request::ExitStatus(self.id))
    }

    /// The failure for a program that has stopped too soon, from what it said on stderr.
    pub fn crash(&self, what_happened: &str) -> Failure {
        let stderr = self.stderr();
        let lines: Vec<_> = stderr
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .collect();
        let panic = lines
            .windows(2)
            .rev()
            .find_map(|pair| Some((pair[0].split_once(" panicked at ")?.1, pair[1])));
        let (status, hint) = match (panic, lines.last()) {
            (Some((place, said)), _) => {
                match (place.trim_end_matches(':'), crate::rules::placeholder(said)) {
                    (place, Some(_)) => (Status::NotWritten, format!("not written yet ({place})")),
                    (place, None) => (
                        Status::Crashed,
                        format!("{what_happened}. It panicked at {place}: {said}"),
                    ),
                }
            }
            (None, Some(_)) => {
                // Node prints its stack, and more, after the error.
                let error = lines
                    .iter()
                    .rev()
                    .take(20)
                    .find(|line| line.contains("Error"));
                let said = error.or(lines.last()).unwrap_or(&"");
                if is_placeholder(said) {
                    (Status::NotWritten, "not written yet".into())
                } else {
                    let hint = format!("{what_happened}. On stderr it said: {said}");
                    (Status::Crashed, hint)
                }
            }
            (None, None) => (Status::Crashed, what_happened.into()),
        };
        Failure::new(status, "runs", hint)
    }
}

impl Transport for Program {
    fn write_all(&mut self, bytes: &[u8], deadline: Instant) -> Result<(), PipeError> {
        let program = self.id;
        let bytes = bytes.into();
        let millis = millis_until(deadline);
        ask::<Result<_, Broken>>(&Request::Write {
            program,
            bytes,
            millis,
        })
        .map_err(pipe_error)
    }

    fn read(&mut self, deadline: Instant) -> Result<Vec<u8>, PipeError> {
        let program = self.id;
        let millis = millis_until(deadline);
        ask::<Result<_, Broken>>(&Request::Read { program, millis }).map_err(pipe_error)
    }

    fn stderr(&self) -> String {
        ask(&Request::Stderr(self.id))
    }

    fn id(&self) -> u32 {
        self.id
    }

    fn close(&mut self) -> Closing {
        Closing {
            steps: ask(&Request::Close(self.id)),
        }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        self.close();
    }
}

impl Failure {
    /// A failure of any kind.
    pub fn new(status: Status, rule: &str, hint: impl Into<String>) -> Failure {
        Failure {
            status,
            rule: rule.into(),
            hint: hint.into(),
            lines: Vec::new(),
        }
    }

    /// Adds the messages that show the failure.
    pub fn shown_by(self, lines: &[Line]) -> Failure {
        Failure {
            lines: lines.into(),
            ..self
        }
    }

    /// The usual failure: the code ran, and broke `rule`.
    pub fn wrong(rule: &str, hint: impl Into<String>) -> Failure {
        Failure::new(Status::Wrong, rule, hint)
    }
}

fn ask<T: Message>(request: &Request) -> T {
    let answer = ipc::send(request).and_then(|()| ipc::receive());
    // If the grader has gone, there is nobody to report to.
    answer
        .ok()
        .flatten()
        .unwrap_or_else(|| std::process::exit(2))
}

/// Rounds up, so that the deadline has passed when the grader says that it has.
fn millis_until(deadline: Instant) -> u64 {
    deadline
        .saturating_duration_since(Instant::now())
        .as_millis() as u64
        + 1
}

fn pipe_error(broken: Broken) -> PipeError {
    match broken {
        Broken::Deadline => PipeError::Deadline,
        Broken::Closed => PipeError::Closed,
    }
}
