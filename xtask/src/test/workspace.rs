//! Asks cargo which crates and which files of tests the workspace has.

use crate::root;
use anyhow::{Context, Result};
use mcp_lab::cargo::cargo;
use serde::Deserialize;
use std::collections::BTreeSet;
use std::process::Command;

/// The part of `cargo metadata`'s output that the tests need.
#[derive(Deserialize)]
pub struct Workspace {
    packages: Vec<Member>,
}

#[derive(Deserialize)]
struct Member {
    name: String,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
    src_path: String,
    test: bool,
}

impl Member {
    fn is_built_from_learners_files(&self) -> bool {
        self.targets
            .iter()
            .any(|target| target.src_path.contains("/practical-work/"))
    }
}

impl Workspace {
    pub fn read() -> Result<Workspace> {
        let output = cargo()
            .args(["metadata", "--no-deps", "--format-version=1"])
            .current_dir(root())
            .output()?;
        serde_json::from_slice(&output.stdout).context("cargo cannot read the workspace")
    }

    /// A cargo command for every crate but the learner's, whose files may be unfinished.
    ///
    /// It always selects the same crates. Another selection would turn on other features, and
    /// cargo would build the dependencies again.
    pub fn cargo(&self, action: &str) -> Command {
        let mut command = cargo();
        command.args([action, "--workspace", "--locked"]);
        command.current_dir(root());
        for package in &self.packages {
            if package.is_built_from_learners_files() {
                command.args(["--exclude", &package.name]);
            }
        }
        command
    }

    /// Options of `cargo test`, such as `--test=wire`, that between them select each test once.
    /// The examples in doc comments are left out.
    pub fn test_targets(&self) -> Vec<String> {
        let options: BTreeSet<_> = self
            .packages
            .iter()
            .filter(|package| !package.is_built_from_learners_files())
            .flat_map(|package| &package.targets)
            .filter(|target| target.test)
            .map(|target| match target.kind[0].as_str() {
                kind @ ("test" | "bin" | "example") => format!("--{kind}={}", target.name),
                _ => "--lib".to_string(),
            })
            .collect();
        // In this order the short unit tests come last, where they fill the time that is left.
        options.into_iter().rev().collect()
    }
}
