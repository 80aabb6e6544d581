//! From a changed file to its verdict, with `check` built as a learner builds it.

use super::{Figure, median_ms};
use crate::root;
use anyhow::{Result, ensure};
use grader::compile::needed_items;
use grader::{Grader, Kit, Submission};
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub const RUNS: usize = 21;

pub fn program(kit: &Kit, name: &str) -> Result<PathBuf> {
    Ok(mcp_lab::cargo::program(&kit.root, name)?)
}

pub fn timed(command: &mut Command) -> Result<Duration> {
    let started = Instant::now();
    testkit::run(command.stdout(Stdio::null()))?;
    Ok(started.elapsed())
}

pub fn time() -> Result<Vec<Figure>> {
    let Grader { kit, toolchain, .. } = Grader::new(Kit::at(root())?)?;
    let check = program(&kit, "check")?;
    let scratch = kit.scratch()?;
    let mut figures = Vec::new();
    for lesson in kit
        .course
        .lessons
        .iter()
        .filter(|lesson| lesson.package().is_none())
    {
        let worked = kit.root.join(&lesson.worked);
        let names: Vec<&str> = lesson.exercises.iter().map(|e| e.name.as_str()).collect();
        let submission = Submission::read(&worked, &lesson.worked)?;
        let mut bare: String = needed_items(&submission, &names)
            .iter()
            .map(|item| format!("{}\n", item.code))
            .collect();
        // Without a use, rustc would generate no code for the functions.
        bare += "fn main() {";
        for exercise in &lesson.exercises {
            bare += &format!("std::hint::black_box({} as *const ());", exercise.name);
        }
        bare += "}";
        let changed = scratch.path().join(worked.file_name().unwrap_or_default());
        let mut ours = Vec::new();
        let mut theirs = Vec::new();
        for run in 0..RUNS {
            fs::write(&changed, fs::read_to_string(&worked)? + &"\n".repeat(run))?;
            fs::write(scratch.path().join("bare.rs"), &bare)?;
            ours.push(timed(
                Command::new(&check)
                    .args([&lesson.id, "--from"])
                    .arg(&changed)
                    .current_dir(root()),
            )?);
            let mut rustc = toolchain.command(&["mcp_lab", "serde_json"], scratch.path())?;
            theirs.push(timed(rustc.args(["bare.rs", "-Awarnings"]))?);
        }
        figures.push(Figure {
            what: format!("{}: changed file to verdict", lesson.title),
            ours: median_ms(ours),
            peer: "bare `rustc`",
            theirs: median_ms(theirs),
            unit: "ms",
            at_most: 1.0,
        });
    }
    Ok(figures)
}

/// Sampled from `/proc`, since the system's own totals for a child include the compiler.
pub fn peak_kilobytes_of(process: u32) -> Option<f64> {
    let about = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let peak = about.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    peak.split_whitespace().next()?.parse().ok()
}

pub fn memory() -> Result<Vec<Figure>> {
    let mut check = Command::new(program(&Kit::at(root())?, "check")?);
    check
        .args(["all", "--solutions", "--holdouts"])
        .current_dir(root());
    let mut check = check.stdout(Stdio::null()).spawn()?;
    let mut peak_kilobytes = 0.0_f64;
    let status = loop {
        peak_kilobytes = peak_kilobytes_of(check.id()).unwrap_or(peak_kilobytes);
        match check.try_wait()? {
            Some(status) => break status,
            None => std::thread::sleep(Duration::from_millis(1)),
        }
    };
    ensure!(status.success(), "the reference answers did not pass");
    ensure!(peak_kilobytes > 0.0, "measuring memory needs Linux");
    Ok(vec![Figure {
        what: "peak memory of `check all --solutions --holdouts`".into(),
        ours: peak_kilobytes / 1024.0,
        peer: "the budget",
        theirs: 50.0,
        unit: "MB",
        at_most: 1.0,
    }])
}
