//! `to-do.csv`: all in a term that needs a person.

use super::total::Part;
use crate::identity::Roster;
use crate::identity::Student;
use crate::marks::{UNDATED, UNSCORED};
use crate::scheme::Scheme;
use crate::sheet;
use crate::terminal::{list, say};
use anyhow::Result;
use std::collections::BTreeMap;
use std::path::Path;

/// Each row is a lesson, a name, and a reason that ends with what to do.
#[derive(Default)]
pub struct ToDo(Vec<[String; 3]>);

impl ToDo {
    pub fn of(parts: &[Part], scheme: &Scheme, roster: &Roster, students: &[&Student]) -> ToDo {
        let mut to_do = ToDo::default();
        for Part { lesson, marks, .. } in parts {
            let lesson = lesson.key();
            for (name, why) in &marks.unmatched {
                to_do.add(&lesson, name, &format!("this work is unmatched: {why}"));
            }
            for entry in marks.entries.values() {
                if let Some(why) = &entry.to_do {
                    to_do.add(&lesson, &entry.name, why);
                }
            }
            for (name, why) in &marks.notices {
                to_do.add(&lesson, name, why);
            }
        }
        if !roster.is_a_file {
            to_do.add_unknown_names(parts, scheme, roster);
        }
        for name in scheme.known_as.keys() {
            let has_it = |one: &&Student| one.name == *name || one.lms_id() == Some(name);
            if !students.iter().any(has_it) {
                let why = "is in [known_as], and no work has that name or id. Write it as grades.csv has it";
                to_do.add("all", name, why);
            }
        }
        to_do
    }

    pub fn add(&mut self, lesson: &str, name: &str, why: &str) {
        self.0.push([lesson, name, why].map(String::from));
    }

    /// With no roster to check them against, a misspelt name in the scheme shows only by its
    /// fitting no work.
    fn add_unknown_names(&mut self, parts: &[Part], scheme: &Scheme, roster: &Roster) {
        for group in &scheme.groups {
            let members = group.members.iter().flat_map(|name| roster.find(name));
            let members: Vec<usize> = members.collect();
            let is_theirs = |part: &&Part| group.lessons.contains(&part.lesson.key());
            let mut own = parts.iter().filter(is_theirs).peekable();
            let has_work = |part: &Part| {
                let mut entries = members.iter().map(|one| &part.marks.entries[one]);
                entries.any(|entry| entry.work.is_some())
            };
            if own.peek().is_some() && !own.any(has_work) {
                let why = "no work fits this group or its members. Name a `roster`, or use the names in grades.csv";
                self.add(&group.lessons.join(" "), &group.name, why);
            }
        }
        for extension in &scheme.extensions {
            let name = &extension.student;
            if roster.find(name).is_err() && scheme.group(name, &extension.lesson).is_none() {
                let why = "has an extension, and fits nobody who has handed work in. Name a `roster`, or use the name in grades.csv";
                self.add(&extension.lesson, name, why);
            }
        }
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let rows = self.0.iter().map(|row| row.to_vec()).collect();
        sheet::write_table(path, &["lesson", "student", "reason"], rows)
    }

    /// What can hold for a whole class is counted, so that it hides nothing else.
    pub fn print(&self) {
        let mut counts: BTreeMap<(&String, &String), usize> = BTreeMap::new();
        let mut others = Vec::new();
        for [lesson, name, why] in &self.0 {
            if why.starts_with(UNSCORED) || why.starts_with(UNDATED) {
                *counts.entry((lesson, why)).or_default() += 1;
            } else {
                others.push(format!("{lesson}, {name}: {why}"));
            }
        }
        let counted = counts
            .into_iter()
            .map(|((lesson, why), count)| format!("{lesson}, {count} of the students: {why}"));
        list("To do:", &counted.chain(others).collect::<Vec<_>>());
        if !self.0.is_empty() {
            say("\nto-do.csv has each of these in full. Settle them, and run this again.");
        }
    }
}
