//! Checks that the student bundle compiles for macOS, and that a build for Windows points to WSL.

use crate::root;
use anyhow::{Result, ensure};
use grader::Kit;
use grader::compile::toolchain::cargo;
use grader::package::Package;

const MACOS: &str = "aarch64-apple-darwin";

pub fn check() -> Result<()> {
    macos()?;
    windows()
}

/// Checks every crate of the student bundle, except those that a learner may have left unfinished.
fn macos() -> Result<()> {
    let mut check = testkit::cargo_with_target(MACOS)?;
    check.args(["check", "--locked", "--target", MACOS, "--target-dir"]);
    check.arg(Kit::at(root())?.build_folder("macos")?);
    let bundle = Package::read(root())?.for_students();
    for path in bundle.0.keys().filter(|path| is_the_kits_manifest(path)) {
        let manifest: toml::Table = std::str::from_utf8(&bundle.0[path])?.parse()?;
        let name = manifest["package"]["name"].as_str();
        check.args(["--package", name.unwrap_or_default()]);
    }
    if !cfg!(target_os = "macos") {
        // Nothing is linked, so the C that some crates bring needs no compiler for a Mac.
        let system = MACOS.replace('-', "_");
        check.envs(["CC", "AR"].map(|tool| (format!("{tool}_{system}"), "true")));
    }
    testkit::run(check.current_dir(root()))
}

fn is_the_kits_manifest(path: &str) -> bool {
    let others = [
        "practical-work/",
        "lessons/",
        "crates/my-",
        "crates/testkit/",
    ];
    path.ends_with("/Cargo.toml") && !others.iter().any(|start| path.starts_with(start))
}

/// The refusal comes from a build script, which runs whether or not Rust for Windows is installed.
fn windows() -> Result<()> {
    let mut check = cargo();
    check.args(["check", "--keep-going", "--package=mcp_lab"]);
    check.arg("--target=x86_64-pc-windows-msvc");
    let output = check.current_dir(root()).output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(
        !output.status.success() && said.contains("wsl --install"),
        "a build for Windows does not point to WSL:\n{said}"
    );
    Ok(())
}
