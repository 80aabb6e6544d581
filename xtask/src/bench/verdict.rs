//! The time from a changed file to its verdict, and the peak memory of `check`. Both use `check` as
//! a learner builds it, without optimisation.

use super::{Figure, median_ms};
use crate::root;
use anyhow::{Result, ensure};
use grader::compile::needed_items;
use grader::course::Lesson;
use grader::starters::{Edition, LessonSource};
use grader::{Grader, Kit, Submission};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub const RUNS: usize = 21;

/// Builds one of the kit's programs, and returns its path.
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
        // The functions must be used, or rustc would generate no code for them.
        bare += "fn main() {";
        for exercise in &lesson.exercises {
            bare += &format!("std::hint::black_box({} as *const ());", exercise.name);
        }
        bare += "}";
        let changed = scratch.path().join(worked.file_name().unwrap_or_default());
        // A worked notebook also has dozens of examples, which are timed apart from the verdict.
        let text = if lesson.is_notebook() {
            LessonSource::read(&kit.reader(), lesson)?.notebook(Edition::Solved)
        } else {
            fs::read_to_string(&worked)?
        };
        let mut ours = Vec::new();
        let mut theirs = Vec::new();
        for run in 0..RUNS {
            fs::write(&changed, text.clone() + &"\n".repeat(run))?;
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
            at_most: 0.9,
        });
        figures.push(examples(&check, lesson)?);
    }
    Ok(figures)
}

/// Scores the worked examples, and grades the reference answers, in turn.
fn examples(check: &Path, lesson: &Lesson) -> Result<Figure> {
    let run = |command: &[&str]| {
        let mut check = Command::new(check);
        timed(
            check
                .args(command)
                .args([&lesson.id, "--solutions"])
                .current_dir(root()),
        )
    };
    // The first run compiles the known answers, and the target is for the runs after it.
    run(&["examples"])?;
    let mut ours = Vec::new();
    let mut theirs = Vec::new();
    for _ in 0..RUNS {
        ours.push(run(&["examples"])?);
        theirs.push(run(&[])?);
    }
    Ok(Figure {
        what: format!("{}: scoring the worked examples", lesson.title),
        ours: median_ms(ours),
        peer: "`check LESSON`",
        theirs: median_ms(theirs),
        unit: "ms",
        at_most: 3.0,
    })
}

/// Grades the worked Rust answers of Server and of the lessons on HTTP, in turn.
pub fn programs() -> Result<Vec<Figure>> {
    const LESSONS: [&str; 3] = ["server", "remote", "sign-in"];
    // Each of these verdicts takes seconds.
    const RUNS: usize = 5;
    let check = program(&Kit::at(root())?, "check")?;
    let run = |lesson: &str| {
        let mut check = Command::new(&check);
        timed(check.args([lesson, "--solutions"]).current_dir(root()))
    };
    // The first run of a lesson builds its driver and its crates, and the target is for later runs.
    for lesson in LESSONS {
        run(lesson)?;
    }
    let mut times = LESSONS.map(|_| Vec::new());
    for _ in 0..RUNS {
        for (lesson, times) in LESSONS.iter().zip(&mut times) {
            times.push(run(lesson)?);
        }
    }
    let [server, others @ ..] = times.map(median_ms);
    let figures = LESSONS[1..].iter().zip(others);
    let figures = figures.map(|(lesson, ours)| Figure {
        what: format!("`check {lesson}` on the worked Rust answer"),
        ours,
        peer: "`check server`",
        theirs: server,
        unit: "ms",
        at_most: 1.5,
    });
    Ok(figures.collect())
}

/// Reads a running process's peak memory. The totals that `wait` gives would include the compiler.
pub fn peak_kilobytes_of(process: u32) -> Option<f64> {
    let about = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let peak = about.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    peak.split_whitespace().next()?.parse().ok()
}

/// The first run has to generate the holdouts, and the second reads them from the disk.
pub fn memory() -> Result<Vec<Figure>> {
    let kit = Kit::at(root())?;
    let check = program(&kit, "check")?;
    fs::remove_dir_all(kit.build_folder("generated")?)?;
    Ok(vec![
        peak_memory(&check, "the first run")?,
        peak_memory(&check, "a later run")?,
    ])
}

fn peak_memory(check: &Path, which_run: &str) -> Result<Figure> {
    let mut check = Command::new(check);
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
    Ok(Figure {
        what: format!("peak memory of `check all --solutions --holdouts`, {which_run}"),
        ours: peak_kilobytes / 1024.0,
        peer: "the budget",
        theirs: 50.0,
        unit: "MB",
        at_most: 1.0,
    })
}
