//! The parts of a scripted MCP server that do not depend on its transport.
//!
//! The stdio server in `main.rs` uses them, and so do `teaching_http` and `teaching_hostile`.
//! [`rpc`] builds and classifies JSON-RPC messages, [`era`] has the differences between the legacy
//! and the modern revisions, [`tools`] has the shop's tools, and [`mode`] names the ways in which
//! the stdio server can behave.
//!
//! These servers write their JSON by hand and do not use the SDK, because they must be able to send
//! messages that the SDK would refuse to send.

pub mod era;
pub mod mode;
pub mod rpc;
pub mod tools;
