//! Writes `to-do.csv`, which lists everything in a term that needs a person.

use super::total::MarkedLesson;
use crate::identity::{Roster, Student};
use crate::scheme::{self, Scheme};
use crate::sheet;
use crate::terminal::{count_repeats, list, say};
use anyhow::Result;
use std::path::Path;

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
        for marked in lessons {
            let lesson = marked.id();
            let marks = &marked.marks;
            for why in &marks.duplicates {
                let mut reason = format!("{why}.");
                if scheme.missing_is_zero {
                    reason += " Until you do, nobody gets 0 for missing work in this lesson.";
                }
                let first = marks.unmatched.iter().find(|(_, own)| own == why);
                to_do.add(lesson, first.map_or("", |(name, _)| name), &reason);
            }
            for (name, why) in &marks.unmatched {
                if !marks.duplicates.contains(why) {
                    let reason = format!("This submission is not matched to a student: {why}.");
                    to_do.add(lesson, name, &reason);
                }
            }
            for entry in marks
                .entries
                .values()
                .filter(|entry| !entry.waits_for_duplicates)
            {
                if let Some(reason) = &entry.to_do {
                    to_do.add(lesson, &entry.name, reason);
                }
            }
            for (name, notice) in &marks.notices {
                to_do.add(lesson, name, notice);
            }
        }
        if !roster.is_a_file {
            to_do.add_unknown_names(lessons, scheme, roster);
        }
        for name in scheme.known_as.keys() {
            let has_name =
                |student: &&Student| student.name == *name || student.lms_id() == Some(name);
            if students.iter().any(has_name) {
                continue;
            }
            let reason = match scheme::advice_on_misplaced_key(name) {
                Some(advice) => format!("This was read as a name in [known_as]. {advice}."),
                None => "This name is in the scheme's [known_as], but no submission has it as its \
                    name or id. Write it as grades.csv has it."
                    .into(),
            };
            to_do.add("all", name, &reason);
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
                .filter(|marked| marked.lesson.is_some() && group.lessons.contains(marked.id()))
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
    pub fn print(&self, scheme: &Scheme) {
        let mut lines = Vec::new();
        for same_lesson in self.0.chunk_by(|one, other| one.lesson == other.lesson) {
            let label = scheme.label(&same_lesson[0].lesson);
            let reasons = same_lesson.iter().map(|line| (&line.name, &line.reason));
            for line in count_repeats(reasons) {
                lines.push(format!("{label}, {line}"));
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
