//! `cargo xtask test`: everything that CI runs.
//!
//! The work is divided into named steps, and `cargo xtask test STEP` runs one of them. The cheap
//! steps come first, so that a slip is reported before the kernel is built. Then the tests are
//! built, and their files run from a queue, several at once. Many tests leave a processor idle while
//! they wait on a clock, so the two long builds that few tests need go on meanwhile.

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
use grader::parallel::join;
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
/// The files of tests that the `kernel` step runs, with the longest first.
const KERNEL_TESTS: [&str; 4] = ["notebooks", "installs", "ways_in", "authoring"];
/// The files of this name take longer than any others.
const LONGEST_TESTS: &str = "commands";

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
    // Neither of these uses the tests' own build folder, so no test waits for cargo's lock on it.
    let background = vec![
        Job::function("install", || Jupyter::in_cache()?.install()),
        Job::function("systems", other_systems::check),
    ];
    let builds = vec![
        Job::function("clippy", lints::clippy),
        Job::function("build", build_tests),
    ];
    let mut targets = workspace.test_targets();
    targets.push("--doc".into());
    targets.sort_by_key(|target| place_in_queue(target));
    let mut tests = Vec::new();
    for target in targets {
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

    let run_chosen = |mut jobs: Vec<Job>| {
        jobs.retain(|job| only.contains(&job.step) || only.is_empty() && job.step != WINDOWS);
        jobs::run(jobs)
    };
    run_chosen(first)?;
    let (in_background, in_front) = join(
        || run_chosen(background),
        || [builds, tests, last].into_iter().try_for_each(run_chosen),
    );
    in_front.and(in_background)?;
    run_chosen(vec![Job::function(WINDOWS, windows::test)])
}

/// A long job that started late would end alone, with a processor idle. So the longest comes first,
/// and the short unit tests come last. The kernel's tests come late, to give it time to be built.
fn place_in_queue(target: &str) -> usize {
    match target.strip_prefix("--test=") {
        Some(LONGEST_TESTS) => 0,
        Some(name) => {
            let among_kernels = KERNEL_TESTS.iter().position(|own| *own == name);
            among_kernels.map_or(1, |index| 2 + index)
        }
        None => usize::MAX,
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_files_that_decide_the_order_of_the_queue_exist() {
        let mut targets = Workspace::read().unwrap().test_targets();
        targets.sort_by_key(|target| place_in_queue(target));
        let names = targets.iter().filter_map(|own| own.strip_prefix("--test="));
        let names: Vec<&str> = names.collect();
        assert_eq!(names[0], LONGEST_TESTS);
        assert!(names.ends_with(&KERNEL_TESTS), "{names:?}");
    }
}
