//! A *host* is the program that stands between a model and its servers, and decides what may
//! happen.
//!
//! The Policy lesson and Rover both run on this one. A [`Config`] says how to reach each server,
//! and a [`Policy`] lists what each server may be asked for. [`Host`] puts every request through
//! the same steps: the [`rules`] permit it, its arguments are checked, [`Audit`] logs it, and only
//! then does a [`Connection`] send it. The request ends with an [`Outcome`].

mod arguments;
mod audit;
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

/// Reads a file as UTF-8, or in the encoding that its byte-order mark names.
fn read_text(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path)?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    anyhow::ensure!(!is_malformed, "it is not UTF-8 text");
    Ok(text.into())
}

/// Reads a JSON file. Comments and trailing commas are allowed, as they are in VS Code.
fn read_json(path: &Path) -> Result<serde_json::Value> {
    let mut text = read_text(path)?;
    // If the comments cannot be stripped, the parser fails too, and its error names the line.
    let _ = json_strip_comments::strip(&mut text);
    Ok(text.parse()?)
}
