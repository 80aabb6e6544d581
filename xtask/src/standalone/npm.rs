//! Makes the npm package with `npm pack`. Its command is the program itself, so it has no
//! JavaScript and no install script.

use super::{Contents, SUMMARY, System, description};
use anyhow::Result;
use grader::standalone::COMMAND;
use serde_json::json;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub fn pack(contents: &Contents, out: &Path) -> Result<PathBuf> {
    let scratch = contents.kit.scratch()?;
    let staging = scratch.path();
    contents.copy_to(&staging.join("bin"), staging)?;
    let os = match contents.build.system() {
        System::Linux => "linux",
        System::Macos => "darwin",
        System::Windows => "win32",
    };
    let cpu = match contents.build.arch() {
        "aarch64" => "arm64",
        "x86_64" => "x64",
        other => other,
    };
    let version = format!("{}-{}", env!("CARGO_PKG_VERSION"), contents.stamp);
    let manifest = json!({
        "name": COMMAND,
        "version": version,
        "description": SUMMARY,
        "license": env!("CARGO_PKG_LICENSE"),
        "private": true,
        "bin": {COMMAND: format!("bin/{}", contents.build.file_name(COMMAND))},
        "os": [os],
        "cpu": [cpu],
    });
    fs::write(staging.join("package.json"), format!("{manifest:#}\n"))?;
    fs::write(staging.join("README.md"), description())?;
    let mut npm = Command::new(testkit::system_program(&["npm"], "npm")?);
    npm.args(["pack", "--loglevel=error"]).stdout(Stdio::null());
    testkit::run(npm.current_dir(staging))?;
    let kept = out.join(format!("{COMMAND}-{version}-{os}-{cpu}.tgz"));
    fs::copy(staging.join(format!("{COMMAND}-{version}.tgz")), &kept)?;
    Ok(kept)
}
