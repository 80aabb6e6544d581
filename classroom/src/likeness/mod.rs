//! `classroom likeness` finds the students whose code or notes are unusually alike. Its report is
//! evidence for a person to weigh, and it changes no mark. `docs/likeness.md` has the rules.
//!
//! `runs` cuts each text into overlapping runs of tokens, which stay the same when a copier renames
//! or reformats. `overlap` measures how many runs two works share, and decides whether to flag them.
//! `comparison` does that for a whole class, once for the code and once for the notes.
//! `false_alarms` measures how often honest work is flagged, and `page` shows the pairs side by side.

mod comparison;
mod false_alarms;
mod overlap;
mod page;
mod runs;
mod script_tokens;

use crate::intake::Bundle;
use crate::store::Store;
use crate::terminal::say;
use crate::{grade, sheet};
use anyhow::Result;
use comparison::{CODE, Comparison, NOTES, Work};
use grader::Kit;
use grader::course::Lesson;
use overlap::Overlap;
use std::cmp::Reverse;
use std::path::Path;

const REFERENCE: &str = "The reference answer";

struct Pair {
    /// The indexes of the two works, with the lower first.
    works: (usize, usize),
    /// The overlap of their code, and then of their notes.
    overlaps: [Overlap; 2],
}

struct Findings {
    /// The students' works, and then the reference answer in each language.
    works: Vec<Work>,
    students: usize,
    comparisons: [Comparison; 2],
    /// The pairs that are worth listing, with the strongest evidence first.
    pairs: Vec<Pair>,
    /// How often honest work is flagged, in words.
    false_alarms: String,
    synthetic: bool,
}

impl Pair {
    fn is_flagged(&self) -> bool {
        self.overlaps.iter().any(|overlap| overlap.is_flagged())
    }

    fn percents(&self) -> [String; 2] {
        self.overlaps.map(|overlap| overlap.percent().to_string())
    }

    /// A key for sorting, which is greater for stronger evidence. Identical work ranks highest, and
    /// the fewer students have it, the higher. After that, the percentages decide.
    fn strength(&self) -> impl Ord + use<> {
        let identical = self.overlaps.map(|overlap| {
            let identical = overlap.identical?;
            Some((Reverse(identical.students), identical.is_line_for_line))
        });
        let [code, notes] = self.overlaps;
        (
            self.is_flagged(),
            identical,
            code.percent().max(notes.percent()),
            code.percent() + notes.percent(),
            code.unusual + notes.unusual,
        )
    }
}

pub fn run(folder: &Path) -> Result<()> {
    let kit = Kit::find()?;
    let store = Store::open(&kit, folder)?;
    let lesson = kit.course.lesson(&store.lesson()?)?;
    let mut works = Vec::new();
    let mut synthetic = false;
    for listing in store.listings()? {
        let evidence = store.evidence(&listing.id)?;
        let student = &listing.student;
        synthetic |= evidence.synthetic;
        let name = match student.lms_id() {
            Some(id) => format!("{} ({id})", student.name),
            None => student.name.clone(),
        };
        works.push(Work::new(&name, &evidence));
    }
    let students = works.len();
    let read = |name, bundle| Work::new(name, &grade::read_evidence(&kit, lesson, &bundle));
    works.push(read(REFERENCE, Bundle::of_reference(&kit, lesson)));
    let mut starters = vec![starter(&kit, lesson)];
    for &language in lesson.languages.keys() {
        works.push(read(
            REFERENCE,
            Bundle::of_reference_in(&kit, lesson, language),
        ));
        starters.push(read("", Bundle::of_starter_in(&kit, lesson, language)));
    }
    let mut false_alarms = false_alarms::describe(&kit, lesson);
    if synthetic {
        false_alarms += " The demo builds all of its students from a few known answers, so they share \
            code, and many pairs are flagged for that reason alone.";
    }
    let findings = Findings {
        false_alarms,
        synthetic,
        ..compare(works, students, &starters)
    };
    let report = folder.join("likeness.html");
    let table = folder.join("likeness.csv");
    crate::private_file::write(&report, page::render(&findings, lesson))?;
    let mut rows = Vec::new();
    for pair in findings.pairs.iter().filter(|pair| pair.is_flagged()) {
        let name = |index: usize| findings.works[index].name.clone();
        let [code, notes] = pair.percents();
        rows.push(vec![
            name(pair.works.0),
            name(pair.works.1),
            code,
            notes,
            "1".into(),
        ]);
    }
    say(&format!(
        "Compared {} submissions. Pairs flagged: {}. Wrote {} and {}.\n{}\nA flag is evidence for you to weigh, so read the pair before you act. No mark has changed.",
        findings.students,
        rows.len(),
        report.display(),
        table.display(),
        findings.false_alarms
    ));
    let header = ["one", "other", "code_percent", "notes_percent", "version"];
    sheet::write_table(&table, &header, rows)
}

/// The text that every student was given, and that is therefore ignored. It includes the lesson's
/// questions, because students quote those in their notes.
fn starter(kit: &Kit, lesson: &Lesson) -> Work {
    let bundle = Bundle::of_starter(kit, lesson);
    let mut starter = Work::new("", &grade::read_evidence(kit, lesson, &bundle));
    for prompt in lesson.prompts() {
        starter.notes += &format!("\n{}", prompt.asks);
    }
    for file in bundle
        .files
        .iter()
        .filter(|file| file.path.ends_with(".md"))
    {
        starter.notes += &String::from_utf8_lossy(&file.bytes);
    }
    starter
}

/// The first `students` of the `works` are the students', and the rest are reference answers.
fn compare(works: Vec<Work>, students: usize, starters: &[Work]) -> Findings {
    let comparisons = [CODE, NOTES].map(|kind| Comparison::new(kind, &works, students, starters));
    let mut candidates = comparisons[0].candidates();
    candidates.extend(comparisons[1].candidates());
    for reference in students..works.len() {
        let is_alike = |student: &usize| works[*student].runtime == works[reference].runtime;
        candidates.extend(
            (0..students)
                .filter(is_alike)
                .map(|student| (student, reference)),
        );
    }
    let mut pairs: Vec<Pair> = candidates
        .into_iter()
        .map(|works| Pair {
            overlaps: comparisons
                .each_ref()
                .map(|comparison| comparison.overlap(works)),
            works,
        })
        .filter(|pair| {
            pair.overlaps
                .iter()
                .any(|overlap| overlap.is_worth_listing())
        })
        .collect();
    pairs.sort_by_cached_key(|pair| Reverse(pair.strength()));
    Findings {
        works,
        students,
        comparisons,
        pairs,
        false_alarms: String::new(),
        synthetic: false,
    }
}

#[cfg(test)]
mod tests;
