//! Reads and checks `scheme.toml`, the file in which a lecturer says how a term is marked.
//!
//! A scheme applies to every graded class in a folder beside it. It is read afresh by each command,
//! so it can be edited at any time. A mistake in it could give a whole class wrong marks, so anything
//! that is unknown or contradictory is an error, and the message says where it is.
//!
//! `file` has the form of the file, and [`Scheme`] is what results once that has been checked.
//! `rules` has the part about one lesson, and `assessment` the part about work that is marked
//! outside the kit. `time` reads dates, and `template` writes a first scheme.

mod assessment;
mod file;
mod rules;
pub mod template;
pub mod time;

pub use assessment::Assessment;
pub use file::{Late, PenaltyBase, WhichAttempt};
pub use rules::Rules;

use crate::lms::cells::as_moodle_names_files;
use crate::rubric::{Dimension, Rubric};
use anyhow::{Context, Result, anyhow, bail, ensure};
use grader::Kit;
use grader::course::Lesson;
use grader::toml_file;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub const FILE: &str = "scheme.toml";

/// The default is an empty scheme, for a class that has no `scheme.toml`.
#[derive(Default)]
pub struct Scheme {
    pub title: String,
    zone: Option<TimeZone>,
    pub date_order: Option<time::DateOrder>,
    /// If this is `None`, a person decides whenever a later attempt would lower a mark.
    pub attempts: Option<WhichAttempt>,
    pub roster: Option<PathBuf>,
    pub missing_is_zero: bool,
    /// The size of each marker's share of the class, by their name.
    pub markers: BTreeMap<String, u32>,
    pub late: Late,
    /// The lessons that count, and after them the assessments.
    pub lessons: Vec<Rules>,
    pub extensions: Vec<Extension>,
    pub groups: Vec<Group>,
    /// This maps a name or id in a download to a person on the roster.
    pub known_as: BTreeMap<String, String>,
}

pub struct Extension {
    /// The name of a student or of a group.
    pub student: String,
    pub lesson: String,
    pub due: Timestamp,
}

pub struct Group {
    pub name: String,
    pub members: Vec<String>,
    pub lessons: Vec<String>,
    /// Whether the scheme leaves out the group's `lessons`, so that it has them all.
    pub is_for_whole_term: bool,
}

impl Group {
    /// Moodle changes some characters when it names a file after a group, so those are ignored.
    pub fn is_called(&self, name: &str) -> bool {
        let plain = |name| as_moodle_names_files(name).to_lowercase();
        plain(&self.name) == plain(name)
    }
}

/// The rubrics that a lesson may name. The kit's own is under `None`.
type Rubrics = BTreeMap<Option<String>, Arc<Rubric>>;

/// The path that the scheme has, if there is one, for the class in `folder`.
pub fn path_for_class(folder: &Path) -> Result<PathBuf> {
    let folder = match folder.file_name() {
        Some(_) => std::path::absolute(folder)?,
        None => grader::os::real_path(folder)?,
    };
    Ok(folder.with_file_name(FILE))
}

/// In TOML, a key that is added at the end of the file belongs to the last heading there. If `key`
/// is one for the whole term, this says where to put it.
pub fn advice_on_misplaced_key(key: &str) -> Option<String> {
    file::TERM_KEYS.contains(&key).then(|| {
        format!("`{key}` is a key for the whole term, so move it above the scheme's first heading in square brackets")
    })
}

fn explain_misplaced_key(error: anyhow::Error) -> anyhow::Error {
    let message = error.to_string();
    let unknown = message.split_once("unknown field `");
    match unknown.and_then(|(_, rest)| advice_on_misplaced_key(rest.split('`').next()?)) {
        Some(advice) => anyhow!("{message}{advice}"),
        None => error,
    }
}

impl Scheme {
    pub fn read(kit: &Kit, path: &Path) -> Result<Scheme> {
        toml_file::read(path)
            .map_err(explain_misplaced_key)
            .and_then(|file| Scheme::from_file(file, kit, &path.with_file_name("")))
            .with_context(|| format!("cannot use {}", path.display()))
    }

    /// The paths in the file start from `folder`.
    fn from_file(file: file::SchemeFile, kit: &Kit, folder: &Path) -> Result<Scheme> {
        let known_as = file.known_as.into_iter();
        let mut scheme = Scheme {
            title: file.title.unwrap_or("Your marks".into()),
            zone: file.time_zone.as_deref().map(time_zone).transpose()?,
            date_order: file.date_order,
            attempts: file.attempts,
            roster: file.roster.map(|path| folder.join(path)),
            missing_is_zero: file.missing_is_zero,
            markers: file.markers,
            late: file.late.unwrap_or_default(),
            known_as: known_as.map(|(name, person)| (name, person.0)).collect(),
            ..Scheme::default()
        };
        ensure!(
            (0.0..=100.0).contains(&scheme.late.percent_a_day),
            "`percent_a_day` must be from 0 to 100"
        );
        scheme.check_markers()?;
        let rubrics = read_rubrics(file.rubric, kit)?;
        for entry in &file.lesson {
            let lesson = kit.course.lesson(&entry.id.0)?;
            scheme
                .add_lesson(entry, lesson, &rubrics, folder)
                .with_context(|| format!("in lesson `{}`", lesson.key()))?;
        }
        for entry in &file.assessment {
            assessment::rules(entry, kit, rubrics[&None].clone(), folder)
                .and_then(|rules| scheme.add_assessment(rules))
                .with_context(|| format!("in assessment `{}`", entry.id.0))?;
        }
        ensure!(
            !scheme.lessons.is_empty(),
            "it has no [[lesson]]. Add one for each lesson that counts"
        );
        // An unused rubric is usually a misspelt heading, which takes a dimension out of the real one.
        for name in rubrics.keys().flatten() {
            let uses_it = |entry: &file::Lesson| entry.rubric.as_ref() == Some(name);
            ensure!(
                file.lesson.iter().any(uses_it),
                "no lesson uses [[rubric.{name}]]. Correct that name, give a lesson `rubric = \"{name}\"`, or delete the rubric"
            );
        }
        for entry in &file.extension {
            scheme
                .add_extension(entry)
                .with_context(|| format!("in the extension for `{}`", entry.student.0))?;
        }
        for entry in &file.group {
            scheme
                .add_group(entry)
                .with_context(|| format!("in group `{}`", entry.name))?;
        }
        Ok(scheme)
    }

    fn check_markers(&self) -> Result<()> {
        ensure!(
            self.markers.is_empty() || self.markers.values().any(|share| *share > 0),
            "every one of the `markers` has a share of 0. Give at least one of them more"
        );
        let names = self.markers.keys();
        let in_lower_case: BTreeSet<_> = names.map(|name| name.to_lowercase()).collect();
        ensure!(
            in_lower_case.len() == self.markers.len(),
            "two of the `markers` differ only by case. Give each a name of their own"
        );
        Ok(())
    }

    fn add_lesson(
        &mut self,
        entry: &file::Lesson,
        lesson: &Lesson,
        rubrics: &Rubrics,
        folder: &Path,
    ) -> Result<()> {
        ensure!(
            self.rules(&lesson.key()).is_none(),
            "it is listed twice. Keep only one [[lesson]] for it"
        );
        let rubric = rubrics.get(&entry.rubric).with_context(|| {
            let name = entry.rubric.as_deref().unwrap_or_default();
            format!("there is no [[rubric.{name}]]. Write that rubric, or correct the name")
        })?;
        ensure!(
            entry.times.is_none() || entry.due.is_some(),
            "it has `times`, but no `due` to compare those times with. Add its deadline"
        );
        let times = entry.times.as_ref().map(|path| folder.join(path));
        for other in &self.lessons {
            // A lesson and its stretch task are handed in together, so they may share a file.
            let is_same_lesson = other.lesson.trim_end_matches("-stretch") == lesson.id;
            ensure!(
                times.is_none() || other.times != times || is_same_lesson,
                "lesson `{}` has the same `times`. Give each lesson its own file",
                other.lesson
            );
        }
        let due = entry.due.as_ref().map(|due| self.deadline(due));
        self.lessons.push(Rules {
            has_late_penalty: self.late.percent_a_day > 0.0 || self.late.zero_after_days.is_some(),
            due: due.transpose()?,
            times,
            ..Rules::from_entry(entry, lesson, rubric.clone())?
        });
        Ok(())
    }

    fn add_assessment(&mut self, rules: Rules) -> Result<()> {
        ensure!(
            self.rules(&rules.lesson).is_none(),
            "it is listed twice. Give each [[assessment]] an `id` of its own"
        );
        let file_of = |rules: &Rules| Some(rules.assessment.as_ref()?.marks.clone());
        for other in &self.lessons {
            ensure!(
                file_of(other) != file_of(&rules),
                "assessment `{}` has the same `marks`. Give each its own file",
                other.lesson
            );
        }
        self.lessons.push(rules);
        Ok(())
    }

    fn add_extension(&mut self, entry: &file::Extension) -> Result<()> {
        let rules = self.listed(&entry.lesson.0)?;
        ensure!(
            rules.assessment.is_none(),
            "an assessment has no deadline here, since its file has the final marks. Delete the extension"
        );
        let due = self.deadline(&entry.due)?;
        let usual = rules
            .due
            .context("the lesson has no `due` to extend. Give it one")?;
        ensure!(
            usual <= due,
            "its `due` is {}, but it must come after the lesson's, which is {}. Correct one of the two",
            time::show(due, &self.zone()),
            time::show(usual, &self.zone())
        );
        self.extensions.push(Extension {
            student: entry.student.0.clone(),
            lesson: rules.lesson.clone(),
            due,
        });
        Ok(())
    }

    fn add_group(&mut self, entry: &file::Group) -> Result<()> {
        ensure!(
            !entry.members.is_empty(),
            "it has no members. List them in `members`"
        );
        let mut lessons = Vec::new();
        for id in &entry.lessons {
            lessons.push(self.listed(&id.0)?.lesson.clone());
        }
        if lessons.is_empty() {
            lessons.extend(self.lessons.iter().map(|rules| rules.lesson.clone()));
        }
        for lesson in &lessons {
            ensure!(
                self.group(&entry.name, lesson).is_none(),
                "another group has that name in lesson `{lesson}`. Rename one of them"
            );
        }
        self.groups.push(Group {
            name: entry.name.clone(),
            members: entry.members.iter().map(|name| name.0.clone()).collect(),
            lessons,
            is_for_whole_term: entry.lessons.is_empty(),
        });
        Ok(())
    }

    fn deadline(&self, value: &toml::Value) -> Result<Timestamp> {
        let zone = self.zone.as_ref();
        let zone = zone.context("a deadline needs a `time_zone` at the top of the file")?;
        let text = value.as_str().map_or(value.to_string(), String::from);
        let reader = time::Reader::new(zone.clone(), self.date_order, &[])?;
        // The latest reading favours the student. For a date with no time, it is the end of that day.
        Ok(reader.read(&text)?.latest)
    }

    /// The group that has this name in this lesson.
    pub fn group(&self, name: &str, lesson: &String) -> Option<&Group> {
        self.groups
            .iter()
            .find(|group| group.is_called(name) && group.lessons.contains(lesson))
    }

    pub fn zone(&self) -> TimeZone {
        self.zone.clone().unwrap_or(TimeZone::UTC)
    }

    pub fn rules(&self, lesson: &str) -> Option<&Rules> {
        self.lessons
            .iter()
            .find(|rules| rules.lesson.eq_ignore_ascii_case(lesson))
    }

    /// The rules of the assessment that has exactly this id.
    pub fn assessment(&self, id: &str) -> Option<&Rules> {
        self.rules(id)
            .filter(|rules| rules.assessment.is_some() && rules.lesson == id)
    }

    /// What starts a line about the lesson or the assessment with this id, as in `Lesson a`.
    pub fn label(&self, id: &str) -> String {
        match self.assessment(id) {
            Some(_) => format!("Assessment {id}"),
            None => format!("Lesson {id}"),
        }
    }

    /// Like `rules`, but it is an error if the scheme doesn't list the lesson.
    pub fn listed(&self, lesson: &str) -> Result<&Rules> {
        self.rules(lesson).with_context(|| {
            format!(
                "the scheme has no [[lesson]] with the id `{lesson}`, and no [[assessment]] with it"
            )
        })
    }

    /// The name under which a marker's changes are stored. It is the name `typed` after `--marker`,
    /// or else their login. If the scheme lists markers, it must be one of those.
    pub fn marker(&self, typed: Option<&str>) -> Result<String> {
        let login = std::env::var("USER").ok().filter(|name| !name.is_empty());
        let name = typed.or(login.as_deref()).unwrap_or("marker").trim();
        ensure!(!name.is_empty(), "--marker needs a name");
        let listed: Vec<&str> = self.markers.keys().map(String::as_str).collect();
        let is_them = |listed: &&&str| listed.to_lowercase() == name.to_lowercase();
        match listed.iter().find(is_them) {
            Some(spelling) => Ok(spelling.to_string()),
            None if listed.is_empty() => Ok(name.into()),
            None => bail!(
                "say who you are with --marker NAME. The scheme's markers are {}",
                listed.join(", ")
            ),
        }
    }

    /// Returns the marker of each of the first `count` submissions to be graded, or nothing if the
    /// scheme lists no markers. Each submission goes to the marker who is furthest below their share
    /// at that point, so adding late work never moves an earlier student.
    pub fn assign_markers(&self, count: usize) -> Vec<&str> {
        let mut assigned: BTreeMap<&str, u32> = BTreeMap::new();
        let mut markers = Vec::new();
        for _ in 0..count {
            // The half makes the marker with the largest share go first.
            let load = |name: &str| {
                let so_far = assigned.get(name).copied().unwrap_or(0);
                (f64::from(so_far) + 0.5) / f64::from(self.markers[name])
            };
            let least_loaded = self
                .markers
                .iter()
                .filter(|(_, share)| **share > 0)
                .map(|(name, _)| name.as_str())
                .min_by(|one, other| load(one).total_cmp(&load(other)));
            let Some(name) = least_loaded else { break };
            *assigned.entry(name).or_default() += 1;
            markers.push(name);
        }
        markers
    }
}

fn time_zone(name: &str) -> Result<TimeZone> {
    let zone = TimeZone::get(name).ok();
    zone.with_context(|| format!("`{name}` is not a time zone. Use a name such as Europe/London"))
}

fn read_rubrics(written: BTreeMap<String, Vec<Dimension>>, kit: &Kit) -> Result<Rubrics> {
    let mut rubrics = Rubrics::from([(None, Arc::new(Rubric::read(kit)?))]);
    for (name, dimensions) in written {
        let rubric = Rubric::new(dimensions, kit).with_context(|| format!("in rubric `{name}`"))?;
        rubrics.insert(Some(name), Arc::new(rubric));
    }
    Ok(rubrics)
}
