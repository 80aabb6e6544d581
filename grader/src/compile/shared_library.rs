//! The harness, its libraries and `std`, linked once into one file that every answer loads.
//!
//! Linking them into each answer would be a third of the time to a verdict.

use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const SOURCE: &str = "pub use __harness::*; extern crate fastrand;";

/// Where it is, in a toolchain's folder of libraries. Only Linux has one.
pub fn path(libraries: &Path) -> PathBuf {
    libraries.join("libshared.so")
}

/// `linking` is the compiler, told where the harness is.
pub fn build(mut linking: Command, rustc: &Path, libraries: &Path) -> Result<()> {
    mirror_sysroot(rustc, &libraries.join("sysroot"))?;
    fs::write(libraries.join("shared.rs"), SOURCE)?;
    let output = linking
        .args(["shared.rs", "--crate-type=dylib", "-Cstrip=debuginfo"])
        // Its calls to itself then need no look-up each time that an answer starts.
        .arg("-Clink-arg=-Wl,-Bsymbolic-functions")
        .current_dir(libraries)
        .output()?;
    ensure!(
        output.status.success(),
        "cannot link the kit's libraries. Run `check doctor`.\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(())
}

/// What the compiler needs in order to link an answer to it.
pub fn arguments(libraries: &Path) -> [String; 4] {
    [
        format!("--extern=__harness={}", path(libraries).display()),
        format!("--sysroot={}", libraries.join("sysroot").display()),
        // Unlike `-Wl`, this takes a path with a comma in it.
        "-Clink-arg=-Xlinker".into(),
        format!("-Clink-arg=-rpath={}", libraries.display()),
    ]
}

/// Links to all of Rust's own library but `libstd.so`. Where the compiler can see that file it
/// insists on using it, and its allocator would then escape the harness's cap on memory.
fn mirror_sysroot(rustc: &Path, mirror: &Path) -> Result<()> {
    let printed = Command::new(rustc).arg("--print=target-libdir").output()?;
    let real = PathBuf::from(String::from_utf8(printed.stdout)?.trim_end());
    let rustlib = real.ancestors().nth(2).context("rustc has no library")?;
    let mut originals: Vec<_> = fs::read_dir(&real)?
        .flatten()
        .map(|entry| entry.path())
        .collect();
    originals.retain(|file| file.is_file() && file.extension().is_none_or(|end| end != "so"));
    // Where it is installed, the compiler's messages quote it.
    originals.extend(Some(rustlib.join("src")).filter(|source| source.exists()));
    let _ = fs::remove_dir_all(mirror);
    for original in originals {
        let link = mirror
            .join("lib/rustlib")
            .join(original.strip_prefix(rustlib)?);
        fs::create_dir_all(link.with_file_name(""))?;
        crate::os::symlink(&original, &link)?;
    }
    Ok(())
}
