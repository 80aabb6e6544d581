//! A rubric lists what a person scores. It has one or more dimensions, and each of those has levels
//! that are worth points. The general rubric is `lessons/rubric.toml`. A lesson that doesn't collect
//! all the evidence which that one asks for has a `rubric.toml` in its own folder, and a scheme may
//! define others.

use crate::evidence::document_names;
use anyhow::{Context, Result, bail, ensure};
use grader::Kit;
use grader::course::Lesson;
use grader::text::nearest;
use grader::toml_file;
use serde::Deserialize;
use std::collections::BTreeSet;
use std::path::Path;

const FILE: &str = "lessons/rubric.toml";
const MAX_DIMENSIONS: usize = 100;
/// `scores.csv` has a column `rubric_ID` for each dimension. It already uses these two ids.
const RESERVED_IDS: [&str; 2] = ["total", "out_of"];
/// The kit's rubric names these notes. They are always accepted, so that the rubric still works in a
/// course which leaves out the lessons that have them.
const STANDARD_NOTES: [&str; 10] = [
    "UNDERSTANDING.md",
    "connection",
    "ledger",
    "limit",
    "own-case",
    "prediction",
    "repair",
    "revision",
    "stale",
    "wire",
];

/// The points given for each dimension, in order. `None` means unscored, and is never treated as 0.
pub type Scores = Vec<Option<f64>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rubric {
    #[serde(rename = "version")]
    _version: u64,
    /// The total that suggests a learner is ready to go on. Only the class report uses it.
    pub ready_at: Option<f64>,
    #[serde(rename = "dimension")]
    pub dimensions: Vec<Dimension>,
    /// Whether this is the general rubric, which gives way to a lesson's own.
    #[serde(skip)]
    pub is_general: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dimension {
    /// Scores are stored under this, and it names the dimension's column in `scores.csv`.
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
    /// The names of the learner's notes and documents that are shown beside this dimension.
    #[serde(default)]
    pub notes: Vec<String>,
}

impl Rubric {
    /// Reads the general rubric.
    pub fn read(kit: &Kit) -> Result<Rubric> {
        Ok(Rubric {
            is_general: true,
            ..Rubric::from_file(kit, &kit.root.join(FILE))?
        })
    }

    /// Reads the lesson's own rubric, if it has one.
    pub fn of_lesson(kit: &Kit, lesson: &Lesson) -> Result<Option<Rubric>> {
        let path = kit.root.join(format!("lessons/{}/rubric.toml", lesson.id));
        path.exists()
            .then(|| Rubric::from_file(kit, &path))
            .transpose()
    }

    fn from_file(kit: &Kit, path: &Path) -> Result<Rubric> {
        let read = || {
            let written: Rubric = toml_file::read(path)?;
            let mut rubric = Rubric::new(written.dimensions, kit)?;
            let max = rubric.max_points();
            if let Some(ready_at) = written.ready_at {
                ensure!(
                    (0.0..=max).contains(&ready_at),
                    "`ready_at` is {ready_at}, but a total can only be from 0 to {max}. Correct it, or delete it"
                );
            }
            rubric.ready_at = written.ready_at;
            Ok(rubric)
        };
        read().with_context(|| format!("cannot use {}", path.display()))
    }

    /// Checks the dimensions as they were written, and fills in their defaults.
    pub fn new(written: Vec<Dimension>, kit: &Kit) -> Result<Rubric> {
        ensure!(
            (1..=MAX_DIMENSIONS).contains(&written.len()),
            "a rubric needs 1 to {MAX_DIMENSIONS} dimensions"
        );
        let mut rubric = Rubric {
            _version: 1,
            ready_at: None,
            dimensions: Vec::new(),
            is_general: false,
        };
        for (index, dimension) in written.into_iter().enumerate() {
            let place = dimension.place(index);
            if let Some(other) = rubric.position(&dimension.id) {
                bail!(
                    "{place}: dimension {} has that `id` too. Give each an id of its own",
                    other + 1
                );
            }
            let dimension = dimension.checked_with_defaults().context(place)?;
            rubric.dimensions.push(dimension);
        }
        rubric.check_notes(kit)?;
        Ok(rubric)
    }

    /// Refuses a misspelt or repeated name in `notes`, which would put a note beside the wrong
    /// dimension.
    fn check_notes(&self, kit: &Kit) -> Result<()> {
        let mut known = BTreeSet::from(STANDARD_NOTES);
        for lesson in &kit.course.lessons {
            known.extend(lesson.prompts().map(|prompt| prompt.name.as_str()));
            known.extend(document_names(lesson));
        }
        for (index, dimension) in self.dimensions.iter().enumerate() {
            let place = dimension.place(index);
            for note in &dimension.notes {
                if !known.contains(note.as_str()) {
                    let advice = match nearest(note, known.iter().copied()) {
                        Some(meant) => format!("Did you mean `{meant}`?"),
                        None => {
                            let names: Vec<&str> = known.into_iter().collect();
                            format!("Choose from: {}", names.join(", "))
                        }
                    };
                    bail!("{place}: `notes` has `{note}`, and no lesson has such a note. {advice}");
                }
                let first = self.dimension_of_note(note);
                ensure!(
                    first == dimension.id,
                    "{place}: `notes` has `{note}`, which is already shown beside `{first}`. Keep it in one of them"
                );
            }
        }
        Ok(())
    }

    pub fn max_points(&self) -> f64 {
        rounded(self.dimensions.iter().map(Dimension::best).sum())
    }

    pub fn position(&self, id: &str) -> Option<usize> {
        self.dimensions
            .iter()
            .position(|dimension| dimension.id == id)
    }

    /// The id of the dimension that a note is shown beside. If none names the note, it is the last.
    pub fn dimension_of_note(&self, name: &str) -> &str {
        let mut dimensions = self.dimensions.iter();
        let named = dimensions.find(|dimension| dimension.notes.iter().any(|note| note == name));
        named
            .or(self.dimensions.last())
            .map_or("", |dimension| &dimension.id)
    }
}

impl Dimension {
    /// Says where this dimension is in the file, for an error message.
    fn place(&self, index: usize) -> String {
        format!("in dimension {} (`{}`)", index + 1, self.id)
    }

    fn checked_with_defaults(mut self) -> Result<Dimension> {
        ensure!(
            !self.id.trim().is_empty() && !self.name.trim().is_empty(),
            "its `id` or its `name` is blank. Fill in both"
        );
        ensure!(
            !RESERVED_IDS.contains(&self.id.as_str()),
            "scores.csv already has a column `rubric_{}`. Choose another `id`",
            self.id
        );
        let count = self.levels.len();
        ensure!(count >= 2, "it needs two `levels` or more");
        for (index, level) in self.levels.iter().enumerate() {
            ensure!(
                level.is_empty() || !self.levels[..index].contains(level),
                "two of its `levels` say “{level}”. Give each a wording of its own"
            );
        }
        if self.points.is_empty() {
            self.points = (0..count).map(|level| level as f64).collect();
        }
        if self.to_student.is_empty() {
            self.to_student.clone_from(&self.levels);
        }
        for (key, entries) in [
            ("points", self.points.len()),
            ("to_student", self.to_student.len()),
        ] {
            ensure!(
                entries == count,
                "it has {count} levels, so its `{key}` needs {count} entries, and has {entries}"
            );
        }
        ensure!(
            self.points[0] >= 0.0
                && self.best().is_finite()
                && self.points.is_sorted_by(|a, b| a < b),
            "its `points` must rise, from 0 or more. Put the lowest level first"
        );
        Ok(self)
    }

    /// The points of the highest level.
    pub fn best(&self) -> f64 {
        self.points[self.points.len() - 1]
    }

    /// The index of the level that is worth these points, if there is one.
    pub fn level(&self, points: f64) -> Option<usize> {
        self.points.iter().position(|level| *level == points)
    }
}

/// Rounds to two decimal places, with halves going up.
pub fn rounded(points: f64) -> f64 {
    // In binary, a half such as 1.005 may be slightly less than it looks, and the 1e-7 makes up for
    // that. Adding 0.0 turns -0 into 0.
    (points * 100.0 + 1e-7).round() / 100.0 + 0.0
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The kit's rubric, with the first `old` replaced by `new`.
    fn edited(old: &str, new: &str) -> Result<Rubric> {
        let mut kit = Kit::at(Kit::built_from())?;
        let text = std::fs::read_to_string(kit.root.join(FILE))?;
        let folder = tempfile::tempdir()?;
        kit.root = folder.path().into();
        std::fs::create_dir(kit.root.join("lessons"))?;
        std::fs::write(kit.root.join(FILE), text.replacen(old, new, 1))?;
        Rubric::read(&kit)
    }

    #[test]
    fn a_mistake_is_named_with_its_file_and_place() {
        for (old, new, complaint) in [
            (
                r#"["prediction","#,
                r#"["predicton","#,
                "dimension 1 (`prediction`): `notes` has `predicton`, and no lesson has such a note. Did you mean `prediction`?",
            ),
            (r#""repair""#, r#""essay""#, "Choose from: "),
            (r#""repair""#, r#""revision""#, "already shown beside"),
            (r#"id = "transfer""#, r#"id = "connection""#, "dimension 4"),
            (r#"id = "transfer""#, r#"id = "total""#, "`rubric_total`"),
            (r#"name = "Transfer""#, r#"name = """#, "is blank"),
            (r#"name = "Transfer""#, "name = “Transfer”", "curly quotes"),
            (r#"notes = ["limit"]"#, r#"note = ["limit"]"#, "at line"),
            (r#"notes = ["limit"]"#, "points = [0, 1]", "needs 3 entries"),
            (r#"notes = ["limit"]"#, "points = [2, 1, 0]", "must rise"),
            (
                "Stated the limits, with specific help.",
                "No record, or claims that go beyond it.",
                "dimension 5 (`evidence`): two of its `levels`",
            ),
            ("ready_at = 8", "ready_at = 80", "`ready_at` is 80"),
            ("version = 1", "version = 2\nnew_key = 1", "Update the kit"),
        ] {
            let said = format!("{:#}", edited(old, new).err().expect(new));
            assert!(said.contains(FILE) && said.contains(complaint), "{said}");
        }
    }

    #[test]
    fn each_lessons_rubric_asks_only_for_evidence_that_it_collects() {
        let kit = Kit::at(Kit::built_from()).unwrap();
        for lesson in &kit.course.lessons {
            let own = Rubric::of_lesson(&kit, lesson).unwrap();
            let rubric = own.unwrap_or_else(|| Rubric::read(&kit).unwrap());
            let mut collected: Vec<&str> = document_names(lesson).collect();
            collected.extend(lesson.prompts().map(|prompt| prompt.name.as_str()));
            for dimension in &rubric.dimensions {
                let is_about_code = ["construction", "design"].contains(&dimension.id.as_str());
                let has_note = |note: &String| collected.contains(&note.as_str());
                assert!(
                    is_about_code || dimension.notes.iter().any(has_note),
                    "lesson `{}` collects nothing for `{}`",
                    lesson.id,
                    dimension.id
                );
            }
        }
    }

    #[test]
    fn the_kits_rubric_serves_a_course_of_one_lesson() {
        let mut kit = Kit::at(Kit::built_from()).unwrap();
        kit.course.lessons.truncate(1);
        assert_eq!(Rubric::read(&kit).unwrap().max_points(), 10.0);
    }
}
