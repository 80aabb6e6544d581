//! From a submission to a program that can be started.

mod compiler;
mod glue;
pub mod launcher;
mod line_tables;
mod messages;
mod own_package;
mod own_types;
mod program;
mod program_builder;
mod rustc;
mod selection;
mod shared_library;
pub mod toolchain;
mod unplaced;

pub use compiler::Compiler;
pub use glue::Target;
pub use program::Program;
pub use program_builder::ProgramBuilder;
pub use selection::needed_items;
pub use toolchain::{Toolchain, fingerprint};
