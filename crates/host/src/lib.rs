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

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use std::path::Path;

fn read_json<T: DeserializeOwned>(path: &Path, what: &str) -> Result<T> {
    let read = || {
        let bytes = std::fs::read(path)?;
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        anyhow::ensure!(!is_malformed, "it is not UTF-8 text");
        anyhow::Ok(serde_json::from_str(&text)?)
    };
    read().with_context(|| format!("cannot read {} as {what}", path.display()))
}
