//! Times the wheel: from installing it to the first verdict, and `protocol` on a small server.

use super::verdict::{RUNS, timed};
use super::{Figure, median_ms, rustlings};
use crate::root;
use crate::standalone::{self, Build, System};
use anyhow::{Result, ensure};
use grader::Kit;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

/// What a clone's `check` took on the same server and two cores, before there was a wheel.
const EARLIER_PROTOCOL_MS: f64 = 1500.0;

pub fn time() -> Result<Vec<Figure>> {
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    let build = Build::Portable(System::HOST);
    let packages = standalone::run(&Kit::at(root())?, build, folder)?;
    // A Python programmer has an environment already, as the peer's user has Rust.
    timed(Command::new("python3").args(["-m", "venv"]).arg(folder))?;
    Ok(vec![
        first_verdict(folder, &packages.wheel)?,
        protocol(folder)?,
    ])
}

fn mcp_lab(folder: &Path) -> Command {
    let mut command = Command::new(folder.join("bin/mcp-lab"));
    command.current_dir(folder);
    command
}

fn first_verdict(folder: &Path, wheel: &Path) -> Result<Figure> {
    let started = Instant::now();
    let mut pip = Command::new(folder.join("bin/pip"));
    timed(pip.args(["install", "--no-index"]).arg(wheel))?;
    timed(mcp_lab(folder).args(["init", "course", "--language", "python"]))?;
    let mut grade = mcp_lab(folder);
    let verdict = grade
        .arg("server")
        .current_dir(folder.join("course"))
        .output()?;
    let ours = started.elapsed();
    ensure!(
        String::from_utf8_lossy(&verdict.stdout).contains("0/10 passed"),
        "the installed wheel gave no verdict"
    );
    Ok(Figure {
        what: "installing the wheel to first verdict".into(),
        ours: ours.as_secs_f64() * 1000.0,
        peer: "`cargo install rustlings`",
        theirs: rustlings::install(folder)?.as_secs_f64() * 1000.0,
        unit: "ms",
        at_most: 0.1,
    })
}

fn protocol(folder: &Path) -> Result<Figure> {
    let mut judge = mcp_lab(folder);
    judge.args(["protocol", "--", "python3"]);
    judge.arg(root().join("xtask/src/bench/small_server.py"));
    let times: Result<Vec<_>> = (0..RUNS).map(|_| timed(&mut judge)).collect();
    Ok(Figure {
        what: "`mcp-lab protocol` on a small Python server".into(),
        ours: median_ms(times?),
        peer: "the budget",
        theirs: EARLIER_PROTOCOL_MS,
        unit: "ms",
        at_most: 0.5,
    })
}
