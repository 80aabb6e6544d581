//! `classroom gradebook` works out every mark of a term. It writes them as one CSV file, as a file for
//! the LMS to import, and as a feedback page for each student.

use super::to_do::ToDo;
use super::total::{MarkedLesson, Total};
use super::{lesson_folders, lms_columns, student_page};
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

/// The folder that the command writes, inside the term's folder.
const FOLDER: &str = "marks";

/// If there is an `lms_file`, it is used in place of the scheme's roster.
pub fn run(term: &Path, lms_file: Option<&Path>) -> Result<()> {
    let kit = Kit::find()?;
    let path = term.join(scheme::FILE);
    let out = term.join(FOLDER);
    ensure!(
        path.is_file(),
        "{0} has no {1}. Name the term's folder, which holds the lessons' folders. If this is that folder, write a scheme with `classroom scheme {0}`",
        term.display(),
        scheme::FILE
    );
    let mut scheme = Scheme::read(&kit, &path)?;
    scheme.roster = lms_file.map(Path::to_path_buf).or(scheme.roster);
    let mut folders = lesson_folders(term)?;
    let mut stores = Vec::new();
    let mut not_graded = Vec::new();
    for rules in &scheme.lessons {
        match folders.remove(&rules.lesson) {
            Some(folder) => {
                let store = Store::open(&kit, &folder)?;
                stores.push((store.listings()?, store));
            }
            None => not_graded.push(rules.lesson.clone()),
        }
    }
    ensure!(
        !stores.is_empty(),
        "none of the scheme's lessons is graded. Run `classroom grade {0} DOWNLOAD --out {1}` first",
        not_graded[0],
        term.join(&not_graded[0]).display()
    );
    let students: Vec<_> = stores
        .iter()
        .flat_map(|(class, _)| class)
        .map(|listing| &listing.student)
        .collect();
    let roster = Rc::new(Roster::for_scheme(&scheme, &students)?);
    let mut lessons = Vec::new();
    for (class, store) in &stores {
        let marking = Marking::read_with_roster(store, class, roster.clone())?;
        lessons.push(MarkedLesson {
            lesson: kit.course.lesson(&store.rules.lesson)?,
            marks: marking.sheet(store, class)?,
            lms_out_of: marking.lms_out_of(store),
            store,
        });
    }
    let mut to_do = ToDo::gather(&lessons, &scheme, &roster, &students);
    let mut columns = Vec::new();
    if let Some(file) = &scheme.roster {
        import_file::require_other_than(&out, file)?;
        columns = lms_columns::fill(&lessons, &roster.book, file, &mut to_do)?;
    }

    // The to-do list is written first, so that an interruption never leaves new marks beside an old list.
    std::fs::create_dir_all(&out).with_context(|| format!("cannot write to {}", out.display()))?;
    to_do.write(&out.join("to-do.csv"))?;
    write_marks(&out.join("marks.csv"), &lessons, &roster)?;
    let mut changes = Vec::new();
    for marked in &lessons {
        changes.extend(history::rows(marked.store, &roster)?);
    }
    sheet::write_table(&out.join("history.csv"), &history::HEADER, changes)?;
    let pages = roster
        .people()
        .map(|person| student_page::render(&scheme, &lessons, &roster, person));
    let people = feedback::write_all(&out.join("feedback"), pages)?;
    let totals = roster
        .people()
        .filter_map(|person| Total::of(&lessons, person));
    say(&format!(
        "{} of {people} students have a total. Wrote marks.csv, history.csv, to-do.csv and feedback/ in {}.",
        totals.count(),
        out.display()
    ));
    write_for_lms(&out, &roster.book, &columns)?;
    list(
        "These lessons are not graded yet, so they are not in the totals:",
        &not_graded,
    );
    let unlisted: Vec<String> = folders.into_keys().collect();
    list(
        "These lessons are graded, but they are not in the scheme, so they don't count:",
        &unlisted,
    );
    list(
        "These students have 0, because they have no work that counts:",
        &students_given_zero(&lessons),
    );
    to_do.print();
    Ok(())
}

fn students_given_zero(lessons: &[MarkedLesson]) -> Vec<String> {
    let mut zeros = Vec::new();
    for marked in lessons {
        for entry in marked.marks.entries.values() {
            if entry.mark.is_for_no_work() {
                zeros.push(format!("Lesson {}, {}", marked.lesson.key(), entry.name));
            }
        }
    }
    zeros
}

fn write_marks(path: &Path, lessons: &[MarkedLesson], roster: &Roster) -> Result<()> {
    let ids: Vec<_> = lessons.iter().map(|marked| marked.lesson.key()).collect();
    let mut header = vec!["student", "id"];
    header.extend(ids.iter().map(String::as_str));
    header.extend(["total", "out_of", "percent", "notes", "version"]);
    let rows = roster.people().map(|person| {
        let mut cells = vec![
            roster.name(person),
            blank_if_unknown(roster.lasting_id(person)),
        ];
        let mut notes = Vec::new();
        let total = Total::of(lessons, person);
        for (marked, id) in lessons.iter().zip(&ids) {
            let mark = marked.mark_of(person);
            cells.push(mark.cell());
            notes.extend(
                mark.remarks()
                    .map(|remark| format!("Lesson {id}: {remark}.")),
            );
        }
        let figures = [
            total.map(|total| total.points),
            total.map(|total| total.out_of),
            total.and_then(Total::percent),
        ];
        cells.extend(figures.map(blank_if_unknown));
        cells.extend([notes.join(" "), "1".into()]);
        cells
    });
    sheet::write_table(path, &header, rows.collect())
}
