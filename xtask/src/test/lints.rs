//! Runs rustfmt and clippy on the kit's Rust.

use super::workspace::Workspace;
use crate::{root, source_files};
use anyhow::{Result, anyhow};
use mcp_lab::cargo::cargo;
use std::process::Command;

/// This goes by file and not by crate, because the known answers belong to no crate.
pub fn format() -> Result<()> {
    require_component("rustfmt", "rustfmt")?;
    let mut files = source_files(root())?;
    files.retain(|file| {
        // A learner may format their files as they like, and the starters are generated.
        let is_learners =
            file.starts_with("practical-work") || file.iter().any(|part| part == "starters");
        file.extension().is_some_and(|extension| extension == "rs") && !is_learners
    });
    let mut rustfmt = Command::new("rustfmt");
    rustfmt.args(["--check", "--edition=2024"]).args(files);
    // The usual error would repeat the command, which names hundreds of files.
    testkit::run(rustfmt.current_dir(root())).map_err(|_| {
        anyhow!("rustfmt would change the files above. Run `rustfmt --edition 2024` on them")
    })
}

pub fn clippy() -> Result<()> {
    require_component("clippy", "cargo-clippy")?;
    let deny_warnings = ["--all-targets", "--", "-D", "warnings"];
    let mut clippy = Workspace::read()?.cargo("clippy");
    testkit::run(clippy.arg("--all-features").args(deny_warnings))?;
    // The fuzz targets are a workspace of their own, whose default feature would compile libFuzzer.
    let fuzz = [
        "clippy",
        "--manifest-path=xtask/fuzz/Cargo.toml",
        "--locked",
        "--no-default-features",
        "--target-dir=target",
    ];
    testkit::run(cargo().args(fuzz).args(deny_warnings).current_dir(root()))
}

/// Has rustup add `component`, unless its `program` already runs.
fn require_component(component: &str, program: &str) -> Result<()> {
    let version = Command::new(program).arg("--version").output();
    if version.is_ok_and(|output| output.status.success()) {
        return Ok(());
    }
    testkit::run(Command::new("rustup").args(["component", "add", component]))
}
