//! `cargo xtask mutants` tests whether the cases notice a small change to a reference answer.
//!
//! cargo-mutants needs a crate with tests. So the references are copied into a temporary crate,
//! whose tests grade each changed file with `check`.

use anyhow::{Context, Result, ensure};
use grader::Kit;
use grader::compile::toolchain::{cargo, cargo_build};
use grader::course::Lesson;
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const VERSION: &str = "27.1.0";

/// This is far more than one grading takes, so that a slow machine is not taken for a mutant that hangs.
const SECONDS_PER_MUTANT: &str = "300";

/// Prints each mutant that the cases miss, and fails if there is one.
pub fn run(root: &Path, only: &[&str]) -> Result<()> {
    let mut kit = Kit::at(&root.canonicalize()?)?;
    if !only.is_empty() {
        let lessons = only.iter().map(|id| kit.course.lesson(id).cloned());
        kit.course.lessons = lessons.collect::<Result<_>>()?;
    }
    kit.course
        .lessons
        .retain(|lesson| lesson.package().is_none());
    // A reference that failed would make every mutant look caught.
    let grader = grader::Grader::new(Kit::at(&kit.root)?)?;
    for lesson in &kit.course.lessons {
        let options = grader::Options {
            holdouts: true,
            ..Default::default()
        };
        let report = grader.grade(&grader.exam(lesson, &options)?, &grader.reference(lesson)?)?;
        ensure!(
            report.complete(),
            "{}'s reference fails. Run `cargo test -p holdouts`",
            lesson.title
        );
    }
    let cargo_mutants = install()?;
    let folder = tempfile::tempdir()?;
    write_crate(&kit, folder.path())?;
    let output = kit.build_folder("mutants")?;
    let status = Command::new(cargo_mutants)
        .args(["mutants", "--in-place", "--timeout", SECONDS_PER_MUTANT])
        .args(["--error", "String::new()", "--output"])
        .arg(&output)
        .args(
            excused(&kit)?
                .iter()
                .flat_map(|pattern| ["--exclude-re", pattern]),
        )
        .current_dir(folder.path())
        .env("CARGO_TARGET_DIR", folder.path().join("target"))
        .status()
        .context("cannot run cargo-mutants")?;
    ensure!(
        status.success(),
        "cargo-mutants found a problem; its logs are in {}. Add a case for each MISSED mutant, \
         or give the reason why none can tell it apart in holdouts/ID/survivors.toml",
        output.display()
    );
    Ok(())
}

/// Reads the patterns of the mutants that each lesson's `survivors.toml` excuses.
fn excused(kit: &Kit) -> Result<Vec<String>> {
    let mut patterns = Vec::new();
    for lesson in &kit.course.lessons {
        let path = format!("holdouts/{}/survivors.toml", lesson.id);
        let text = fs::read_to_string(kit.root.join(&path)).unwrap_or_default();
        let reasons: BTreeMap<String, String> =
            toml::from_str(&text).with_context(|| format!("cannot read {path}"))?;
        for (pattern, reason) in reasons {
            ensure!(
                !reason.trim().is_empty(),
                "{path} gives no reason for `{pattern}`"
            );
            println!("excused  {pattern}: {reason}");
            patterns.push(pattern);
        }
    }
    Ok(patterns)
}

fn install() -> Result<PathBuf> {
    let folder = grader::cache_folder()?.join("cargo-mutants");
    let program = folder.join("bin/cargo-mutants");
    if !program.is_file() {
        eprintln!(
            "Installing cargo-mutants in {}. This takes a few minutes, once.",
            folder.display()
        );
        let status = cargo()
            .args(["install", "cargo-mutants", "--version", VERSION])
            .args(["--locked", "--debug", "--root"])
            .arg(&folder)
            .status()
            .context("cannot run cargo")?;
        ensure!(
            status.success(),
            "cannot install cargo-mutants. Cargo's message is above"
        );
    }
    Ok(program)
}

/// Writes a crate with a module for each reference answer, and a test that grades each of those files.
fn write_crate(kit: &Kit, folder: &Path) -> Result<()> {
    fs::create_dir(folder.join("src"))?;
    fs::create_dir(folder.join("tests"))?;
    let mut modules = String::from("#![allow(unused)]\n");
    let mut tests = format!(
        "const CHECK: &str = {:?};\nconst KIT: &str = {:?};\n{GRADE}",
        copy_check(kit, folder)?,
        kit.root
    );
    for Lesson { id, exercises, .. } in &kit.course.lessons {
        // Several exercises may share a file.
        let files: BTreeSet<&String> = exercises
            .iter()
            .filter(|exercise| exercise.signature.is_some())
            .map(|exercise| &exercise.solution)
            .collect();
        for file in files {
            let name = Path::new(file)
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy();
            fs::copy(
                kit.facilitator_file(file)?,
                folder.join(format!("src/{name}.rs")),
            )?;
            modules += &format!("mod {name};\n");
            tests += &format!("#[test]\nfn {name}() {{ grade({id:?}, {name:?}, {file:?}) }}\n");
        }
    }
    fs::write(folder.join("src/lib.rs"), modules)?;
    fs::write(folder.join("tests/graded.rs"), tests)?;
    // A JSON string is a TOML string too, whatever is in the path.
    let library = json!(kit.root.join("mcp_lab"));
    fs::write(
        folder.join("Cargo.toml"),
        format!("{MANIFEST}mcp_lab.path = {library}\n"),
    )?;
    fs::copy(kit.root.join("Cargo.lock"), folder.join("Cargo.lock"))?;
    Ok(())
}

/// Builds `check`, and keeps a copy that no later build can replace in mid-run.
fn copy_check(kit: &Kit, folder: &Path) -> Result<PathBuf> {
    let built = cargo_build(kit, &["--package", "grader", "--bin", "check"])?;
    let copy = folder.join("check");
    fs::copy(built.program("check")?, &copy)?;
    Ok(copy)
}

const MANIFEST: &str = r#"[workspace]

[package]
name = "references"
edition = "2024"

[lib]
test = false
doctest = false

[profile.dev]
debug = false

[dependencies]
"#;

/// The test fails, and so catches the mutant, only on a verdict about the code's behaviour.
/// A fault of the grader leaves the mutant missed.
const GRADE: &str = r#"
use mcp_lab::prelude::*;

/// Skips a file that has not changed. Runs the visible checks first, because they are quicker.
fn grade(lesson: &str, name: &str, original: &str) {
    let file = format!("{}/src/{name}.rs", env!("CARGO_MANIFEST_DIR"));
    if std::fs::read(&file).ok() == std::fs::read(format!("{KIT}/{original}")).ok() {
        return;
    }
    for options in [&["--json"][..], &["--json", "--holdouts"]] {
        let output = std::process::Command::new(CHECK)
            .args([lesson, "--from", &file])
            .args(options)
            .current_dir(KIT)
            .env_remove("CARGO_TARGET_DIR")
            .stderr(std::process::Stdio::inherit())
            .output();
        let printed = output.map(|output| output.stdout).unwrap_or_default();
        let report: Value = serde_json::from_slice(&printed).unwrap_or_default();
        for check in report["lessons"][0]["checks"].as_array().into_iter().flatten() {
            let caught = matches!(check["status"].as_str(), Some("wrong" | "crashed" | "timed_out"));
            assert!(!caught, "{check}");
        }
    }
}
"#;
