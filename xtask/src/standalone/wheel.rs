//! Makes the wheel with PyPA's `wheel`. On Linux, `auditwheel` then reads the programs' symbol
//! versions, and names the oldest glibc that they run on.
//!
//! maturin packs only the programs of one cargo package, and ours come from four.

use super::{Build, Contents, SUMMARY, System, description};
use anyhow::{Context, Result};
use grader::records::attempt::listing;
use grader::standalone::COMMAND;
use std::fs;
use std::path::{Path, PathBuf};

const TOOLS: [&str; 2] = ["wheel==0.48.0", "auditwheel==6.8.2"];
/// auditwheel refuses to start without this, even if it has nothing to patch.
const LINUX_TOOL: &str = "patchelf==0.19.3.0";

pub fn pack(contents: &Contents, out: &Path) -> Result<PathBuf> {
    let version = contents.python_version();
    let name = format!("{}-{version}", COMMAND.replace('-', "_"));
    let scratch = contents.kit.scratch()?;
    let staging = scratch.path().join(&name);
    let about = staging.join(format!("{name}.dist-info"));
    // An installer puts these on the PATH. No other folder of a wheel is sure to be found from there.
    let scripts = staging.join(format!("{name}.data/scripts"));
    contents.copy_to(&scripts, &about)?;
    // PyPI refuses a package with this classifier, so nobody can publish it by accident.
    let metadata = format!(
        "Metadata-Version: 2.1\nName: {COMMAND}\nVersion: {version}\nSummary: {SUMMARY}\n\
         License: {}\nClassifier: Private :: Do Not Upload\n\n{}",
        env!("CARGO_PKG_LICENSE"),
        description()
    );
    fs::write(about.join("METADATA"), metadata)?;
    let wheel = format!(
        "Wheel-Version: 1.0\nGenerator: xtask\nRoot-Is-Purelib: false\nTag: py3-none-{}\n",
        platform(contents.build)
    );
    fs::write(about.join("WHEEL"), wheel)?;

    let mut tools = TOOLS.to_vec();
    tools.extend(cfg!(target_os = "linux").then_some(LINUX_TOOL));
    let packed = scratch.path().join("packed");
    fs::create_dir(&packed)?;
    let mut pack = super::python_tool(&tools, "wheel")?;
    testkit::run(
        pack.arg("pack")
            .arg(&staging)
            .arg("--dest-dir")
            .arg(&packed),
    )?;
    let mut wheel = only_file(&packed)?;
    if contents.build.system() == System::Linux {
        let audited = scratch.path().join("audited");
        let mut audit = super::python_tool(&tools, "auditwheel")?;
        audit
            .arg("repair")
            .arg(&wheel)
            .arg("--wheel-dir")
            .arg(&audited);
        if let Build::Portable(_) = contents.build {
            // With this option it fails if any program needs a newer glibc.
            let glibc = super::programs::GLIBC.replace('.', "_");
            audit.arg(format!(
                "--plat=manylinux_{glibc}_{}",
                contents.build.arch()
            ));
        }
        testkit::run(&mut audit)?;
        wheel = only_file(&audited)?;
    }
    let kept = out.join(wheel.file_name().unwrap_or_default());
    fs::copy(wheel, &kept)?;
    Ok(kept)
}

/// The versions of macOS are the oldest that Rust builds for.
fn platform(build: Build) -> String {
    match (build.system(), build.arch()) {
        (System::Linux, arch) => format!("linux_{arch}"),
        (System::Macos, "aarch64") => "macosx_11_0_arm64".into(),
        (System::Macos, arch) => format!("macosx_10_12_{arch}"),
        (System::Windows, _) => "win_amd64".into(),
    }
}

fn only_file(folder: &Path) -> Result<PathBuf> {
    listing(folder).pop().context("no wheel was written")
}
