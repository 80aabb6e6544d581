//! The library behind the lessons.
//!
//! The client reads in layers, each using only those before it: [`frame`] turns bytes into lines,
//! [`message`] turns lines into JSON-RPC, [`process`] owns the child, and [`client`] speaks MCP.

pub mod cargo;
pub mod client;
pub mod decisions;
pub mod frame;
pub mod message;
pub mod notebook;
pub mod prelude;
pub mod process;
pub mod rules;
pub mod supplied;
pub mod values;

// Cargo builds a crate again when a variable that it reads changes. The kernel's launcher sets this.
const _: Option<&str> = option_env!("MCP_LAB_STAMP");
