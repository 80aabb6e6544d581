//! `observed.toml`, where the facilitator enters what no submission shows.

use crate::toml_file;
use anyhow::{Result, ensure};
use grader::course::Lesson;
use grader::kit::write_atomically;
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
    pub poll: BTreeMap<String, usize>,
    #[serde(default)]
    pub misconceptions: BTreeMap<String, usize>,
    #[serde(default)]
    pub minutes: BTreeMap<String, f64>,
}

impl Observed {
    pub fn read_or_start(path: &Path, lesson: &Lesson) -> Result<Observed> {
        if !path.exists() {
            let stages: String = lesson
                .stages
                .iter()
                .map(|stage| format!("# {:?} = {}\n", stage.name, stage.minutes))
                .collect();
            let form = format!("{}{stages}", include_str!("observed.toml"));
            write_atomically(path, form.as_bytes())?;
        }
        require_top_keys_at_top(&toml_file::read(path)?)?;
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
            for (label, count) in table {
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
                    "{place} is {count}, and only {present} were present. Correct it, or `present`"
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
        for (stage, minutes) in &self.minutes {
            ensure!(
                !stages.is_empty(),
                "[minutes] has `{stage}`, and {} has no stages. Take that line out",
                lesson.title
            );
            ensure!(
                stages.contains(&stage.as_str()),
                "[minutes] has `{stage}`, and there is no such stage. They are: {}",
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

/// In TOML, a line that is added below a heading belongs to that heading. `present = 24` would
/// become an answer in the poll.
fn require_top_keys_at_top(file: &toml::Table) -> Result<()> {
    for (heading, table) in file {
        for key in TOP_KEYS {
            ensure!(
                table.get(key).is_none(),
                "`{key}` is under [{heading}]. Move that line above the first heading"
            );
        }
    }
    Ok(())
}
