//! The CI job of `docs/protocol-ci.md`, with the files that the page shows.

use crate::{PACKAGES, output};
use std::fs;
use std::process::Command;
use tempfile::TempDir;
use xtask::root;

const WORKFLOW: &str = ".github/workflows/mcp.yml";

/// Writes each block of the page whose first line is a comment with a file's name.
fn project_from_the_page() -> TempDir {
    let project = TempDir::new().unwrap();
    let page = fs::read_to_string(root().join("docs/protocol-ci.md")).unwrap();
    for block in page.split("```").skip(1).step_by(2) {
        let (_language, text) = block.split_once('\n').unwrap();
        let first_line = text.lines().next().unwrap();
        if let Some(("#" | "//", name)) = first_line.split_once(' ') {
            let path = project.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
    }
    project
}

#[test]
#[ignore = "needs actionlint"]
fn actionlint_accepts_the_workflow() {
    let project = project_from_the_page();
    let mut actionlint = Command::new(testkit::actionlint().unwrap());
    testkit::run(actionlint.arg(WORKFLOW).current_dir(&project)).unwrap();
}

#[test]
#[ignore = "packs and installs the wheel"]
fn the_job_passes_a_good_server_and_fails_one_that_gives_a_wrong_answer() {
    let project = project_from_the_page();
    let at = |name: &str| project.path().join(name);
    fs::create_dir(at("ci")).unwrap();
    fs::copy(
        &PACKAGES.wheel,
        at("ci").join(PACKAGES.wheel.file_name().unwrap()),
    )
    .unwrap();
    let server = fs::read_to_string(root().join("solutions/server/abacus.py")).unwrap();
    fs::write(at("abacus.py"), &server).unwrap();
    // This stands in for the step `setup-python`.
    let mut venv = testkit::python().unwrap();
    testkit::run(venv.args(["-m", "venv"]).arg(at("venv"))).unwrap();

    let workflow = fs::read_to_string(at(WORKFLOW)).unwrap();
    let steps = workflow
        .lines()
        .filter_map(|line| line.trim().strip_prefix("- run: "));
    let [install, judge] = steps.collect::<Vec<_>>()[..] else {
        panic!("the job has two commands")
    };
    let run = |step: &str, status| {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-ec", step]).current_dir(&project);
        output(shell.env("PATH", at("venv/bin")), status)
    };
    run(install, 0);
    assert!(run(judge, 0).contains("✓ Expected calls: 3 passed"));

    fs::write(at("abacus.py"), server.replace("a % b", "a % b + 1")).unwrap();
    assert!(run(judge, 1).contains("remainder: expected 1, got 2"));
    let junit = fs::read_to_string(at("reports/mcp.xml")).unwrap();
    assert!(junit.contains("failures=\"1\""));
}
