//! Reads `observed.toml`, in which the facilitator enters what they counted in the room.

use anyhow::{Result, ensure};
use grader::course::Lesson;
use grader::kit::write_atomically;
use grader::toml_file;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::Path;

/// The keys that belong above the first heading.
const TOP_KEYS: [&str; 5] = [
    "present",
    "set_up",
    "prerequisite_help",
    "novel_transfer",
    "notes",
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Observed {
    #[serde(rename = "version")]
    _version: u64,
    pub present: Option<usize>,
    pub set_up: Option<usize>,
    pub prerequisite_help: Option<usize>,
    pub novel_transfer: Option<usize>,
    pub notes: Option<String>,
    #[serde(default)]
    pub poll: BTreeMap<Label, usize>,
    #[serde(default)]
    pub misconceptions: BTreeMap<Label, usize>,
    #[serde(default)]
    pub minutes: BTreeMap<Label, f64>,
}

/// A key below one of the file's headings.
#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(try_from = "String")]
pub struct Label(pub String);

/// In TOML, a line that is added below a heading belongs to that heading. So `present = 24` at the
/// end of `[poll]` would be counted as an answer in the poll, if we didn't refuse it here.
impl TryFrom<String> for Label {
    type Error = String;

    fn try_from(key: String) -> Result<Label, String> {
        if TOP_KEYS.contains(&key.as_str()) {
            return Err(format!(
                "`{key}` is below a heading. Move that line above the first heading"
            ));
        }
        Ok(Label(key))
    }
}

impl Observed {
    /// If there is no such file, this first writes one for the facilitator to fill in.
    pub fn read_or_create(path: &Path, lesson: &Lesson) -> Result<Observed> {
        if !path.exists() {
            let stages: String = lesson
                .stages
                .iter()
                .map(|stage| format!("# {:?} = {}\n", stage.name, stage.minutes))
                .collect();
            let form = format!("{}{stages}", include_str!("observed.toml"));
            write_atomically(path, form.as_bytes())?;
        }
        let observed: Observed = toml_file::read(path)?;
        observed.check_counts()?;
        observed.check_minutes(lesson)?;
        Ok(observed)
    }

    fn check_counts(&self) -> Result<()> {
        let mut counts = vec![
            ("`set_up`".to_string(), self.set_up),
            ("`prerequisite_help`".into(), self.prerequisite_help),
            ("`novel_transfer`".into(), self.novel_transfer),
        ];
        for (heading, table) in [
            ("poll", &self.poll),
            ("misconceptions", &self.misconceptions),
        ] {
            for (Label(label), count) in table {
                ensure!(
                    !label.trim().is_empty(),
                    "a count under [{heading}] has a blank label. Say what it counts"
                );
                counts.push((format!("`{label}` under [{heading}]"), Some(*count)));
            }
        }
        for (place, count) in counts {
            if let Some((count, present)) = count.zip(self.present) {
                ensure!(
                    count <= present,
                    "{place} is {count}, but only {present} were present. Correct one of the two figures"
                );
            }
        }
        Ok(())
    }

    fn check_minutes(&self, lesson: &Lesson) -> Result<()> {
        let stages: Vec<&str> = lesson
            .stages
            .iter()
            .map(|stage| stage.name.as_str())
            .collect();
        for (Label(stage), minutes) in &self.minutes {
            ensure!(
                !stages.is_empty(),
                "[minutes] has `{stage}`, but {} has no stages. Delete that line",
                lesson.title
            );
            ensure!(
                stages.contains(&stage.as_str()),
                "[minutes] has `{stage}`, but there is no such stage. The stages are: {}",
                stages.join(", ")
            );
            ensure!(
                minutes.is_finite() && *minutes >= 0.0,
                "`{stage}` under [minutes] is {minutes}. Give a number of minutes, from 0 up"
            );
        }
        Ok(())
    }
}
