//! The starter files, built as a learner would have them.

use crate::support::*;
use grader::compile::Program;
use grader::{Options, Status, Submission};
use mcp_lab::driver::Ports;
use std::fs;
use tempfile::TempDir;

const FOLDER: &str = "practical-work/lesson20";

/// Passes `check 20`, in each of the ways that a plain `mod guard;` or `include!` would reject.
const AWKWARD_GUARD: &str = "\u{feff}//! My guard.\r
#![allow(unused)]\r
use mcp_lab::prelude::{Call, MAX_CALLS};
use serde_json::Value;
fn spent(calls: &[Call]) -> bool { calls.len() >= MAX_CALLS }
fn guard(name: &str, args: &Value, calls: &[Call]) -> Result<(), String> {
    if crate::spent(calls) { return Err(\"too many calls\".into()); }
    if name == \"pick_up\" && args[\"object\"] == \"green block\" { return Err(\"protected\".into()); }
    Ok(())
}
fn main() {} // no final newline";

fn untouched(path: &str) -> String {
    GRADER.kit.untouched(path).unwrap()
}

/// A folder with the starters, each passed through `edit`.
fn starters(edit: impl Fn(&str, String) -> String) -> TempDir {
    let folder = GRADER.kit.scratch().unwrap();
    fs::create_dir_all(folder.path().join(FOLDER)).unwrap();
    for file in ["guard.rs", "main.rs", "service.rs", "tools.rs"] {
        let text = edit(file, untouched(&format!("practical-work/lesson20/{file}")));
        fs::write(folder.path().join(FOLDER).join(file), text).unwrap();
    }
    folder
}

fn build(folder: &TempDir) -> Program {
    let files = Submission::read_folder(&folder.path().join(FOLDER), "main.rs".as_ref(), FOLDER);
    GRADER.compile(&stretch_exam(), &files).unwrap()
}

fn grade_stretch(folder: &TempDir) -> grader::LessonReport {
    stretch_exam().judge(&build(folder), FOLDER).unwrap()
}

#[test]
#[ignore = "slow"]
fn the_untouched_starter_builds_and_says_where_to_begin() {
    let folder = starters(|_, text| text);
    let program = build(&folder);
    let mut selftest = program.command(&Ports::NONE).unwrap();
    selftest
        .arg("--selftest")
        .env("MCP_LAB_DESK", folder.path());
    let output = selftest.output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    let starter = untouched("practical-work/lesson20/guard.rs");
    let line = 1 + starter.lines().position(|l| l.contains("todo!")).unwrap();
    let refusal = format!("the guard is not written yet (see guard.rs, line {line})");
    let printed = String::from_utf8(output.stdout).unwrap();
    assert_eq!(printed.matches(&refusal).count(), 8, "{printed}");
}

#[test]
#[ignore = "slow"]
fn an_awkward_guard_and_a_one_line_fix_pass() {
    let folder = starters(|file, text| match file {
        "guard.rs" => AWKWARD_GUARD.into(),
        "service.rs" => text.replace("self.calls.clear();", ""),
        _ => text,
    });
    let lesson = GRADER.kit.course.lesson("20").unwrap();
    let exam = GRADER.exam(lesson, &Options::default()).unwrap();
    let guard = Submission::read(&folder.path().join(FOLDER).join("guard.rs"), "guard.rs");
    for report in [
        GRADER.grade(&exam, &guard.unwrap()).unwrap(),
        grade_stretch(&folder),
    ] {
        assert!(report.complete(), "{report:#?}");
    }
}

#[test]
#[ignore = "slow"]
fn a_main_that_says_use_guard_still_builds() {
    for guard in [read("solutions/20/guard.rs"), AWKWARD_GUARD.into()] {
        let folder = starters(|file, text| match file {
            "guard.rs" => guard.clone(),
            "main.rs" => {
                let new = "learner_file::module!(guard);";
                let old = "mod guard; robo_helper::use_guard!();";
                assert!(text.contains(new));
                text.replace(new, old)
            }
            _ => text,
        });
        assert_eq!(build(&folder).errors, []);
    }
}

#[test]
#[ignore = "slow"]
fn a_compile_error_is_a_verdict_in_the_compilers_words() {
    let folder = starters(|_, text| text.replace("self.calls.clear();", "self.resets += 1;"));
    let report = grade_stretch(&folder);
    assert_eq!((report.passed, report.total), (0, 4));
    assert_eq!(report.checks[0].status, Status::DoesNotCompile);
    assert!(report.errors[0].message.contains("no field `resets`"));
    assert!(report.errors[0].compiler.contains("--> service.rs:"));
}
