//! The library behind MCP Lab's lessons: a small MCP client, and what notebooks display.
//!
//! MCP (the Model Context Protocol) is how an application talks to a *server*, which is a program
//! that offers it tools. The client here is written to be read. It is built in layers, and this is
//! a good order in which to read them:
//!
//! - [`frame`] cuts a stream of bytes into lines.
//! - [`message`] turns a line into a JSON-RPC message, and back.
//! - [`transport`] carries the bytes. [`process`] implements it for a server that is a child
//!   process.
//! - [`negotiation`] finds out which revision of MCP the server speaks.
//! - [`client`] puts these together. It connects, lists the tools, and calls them.
//!
//! The client leaves seven decisions to the traits in [`rules`] and [`decisions`]. That is where a
//! learner's functions come in. The kit has a *supplied* version of each, for the lessons that do
//! not ask for it.
//!
//! An exercise needs only the [`prelude`], and a notebook's cells call [`notebook`]. The other
//! modules are for people who write lessons: [`driver`] tests a learner's work inside something
//! larger, [`values`] turns arguments into JSON, and [`cargo`] builds the kit's programs.
//!
//! The crate depends only on `serde_json` and the system's bindings, because every learner waits
//! for it to compile before their first cell runs.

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
pub mod negotiation;
pub mod notebook;
#[doc(hidden)]
pub mod os;
pub mod prelude;
mod print;
pub mod process;
pub mod rules;
pub mod supplied;
pub mod transport;
pub mod values;

// Cargo compiles a crate again when an environment variable that it reads has changed. The kernel's
// launcher sets this one from the times of the source files. So the crate is compiled again even
// when an update has replaced the files with ones that have older times.
const _: Option<&str> = option_env!("MCP_LAB_STAMP");
