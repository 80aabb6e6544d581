//! Three small MCP servers on the official SDK. Each is a [`Table`], and speaks both eras of the
//! protocol on stdio.

pub mod files;
pub mod folder;
pub mod notes;
mod table;
pub mod tickets;

pub use table::{Table, Tool};
