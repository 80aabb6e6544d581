//! `export --gradebook`: a copy of the LMS's file, with one lesson's column filled in.

use crate::lms::Roster;
use crate::lms::fill::{Column, Grade, Outcome, require_other_than, write_copy};
use crate::marks::{Basis, Entry, Marking, Verdict};
use crate::sheet;
use crate::store::Store;
use crate::terminal::{list, say};
use anyhow::{Context, Result};
use grader::course::Lesson;
use std::path::{Path, PathBuf};

pub struct Filling {
    pub gradebook: PathBuf,
    pub column: Option<String>,
    pub points: Option<f64>,
    pub basis: Basis,
}

/// What there is to put in a person's cell, if anything.
pub fn grade_of(entry: &Entry) -> Result<Grade, &str> {
    match &entry.mark.verdict {
        Verdict::Points(points) => Ok(Grade::Share(points / entry.mark.out_of)),
        Verdict::Excused => Ok(Grade::Excused),
        Verdict::Waiting(why) => Err(why),
    }
}

impl Filling {
    pub(super) fn write(&self, folder: &Path, store: &Store, lesson: &Lesson) -> Result<()> {
        require_other_than(folder, &self.gradebook)?;
        let about_book = || format!("cannot fill in {}", self.gradebook.display());
        let (roster, rules) = (Roster::read(&self.gradebook)?, &store.rules);
        let mut book = roster.book.clone();
        let wanted = self.column.as_deref().or(rules.column.as_deref());
        let at = (book.grade_column(wanted, &lesson.title, "--column")).with_context(about_book)?;
        let usual = rules.counts.then_some(rules.out_of);
        let column = Column::of(&book, at, self.points, usual).with_context(about_book)?;

        let class = store.listings()?;
        let mut marking = Marking::with(store, &class, roster.into())?;
        marking.basis = self.basis;
        let marks = marking.sheet(store, &class)?;
        let (mut absent, mut left, mut replaced, mut filled) = (vec![], vec![], vec![], 0);
        for (&person, entry) in &marks.entries {
            let name = entry.name.clone();
            match column.fill(&mut book, person, grade_of(entry), &entry.comment) {
                Outcome::Filled(changes) => {
                    filled += 1;
                    replaced.extend(changes.iter().map(|change| format!("{name}: {change}")));
                }
                Outcome::Left(why) if entry.work.is_none() => absent.push((name, why)),
                Outcome::Left(why) => left.push((name, why)),
            }
        }
        say(&format!(
            "Wrote {}: {filled} grades in `{}`, out of {}.",
            write_copy(folder, &book)?.display(),
            book.header[at].trim(),
            column.full_marks
        ));
        list("Grades that replace an earlier one:", &replaced);
        let lines = |people: &[(String, String)]| {
            Vec::from_iter(people.iter().map(|(name, why)| format!("{name}: {why}")))
        };
        list("To look at:", &lines(&marks.notices));
        let lists = [
            ("Submitted, and unmatched", marks.unmatched),
            ("In the gradebook, and unmatched", absent),
            ("Left as they were", left),
        ];
        let mut not_filled = vec![["name", "list", "reason"].map(String::from).to_vec()];
        for (heading, people) in lists {
            list(&format!("{heading}:"), &lines(&people));
            let rows = people.into_iter();
            not_filled.extend(rows.map(|(name, why)| vec![name, heading.into(), why]));
        }
        sheet::write(
            &folder.join("not-filled.csv"),
            not_filled.into_iter().map(Ok),
        )
    }
}
