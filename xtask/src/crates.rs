//! `cargo xtask package`: `check` and the crates that it needs, as a registry takes them.

use anyhow::Result;
use grader::Kit;
use grader::compile::toolchain::cargo;
use grader::package::{self, CARRIED, Package, is_carried};
use std::path::Path;

const PACKAGES: [&str; 4] = ["grader", "learner_file", "mcp_lab", "mcp_lab_protocol"];

/// Writes the `.crate` files to `target/package`. `options` are for `cargo package`.
pub fn run(kit: &Kit, target: &Path, options: &[&str]) -> Result<()> {
    crate::generate::check(kit, false)?;
    let mut copy = Package::read(&kit.root)?;
    // A crate holds only what is in its own folder, and cargo leaves out any other manifest there.
    // So the course goes inside `grader`, in files that have only numbers for names.
    let mut course = copy.0.clone();
    course.retain(|path, _| is_carried(path));
    let paths: String = course.keys().map(|path| format!("{path}\n")).collect();
    let numbered = (0..).map(|number: usize| number.to_string());
    let files = numbered.zip(course.into_values());
    for (name, contents) in files.chain([("paths".into(), paths.into())]) {
        copy.0.insert(format!("grader/{CARRIED}/{name}"), contents);
    }
    // Outside the checkout, or cargo would pack only what git tracks.
    let staging = tempfile::tempdir()?;
    package::install(&copy, staging.path())?;
    let mut pack = cargo();
    pack.args(["package", "--locked", "--target-dir"])
        .arg(target)
        .args(PACKAGES.iter().flat_map(|name| ["--package", name]))
        .args(options);
    testkit::run(pack.current_dir(&staging))
}
