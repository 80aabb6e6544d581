//! Starts an interpreter with the teacher's packages, inside whatever sandbox is in use.

use super::{Runtime, link};
use anyhow::{Context, Result, anyhow};
use grader::compile::launcher::{Launcher, Phase, Ports};
use grader::language::Language;
use grader::{Grader, machine};
use mcp_lab::process::{ChildProcess, PipeError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The kit's scripts need a second or two. This allows for a very busy machine.
const TIME_FOR_A_SCRIPT: Duration = Duration::from_secs(120);
const MAX_PRINTED_BYTES: usize = 1 << 20;

/// Adds what an interpreter needs to the commands of another launcher.
struct WithInterpreters(Arc<dyn Launcher>);

/// Has `grader` start the prepared interpreters. Any sandbox must be in place already.
pub fn use_in(grader: &mut Grader) {
    let launcher = &mut grader.toolchain.launcher;
    *launcher = Arc::new(WithInterpreters(launcher.clone()));
}

impl Launcher for WithInterpreters {
    fn interpreter(&self, language: Language) -> Result<PathBuf> {
        let runtime = Runtime::of(language).context("Rust has no interpreter")?;
        let interpreter = runtime.interpreter().map_err(|cause| anyhow!(cause))?;
        Ok(interpreter.program.clone())
    }

    fn command(
        &self,
        phase: Phase,
        program: &Path,
        scratch: &Path,
        ports: &Ports,
    ) -> Result<Command> {
        let mut command = self.0.command(phase, program, scratch, ports)?;
        let Some((runtime, interpreter)) = Runtime::of_program(program) else {
            return Ok(command);
        };
        command
            .args(&interpreter.options)
            .envs([("HOME", scratch), ("TMPDIR", scratch)])
            .env("PYTHONDONTWRITEBYTECODE", "1")
            // Node refuses to start if OpenSSL's settings exist and it may not read them.
            .env("OPENSSL_CONF", "/dev/null");
        // Node's `import` looks for packages only in the folders above the program.
        if runtime == Runtime::Node
            && let Some(packages) = interpreter.packages.first()
            && let Err(error) = link(packages, &scratch.join("node_modules"))
            && error.kind() != ErrorKind::AlreadyExists
        {
            return Err(error).context("cannot link to the prepared packages");
        }
        Ok(command)
    }
}

/// Runs the first of `files` as a submitted program would be run. Returns the whole lines that it
/// printed, and its stderr.
pub fn run_script(
    grader: &Grader,
    language: Language,
    files: &[(&str, &str)],
    ports: &Ports,
) -> Result<(Vec<String>, String)> {
    let scratch = grader.kit.scratch()?;
    for (name, text) in files {
        std::fs::write(scratch.path().join(name), text)?;
    }
    let launcher = &grader.toolchain.launcher;
    let program = launcher.interpreter(language)?;
    let mut command = launcher.command(Phase::RunProgram, &program, scratch.path(), ports)?;
    command.arg(files[0].0).current_dir(scratch.path());
    let mut child = ChildProcess::spawn(command)
        .with_context(|| format!("cannot start {}", program.display()))?;
    let deadline = Instant::now() + TIME_FOR_A_SCRIPT;
    let mut printed = Vec::new();
    while printed.len() < MAX_PRINTED_BYTES {
        match child.read(deadline) {
            Ok(bytes) => printed.extend(bytes),
            Err(PipeError::Deadline) => return Err(machine::too_busy()),
            Err(_) => break,
        }
    }
    child.close();
    let printed = String::from_utf8_lossy(&printed);
    Ok((printed.lines().map(String::from).collect(), child.stderr()))
}
