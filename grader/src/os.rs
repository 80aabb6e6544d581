//! The calls to the operating system that `std` does not offer in a portable form.
//!
//! Those that other programs need too are in `mcp_lab::os`, and are exported again here. `unix` and
//! `windows` have the rest, under the same names.

mod scheduler;

#[cfg(unix)]
mod unix;
#[cfg(unix)]
pub use unix::*;

#[cfg(windows)]
mod windows;
#[cfg(windows)]
pub use windows::*;

pub use mcp_lab::os::*;
pub use scheduler::*;
