//! Runs a list of jobs, one on each processor, and reports how long each took.

use anyhow::{Result, ensure};
use grader::parallel::parallel_map;
use std::io::{self, Seek};
use std::process::{Command, Stdio};
use std::time::Instant;

/// One step of `cargo xtask test`, or one part of a step.
pub struct Job {
    pub step: &'static str,
    title: String,
    work: Box<dyn FnOnce() -> Result<()> + Send>,
}

impl Job {
    pub fn function(step: &'static str, work: fn() -> Result<()>) -> Job {
        Job {
            step,
            title: step.to_string(),
            work: Box::new(work),
        }
    }

    pub fn command(step: &'static str, part: &str, command: Command) -> Job {
        Job {
            step,
            title: format!("{step} ({part})"),
            work: Box::new(|| run_then_print(command)),
        }
    }
}

/// Starts the jobs in order. One that fails does not stop the others, and the error names them all.
pub fn run(jobs: Vec<Job>) -> Result<()> {
    let failed = parallel_map(jobs, |Job { title, work, .. }| {
        println!("== {title}");
        let started = Instant::now();
        match work() {
            Ok(()) => {
                println!("== {title}: ok, {} s", started.elapsed().as_secs());
                None
            }
            Err(error) => {
                println!("== {title}: FAILED: {error:#}");
                Some(title)
            }
        }
    });
    let failed: Vec<_> = failed.into_iter().flatten().collect();
    ensure!(
        failed.is_empty(),
        "these steps failed: {}. Their output is above. `cargo xtask test STEP` runs one step again",
        failed.join(", ")
    );
    Ok(())
}

/// Holds the command's output back until it ends, so that two commands' lines are not mixed.
fn run_then_print(mut command: Command) -> Result<()> {
    // A pipe would stay open for as long as any process that a test left behind.
    let mut log = tempfile::tempfile()?;
    command.stdin(Stdio::null());
    command.stdout(log.try_clone()?).stderr(log.try_clone()?);
    let outcome = testkit::run(&mut command);
    log.rewind()?;
    io::copy(&mut log, &mut io::stdout().lock())?;
    outcome
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_job_runs_and_the_error_names_those_that_failed() {
        let jobs = vec![
            Job::command("first", "part", Command::new("false")),
            Job::command("second", "part", Command::new("true")),
            Job::function("third", || anyhow::bail!("no")),
        ];
        let error = run(jobs).unwrap_err().to_string();
        assert!(error.contains("first (part)"), "{error}");
        assert!(error.contains("third"), "{error}");
        assert!(!error.contains("second"), "{error}");
    }
}
