//! `scheme.toml`: how a term is marked. It applies to the classes in the folders beside it.

mod file;
mod rules;
pub mod template;
pub mod time;

pub use file::{Base, Late, WhichAttempt};
pub use rules::Rules;

use crate::lms::cells::as_moodle_names_files;
use crate::rubric::Rubric;
use crate::toml_file;
use anyhow::{Context, Result, bail, ensure};
use grader::Kit;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub const FILE: &str = "scheme.toml";

#[derive(Default)]
pub struct Scheme {
    pub title: String,
    zone: Option<TimeZone>,
    pub date_order: Option<time::DateOrder>,
    /// With none, a person decides whenever a later attempt would lower a mark.
    pub attempts: Option<WhichAttempt>,
    pub roster: Option<PathBuf>,
    pub missing_is_zero: bool,
    /// Each with the size of their share.
    pub markers: BTreeMap<String, u32>,
    pub late: Late,
    pub lessons: Vec<Rules>,
    pub extensions: Vec<Extension>,
    pub groups: Vec<Group>,
    /// From a name or id in a download, to a person on the roster.
    pub known_as: BTreeMap<String, String>,
}

pub struct Extension {
    /// Or a group's name.
    pub student: String,
    pub lesson: String,
    pub due: Timestamp,
}

pub struct Group {
    pub name: String,
    pub members: Vec<String>,
    pub lessons: Vec<String>,
}

impl Group {
    pub fn is_called(&self, name: &str) -> bool {
        let plain = |name| as_moodle_names_files(name).to_lowercase();
        plain(&self.name) == plain(name)
    }
}

/// Where the scheme for the class in `folder` would be.
pub fn path_for_class(folder: &Path) -> Result<PathBuf> {
    let whole = match folder.file_name() {
        Some(_) => std::path::absolute(folder)?,
        None => folder.canonicalize()?,
    };
    Ok(whole.with_file_name(FILE))
}

impl Scheme {
    pub fn read(kit: &Kit, path: &Path) -> Result<Scheme> {
        toml_file::read(path)
            .and_then(|written| Scheme::of(written, kit, path))
            .with_context(|| format!("cannot use {}", path.display()))
    }

    fn of(written: file::Written, kit: &Kit, path: &Path) -> Result<Scheme> {
        let zone = |name: String| {
            let unknown = format!("`{name}` is no time zone. Name one such as Europe/London");
            TimeZone::get(&name).ok().context(unknown)
        };
        let nearby = |name: &PathBuf| path.with_file_name("").join(name);
        let known_as = written.known_as.into_iter();
        let mut scheme = Scheme {
            title: written.title.unwrap_or("Your marks".into()),
            zone: written.time_zone.map(zone).transpose()?,
            date_order: written.date_order,
            attempts: written.attempts,
            roster: written.roster.as_ref().map(nearby),
            missing_is_zero: written.missing_is_zero,
            markers: written.markers,
            late: written.late.unwrap_or_default(),
            known_as: known_as.map(|(name, person)| (name, person.0)).collect(),
            ..Scheme::default()
        };
        ensure!(
            (0.0..=100.0).contains(&scheme.late.percent_a_day),
            "`percent_a_day` must be from 0 to 100"
        );
        ensure!(
            scheme.markers.is_empty() || scheme.markers.values().any(|share| *share > 0),
            "give at least one of the `markers` a share above 0"
        );
        let markers: BTreeSet<_> = scheme
            .markers
            .keys()
            .map(|name| name.to_lowercase())
            .collect();
        ensure!(
            markers.len() == scheme.markers.len(),
            "two of the `markers` differ only by case. Give each a name of their own"
        );
        let mut rubrics = BTreeMap::from([(None, Arc::new(Rubric::read(kit)?))]);
        for (name, dimensions) in written.rubric {
            let rubric = Rubric::of(dimensions)
                .and_then(|rubric| rubric.with_known_notes(kit))
                .with_context(|| format!("in rubric `{name}`"))?;
            rubrics.insert(Some(name), Arc::new(rubric));
        }
        for entry in &written.lesson {
            let lesson = kit.course.lesson(&entry.id.0)?;
            let rules = || {
                ensure!(scheme.rules(&lesson.key()).is_none(), "it is listed twice");
                let rubric = rubrics.get(&entry.rubric).with_context(|| {
                    let name = entry.rubric.as_deref().unwrap_or_default();
                    format!("there is no [[rubric.{name}]]")
                })?;
                ensure!(
                    entry.times.is_none() || entry.due.is_some(),
                    "it has `times`, and no `due` to compare them with. Give it one"
                );
                let times = entry.times.as_ref().map(nearby);
                // A lesson and its stretch task are handed in together.
                let clashes = |other: &&Rules| {
                    let id = other.lesson.trim_end_matches("-stretch");
                    times.is_some() && other.times == times && id != lesson.id
                };
                if let Some(other) = scheme.lessons.iter().find(clashes) {
                    bail!(
                        "lesson `{}` has the same `times`. Give each its own file",
                        other.lesson
                    );
                }
                let late = &scheme.late;
                anyhow::Ok(Rules {
                    has_late_penalty: late.percent_a_day > 0.0 || late.zero_after_days.is_some(),
                    due: (entry.due.as_ref().map(|due| scheme.deadline(due))).transpose()?,
                    times,
                    ..Rules::of(entry, lesson, rubric.clone())?
                })
            };
            let rules = rules().with_context(|| format!("in lesson `{}`", lesson.key()))?;
            scheme.lessons.push(rules);
        }
        ensure!(!scheme.lessons.is_empty(), "it has no [[lesson]]");
        // A misspelt header would take a dimension out of its rubric.
        for name in rubrics.keys().flatten() {
            ensure!(
                (written.lesson.iter()).any(|entry| entry.rubric.as_ref() == Some(name)),
                "no lesson uses [[rubric.{name}]]. Correct that name, give a lesson `rubric = \"{name}\"`, or take it out"
            );
        }
        for entry in written.extension {
            let student = entry.student.0.clone();
            (scheme.add_extension(entry))
                .with_context(|| format!("in the extension for `{student}`"))?;
        }
        for entry in written.group {
            let name = entry.name.clone();
            (scheme.add_group(entry)).with_context(|| format!("in group `{name}`"))?;
        }
        Ok(scheme)
    }

    fn add_extension(&mut self, entry: file::Extension) -> Result<()> {
        let rules = self.listed(&entry.lesson.0)?;
        let due = self.deadline(&entry.due)?;
        ensure!(
            rules.due.is_some_and(|usual| usual <= due),
            "its `due` must come after the lesson's own"
        );
        self.extensions.push(Extension {
            student: entry.student.0,
            lesson: rules.lesson.clone(),
            due,
        });
        Ok(())
    }

    fn add_group(&mut self, entry: file::Group) -> Result<()> {
        ensure!(!entry.members.is_empty(), "it has no members");
        let named = entry.lessons.iter().map(|name| self.listed(&name.0));
        let mut lessons = named.collect::<Result<Vec<_>>>()?;
        if lessons.is_empty() {
            lessons.extend(&self.lessons);
        }
        let lessons: Vec<_> = lessons.iter().map(|rules| rules.lesson.clone()).collect();
        ensure!(
            (lessons.iter()).all(|lesson| self.group(&entry.name, lesson).is_none()),
            "another group has that name in the same lesson. Rename one"
        );
        self.groups.push(Group {
            name: entry.name,
            members: entry.members.into_iter().map(|name| name.0).collect(),
            lessons,
        });
        Ok(())
    }

    fn deadline(&self, written: &toml::Value) -> Result<Timestamp> {
        let zone = self.zone.as_ref();
        let zone = zone.context("a deadline needs a `time_zone` at the top of the file")?;
        let text = written.as_str().map_or(written.to_string(), String::from);
        let reader = time::Reader::new(zone.clone(), self.date_order, &[])?;
        // The later reading favours the student. For a bare date, it is the end of that day.
        Ok(reader.read(&text)?.latest)
    }

    pub fn group(&self, name: &str, lesson: &String) -> Option<&Group> {
        (self.groups.iter()).find(|group| group.is_called(name) && group.lessons.contains(lesson))
    }

    pub fn zone(&self) -> TimeZone {
        self.zone.clone().unwrap_or(TimeZone::UTC)
    }

    pub fn rules(&self, lesson: &str) -> Option<&Rules> {
        (self.lessons.iter()).find(|rules| rules.lesson.eq_ignore_ascii_case(lesson))
    }

    pub fn listed(&self, lesson: &str) -> Result<&Rules> {
        self.rules(lesson)
            .with_context(|| format!("the scheme has no [[lesson]] with the id `{lesson}`"))
    }

    /// The name that changes are made under, as the scheme spells it.
    pub fn marker(&self, typed: Option<&str>) -> Result<String> {
        let login = std::env::var("USER").ok().filter(|name| !name.is_empty());
        let name = typed.or(login.as_deref()).unwrap_or("marker").trim();
        ensure!(!name.is_empty(), "--marker needs a name");
        let mut known = self.markers.keys();
        match known.find(|own| own.to_lowercase() == name.to_lowercase()) {
            Some(own) => Ok(own.clone()),
            None if self.markers.is_empty() => Ok(name.into()),
            None => bail!(
                "say who you are with --marker NAME. The scheme's markers are {}",
                self.markers.keys().cloned().collect::<Vec<_>>().join(", ")
            ),
        }
    }

    /// The marker of each seat, dealt in turn, so that late work moves nobody to another share.
    pub fn deal(&self, seats: usize) -> Vec<&str> {
        let sharers = self.markers.iter().filter(|(_, share)| **share > 0);
        let mut hands: Vec<_> = sharers
            .map(|(name, share)| (name, f64::from(*share), 0.5))
            .collect();
        let mut next = || {
            let hands = hands.iter_mut();
            let emptiest = hands.min_by(|a, b| f64::total_cmp(&(a.2 / a.1), &(b.2 / b.1)))?;
            emptiest.2 += 1.0;
            Some(emptiest.0.as_str())
        };
        (0..seats).map_while(|_| next()).collect()
    }
}
