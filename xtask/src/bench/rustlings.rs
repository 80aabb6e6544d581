//! Compares the time to the first verdict, and to each later one, with the rustlings course.

use super::verdict::{RUNS, program, timed};
use super::{Figure, median_ms};
use crate::root;
use anyhow::{Result, ensure};
use grader::Kit;
use grader::compile::toolchain::cargo;
use grader::package::{self, Package};
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const RUSTLINGS: &str = "rustlings@6.5.0";

pub fn time() -> Result<Vec<Figure>> {
    // This folder is outside the kit, because cargo would treat one inside as part of our workspace.
    let folder = tempfile::tempdir()?;
    Ok(vec![
        first_verdict(folder.path())?,
        later_verdicts(folder.path())?,
    ])
}

/// Installs rustlings in `folder`, and returns the time that it took.
pub fn install(folder: &Path) -> Result<Duration> {
    let mut install = cargo();
    install
        .args(["install", "--quiet", "--locked", RUSTLINGS, "--root"])
        .arg(folder)
        .current_dir(folder);
    timed(install.env_remove("CARGO_TARGET_DIR"))
}

fn first_verdict(folder: &Path) -> Result<Figure> {
    let clone = folder.join("clone");
    package::install(&Package::read(root())?, &clone)?;
    let started = Instant::now();
    let verdict = cargo()
        .args(["run", "--quiet", "--bin", "check", "20"])
        .current_dir(clone)
        .env_remove("CARGO_TARGET_DIR")
        .output()?;
    let ours = started.elapsed();
    ensure!(
        String::from_utf8_lossy(&verdict.stdout).contains("0/4 passed"),
        "the fresh clone gave no verdict"
    );
    Ok(Figure {
        what: "fresh clone to first verdict".into(),
        ours: ours.as_secs_f64(),
        peer: "`cargo install rustlings`",
        theirs: install(folder)?.as_secs_f64(),
        unit: "s",
        at_most: 1.0,
    })
}

fn later_verdicts(folder: &Path) -> Result<Figure> {
    let rustlings = |arguments: &[&str], folder_below: &str| {
        let mut command = Command::new(folder.join("bin/rustlings"));
        timed(
            command
                .args(arguments)
                .current_dir(folder.join(folder_below))
                .stdin(Stdio::null()),
        )
    };
    rustlings(&["init"], "")?;
    let check = program(&Kit::at(root())?, "check")?;
    let guard = fs::read_to_string(root().join("solutions/20/guard.rs"))?;
    let mut ours = Vec::new();
    let mut theirs = Vec::new();
    for run in 0..RUNS {
        let exercise = format!("fn main() {{\n    println!(\"{run}\");\n}}\n");
        fs::write(
            folder.join("rustlings/exercises/00_intro/intro1.rs"),
            exercise,
        )?;
        theirs.push(rustlings(&["run", "intro1"], "rustlings")?);
        fs::write(folder.join("guard.rs"), format!("{guard}// {run}\n"))?;
        ours.push(timed(
            Command::new(&check)
                .args(["20", "--from"])
                .arg(folder.join("guard.rs"))
                .current_dir(root()),
        )?);
    }
    Ok(Figure {
        what: "Lesson 20: changed file to verdict".into(),
        ours: median_ms(ours),
        peer: "`rustlings run intro1`",
        theirs: median_ms(theirs),
        unit: "ms",
        at_most: 0.3,
    })
}
