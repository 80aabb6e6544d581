//! `check` and the real programs agree on a learner's files, whatever has happened to them.

use grader::solution::SolutionSource;
use grader::{Grader, Kit, Options, Submission};
use mcp_lab::cargo::{cargo, program};
use std::fs;
use std::path::Path;
use std::process::Command;
use xtask::kernel::fresh_copy;

/// One test, since its parts share a copy of the kit.
#[test]
#[ignore = "builds the programs in a copy of the kit"]
fn a_learners_folder() {
    let copy = Kit::at(&fresh_copy("programs").unwrap()).unwrap();
    let check = program(&copy.root, "check").unwrap();
    what_passes_builds(&copy);
    the_releases_files_build(&copy.root);
    nothing_in_it_stops_check(&copy.root, &check);
}

/// `Ok` has what cargo printed, and `Err` what it complained of.
fn run_cargo(kit: &Path, arguments: &str) -> Result<String, String> {
    let mut cargo = cargo();
    cargo.args(arguments.split(' ')).current_dir(kit);
    let output = cargo.env_remove("MCP_LAB_DESK").output().unwrap();
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into()),
        false => Err(String::from_utf8_lossy(&output.stderr).into()),
    }
}

/// A right answer as it might be saved, with the words of `check` if it is refused.
fn spellings(right: &str, module: &str) -> Vec<(Vec<u8>, Option<&'static str>)> {
    let private = right.replace("pub fn", "fn").replace("//!", "//");
    let units = || right.encode_utf16().flat_map(u16::to_le_bytes);
    let paths = format!("fn a() {{ crate::a(); crate::{module}::a(); super::a(); }}");
    let accepted = [
        private.clone(),
        format!("\u{feff}{}", right.replace('\n', "\r\n")),
        format!("#!/bin/x\n#![forbid(unsafe_code)]\n{private}{paths} fn main() {{}}"),
        format!(
            "mod agent {{ {} }} use agent::*;",
            right.replace("pub fn", "pub(super) fn")
        ),
        format!("{right} use ::serde_json::Map;"),
    ];
    let refused = [
        ("mod helper;", "graded alone"),
        ("use harness::ToJson;", "no other crate"),
        ("extern crate fastrand;", "no other crate"),
    ];
    let mut all: Vec<_> = accepted
        .map(|code| (code.into_bytes(), None))
        .into_iter()
        .collect();
    all.extend(refused.map(|(line, words)| (format!("{right}{line}").into_bytes(), Some(words))));
    all.extend([
        ([0xFF, 0xFE].into_iter().chain(units()).collect(), None),
        (
            private.bytes().flat_map(|byte| [byte & 127, 0]).collect(),
            Some("as UTF-8"),
        ),
        ([right.as_bytes(), b"// caf\xE9"].concat(), Some("as UTF-8")),
    ]);
    all
}

fn what_passes_builds(copy: &Kit) {
    let grader = Grader::new(Kit::at(xtask::root()).unwrap()).unwrap();
    for (id, module, binary) in [
        ("20", "guard", "robo-helper"),
        ("memory", "memory", "personal-memory"),
        ("rover", "rover", "rover"),
    ] {
        let lesson = copy.course.lesson(id).unwrap();
        let exam = grader.exam(lesson, &Options::default()).unwrap();
        let source = fs::read_to_string(copy.root.join(&lesson.worked)).unwrap();
        for (bytes, refusal) in spellings(&SolutionSource::parse(&source).unwrap().worked, module) {
            fs::write(copy.root.join(&lesson.work), &bytes).unwrap();
            let submission = Submission::from_bytes(&lesson.work, &bytes);
            let report = grader.grade(&exam, &submission).unwrap();
            let built = run_cargo(&copy.root, &format!("build --quiet --bin {binary}"));
            let said = format!("{:?}\n{built:?}", report.errors);
            let expected = refusal.is_none();
            assert_eq!([report.complete(), built.is_ok()], [expected; 2], "{said}");
            assert!(said.contains(refusal.unwrap_or("")), "{said}");
        }
    }
}

fn the_releases_files_build(kit: &Path) {
    let stored = xtask::root().join("xtask/tests/release/learner/practical-work");
    for file in xtask::source_files(&stored).unwrap() {
        let contents = fs::read(stored.join(&file)).unwrap();
        grader::kit::write_atomically(&kit.join("practical-work").join(file), &contents).unwrap();
    }
    let programs = "--bin robo-helper --bin personal-memory --bin rover";
    run_cargo(kit, &format!("build --quiet {programs}")).unwrap();
}

fn nothing_in_it_stops_check(kit: &Path, check: &Path) {
    let check = |arguments: &str| {
        let mut check = Command::new(check);
        check.args(arguments.split(' ')).current_dir(kit);
        let output = check.env_remove("MCP_LAB_DESK").output().unwrap();
        assert_ne!(output.status.code(), Some(2), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    let through_cargo = "run --quiet --locked --bin check help";
    fs::write(kit.join("practical-work/rover/Cargo.toml"), "[pack").unwrap();
    run_cargo(kit, through_cargo).unwrap();
    fs::remove_dir_all(kit.join("practical-work")).unwrap();
    run_cargo(kit, through_cargo).unwrap();
    assert!(check("rover").contains("check reset rover"));
    check("reset rover");
    let usage = run_cargo(kit, "run --quiet --bin rover -- --help").unwrap();
    assert!(usage.contains("--desk"), "{usage}");
}
