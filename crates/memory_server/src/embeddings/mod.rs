//! Loads the model that `--embeddings MODEL` names, for search by meaning.
//!
//! `hub` finds or downloads the model's files, and `model` runs it. Both need large crates, so they
//! are compiled only with the feature `embeddings`.

#[cfg(feature = "embeddings")]
mod hub;
#[cfg(feature = "embeddings")]
mod model;

use crate::store::Embedder;
use anyhow::Result;

#[cfg(feature = "embeddings")]
pub fn load(folder_or_name: &str) -> Result<Embedder> {
    model::start(&hub::folder(folder_or_name)?)
}

#[cfg(not(feature = "embeddings"))]
pub fn load(_: &str) -> Result<Embedder> {
    anyhow::bail!("this build has no embeddings. Build it with `--release --features embeddings`")
}
