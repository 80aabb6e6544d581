//! A host: the program that stands between a model and its servers, and decides.
//!
//! The `policy` lesson and Rover both run on it. [`rules`] makes the decisions that a [`Policy`]
//! asks for, [`Host`] puts each request through them, and [`Audit`] writes down what happened.

mod arguments;
mod audit;
pub mod bridge;
mod config;
pub mod connection;
pub mod conversation;
mod gate;
mod outcome;
mod policy;
pub mod rules;
mod secrets;

pub use arguments::check_arguments;
pub use audit::Audit;
pub use config::{Config, Launch};
pub use connection::Connection;
pub use gate::{Host, Server};
pub use outcome::Outcome;
pub use policy::Policy;

use anyhow::Result;
use std::path::Path;

/// UTF-8, or whatever a byte-order mark names.
fn read_text(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path)?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    anyhow::ensure!(!is_malformed, "it is not UTF-8 text");
    Ok(text.into())
}

/// Comments and trailing commas are allowed, as they are in VS Code.
fn read_json(path: &Path) -> Result<serde_json::Value> {
    let mut text = read_text(path)?;
    // Text that it can't get through is left for the parser, whose error names the line.
    let _ = json_strip_comments::strip(&mut text);
    Ok(text.parse()?)
}
