//! `cargo xtask test`: everything that CI runs.

use crate::{generate, other_systems, root, scripts, source_files};
use anyhow::{Context, Result, bail};
use grader::Kit;
use grader::compile::toolchain::cargo;
use grader::jupyter::Jupyter;
use std::process::{Command, Stdio};
use std::time::Instant;

type Step = (&'static str, fn() -> Result<()>);

/// These come first, so that a slip is reported before the kernel is built.
const FIRST: [Step; 3] = [
    ("format", format),
    ("generated", generated),
    ("scripts", scripts::check),
];
/// These run beside the slow steps, since both leave a processor idle as they wait on clocks.
const BESIDE: [Step; 3] = [
    ("install", install),
    ("kernel", kernel_tests),
    ("systems", other_systems::check),
];
const SLOW: [Step; 3] = [
    ("clippy", clippy),
    ("tests", tests),
    ("embeddings", embeddings),
];
/// The files of tests that the `kernel` step runs.
const KERNEL_TESTS: [&str; 4] = ["authoring", "notebooks", "programs", "ways_in"];

pub fn run(only: &[&str]) -> Result<()> {
    let names: Vec<&str> = [&FIRST[..], &BESIDE, &SLOW]
        .concat()
        .iter()
        .map(|(name, _)| *name)
        .collect();
    if let Some(unknown) = only.iter().find(|name| !names.contains(name)) {
        bail!(
            "there is no step `{unknown}`. The steps are {}",
            names.join(", ")
        );
    }
    run_steps(&FIRST, only)?;
    std::thread::scope(|scope| {
        let beside = scope.spawn(|| run_steps(&BESIDE, only));
        let tested = run_steps(&SLOW, only);
        beside.join().expect("a step does not panic").and(tested)
    })
}

/// For use between edits. It leaves out the other linters, and the tests that are marked as ignored.
pub fn quick() -> Result<()> {
    let steps: [Step; 4] = [
        ("format", format),
        ("generated", generated),
        ("clippy", clippy),
        ("tests", quick_tests),
    ];
    run_steps(&steps, &[])
}

fn quick_tests() -> Result<()> {
    let first = Kit::at(root())?.course.lessons.remove(0).id;
    let mut tests = on_our_crates("test")?;
    testkit::run(
        tests
            .args(["--no-fail-fast", "--tests"])
            .env("MCP_LAB_LESSON", first),
    )
}

fn run_steps(steps: &[Step], only: &[&str]) -> Result<()> {
    for (name, step) in steps
        .iter()
        .filter(|(name, _)| only.is_empty() || only.contains(name))
    {
        println!("== {name}");
        let started = Instant::now();
        step().with_context(|| format!("`cargo xtask test {name}` failed"))?;
        println!("== {name}: ok, {} s", started.elapsed().as_secs());
    }
    Ok(())
}

/// By file, not by crate: answers belong to no crate, and a learner's files are not ours to judge.
fn format() -> Result<()> {
    require_component("rustfmt", "rustfmt")?;
    let mut files = source_files(root())?;
    files.retain(|file| {
        // A starter is made from files that are judged here, or from a notebook's cells.
        let is_learners =
            file.starts_with("practical-work") || file.iter().any(|part| part == "starters");
        file.extension().is_some_and(|e| e == "rs") && !is_learners
    });
    testkit::run(
        Command::new("rustfmt")
            .args(["--check", "--edition=2024"])
            .args(files)
            .current_dir(root()),
    )
    .map_err(|_| {
        anyhow::anyhow!(
            "rustfmt would change the files above. Run `rustfmt --edition 2024` on them"
        )
    })
}

fn generated() -> Result<()> {
    let in_ci = std::env::var_os("CI").is_some() && root().join(".git").exists();
    generate::check(&Kit::at(root())?, in_ci)
}

fn clippy() -> Result<()> {
    require_component("clippy", "cargo-clippy")?;
    let strictly = ["--all-targets", "--", "-D", "warnings"];
    testkit::run(
        on_our_crates("clippy")?
            .arg("--all-features")
            .args(strictly),
    )?;
    // A workspace of its own. Its default feature would compile libFuzzer.
    let fuzz = [
        "clippy",
        "--manifest-path=xtask/fuzz/Cargo.toml",
        "--no-default-features",
        "--target-dir=target",
    ];
    testkit::run(cargo().args(fuzz).args(strictly).current_dir(root()))
}

fn install() -> Result<()> {
    Jupyter::in_cache()?.install()
}

/// The ignored tests are the slow ones, and those that need a kernel, a browser or another client.
fn tests() -> Result<()> {
    let listing = kernel_test_files()?
        .args(["--", "--list"])
        .stderr(Stdio::inherit())
        .output()?;
    let listing = String::from_utf8(listing.stdout)?;
    let elsewhere = listing
        .lines()
        .filter_map(|line| line.strip_suffix(": test"));
    let mut tests = on_our_crates("test")?;
    tests.args(["--no-fail-fast", "--", "--include-ignored", "--exact"]);
    testkit::run(tests.args(elsewhere.flat_map(|name| ["--skip", name])))
}

fn kernel_tests() -> Result<()> {
    testkit::run(kernel_test_files()?.args(["--no-fail-fast", "--", "--include-ignored"]))
}

fn kernel_test_files() -> Result<Command> {
    let mut tests = on_our_crates("test")?;
    tests.args(KERNEL_TESTS.map(|name| format!("--test={name}")));
    Ok(tests)
}

/// A feature that no default build has, with the real model from its hub.
fn embeddings() -> Result<()> {
    let mut test = on_our_crates("test")?;
    testkit::run(test.args([
        "--features=personal-memory-solution/embeddings",
        "--lib",
        "--test=server",
        "--",
        "--include-ignored",
        "embeddings::",
    ]))
}

/// The workspace without the crates that are built from a learner's files.
fn on_our_crates(action: &str) -> Result<Command> {
    let listing = cargo()
        .args(["metadata", "--no-deps", "--format-version=1"])
        .current_dir(root())
        .output()?;
    let workspace: serde_json::Value =
        serde_json::from_slice(&listing.stdout).context("cargo cannot read the workspace")?;
    let mut command = cargo();
    command
        .args([action, "--workspace", "--locked"])
        .current_dir(root());
    for package in workspace["packages"].as_array().into_iter().flatten() {
        let mut sources = package["targets"].as_array().into_iter().flatten();
        if sources.any(|target| {
            let source = target["src_path"].as_str().unwrap_or("");
            source.contains("/practical-work/")
        }) {
            command.args(["--exclude", package["name"].as_str().unwrap_or("")]);
        }
    }
    Ok(command)
}

fn require_component(component: &str, program: &str) -> Result<()> {
    if Command::new(program)
        .arg("--version")
        .output()
        .is_ok_and(|output| output.status.success())
    {
        return Ok(());
    }
    testkit::run(Command::new("rustup").args(["component", "add", component]))
}
