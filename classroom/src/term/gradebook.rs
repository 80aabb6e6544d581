//! `classroom gradebook`: every lesson's marks in one sheet, the LMS's file, and a page a student.

use super::total::{Part, percent, total};
use super::{classes, fill, page};
use crate::export::{feedback, history};
use crate::intake::Student;
use crate::lms::Roster;
use crate::marks::sum::UNSCORED;
use crate::marks::{self, Marking, Verdict};
use crate::scheme::{self, Scheme};
use crate::sheet::{self, blank_if_unknown};
use crate::store::Store;
use crate::terminal::{list, say};
use anyhow::{Context, Result, ensure};
use grader::Kit;
use std::path::Path;
use std::rc::Rc;

/// Where all of this goes, in the term's folder.
const FOLDER: &str = "marks";

pub fn run(term: &Path, lms_file: Option<&Path>) -> Result<()> {
    let (kit, path, out) = (Kit::find()?, term.join(scheme::FILE), term.join(FOLDER));
    ensure!(
        path.is_file(),
        "{0} has no {1}. Give the folder that holds the lessons' folders, and make one there with `classroom scheme {0}`",
        term.display(),
        scheme::FILE
    );
    let mut scheme = Scheme::read(&kit, &path)?;
    scheme.roster = lms_file.map(Path::to_path_buf).or(scheme.roster);
    let (mut folders, mut stores, mut to_come) = (classes(term)?, Vec::new(), Vec::new());
    for rules in &scheme.lessons {
        match folders.remove(&rules.lesson) {
            Some(folder) => {
                let store = Store::open(&kit, &folder)?;
                stores.push((store.listings()?, store));
            }
            None => to_come.push(rules.lesson.clone()),
        }
    }
    ensure!(
        !stores.is_empty(),
        "none of the scheme's lessons is graded. Run `classroom grade {0} DOWNLOAD --out {1}` first",
        to_come[0],
        term.join(&to_come[0]).display()
    );
    let everyone = stores.iter().flat_map(|(class, _)| class);
    let students = Vec::from_iter(everyone.map(|listing| &listing.student));
    let roster = Rc::new(marks::roster(&scheme, &students)?);
    let unused = unused_names(&scheme, &students);
    let mut parts = Vec::new();
    for (class, store) in stores {
        parts.push(Part {
            lesson: kit.course.lesson(&store.rules.lesson)?,
            marks: Marking::with(&store, &class, roster.clone())?.sheet(&store, &class)?,
            store,
        });
    }
    let mut to_do = to_do(&parts, &scheme, &roster);
    to_do.extend(unused);
    let filled = (scheme.roster.as_ref())
        .map(|file| fill::all(&parts, &roster, (file, &out), &mut to_do))
        .transpose()?;

    std::fs::create_dir_all(&out).with_context(|| format!("cannot write to {}", out.display()))?;
    write_marks(&out.join("marks.csv"), &parts, &roster)?;
    let changes = parts.iter().map(|part| history::rows(&part.store, &roster));
    let changes = changes.collect::<Result<Vec<_>>>()?.concat();
    sheet::write_table(&out.join("history.csv"), &history::HEADER, changes)?;
    let pages = roster
        .people()
        .map(|person| page::render(&scheme, &parts, &roster, person));
    let people = feedback::write_all(&out.join("feedback"), pages)?;
    let finished = roster.people().filter_map(|person| total(&parts, person));
    say(&format!(
        "{} of {people} students have a total. Wrote marks.csv, history.csv, to-do.csv and feedback/ in {}.",
        finished.count(),
        out.display()
    ));
    filled
        .flatten()
        .map(|filled| filled.write(&out))
        .transpose()?;
    list("Not graded yet, and so not in the totals:", &to_come);
    list(
        "Graded, and not in the scheme:",
        &Vec::from_iter(folders.into_keys()),
    );
    summarise(&parts, &to_do);
    if !to_do.is_empty() {
        say("\ndocs/marking.md says how to settle each. Then run this again.");
    }
    let rows = to_do.into_iter().map(Vec::from).collect();
    sheet::write_table(
        &out.join("to-do.csv"),
        &["lesson", "student", "reason"],
        rows,
    )
}

/// Work that only awaits its marker is counted, so that it hides nothing else.
fn summarise(parts: &[Part], to_do: &[[String; 3]]) {
    let (mut zeros, mut lines) = (Vec::new(), Vec::new());
    for Part { lesson, marks, .. } in parts {
        let lesson = lesson.key();
        for entry in marks.entries.values() {
            if entry.work.is_none() && entry.mark.verdict == Verdict::Points(0.0) {
                zeros.push(format!("{lesson}, {}", entry.name));
            }
        }
        let unscored = to_do
            .iter()
            .filter(|[own, _, why]| *own == lesson && why == UNSCORED);
        let count = unscored.count();
        lines.extend((count > 0).then(|| format!("{lesson}, {count} of the students: {UNSCORED}")));
    }
    let others = to_do.iter().filter(|[.., why]| why != UNSCORED);
    lines.extend(others.map(|[lesson, name, why]| format!("{lesson}, {name}: {why}")));
    list("Given 0, for want of any work:", &zeros);
    list("To do:", &lines);
}

/// The lesson, the name and the reason, for all that needs a person.
fn to_do(parts: &[Part], scheme: &Scheme, roster: &Roster) -> Vec<[String; 3]> {
    let mut all = Vec::new();
    for Part { lesson, marks, .. } in parts {
        let mut add = |name: &String, why: String| all.push([lesson.key(), name.clone(), why]);
        for (name, why) in &marks.unmatched {
            add(name, format!("this work is unmatched: {why}"));
        }
        for entry in marks.entries.values() {
            if let Verdict::Waiting(why) = &entry.mark.verdict {
                add(&entry.name, why.clone());
            }
        }
        marks
            .notices
            .iter()
            .for_each(|(name, why)| add(name, why.clone()));
    }
    for group in scheme.groups.iter().filter(|_| !roster.is_a_file) {
        let members = Vec::from_iter(group.members.iter().flat_map(|name| roster.find(name)));
        let mut own = parts
            .iter()
            .filter(|part| group.lessons.contains(&part.lesson.key()))
            .peekable();
        let has_work = |part: &Part| {
            members
                .iter()
                .any(|one| part.marks.entries[one].work.is_some())
        };
        if own.peek().is_some() && !own.any(has_work) {
            let why = "no work fits this group or its members. Name a `roster`, or use the names in grades.csv";
            all.push([group.lessons.join(" "), group.name.clone(), why.into()]);
        }
    }
    for extension in scheme.extensions.iter().filter(|_| !roster.is_a_file) {
        let name = &extension.student;
        if roster.find(name).is_err() && scheme.group(name, &extension.lesson).is_none() {
            let why = "has an extension, and fits nobody who has handed work in".into();
            all.push([extension.lesson.clone(), name.clone(), why]);
        }
    }
    all
}

fn unused_names(scheme: &Scheme, students: &[&Student]) -> Vec<[String; 3]> {
    let is_used =
        |name: &str| (students.iter()).any(|one| one.name == name || one.lms_id() == Some(name));
    let unused = scheme.known_as.keys().filter(|name| !is_used(name));
    let why = "is in [known_as], and no work has that name or id. Write it as grades.csv has it";
    unused
        .map(|name| ["all".into(), name.clone(), why.into()])
        .collect()
}

fn write_marks(path: &Path, parts: &[Part], roster: &Roster) -> Result<()> {
    let lessons = Vec::from_iter(parts.iter().map(|part| part.lesson.key()));
    let mut header = vec!["student", "id"];
    header.extend(lessons.iter().map(String::as_str));
    header.extend(["total", "out_of", "percent", "notes", "version"]);
    let rows = roster.people().map(|person| {
        let mut cells = vec![
            roster.name(person),
            blank_if_unknown(roster.lasting_id(person)),
        ];
        let (mut notes, total) = (Vec::new(), total(parts, person));
        for (part, lesson) in parts.iter().zip(&lessons) {
            let mark = &part.marks.entries[&person].mark;
            cells.push(mark.cell());
            notes.extend(mark.remarks().map(|remark| format!("{lesson}: {remark}.")));
        }
        let figures = [
            total.map(|t| t.0),
            total.map(|t| t.1),
            total.and_then(percent),
        ];
        cells.extend(figures.map(blank_if_unknown));
        cells.extend([notes.join(" "), "1".into()]);
        cells
    });
    sheet::write_table(path, &header, rows.collect())
}
