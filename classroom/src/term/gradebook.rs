//! `classroom gradebook` works out every mark of a term. It writes them as one CSV file, as a file for
//! the LMS to import, and as a feedback page for each student.

use super::to_do::ToDo;
use super::total::{MarkedLesson, Total};
use super::{lesson_folders, lms_columns, student_page, uploads};
use crate::export::{Uploads, feedback, history, write_for_lms};
use crate::identity::Roster;
use crate::lms::import_file;
use crate::marks::Marking;
use crate::scheme::{self, Rules, Scheme};
use crate::sheet::{self, blank_if_unknown};
use crate::store::Store;
use crate::terminal::{list, say};
use anyhow::{Context, Result, bail, ensure};
use grader::Kit;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// The folder that the command writes, inside the term's folder.
const FOLDER: &str = "marks";
const MARKS: &str = "marks.csv";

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
        match open_if_marked(&kit, term, rules, &mut folders)? {
            Some(store) => stores.push((store.listings()?, store)),
            None => not_graded.push(rules),
        }
    }
    if stores.is_empty() {
        let first = not_graded[0];
        match &first.assessment {
            Some(assessment) => bail!(
                "there are no marks yet. Save those for `{}` as {}",
                first.lesson,
                assessment.marks.display()
            ),
            None => bail!(
                "none of the scheme's lessons is graded. Run `classroom grade {} DOWNLOAD --out {}` first",
                first.lesson,
                term.join(&first.lesson).display()
            ),
        }
    }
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
            lesson: kit.course.lesson(&store.rules.lesson).ok(),
            marks: marking.sheet(store, class)?,
            marking,
            store,
        });
    }
    let mut to_do = ToDo::gather(&lessons, &scheme, &roster, &students);
    for rules in &not_graded {
        if let Some(assessment) = &rules.assessment {
            let reason = format!(
                "There is no file {}, so this assessment is not in the totals. Save its marks \
                 there when you have them, or correct `marks` in the scheme.",
                assessment.marks.display()
            );
            to_do.add(&rules.lesson, "everyone", &reason);
        }
    }
    let mut columns = Vec::new();
    if let Some(file) = &scheme.roster {
        import_file::require_other_than(&out, file)?;
        columns = lms_columns::fill(&lessons, &roster.book, file, &mut to_do)?;
    }

    // The to-do list is written first, so that an interruption never leaves new marks beside an old list.
    std::fs::create_dir_all(&out).with_context(|| format!("cannot write to {}", out.display()))?;
    let mut zips = Uploads::start(&out)?;
    to_do.write(&out.join("to-do.csv"))?;
    write_marks(&out.join(MARKS), &scheme, &lessons, &roster)?;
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
    if scheme.roster.is_none() {
        say(&format!(
            "The scheme names no roster, so there is no file for the LMS, and a student who has \
             handed nothing in is unknown. Save the LMS's gradebook as roster.csv beside {}, and \
             put `roster = \"roster.csv\"` at the top of the scheme, with no # before it.",
            path.display()
        ));
    }
    write_for_lms(&out, &roster.book, &columns)?;
    for marked in &lessons {
        uploads::write_zip(&mut zips, marked, &out.join("feedback"))?;
    }
    zips.finish()?;
    let not_graded: Vec<String> = not_graded
        .iter()
        .filter(|rules| rules.assessment.is_none())
        .map(|rules| rules.lesson.clone())
        .collect();
    list(
        "These lessons are not graded yet, so they are not in the totals:",
        &not_graded,
    );
    let is_lesson = |id: &String| kit.course.lesson(id).is_ok();
    let (unlisted, former): (Vec<String>, Vec<String>) = folders.into_keys().partition(is_lesson);
    list(
        "The scheme no longer has these ids, so the overrides that you gave for them don't count:",
        &former,
    );
    list(
        "These lessons are graded, but they are not in the scheme, so they don't count:",
        &unlisted,
    );
    list(
        "These students have 0, because they have no work that counts:",
        &students_given_zero(&lessons),
    );
    to_do.print(&scheme);
    Ok(())
}

/// Opens the store of a lesson that has been graded, or of an assessment whose file is there. Its
/// folder is taken out of `folders`.
fn open_if_marked(
    kit: &Kit,
    term: &Path,
    rules: &Rules,
    folders: &mut BTreeMap<String, PathBuf>,
) -> Result<Option<Store>> {
    let id = &rules.lesson;
    let folder = folders.remove(id);
    let Some(assessment) = &rules.assessment else {
        return folder.map(|folder| Store::open(kit, &folder)).transpose();
    };
    ensure!(
        assessment.marks != term.join(FOLDER).join(MARKS),
        "assessment `{id}` has its marks in {}, which this command writes. Keep them in another file",
        assessment.marks.display()
    );
    let store = Store::open(kit, &folder.unwrap_or(term.join(id)))?;
    ensure!(
        store.rules.lesson == *id,
        "assessment `{id}` keeps its overrides in {}, but that folder holds `{}`. Rename the folder",
        store.folder.display(),
        store.rules.lesson
    );
    Ok(assessment.marks.exists().then_some(store))
}

fn students_given_zero(lessons: &[MarkedLesson]) -> Vec<String> {
    let mut zeros = Vec::new();
    for marked in lessons {
        for entry in marked.marks.entries.values() {
            if entry.mark.is_for_no_work() {
                zeros.push(format!("Lesson {}, {}", marked.id(), entry.name));
            }
        }
    }
    zeros
}

fn write_marks(
    path: &Path,
    scheme: &Scheme,
    lessons: &[MarkedLesson],
    roster: &Roster,
) -> Result<()> {
    let ids: Vec<_> = lessons.iter().map(|marked| marked.id().clone()).collect();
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
                    .map(|remark| format!("{}: {remark}.", scheme.label(id))),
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
