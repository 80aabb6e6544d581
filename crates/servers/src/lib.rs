//! Three small MCP servers on the official SDK, `rmcp`: [`files`], [`notes`] and [`tickets`].
//!
//! Unit C, Policy and Rover connect to them as examples of real servers. Each module builds a
//! [`Server`], which is a table of tools, resources and prompts. The protocol is implemented once,
//! for that table, so each module holds only what its tools do. The servers run on stdio, and speak
//! both the revisions that have a handshake and those that have none.

pub mod files;
pub mod folder;
pub mod notes;
mod server;
pub mod tickets;

pub use server::{Server, Tool};
