//! Spares a test's copy of the kit the minutes that it takes to build other people's crates.

use crate::root;
use anyhow::Result;
use grader::compile::toolchain::cargo;
use grader::records::attempt::listing;
use std::fs;
use std::path::Path;
use std::process::Command;

/// Gives `copy` those that this checkout has built, unless it has a build. Our own are built afresh.
pub fn lend_to(copy: &Path) -> Result<()> {
    let ours = root().join("target/debug");
    let theirs = copy.join("target/debug");
    if theirs.exists() || !ours.join("deps").exists() {
        return Ok(());
    }
    // Cargo's own lock, so that no file is half written.
    let lock = fs::File::open(ours.join(".cargo-lock"))?;
    lock.lock()?;
    fs::create_dir_all(theirs.join("deps"))?;
    let mut libraries = listing(&ours.join("deps"));
    libraries.retain(|file| file.extension().is_some_and(|end| end != "o"));
    let records = vec![ours.join(".fingerprint"), ours.join("build")];
    for (files, folder) in [(libraries, theirs.join("deps")), (records, theirs)] {
        for some in files.chunks(500) {
            testkit::run(Command::new("cp").arg("-Rp").args(some).arg(&folder))?;
        }
    }
    let mut clean = cargo();
    clean.args(["clean", "--quiet", "--workspace", "--target-dir=target"]);
    testkit::run(clean.current_dir(copy))
}
