//! Links the harness, its libraries and `std` once, into one file that every answer loads.
//!
//! Linking them into each answer would take a third of the time to a verdict.

use super::{Toolchain, direct_linker};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The library's root, from the top of the kit.
const SOURCE: &str = "crates/harness/src/shared.rs";

/// The library's path in a toolchain's folder of libraries. It is built only on Linux.
pub fn path(libraries: &Path) -> PathBuf {
    libraries.join("libshared.so")
}

/// Builds the library from the crates that cargo has already built for `toolchain`.
pub fn build(kit_root: &Path, toolchain: &Toolchain) -> Result<()> {
    let libraries = &toolchain.libraries;
    let mut question = Command::new(&toolchain.rustc);
    let answer = question.arg("--print=target-libdir").output()?.stdout;
    let rust_libraries = PathBuf::from(String::from_utf8(answer)?.trim_end());
    mirror_sysroot(&rust_libraries, &libraries.join("sysroot"))?;

    // A build that was interrupted may have left an incomplete library.
    let _ = fs::remove_file(path(libraries));
    fs::copy(kit_root.join(SOURCE), libraries.join("shared.rs"))?;
    let mut rustc = Command::new(&toolchain.rustc);
    toolchain.link(&mut rustc, &["fastrand", "mcp_lab"]);
    toolchain.add_extern(&mut rustc, "harness", "harness");
    let output = rustc
        .args(["shared.rs", "--crate-type=dylib", "-Cstrip=debuginfo"])
        // With this flag, the library's calls to itself are not looked up whenever an answer starts.
        .arg("-Clink-arg=-Wl,-Bsymbolic-functions")
        .current_dir(libraries)
        .output()?;
    ensure!(
        output.status.success(),
        "cannot link the kit's libraries. Run `check doctor`.\n{}",
        String::from_utf8_lossy(&output.stderr)
    );

    // The direct linker is used only if a program that it has linked really runs here.
    let file = direct_linker::arguments_file(libraries);
    let tried = direct_linker::arguments(&rust_libraries).and_then(|arguments| {
        fs::write(&file, arguments)?;
        run_empty_program(toolchain)
    });
    if tried.is_err() {
        let _ = fs::remove_file(file);
    }
    Ok(())
}

fn run_empty_program(toolchain: &Toolchain) -> Result<()> {
    let folder = tempfile::tempdir_in(&toolchain.libraries)?;
    let code = "use __harness as _; fn main() {}";
    fs::write(folder.path().join("empty.rs"), code)?;
    let mut rustc = toolchain.command(&["harness"], folder.path())?;
    ensure!(rustc.arg("empty.rs").output()?.status.success());
    let mut program = Command::new(folder.path().join("empty"));
    ensure!(program.env_clear().output()?.status.success());
    Ok(())
}

/// The compiler's arguments for linking an answer to the library.
pub fn arguments(libraries: &Path) -> [String; 4] {
    let file = direct_linker::arguments_file(libraries);
    [
        format!("--extern=__harness={}", path(libraries).display()),
        format!("--sysroot={}", libraries.join("sysroot").display()),
        if file.exists() && direct_linker::has_system_cc() {
            format!("@{}", file.display())
        } else {
            // The C compiler passes the next argument on. Unlike `-Wl`, this allows a comma in it.
            "-Clink-arg=-Xlinker".into()
        },
        format!("-Clink-arg=-rpath={}", libraries.display()),
    ]
}

/// Makes a folder of links to Rust's standard library, without `libstd.so`. If the compiler can see
/// that file it always uses it, and allocations would then bypass the harness's limit on memory.
fn mirror_sysroot(rust_libraries: &Path, mirror: &Path) -> Result<()> {
    let rustlib = rust_libraries.ancestors().nth(2);
    let rustlib = rustlib.context("rustc has no library")?;
    let mut originals: Vec<_> = fs::read_dir(rust_libraries)?
        .flatten()
        .map(|entry| entry.path())
        .collect();
    originals.retain(|file| file.is_file() && file.extension().is_none_or(|end| end != "so"));
    // If the source of `std` is installed, the compiler's messages quote from it.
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
