//! `cargo xtask test`: everything that CI runs.
//!
//! The work is divided into named steps, and `cargo xtask test STEP` runs one of them. The cheap
//! steps come first, so that a slip is reported before the kernel is built. Then everything is
//! built. Last, the files of tests run from a queue, several at once, because many tests leave a
//! processor idle while they wait on a clock.

mod jobs;
mod lints;
mod other_systems;
mod scripts;
mod windows;
mod workspace;

use crate::{generate, root};
use anyhow::{Result, bail};
use grader::Kit;
use grader::jupyter::Jupyter;
use jobs::Job;
use workspace::Workspace;

const STEPS: [&str; 11] = [
    "format",
    "generated",
    "scripts",
    "install",
    "clippy",
    "build",
    "systems",
    "kernel",
    "tests",
    "embeddings",
    WINDOWS,
];
/// This step compiles the whole kit again, so it runs only when it is named.
const WINDOWS: &str = "windows";
/// The files of tests that the `kernel` step runs.
const KERNEL_TESTS: [&str; 4] = ["authoring", "notebooks", "programs", "ways_in"];

/// Runs the steps that `only` names, or every step but `windows` if it names none.
pub fn run(only: &[&str]) -> Result<()> {
    if let Some(unknown) = only.iter().find(|name| !STEPS.contains(name)) {
        bail!(
            "there is no step `{unknown}`. The steps are {}",
            STEPS.join(", ")
        );
    }
    let workspace = Workspace::read()?;
    let first = vec![
        Job::function("format", lints::format),
        Job::function("generated", generated),
        Job::function("scripts", scripts::check),
    ];
    let builds = vec![
        Job::function("install", || Jupyter::in_cache()?.install()),
        Job::function("clippy", lints::clippy),
        Job::function("build", build_tests),
        Job::function("systems", other_systems::check),
    ];
    let mut tests = Vec::new();
    for target in workspace.test_targets().into_iter().chain(["--doc".into()]) {
        let step = match target.trim_start_matches("--test=") {
            WINDOWS => continue,
            name if KERNEL_TESTS.contains(&name) => "kernel",
            _ => "tests",
        };
        let mut test = workspace.cargo("test");
        test.args([&target, "--no-fail-fast", "--", "--include-ignored"]);
        tests.push(Job::command(step, &target, test));
    }
    // This one replaces a program that other tests run, so it waits until they are over.
    let last = vec![embeddings(&workspace)];

    let windows = vec![Job::function(WINDOWS, windows::test)];

    for mut jobs in [first, builds, tests, last, windows] {
        jobs.retain(|job| only.contains(&job.step) || only.is_empty() && job.step != WINDOWS);
        jobs::run(jobs)?;
    }
    Ok(())
}

/// For use between edits. It leaves out the other linters, and the tests that are marked as ignored.
pub fn quick() -> Result<()> {
    jobs::run(vec![
        Job::function("format", lints::format),
        Job::function("generated", generated),
        Job::function("clippy", lints::clippy),
        Job::function("build", build_tests),
    ])?;
    let workspace = Workspace::read()?;
    let first_lesson = Kit::at(root())?.course.lessons.remove(0).id;
    let mut tests = Vec::new();
    for target in workspace.test_targets() {
        let mut test = workspace.cargo("test");
        test.args([&target, "--no-fail-fast"]);
        test.env("MCP_LAB_LESSON", &first_lesson);
        tests.push(Job::command("tests", &target, test));
    }
    jobs::run(tests)
}

/// Some tests run cargo themselves, and would have to wait for any build that was still going on.
fn build_tests() -> Result<()> {
    testkit::run(Workspace::read()?.cargo("test").arg("--no-run"))
}

fn generated() -> Result<()> {
    let in_ci = std::env::var_os("CI").is_some() && root().join(".git").exists();
    generate::check(&Kit::at(root())?, in_ci)
}

/// Tests the feature that no default build has, with the real model from its hub.
fn embeddings(workspace: &Workspace) -> Job {
    let mut test = workspace.cargo("test");
    test.args([
        "--features=personal-memory-solution/embeddings",
        "--lib",
        "--test=server",
        "--",
        "--include-ignored",
        "embeddings::",
    ]);
    Job::command("embeddings", "--test=server", test)
}
