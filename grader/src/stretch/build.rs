//! Turns a folder of the learner's files into the server that an app would start.

use super::{EXERCISE, LEARNER_FOLDER};
use crate::Grader;
use crate::compile::toolchain::{cargo_build, find_rustc};
use crate::report::BuildError;
use anyhow::{Context, Result, ensure};
use learner_file::LearnerFile;
use mcp_lab::cargo::Build;
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

const LIBRARIES: [&str; 4] = ["learner_file", "mcp_lab", "robo_helper", "serde_json"];

pub enum Built {
    Program(PathBuf),
    Error(BuildError),
}

/// Builds `folder/main.rs`. The program may be in `scratch`, so keep that folder while it runs.
pub fn build(grader: &Grader, folder: &Path, scratch: &Path) -> Result<Built> {
    ensure!(
        folder.join("main.rs").is_file(),
        "{} has no main.rs. Run `cargo run --bin check reset {LEARNER_FOLDER}/main.rs`",
        folder.display()
    );
    let own = grader.kit.root.join(LEARNER_FOLDER).canonicalize().ok();
    match own == folder.canonicalize().ok() {
        true => with_cargo(grader),
        false => with_rustc(grader, &std::path::absolute(folder)?, scratch),
    }
}

/// The learner's own command, so that it shares their build and any crate that they have added.
fn with_cargo(grader: &Grader) -> Result<Built> {
    let build = Build::attempt(&grader.kit.root, &["--bin", "robo-helper"])?;
    match build.program("robo-helper") {
        Ok(program) => Ok(Built::Program(program)),
        Err(_) => first_error(build.errors(), &build.output),
    }
}

/// Cargo's steps, for a folder that is outside the workspace.
fn with_rustc(grader: &Grader, folder: &Path, scratch: &Path) -> Result<Built> {
    let program = scratch.join("robo-helper");
    let mut command = Command::new(find_rustc(&grader.kit.root)?);
    command.args(["--edition=2024", "--error-format=json", "-o"]);
    command.arg(&program).current_dir(folder);
    let guard = LearnerFile {
        path: &folder.join("guard.rs"),
        functions: &["guard"],
        neighbours: &["robo_helper", "service", "tools"],
    };
    if guard.copy_if_needed(scratch)? {
        command.args(["--cfg", learner_file::FROM_COPY]);
        command.env("OUT_DIR", scratch);
    }
    let built = cargo_build(&grader.kit, &["-p", "robo_helper", "-p", "learner_file"])?;
    // Every file, since a library needs the procedural macros that it was built with.
    for (_, file) in built.files() {
        let beside = file.with_file_name("");
        command.arg(format!("-Ldependency={}", beside.display()));
    }
    for (name, file) in built
        .libraries()
        .filter(|(name, _)| LIBRARIES.contains(name))
    {
        command.arg(format!("--extern={name}={}", file.display()));
    }
    let output = command.arg("main.rs").output()?;
    match output.status.success() {
        true => Ok(Built::Program(program)),
        false => first_error(json_lines(&output.stderr).iter(), &output),
    }
}

/// A build that fails with no error in the learner's files is our fault, not a verdict.
fn first_error<'a>(mut messages: impl Iterator<Item = &'a Value>, build: &Output) -> Result<Built> {
    let error = messages.find(|m| m["level"] == "error" && m["spans"][0].is_object());
    let error = error.with_context(|| {
        let complaint = String::from_utf8_lossy(&build.stderr);
        format!("cannot build the server. Try `cargo build --bin robo-helper`\n{complaint}")
    })?;
    let text = |key: &str| error[key].as_str().unwrap_or_default().trim_end().into();
    Ok(Built::Error(BuildError {
        exercises: vec![EXERCISE.into()],
        message: text("message"),
        place: None,
        compiler: text("rendered"),
    }))
}

fn json_lines(bytes: &[u8]) -> Vec<Value> {
    let lines = bytes.split(|&byte| byte == b'\n');
    lines.flat_map(serde_json::from_slice).collect()
}
