//! Compiles an editor file, and runs its cells one at a time, as a kernel would.

use crate::compile::toolchain::cargo_build;
use crate::{Grader, os};
use anyhow::{Context, Result};
use mcp_lab::ipc::editor::{COLUMNS, FILE, WAITING};
use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader, PipeReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use tempfile::TempDir;

/// Where `open_lab!` tells the companion to find the code that is running.
const SOURCE: &str = "src/lib.rs";
const PROGRAM: &str = "cells";
/// A longer line is passed on in pieces.
const MAX_LINE_BYTES: u64 = 1 << 20;

/// An editor file that has been compiled.
pub struct Built {
    folder: TempDir,
    /// The learner's file, from their folder.
    path: String,
    pub code: String,
}

/// The running program of an editor file.
pub struct Run {
    child: Child,
    output: BufReader<PipeReader>,
    /// The cell that is waiting to run. `None` once the program has ended.
    pub next: Option<usize>,
}

impl Built {
    /// Compiles the file. If it has an error, the inner `Err` holds the compiler's messages.
    pub fn new(grader: &Grader, path: &str, code: String) -> Result<Result<Built, String>> {
        // The cells start these two programs, and they link to the `mcp_lab` of the same build.
        let build = cargo_build(&grader.kit, &["--bin", "check", "--bin", "teaching_server"])?;
        let folder = grader.kit.scratch()?;
        fs::create_dir(folder.path().join("src"))?;
        fs::write(folder.path().join(SOURCE), &code)?;
        let mut rustc = Command::new(&grader.toolchain.rustc);
        rustc
            .args([SOURCE, "--edition=2024", "-Awarnings", "-o"])
            .arg(os::executable(PROGRAM))
            .arg(format!("--remap-path-prefix={SOURCE}={path}"))
            .env("CARGO_MANIFEST_DIR", folder.path())
            .current_dir(folder.path());
        let folders: BTreeSet<_> = build
            .libraries()
            .flat_map(|(_, file)| file.parent())
            .collect();
        for folder in folders {
            rustc.arg(format!("-Ldependency={}", folder.display()));
        }
        for (name, file) in build.libraries() {
            if ["mcp_lab", "serde_json"].contains(&name) {
                rustc.arg(format!("--extern={name}={}", file.display()));
            }
        }
        let output = rustc.output().context("cannot start rustc")?;
        Ok(match output.status.success() {
            true => Ok(Built {
                folder,
                path: path.into(),
                code,
            }),
            false => Err(String::from_utf8_lossy(&output.stderr).into()),
        })
    }

    /// Runs up to the first cell. `work_folder` is the learner's folder, and `columns` the width to fit.
    pub fn start(
        &self,
        work_folder: &Path,
        columns: usize,
        show: &mut dyn FnMut(&str),
    ) -> Result<Run> {
        let work_folder: PathBuf = std::path::absolute(work_folder)?;
        // Standard output and standard error share one pipe, which keeps their lines in order.
        let (output, its_output) = std::io::pipe()?;
        let child = Command::new(os::executable(self.folder.path().join(PROGRAM)))
            .env(FILE, work_folder.join(&self.path))
            .env(COLUMNS, columns.to_string())
            .env("MCP_LAB_DESK", &work_folder)
            .current_dir(&work_folder)
            .stdin(Stdio::piped())
            .stdout(its_output.try_clone()?)
            .stderr(its_output)
            .spawn()
            .with_context(|| format!("cannot start {}", self.path))?;
        let mut run = Run {
            child,
            output: BufReader::new(output),
            next: None,
        };
        run.read_output(show)?;
        Ok(run)
    }
}

impl Run {
    /// Runs the next cell, and gives `show` each line of its output. False if it crashed or failed.
    pub fn step(&mut self, show: &mut dyn FnMut(&str)) -> Result<bool> {
        if let Some(input) = &mut self.child.stdin {
            // If the program has ended, this write fails, and its exit status says why.
            let _ = input.write_all(b"\n");
        }
        self.read_output(show)?;
        Ok(self.next.is_some() || self.child.wait()?.success())
    }

    /// Passes on the output until the program waits at its next cell, or ends.
    fn read_output(&mut self, show: &mut dyn FnMut(&str)) -> Result<()> {
        self.next = None;
        while self.next.is_none() {
            let mut line = Vec::new();
            let mut output = (&mut self.output).take(MAX_LINE_BYTES);
            if output.read_until(b'\n', &mut line)? == 0 {
                break;
            }
            let line = String::from_utf8_lossy(&line);
            match line.split_once(WAITING) {
                Some((unended, number)) => {
                    unended.lines().for_each(&mut *show);
                    self.next = number.trim().parse().ok();
                }
                None => show(line.trim_end_matches('\n')),
            }
        }
        Ok(())
    }
}

impl Drop for Run {
    /// The end of its input makes `main` return, which ends the servers that it started.
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        let _ = self.child.wait();
    }
}
