//! The form of `scheme.toml`, before it is checked. `docs/marking-reference.md` explains every key.

use super::time::DateOrder;
use crate::rubric::Dimension;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// The optional keys of [`SchemeFile`] that are written above the first heading.
pub const TERM_KEYS: [&str; 7] = [
    "title",
    "time_zone",
    "date_order",
    "attempts",
    "roster",
    "missing_is_zero",
    "markers",
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SchemeFile {
    pub title: Option<String>,
    pub time_zone: Option<String>,
    pub date_order: Option<DateOrder>,
    pub attempts: Option<WhichAttempt>,
    pub roster: Option<PathBuf>,
    #[serde(default)]
    pub missing_is_zero: bool,
    #[serde(default)]
    pub markers: BTreeMap<String, u32>,
    pub late: Option<Late>,
    #[serde(default)]
    pub lesson: Vec<Lesson>,
    #[serde(default)]
    pub assessment: Vec<Assessment>,
    #[serde(default)]
    pub rubric: BTreeMap<String, Vec<Dimension>>,
    #[serde(default)]
    pub extension: Vec<Extension>,
    #[serde(default)]
    pub group: Vec<Group>,
    #[serde(default)]
    pub known_as: BTreeMap<String, Name>,
    /// `toml_file::read` checks this. The field is here only so that the key is accepted.
    #[serde(rename = "version")]
    _version: u64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lesson {
    pub id: Name,
    pub points: Option<BTreeMap<String, f64>>,
    pub out_of: Option<f64>,
    pub weights: Weights,
    pub rubric: Option<String>,
    /// This may be a TOML date, or text in any of the forms that `time` reads.
    pub due: Option<toml::Value>,
    pub times: Option<PathBuf>,
    pub column: Option<String>,
    pub lms_out_of: Option<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Assessment {
    pub id: Name,
    pub title: Option<String>,
    pub out_of: f64,
    pub marks: PathBuf,
    pub column: Option<String>,
    pub lms_out_of: Option<f64>,
}

/// Which of a student's attempts counts.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WhichAttempt {
    Best,
    Latest,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Weights {
    pub checks: f64,
    pub examples: f64,
    pub rubric: f64,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Late {
    pub percent_a_day: f64,
    pub of: PenaltyBase,
    pub grace_minutes: u32,
    pub zero_after_days: Option<u32>,
    pub trust_file_times: bool,
}

/// What the late penalty is a percentage of.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PenaltyBase {
    #[default]
    FullMarks,
    Earned,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Extension {
    pub student: Name,
    pub lesson: Name,
    pub due: toml::Value,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Group {
    pub name: String,
    pub members: Vec<Name>,
    /// If this is empty, the group works together in every lesson and assessment.
    #[serde(default)]
    pub lessons: Vec<Name>,
}

/// A name or an id. A number is accepted too, since people write `id = 20` without quotes.
#[derive(Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Name(pub String);

impl TryFrom<toml::Value> for Name {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Name, Self::Error> {
        match value {
            toml::Value::String(text) => Ok(Name(text.trim().into())),
            toml::Value::Integer(number) => Ok(Name(number.to_string())),
            _ => Err("expected a name in quotes"),
        }
    }
}
