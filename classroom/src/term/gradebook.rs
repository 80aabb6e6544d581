//! `classroom gradebook`: every lesson's marks in one sheet, the LMS's file, and a page a student.

use super::to_do::ToDo;
use super::total::{Part, percent, total};
use super::{classes, fill, page};
use crate::export::{feedback, history, write_for_lms};
use crate::identity::Roster;
use crate::lms::import_file;
use crate::marks::Marking;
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
    let kit = Kit::find()?;
    let path = term.join(scheme::FILE);
    let out = term.join(FOLDER);
    ensure!(
        path.is_file(),
        "{0} has no {1}. Give the folder that holds the lessons' folders, and make one there with `classroom scheme {0}`",
        term.display(),
        scheme::FILE
    );
    let mut scheme = Scheme::read(&kit, &path)?;
    scheme.roster = lms_file.map(Path::to_path_buf).or(scheme.roster);
    let mut folders = classes(term)?;
    let mut stores = Vec::new();
    let mut to_come = Vec::new();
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
    let students: Vec<_> = everyone.map(|listing| &listing.student).collect();
    let roster = Rc::new(Roster::for_scheme(&scheme, &students)?);
    let mut parts = Vec::new();
    for (class, store) in &stores {
        let marking = Marking::read_with_roster(store, class, roster.clone())?;
        parts.push(Part {
            lesson: kit.course.lesson(&store.rules.lesson)?,
            marks: marking.sheet(store, class)?,
            lms_out_of: marking.lms_out_of(store),
            store,
        });
    }
    let mut to_do = ToDo::of(&parts, &scheme, &roster, &students);
    let mut columns = Vec::new();
    if let Some(file) = &scheme.roster {
        import_file::require_other_than(&out, file)?;
        columns = fill::columns(&parts, &roster.book, file, &mut to_do)?;
    }

    // The list comes first, so that an interruption leaves no new marks beside an old list.
    std::fs::create_dir_all(&out).with_context(|| format!("cannot write to {}", out.display()))?;
    to_do.write(&out.join("to-do.csv"))?;
    write_marks(&out.join("marks.csv"), &parts, &roster)?;
    let changes = parts.iter().map(|part| history::rows(part.store, &roster));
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
    write_for_lms(&out, &roster.book, &columns)?;
    list("Not graded yet, and so not in the totals:", &to_come);
    let unlisted: Vec<String> = folders.into_keys().collect();
    list("Graded, and not in the scheme:", &unlisted);
    list("Given 0, for want of any work:", &zeros(&parts));
    to_do.print();
    Ok(())
}

fn zeros(parts: &[Part]) -> Vec<String> {
    let mut zeros = Vec::new();
    for part in parts {
        for entry in part.marks.entries.values() {
            if entry.mark.is_for_no_work() {
                zeros.push(format!("{}, {}", part.lesson.key(), entry.name));
            }
        }
    }
    zeros
}

fn write_marks(path: &Path, parts: &[Part], roster: &Roster) -> Result<()> {
    let lessons: Vec<_> = parts.iter().map(|part| part.lesson.key()).collect();
    let mut header = vec!["student", "id"];
    header.extend(lessons.iter().map(String::as_str));
    header.extend(["total", "out_of", "percent", "notes", "version"]);
    let rows = roster.people().map(|person| {
        let mut cells = vec![
            roster.name(person),
            blank_if_unknown(roster.lasting_id(person)),
        ];
        let mut notes = Vec::new();
        let total = total(parts, person);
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
