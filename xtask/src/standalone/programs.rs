//! Builds `check`, its helpers and the drivers, for the system that the packages are for.

use super::{Build, System};
use anyhow::{Context, Result, bail, ensure};
use grader::Kit;
use grader::compile::toolchain::cargo;
use grader::standalone::{COMMAND, HELPERS, PrebuiltDriver};
use serde_json::json;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use toml::{Table, Value};

/// The oldest glibc that Rust supports. A wheel for any later one needs a newer pip than Ubuntu
/// 20.04's.
pub const GLIBC: &str = "2.17";
/// Zig is the C compiler and the linker, because it can link to an older glibc than the machine's.
const ZIG: [&str; 2] = ["cargo-zigbuild==0.24.1", "ziglang==0.15.2"];
/// MinGW builds for this target on Linux, and its programs need no library that Windows lacks.
const WINDOWS: &str = "x86_64-pc-windows-gnu";
const PROFILE: &str = "standalone";

/// Returns the path of each program, by the name that it is installed under.
pub fn build(
    kit: &Kit,
    build: Build,
    drivers: &BTreeMap<String, PrebuiltDriver>,
) -> Result<BTreeMap<String, PathBuf>> {
    let target = kit.root.join("target");
    let (mut programs, built) = cargo_build(build)?;
    programs.args(["--locked", "--bin", "check"]);
    programs.args(HELPERS.iter().flat_map(|name| ["--bin", name]));
    programs.arg("--target-dir").arg(&target);
    testkit::run(programs.current_dir(&kit.root))?;
    if !drivers.is_empty() {
        let (mut command, _) = cargo_build(build)?;
        command.arg("--target-dir").arg(&target);
        testkit::run(command.current_dir(write_package(kit, drivers)?))?;
    }

    let path_of = |name: &str| target.join(&built).join(build.file_name(name));
    let mut files = BTreeMap::from([(build.file_name(COMMAND), path_of("check"))]);
    let drivers = drivers.values().map(|driver| driver.program.as_str());
    for name in drivers.chain(HELPERS) {
        files.insert(build.file_name(&format!("{COMMAND}-{name}")), path_of(name));
    }
    Ok(files)
}

/// A `cargo build` command, and the folder inside `target` that it puts its programs in.
fn cargo_build(build: Build) -> Result<(Command, String)> {
    let Build::Portable(system) = build else {
        let mut command = cargo();
        command.arg("build");
        return Ok((command, "debug".into()));
    };
    let arch = build.arch();
    let (mut command, triple) = match (System::HOST, system) {
        (System::Linux, System::Linux) => {
            let triple = format!("{arch}-unknown-linux-gnu");
            let mut zig = super::python_tool(&ZIG, "cargo-zigbuild")?;
            zig.args(["zigbuild", &format!("--target={triple}.{GLIBC}")]);
            (zig, triple)
        }
        (System::Linux, System::Windows) => (cargo_for_windows()?, WINDOWS.into()),
        (System::Macos, System::Macos) => {
            let triple = format!("{arch}-apple-darwin");
            let mut command = cargo();
            command.args(["build", "--target", &triple]);
            (command, triple)
        }
        _ => bail!(
            "that package can't be built on this system. Build Linux's and Windows's on Linux, and macOS's on a Mac"
        ),
    };
    command.args(["--profile", PROFILE]);
    Ok((command, format!("{triple}/{PROFILE}")))
}

/// If rustup has no standard library for Windows, that is built from its source.
fn cargo_for_windows() -> Result<Command> {
    testkit::system_program(&["x86_64-w64-mingw32-gcc"], "gcc-mingw-w64-x86-64")?;
    let sysroot = Command::new("rustc")
        .arg("--print=sysroot")
        .output()?
        .stdout;
    let parts = Path::new(String::from_utf8(sysroot)?.trim_end()).join("lib/rustlib");
    let mut command = cargo();
    command.args(["build", "--target", WINDOWS]);
    if !parts.join(WINDOWS).is_dir() {
        ensure!(
            parts.join("src").is_dir(),
            "Rust cannot build for Windows yet. Run `rustup target add {WINDOWS}`"
        );
        command.arg("-Zbuild-std").env("RUSTC_BOOTSTRAP", "1");
    }
    Ok(command)
}

/// Writes a cargo package with a program for each driver, and returns its folder. It takes its
/// crates, their versions and its profiles from the kit's workspace.
fn write_package(kit: &Kit, drivers: &BTreeMap<String, PrebuiltDriver>) -> Result<PathBuf> {
    let workspace: Table = fs::read_to_string(kit.root.join("Cargo.toml"))?.parse()?;
    let in_kit = |path: &str| Value::from(kit.root.join(path).to_string_lossy().as_ref());
    let known = workspace["workspace"]["dependencies"].as_table();
    let lessons = kit.course.lessons.iter();
    let libraries: Vec<String> = lessons.flat_map(grader::driver::libraries_of).collect();
    let mut dependencies = Table::new();
    for (key, dependency) in known.context("the workspace lists no dependencies")? {
        let name = dependency.get("package").and_then(Value::as_str);
        let name = name.unwrap_or(key);
        if libraries.contains(&name.replace('-', "_")) {
            let mut dependency = dependency.clone();
            if let Some(path) = dependency.get_mut("path") {
                *path = in_kit(path.as_str().unwrap_or_default());
            }
            dependencies.insert(name.into(), dependency);
        }
    }
    let programs: Vec<_> = drivers
        .iter()
        .map(|(source, driver)| json!({"name": driver.program, "path": in_kit(source)}))
        .collect();
    let mut profiles = workspace["profile"].clone();
    if let Some(packages) = profiles["dev"]["package"].as_table_mut() {
        packages.retain(|name, _| dependencies.contains_key(name));
    }
    let manifest = json!({
        "workspace": {},
        "package": {"name": "drivers", "edition": workspace["workspace"]["package"]["edition"]},
        "lints": {"rust": {"unused": "allow"}},
        "bin": programs,
        "dependencies": dependencies,
        "profile": profiles,
    });
    let folder = kit.build_folder("standalone")?;
    fs::write(folder.join("Cargo.toml"), toml::to_string(&manifest)?)?;
    fs::copy(kit.root.join("Cargo.lock"), folder.join("Cargo.lock"))?;
    Ok(folder)
}
