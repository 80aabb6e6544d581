//! The dimensions that a person scores: those of `lessons/rubric.toml`, or a scheme's own.

use anyhow::{Context, Result, ensure};
use grader::Kit;
use grader::text::{decode, require_version};
use serde::Deserialize;

const FILE: &str = "lessons/rubric.toml";
const MAX_DIMENSIONS: usize = 100;

/// The points for each dimension, in order. `None` is unscored, which is never 0.
pub type Scores = Vec<Option<f64>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rubric {
    version: u64,
    pub ready_at: Option<f64>,
    #[serde(rename = "dimension")]
    pub dimensions: Vec<Dimension>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dimension {
    /// Stored with each score, and a column's name.
    pub id: String,
    pub name: String,
    /// What earns each level, from the lowest.
    pub levels: Vec<String>,
    /// What each level is worth. The default is 0, 1, 2 and so on.
    #[serde(default)]
    pub points: Vec<f64>,
    /// The levels as a feedback page words them. The default is `levels`.
    #[serde(default)]
    pub to_student: Vec<String>,
    /// The learner's notes and documents that bear on it.
    #[serde(default)]
    pub notes: Vec<String>,
}

impl Rubric {
    pub fn read(kit: &Kit) -> Result<Rubric> {
        let read = || {
            let text = decode(&std::fs::read(kit.root.join(FILE))?)?;
            let written: Rubric = toml::from_str(&text)?;
            require_version("it", written.version, 1)?;
            anyhow::Ok(Rubric {
                ready_at: written.ready_at,
                ..Rubric::of(written.dimensions)?
            })
        };
        read().with_context(|| format!("cannot read {FILE}"))
    }

    pub fn of(dimensions: Vec<Dimension>) -> Result<Rubric> {
        let dimensions = dimensions.into_iter().map(Dimension::completed);
        let rubric = Rubric {
            version: 1,
            ready_at: None,
            dimensions: dimensions.collect::<Result<_>>()?,
        };
        let mut dimensions = rubric.dimensions.iter().enumerate();
        let are_distinct = dimensions.all(|(index, own)| rubric.position(&own.id) == Some(index));
        ensure!(
            (1..=MAX_DIMENSIONS).contains(&rubric.dimensions.len()) && are_distinct,
            "a rubric needs 1 to {MAX_DIMENSIONS} dimensions, each with an id of its own"
        );
        Ok(rubric)
    }

    pub fn most_points(&self) -> f64 {
        rounded(self.dimensions.iter().map(Dimension::best).sum())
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

impl Dimension {
    fn completed(mut self) -> Result<Dimension> {
        let (id, count) = (&self.id, self.levels.len());
        ensure!(count >= 2, "`{id}` needs two `levels` or more");
        if self.points.is_empty() {
            self.points = (0..count).map(|level| level as f64).collect();
        }
        if self.to_student.is_empty() {
            self.to_student.clone_from(&self.levels);
        }
        ensure!(
            self.points.len() == count && self.to_student.len() == count,
            "`{id}` has {count} levels, so its `points` and `to_student` need {count} entries"
        );
        ensure!(
            self.points[0] >= 0.0
                && self.best().is_finite()
                && self.points.is_sorted_by(|a, b| a < b),
            "the `points` of `{id}` must rise, from 0 or more. Put the lowest level first"
        );
        Ok(self)
    }

    pub fn best(&self) -> f64 {
        self.points[self.points.len() - 1]
    }

    /// `None` for points that were given on another scale.
    pub fn level(&self, points: f64) -> Option<usize> {
        self.points.iter().position(|own| *own == points)
    }
}

/// To two places, with halves going up even where binary puts them a hair below.
pub fn rounded(points: f64) -> f64 {
    (points * 100.0 + 1e-7).round() / 100.0 + 0.0
}
