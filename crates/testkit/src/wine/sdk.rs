//! Stands in for Visual Studio's libraries and C compiler, with those of MinGW.

use super::TARGET;
use crate::{installed_once, run, system_program};
use anyhow::{Context, Result, ensure};
use grader::Kit;
use grader::compile::toolchain::cargo;
use grader::records::attempt::listing;
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub const GCC: &str = "x86_64-w64-mingw32-gcc";
const RUNTIME: &str = include_str!("runtime.c");
const RANDOM: &str = include_str!("bcryptprimitives.c");

/// MinGW's `libNAME.a` serves as the `NAME.lib` that Rust and `runtime.c` ask for.
const LIBRARIES: &str = "\
    advapi32 bcrypt dbghelp gcc kernel32 mingw32 mingwex ntdll ole32 oleaut32 shell32 ucrt \
    user32 userenv ws2_32";

pub struct Sdk {
    /// The libraries, where the linker's variable `LIB` should point.
    pub folder: PathBuf,
    /// Cargo's folder of downloads, which has every crate that a build for Windows needs.
    pub crates: PathBuf,
}

impl Sdk {
    /// Settings that make cargo use the ring that is built here, and skip ring's build script.
    pub fn cargo_config(&self) -> PathBuf {
        self.folder.join("cargo.toml")
    }
}

pub fn install() -> Result<Sdk> {
    system_program(&[GCC], "gcc-mingw-w64-x86-64-win32")?;
    let (ring, ring_library) = download_crates()?;
    let parts = [RUNTIME, RANDOM, LIBRARIES, &ring.to_string_lossy()];
    let folder = installed_once("windows-sdk", &parts, |folder| {
        for name in LIBRARIES.split(' ') {
            let found = gcc(folder)
                .arg(format!("-print-file-name=lib{name}.a"))
                .output()?;
            let found = String::from_utf8(found.stdout)?;
            fs::copy(found.trim_end(), folder.join(format!("{name}.lib")))
                .with_context(|| format!("MinGW has no lib{name}.a"))?;
        }
        fs::write(folder.join("runtime.c"), RUNTIME)?;
        run(gcc(folder).args(["-c", "runtime.c"]))?;
        archive(folder, "msvcrt.lib", &["runtime.o".into()])?;
        archive(folder, "legacy_stdio_definitions.lib", &[])?;
        fs::write(folder.join("random.c"), RANDOM)?;
        run(gcc(folder).args(["-shared", "random.c", "-o", "bcryptprimitives.dll"]))?;
        build_ring(&ring, folder)?;
        let config = format!("target.{TARGET}.{ring_library}.rustc-link-lib = [\"ring\"]\n");
        Ok(fs::write(folder.join("cargo.toml"), config)?)
    })?;
    // A crate's source is in `registry/src/INDEX/CRATE`.
    let crates = ring
        .ancestors()
        .nth(3)
        .context("ring is not from a registry")?;
    Ok(Sdk {
        folder,
        crates: crates.into(),
    })
}

/// Downloads the kit's crates. Returns the folder of ring's source, and cargo's name for its C part.
fn download_crates() -> Result<(PathBuf, String)> {
    let mut metadata = cargo();
    metadata.args([
        "metadata",
        "--locked",
        "--format-version=1",
        "--filter-platform",
        TARGET,
    ]);
    let output = metadata
        .current_dir(Kit::built_from())
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "cargo cannot download the crates");
    let metadata: Value = serde_json::from_slice(&output.stdout)?;
    let ring = || {
        let mut packages = metadata["packages"].as_array()?.iter();
        let ring = packages.find(|package| package["name"] == "ring")?;
        let folder = Path::new(ring["manifest_path"].as_str()?).parent()?;
        Some((folder.into(), ring["links"].as_str()?.into()))
    };
    ring().context("the kit no longer uses ring")
}

/// Compiles ring's C for x86-64. Its assembly code comes ready-made.
fn build_ring(ring: &Path, folder: &Path) -> Result<()> {
    let ends_with = |file: &Path, end: &str| file.to_string_lossy().ends_with(end);
    let mut objects = listing(&ring.join("pregenerated"));
    objects.retain(|file| ends_with(file, "-nasm.o"));
    let mut waiting = vec![ring.join("crypto")];
    while let Some(path) = waiting.pop() {
        waiting.extend(listing(&path));
        if ends_with(&path, ".c") && !ends_with(&path, "_arm.c") && !ends_with(&path, "_adx.c") {
            let object = PathBuf::from(format!("ring-{}.o", objects.len()));
            let mut compile = gcc(folder);
            compile.arg("-I").arg(ring.join("include"));
            compile.arg("-I").arg(ring.join("pregenerated"));
            run(compile
                .args(["-DNDEBUG", "-c"])
                .arg(path)
                .arg("-o")
                .arg(&object))?;
            objects.push(object);
        }
    }
    archive(folder, "ring.lib", &objects)
}

fn gcc(folder: &Path) -> Command {
    let mut gcc = Command::new(GCC);
    gcc.arg("-O1").current_dir(folder);
    gcc
}

fn archive(folder: &Path, name: &str, objects: &[PathBuf]) -> Result<()> {
    let mut archiver = Command::new("x86_64-w64-mingw32-ar");
    run(archiver
        .args(["rcs", name])
        .args(objects)
        .current_dir(folder))
}
