//! Decides how the compiler and the compiled answer are started. A sandbox implements [`Launcher`].

use crate::language::{self, Language};
use crate::os;
use anyhow::Result;
pub use mcp_lab::driver::Ports;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Compile,
    Run,
    /// A whole program, which may need a runtime, a database or a child of its own.
    RunProgram,
}

pub trait Launcher: Send + Sync {
    /// The command for `program`, which needs to write nowhere but `scratch`, and to use no
    /// address but `ports`. Only a whole program is ever given a port.
    fn command(
        &self,
        phase: Phase,
        program: &Path,
        scratch: &Path,
        ports: &Ports,
    ) -> Result<Command>;

    /// The Python or the Node for a program that came from an archive.
    fn interpreter(&self, language: Language) -> Result<PathBuf> {
        language::interpreter(language, None)
    }
}

/// Starts processes with no sandbox. This is for a learner's own code on their own machine.
pub struct Direct;

impl Launcher for Direct {
    fn command(
        &self,
        phase: Phase,
        program: &Path,
        _scratch: &Path,
        _ports: &Ports,
    ) -> Result<Command> {
        let mut command = os::command(program);
        if phase != Phase::Compile {
            os::clear_environment(&mut command);
        }
        Ok(command)
    }
}

pub(super) fn direct() -> Arc<dyn Launcher> {
    Arc::new(Direct)
}
