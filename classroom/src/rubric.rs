//! `lessons/rubric.toml`: the dimensions that a person scores.

use anyhow::{Context, Result, ensure};
use grader::Kit;
use grader::text::{decode, require_version};
use serde::Deserialize;

const FILE: &str = "lessons/rubric.toml";
pub const BEST: u8 = 2;
/// So that any total fits a `u8`.
const MAX_DIMENSIONS: usize = 100;

/// A score for each dimension, in order. `None` is unscored, which is never 0.
pub type Scores = Vec<Option<u8>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rubric {
    version: u64,
    pub ready_at: u8,
    #[serde(rename = "dimension")]
    pub dimensions: Vec<Dimension>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dimension {
    /// Stored with each score, and a column's name.
    pub id: String,
    pub name: String,
    /// What earns 0, 1 and 2.
    pub levels: [String; 3],
    /// The learner's notes that bear on it.
    #[serde(default)]
    notes: Vec<String>,
}

impl Rubric {
    pub fn read(kit: &Kit) -> Result<Rubric> {
        let read = || {
            anyhow::Ok(toml::from_str::<Rubric>(&decode(&std::fs::read(
                kit.root.join(FILE),
            )?)?)?)
        };
        let rubric = read().with_context(|| format!("cannot read {FILE}"))?;
        require_version(FILE, rubric.version, 1)?;
        let mut dimensions = rubric.dimensions.iter().enumerate();
        let are_distinct = dimensions.all(|(index, own)| rubric.position(&own.id) == Some(index));
        ensure!(
            (1..=MAX_DIMENSIONS).contains(&rubric.dimensions.len()) && are_distinct,
            "{FILE} needs 1 to {MAX_DIMENSIONS} dimensions, each with an id of its own"
        );
        Ok(rubric)
    }

    pub fn most_points(&self) -> u8 {
        BEST * self.dimensions.len() as u8
    }

    pub fn position(&self, id: &str) -> Option<usize> {
        self.dimensions
            .iter()
            .position(|dimension| dimension.id == id)
    }

    /// The dimension that a note is shown beside.
    pub fn dimension_of_note(&self, name: &str) -> &str {
        let mut dimensions = self.dimensions.iter();
        let named = dimensions.find(|dimension| dimension.notes.iter().any(|note| note == name));
        named
            .or(self.dimensions.last())
            .map_or("", |dimension| &dimension.id)
    }
}
