//! Runs MCP's official conformance suite, and reads the results that it saves.

use crate::{node_22, node_modules_with};
use anyhow::{Context, Result};
use serde_json::Value;
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

/// Only prereleases have scenarios for 2026-07-28.
pub const SUITE: &str = "@modelcontextprotocol/conformance@0.2.0-alpha.12";

/// What the suite saved about one scenario.
#[derive(Debug)]
pub struct Scenario {
    pub checks: Vec<Value>,
    /// What the client printed, if the scenario is for clients.
    pub stdout: String,
}

impl Scenario {
    /// The ids of the checks that have this status, such as `SKIPPED`.
    pub fn ids(&self, status: &str) -> Vec<&str> {
        let checks = self.checks.iter().filter(|check| check["status"] == status);
        checks.flat_map(|check| check["id"].as_str()).collect()
    }

    /// The ids of the checks that ended in a failure or a warning.
    pub fn faults(&self) -> Vec<&str> {
        [self.ids("FAILURE"), self.ids("WARNING")].concat()
    }

    /// Whether a check of the scenario's own succeeded, and none found a fault. The suite adds a
    /// check of the messages' schema to most scenarios, and an error passes that one.
    pub fn passed(&self) -> bool {
        let is_its_own = |id: &&str| !id.starts_with("wire-schema");
        self.ids("SUCCESS").iter().any(is_its_own) && self.faults().is_empty()
    }
}

/// A command that starts [`SUITE`].
pub fn command() -> Result<Command> {
    command_in(&node_modules_with(&[SUITE])?)
}

/// A command that starts the version of the suite that is in this `node_modules` folder.
pub fn command_in(modules: &Path) -> Result<Command> {
    let mut node = Command::new(node_22()?);
    node.arg(modules.join(".bin/conformance"));
    Ok(node)
}

/// The scenarios that 2026-07-28 requires of a `server` or of a `client`.
pub fn required(side: &str) -> Result<Vec<String>> {
    let list = "@modelcontextprotocol/conformance/requirements/2026-07-28.yaml";
    let list = fs::read_to_string(node_modules_with(&[SUITE])?.join(list))?;
    let heading = format!("{side}:");
    let lines = list.lines().skip_while(|line| *line != heading).skip(1);
    let names = lines.map_while(|line| line.strip_prefix("  - "));
    Ok(names.map(String::from).collect())
}

/// Runs a command of the suite, and returns each scenario by its name.
pub fn run(suite: &mut Command) -> Result<BTreeMap<String, Scenario>> {
    let scratch = tempfile::tempdir()?;
    let results = scratch.path().join("results");
    let output = suite.arg("--output-dir").arg(&results).output()?;
    let mut scenarios = BTreeMap::new();
    read_folder(&results, "", &mut scenarios).with_context(|| format!("{output:?}"))?;
    Ok(scenarios)
}

/// The folders have names such as `server-ping-TIME` and `auth/basic-cimd-TIME`.
fn read_folder(folder: &Path, prefix: &str, found: &mut BTreeMap<String, Scenario>) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().display().to_string();
        if name == "auth" {
            read_folder(&entry.path(), "auth/", found)?;
        } else if let Ok(checks) = fs::read(entry.path().join("checks.json")) {
            let name = name.strip_prefix("server-").unwrap_or(&name);
            let name = &name[..name.len() - "-2026-01-31T12-00-00-000Z".len()];
            let scenario = Scenario {
                checks: serde_json::from_slice(&checks)?,
                stdout: fs::read_to_string(entry.path().join("stdout.txt")).unwrap_or_default(),
            };
            found.insert(format!("{prefix}{name}"), scenario);
        }
    }
    Ok(())
}
