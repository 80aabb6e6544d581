//! Writes `to-do.csv`, which lists everything in a term that needs a person.

use super::total::MarkedLesson;
use crate::identity::{Roster, Student};
use crate::scheme::Scheme;
use crate::sheet;
use crate::terminal::{list, say};
use anyhow::Result;
use std::collections::BTreeMap;
use std::path::Path;

/// If more students than this have the same line, the terminal gives a count instead of their names.
const MAX_NAMED: usize = 3;

#[derive(Default)]
pub struct ToDo(Vec<Line>);

struct Line {
    lesson: String,
    name: String,
    /// Full sentences, which end with what to do.
    reason: String,
}

impl ToDo {
    /// `students` has the sender of every submission in the term.
    pub fn gather(
        lessons: &[MarkedLesson],
        scheme: &Scheme,
        roster: &Roster,
        students: &[&Student],
    ) -> ToDo {
        let mut to_do = ToDo::default();
        for MarkedLesson { lesson, marks, .. } in lessons {
            let lesson = lesson.key();
            for (name, why) in &marks.unmatched {
                let reason = format!("This submission is not matched to a student: {why}.");
                to_do.add(&lesson, name, &reason);
            }
            for entry in marks.entries.values() {
                if let Some(reason) = &entry.to_do {
                    to_do.add(&lesson, &entry.name, reason);
                }
            }
            for (name, notice) in &marks.notices {
                to_do.add(&lesson, name, notice);
            }
        }
        if !roster.is_a_file {
            to_do.add_unknown_names(lessons, scheme, roster);
        }
        for name in scheme.known_as.keys() {
            let has_name =
                |student: &&Student| student.name == *name || student.lms_id() == Some(name);
            if !students.iter().any(has_name) {
                let reason = "This name is in the scheme's [known_as], but no submission has it as \
                    its name or id. Write it as grades.csv has it.";
                to_do.add("all", name, reason);
            }
        }
        to_do
    }

    pub fn add(&mut self, lesson: &str, name: &str, reason: &str) {
        self.0.push(Line {
            lesson: lesson.into(),
            name: name.into(),
            reason: reason.into(),
        });
    }

    /// With no roster, the only sign that a name in the scheme is misspelt is that it fits no work.
    fn add_unknown_names(&mut self, lessons: &[MarkedLesson], scheme: &Scheme, roster: &Roster) {
        for group in &scheme.groups {
            let members: Vec<usize> = group
                .members
                .iter()
                .flat_map(|name| roster.find(name))
                .collect();
            let their_lessons: Vec<_> = lessons
                .iter()
                .filter(|marked| group.lessons.contains(&marked.lesson.key()))
                .collect();
            let has_their_work = |marked: &&MarkedLesson| {
                let entries = &marked.marks.entries;
                members.iter().any(|member| entries[member].work.is_some())
            };
            if !their_lessons.is_empty() && !their_lessons.iter().any(has_their_work) {
                let reason = "No submission fits this group or any of its members, so a name may \
                    be misspelt. Use the names in grades.csv, or give the scheme a `roster`.";
                self.add(&group.lessons.join(" "), &group.name, reason);
            }
        }
        for extension in &scheme.extensions {
            let name = &extension.student;
            if roster.find(name).is_err() && scheme.group(name, &extension.lesson).is_none() {
                let reason = "This name has an extension, but it fits nobody who has handed work \
                    in. Use the name in grades.csv, or give the scheme a `roster`.";
                self.add(&extension.lesson, name, reason);
            }
        }
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let cells = |line: &Line| vec![line.lesson.clone(), line.name.clone(), line.reason.clone()];
        let rows = self.0.iter().map(cells).collect();
        sheet::write_table(path, &["lesson", "student", "reason"], rows)
    }

    /// A reason that many students share is printed once, so that it doesn't hide the other lines.
    pub fn print(&self) {
        let mut counts: BTreeMap<(&String, &String), usize> = BTreeMap::new();
        for line in &self.0 {
            *counts.entry((&line.lesson, &line.reason)).or_default() += 1;
        }
        counts.retain(|_, count| *count > MAX_NAMED);
        let mut lines = Vec::new();
        for ((lesson, reason), count) in &counts {
            lines.push(format!("Lesson {lesson}, {count} students: {reason}"));
        }
        for Line {
            lesson,
            name,
            reason,
        } in &self.0
        {
            if !counts.contains_key(&(lesson, reason)) {
                lines.push(format!("Lesson {lesson}, {name}: {reason}"));
            }
        }
        list("To do:", &lines);
        if !lines.is_empty() {
            say(
                "\nto-do.csv has the whole list. Deal with each line, and then run this command again.",
            );
        }
    }
}
