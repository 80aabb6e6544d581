//! Turns a submission into a [`Program`] that can be started.
//!
//! For function exercises, [`Compiler`] links the learner's code to the harness through a few
//! generated lines, the `glue`. If there is an error, `selection` drops the item at fault and the
//! rest is compiled again, so one broken function does not cost the others their marks.
//! For a program exercise, [`ProgramBuilder`] builds the learner's whole folder.
//!
//! Both call `rustc` directly, because that is much faster than cargo. The libraries are built once
//! and kept by the [`Toolchain`]. Every process that reads or runs a learner's code is started
//! through a [`launcher::Launcher`], which is where a sandbox is added.

mod compiler;
mod crates;
mod direct_linker;
mod glue;
pub mod launcher;
mod line_tables;
mod locate;
mod messages;
mod own_package;
mod own_types;
mod program;
mod program_builder;
mod rustc;
mod selection;
mod shared_library;
pub mod toolchain;

pub use compiler::Compiler;
pub(crate) use crates::{Crates, Wanted};
pub use glue::Target;
pub use program::Program;
pub use program_builder::ProgramBuilder;
pub use selection::needed_items;
pub use toolchain::{Toolchain, fingerprint};
