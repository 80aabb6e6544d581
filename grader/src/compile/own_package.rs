//! Builds a program with cargo, for a learner who has changed its `Cargo.toml` or added a library.

use super::messages;
use super::program::Program;
use super::rustc;
use super::toolchain::with_notice;
use crate::report::BuildError;
use crate::source::Folder;
use crate::text::{decode, one_line};
use crate::{machine, os};
use anyhow::Result;
use mcp_lab::cargo::Build;
use std::path::Path;

pub fn manifest(folder: &Folder) -> Option<toml::Table> {
    parse(folder.file("Cargo.toml")?)
}

pub fn parse(manifest: &[u8]) -> Option<toml::Table> {
    decode(manifest).ok()?.parse().ok()
}

/// Whether the package still has the starter's manifest and layout. One call of `rustc` can then
/// build it, which is much quicker than cargo.
pub fn matches_starter(folder: &Folder, starter: &[u8]) -> bool {
    let is_utf8 = folder
        .file("Cargo.toml")
        .is_some_and(|bytes| str::from_utf8(bytes).is_ok());
    let has_more = ["build.rs", "src/lib.rs"]
        .iter()
        .any(|name| folder.file(name).is_some());
    is_utf8 && !has_more && manifest(folder) == parse(starter)
}

/// Runs the learner's own cargo in their own folder. That runs build scripts with no sandbox, so
/// it must never be used on someone else's code.
pub fn build(program: &mut Program, exercises: &[String], place: &Path) -> Result<()> {
    let notice = format!(
        "Building {}. New crates can take a few minutes, once.",
        place.display()
    );
    let build = with_notice(notice, || {
        // The manifest is named, because if it were missing cargo would use one in a folder above.
        Build::attempt(place, &["--manifest-path", "Cargo.toml"])
    })?;
    let error = build.errors().next();
    match build
        .program_of("src/main.rs")
        .filter(|_| build.output.status.success())
    {
        Some(built) => {
            let kept = rustc::program_in(program.folder());
            std::fs::hard_link(&built, &kept)
                .or_else(|_| std::fs::copy(&built, &kept).map(drop))?;
        }
        None => match error.and_then(rustc::parse_diagnostic) {
            Some(diagnostic) => {
                diagnostic.require_code_is_at_fault(program.folder())?;
                program.fail(exercises, messages::compile_error(&[&diagnostic], &[]));
            }
            None => {
                let said = String::from_utf8_lossy(&build.output.stderr);
                machine::require_program_is_free(&said)?;
                if let Some(sign) = machine::shortage_in(&said) {
                    let cause = format!("cargo said \"{sign}\". Mend that, and try again");
                    return Err(machine::fault(&cause));
                } else if os::was_stopped(build.output.status) || said.contains("SIGKILL") {
                    return Err(machine::killed("the compiler"));
                }
                let error = BuildError {
                    compiler: said
                        .lines()
                        .take(20)
                        .map(|line| one_line(line, 300))
                        .collect::<Vec<_>>()
                        .join("\n"),
                    ..messages::plain(
                        "cargo builds no program from src/main.rs. Look for a mistake in Cargo.toml".into(),
                    )
                };
                program.fail(exercises, error);
            }
        },
    }
    Ok(())
}
