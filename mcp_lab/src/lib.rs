//! The library behind the lessons.
//!
//! The client reads in layers, each using only those before it: [`frame`] turns bytes into lines,
//! [`message`] turns lines into JSON-RPC, [`transport`] carries the bytes, and [`client`] speaks
//! MCP. It leaves seven judgements to [`rules`] and [`decisions`], which is where a learner's
//! functions come in.
//!
//! Exercises need only the [`prelude`]. [`notebook`] is what a notebook's cells call, and
//! [`driver`] is for those who write lessons.

#![warn(missing_docs)]

#[doc(hidden)]
pub mod attempt;
pub mod cargo;
pub mod client;
pub mod decisions;
pub mod driver;
pub mod frame;
#[doc(hidden)]
pub mod ipc;
pub mod message;
pub mod notebook;
mod os;
pub mod prelude;
mod print;
pub mod process;
pub mod rules;
pub mod supplied;
pub mod transport;
pub mod values;

// Cargo builds a crate again when a variable that it reads changes. The kernel's launcher sets this.
const _: Option<&str> = option_env!("MCP_LAB_STAMP");
