//! What differs between Unix and Windows, for every program of the kit.
//!
//! `unix` and `windows` have the same modules, one for each need, and those export the same names.
//! They use the system's bindings directly. A safe wrapper such as `rustix` would take longer to
//! compile, and the kernel compiles this crate before a learner's first cell runs.

mod search;

#[cfg(unix)]
mod unix;
#[cfg(unix)]
use unix as system;

#[cfg(windows)]
mod windows;
#[cfg(windows)]
use windows as system;

pub use search::{command, executable, find_program, find_program_on, python_in};
pub use system::{files::*, group::*, interrupt::*, pipe::*, start::*};

use std::process::Command;

/// Gives `command` no environment variables, apart from those that no program can do without.
pub fn clear_environment(command: &mut Command) -> &mut Command {
    let kept = ESSENTIAL_VARIABLES.iter();
    let kept = kept.filter_map(|name| Some((name, std::env::var_os(name)?)));
    command.env_clear().envs(kept)
}
