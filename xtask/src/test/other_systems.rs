//! Checks that the student bundle compiles for macOS and for Windows.

use crate::root;
use anyhow::Result;
use grader::Kit;
use grader::package::Package;

/// Rust's names for each system and for its usual target.
const SYSTEMS: [(&str, &str); 2] = [
    ("macos", "aarch64-apple-darwin"),
    ("windows", "x86_64-pc-windows-msvc"),
];

/// For Windows, a build script copies the library that the archiver made, so that file must exist.
const EMPTY_ARCHIVER: &str = r#"#!/bin/sh
for word; do case $word in *.a) : > "${word#-out:}";; esac; done
"#;

pub fn check() -> Result<()> {
    for (system, target) in SYSTEMS {
        if system != std::env::consts::OS {
            check_for(target)?;
        }
    }
    Ok(())
}

/// Checks every crate of the student bundle, except those that a learner may have left unfinished.
fn check_for(target: &str) -> Result<()> {
    let mut check = testkit::cargo_with_target(target)?;
    // This runs beside the tests, so a line for each crate would be scattered among their results.
    check.args(["check", "--quiet", "--locked"]);
    check.args(["--target", target, "--target-dir"]);
    // The systems share a folder, so that the macros and build scripts are compiled once.
    let folder = Kit::at(root())?.build_folder("systems")?;
    check.arg(&folder);
    let bundle = Package::read(root())?.for_students();
    for path in bundle.0.keys().filter(|path| is_the_kits_manifest(path)) {
        let manifest: toml::Table = std::str::from_utf8(&bundle.0[path])?.parse()?;
        let name = manifest["package"]["name"].as_str();
        check.args(["--package", name.unwrap_or_default()]);
    }
    // Nothing is linked, so the C that some crates bring needs no compiler for that system.
    let target = target.replace('-', "_");
    let archiver = folder.join("archiver");
    std::fs::write(&archiver, EMPTY_ARCHIVER)?;
    grader::os::make_executable(&archiver)?;
    check.env(format!("CC_{target}"), "true");
    check.env(format!("AR_{target}"), archiver);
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
