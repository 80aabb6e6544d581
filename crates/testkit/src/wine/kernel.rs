//! Builds the notebook kernel for Windows, with this system's Rust. The Rust that runs under Wine
//! is too old to build the kernel, though it can compile the kernel's cells.

use super::RUST_SOURCE;
use super::sdk::GCC;
use crate::{installed_once, run, system_program};
use anyhow::Result;
use grader::jupyter::{KERNEL_PROGRAM, kernel_build};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// MinGW can link a program for this target, and it has no ready-made standard library here.
const FOR_WINDOWS: [&str; 2] = ["--target=x86_64-pc-windows-gnu", "-Zbuild-std"];

/// Returns the path of the kernel's program.
pub fn kernel() -> Result<PathBuf> {
    system_program(&[GCC], "gcc-mingw-w64-x86-64-win32")?;
    let build_in = |folder: &Path| {
        let mut build = kernel_build(folder, &folder.join("build"));
        build.args(FOR_WINDOWS).env("RUSTC_BOOTSTRAP", "1");
        build
    };
    let arguments = format!("{:?}", build_in(Path::new("")).get_args());
    let folder = installed_once("windows-kernel", &[&arguments], |folder| {
        run(Command::new("rustup").args(["component", "add", RUST_SOURCE]))?;
        run(&mut build_in(folder))?;
        Ok(fs::remove_dir_all(folder.join("build"))?)
    })?;
    Ok(folder.join(format!("bin/{KERNEL_PROGRAM}.exe")))
}
