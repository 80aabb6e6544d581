//! The line to `check companion`, which grades, keeps records, and runs the learner's functions.

use crate::cargo::Build;
use crate::prelude::{Value, json};
use crate::process::ChildProcess;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

/// The first answer may have to wait for libraries to be built.
const PATIENCE: Duration = Duration::from_secs(600);

#[derive(Clone)]
pub(super) struct Companion(Arc<Mutex<ChildProcess>>);

impl Companion {
    pub fn start(command: Command) -> Result<Companion, String> {
        let child = ChildProcess::spawn(command)
            .map_err(|error| format!("cannot start `check`: {error}"))?;
        Ok(Companion(Arc::new(Mutex::new(child))))
    }

    pub fn ask(&self, request: Value) -> Result<Value, String> {
        let mut child = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let deadline = Instant::now() + PATIENCE;
        let mut line = Vec::new();
        let mut progress = child.write_all(format!("{request}\n").as_bytes(), deadline);
        while progress.is_ok() && !line.ends_with(b"\n") {
            progress = child.read(deadline).map(|bytes| line.extend(bytes));
        }
        if progress.is_err() {
            child.close();
            return Err(format!(
                "the grader has stopped, so run the first cell again. {}",
                child.stderr().trim()
            ));
        }
        let mut reply: Value = serde_json::from_slice(&line).map_err(|error| error.to_string())?;
        match reply["error"].as_str() {
            Some(error) => Err(error.into()),
            None => Ok(reply["ok"].take()),
        }
    }

    /// Adds to the attempt's evidence. A cell's result is still worth showing if that fails.
    pub fn record(&self, event: Value) {
        self.tell(json!({"ask": "record", "event": event}));
    }

    /// Notes a call that a stage may ask for, by its name in `course.toml`.
    pub fn ran(&self, call: &str) {
        self.tell(json!({"ask": "ran", "call": call}));
    }

    fn tell(&self, request: Value) {
        if let Err(error) = self.ask(request) {
            eprintln!("This step was not recorded: {error}");
        }
    }
}

/// Has cargo bring `check` and `teaching_server` up to date, and returns their paths.
pub(super) fn build_programs(kit: &Path) -> std::io::Result<[PathBuf; 2]> {
    let build = Build::run(kit, &["--bin", "check", "--bin", "teaching_server"])?;
    Ok([build.program("check")?, build.program("teaching_server")?])
}
