//! A learner's folder of our own, so that tests never read or change the real one.
#![allow(dead_code, reason = "each test file uses its own part of this")]

use grader::solution::SolutionSource;
use serde_json::{Value, json};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use tempfile::TempDir;

pub const GUARD: &str = "practical-work/lesson20/guard.rs";
pub const UNIT_A: &str = "notebooks/unit-a.ipynb";

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn read(path: &str) -> String {
    fs::read_to_string(root().join(path)).unwrap()
}

static KIT: LazyLock<grader::Kit> = LazyLock::new(|| grader::Kit::at(root()).unwrap());

/// A learner's file or a worked notebook, as a fresh clone has it.
pub fn untouched(path: &str) -> String {
    KIT.untouched(path).unwrap()
}

pub fn solution(path: &str) -> String {
    SolutionSource::parse(&read(&format!("solutions/{path}.rs")))
        .unwrap()
        .worked
}

/// A right guard, with `first` as the first line of its body, which is line 4.
pub fn guard_starting_with(first: &str) -> String {
    let right = solution("20/guard");
    let (signature, body) = right[right.find("pub fn").unwrap()..]
        .split_once('\n')
        .unwrap();
    format!("use mcp_lab::prelude::*;\n\n{signature}\n    {first}\n{body}")
}

pub fn notebook<S: AsRef<str>>(cells: &[S]) -> String {
    let cells: Vec<Value> = cells
        .iter()
        .map(|code| json!({"cell_type": "code", "source": code.as_ref()}))
        .collect();
    json!({ "cells": cells }).to_string()
}

pub struct Folder(TempDir);

pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    /// As a fresh clone has it.
    pub fn new() -> Folder {
        let folder = Folder(TempDir::new().unwrap());
        for lesson in &KIT.course.lessons {
            for path in lesson.own_files() {
                folder.write(&path, untouched(&path));
            }
        }
        folder
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) -> &Folder {
        grader::kit::write_atomically(&self.path(path), contents.as_ref()).unwrap();
        self
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn command(&self, arguments: &str) -> std::process::Command {
        let mut check = std::process::Command::new(env!("CARGO_BIN_EXE_check"));
        check
            .args(arguments.split_whitespace())
            .current_dir(self.0.path())
            .env("MCP_LAB_DESK", self.0.path());
        check
            .env_remove("CLICOLOR_FORCE")
            .env_remove("NO_COLOR")
            .env_remove("JPY_SESSION_NAME");
        check
    }

    pub fn check(&self, arguments: &str) -> Outcome {
        let output = assert_cmd::Command::from_std(self.command(arguments))
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Outcome {
            code: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// The first lesson of the `--json` report.
    pub fn report(&self, arguments: &str) -> grader::LessonReport {
        let outcome = self.check(&format!("{arguments} --json"));
        let mut output: Value = serde_json::from_str(&outcome.stdout).expect(&outcome.stderr);
        serde_json::from_value(output["lessons"][0].take()).unwrap()
    }
}

/// Waits for something that should happen, for far longer than a busy machine needs.
#[track_caller]
pub fn eventually(what: &str, mut happened: impl FnMut() -> bool) {
    for _ in 0..6_000 {
        if happened() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    panic!("never happened: {what}");
}
