//! `classroom likeness`: the pairs whose code or notes are most alike. It writes to no mark.

mod chance;
mod page;
mod pairs;
mod prints;
mod strand;

use crate::intake::Bundle;
use crate::store::Store;
use crate::terminal::say;
use crate::{grade, sheet};
use anyhow::{Context, Result};
use grader::Kit;
use grader::kit::write_atomically;
use pairs::Overlap;
use std::cmp::Reverse;
use std::path::Path;
use strand::{CODE, NOTES, Strand, Work};

const REFERENCE: &str = "The reference answer";

struct Pair {
    works: (usize, usize),
    /// Of the code, then of the notes.
    overlaps: [Overlap; 2],
}

struct Findings {
    /// The reference is the last.
    works: Vec<Work>,
    strands: [Strand; 2],
    /// The most alike first.
    pairs: Vec<Pair>,
    chance: String,
    synthetic: bool,
}

impl Pair {
    fn is_flagged(&self) -> bool {
        self.overlaps.iter().any(|overlap| overlap.is_flagged())
    }

    fn percents(&self) -> [String; 2] {
        self.overlaps.map(|overlap| overlap.percent().to_string())
    }

    /// Greater for stronger evidence. The same work comes first, and first of all if only two
    /// students have it. After that, the percentages decide.
    fn strength(&self) -> impl Ord + use<> {
        let sameness = self.overlaps.map(|overlap| {
            let same = overlap.same?;
            Some((Reverse(same.holders), same.is_line_for_line))
        });
        let [code, notes] = self.overlaps;
        (
            self.is_flagged(),
            sameness,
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
        let id = student.lms_id().map(|id| format!(" ({id})"));
        works.push(Work::of(
            &(student.name.clone() + &id.unwrap_or_default()),
            &evidence,
        ));
    }
    let reference = grade::read_evidence(&kit, lesson, &Bundle::of_reference(&kit, lesson));
    works.push(Work::of(REFERENCE, &reference));
    let files = Bundle::of_starter(&kit, lesson);
    let mut starter = Work::of("", &grade::read_evidence(&kit, lesson, &files));
    // Students quote the questions.
    starter
        .notes
        .extend(lesson.prompts().map(|prompt| format!("\n{}", prompt.asks)));
    for file in files.files.iter().filter(|file| file.path.ends_with(".md")) {
        starter.notes += &String::from_utf8_lossy(&file.bytes);
    }
    let findings = Findings {
        chance: chance::measured(&kit, lesson),
        synthetic,
        ..compare(works, &starter)
    };
    let report = folder.join("likeness.html");
    let table = folder.join("likeness.csv");
    write_atomically(&report, page::render(&findings, lesson).as_bytes())
        .with_context(|| format!("cannot write {}", report.display()))?;
    let flagged = findings.pairs.iter().filter(|pair| pair.is_flagged());
    let rows: Vec<_> = flagged
        .map(|pair| {
            let names = [pair.works.0, pair.works.1].map(|at| findings.works[at].name.clone());
            [&names[..], &pair.percents(), &["1".into()]].concat()
        })
        .collect();
    say(&format!(
        "Flagged pairs among {} submissions: {}. Wrote {} and {}.\n{}\nLikeness is evidence for a person to weigh. No mark has changed.",
        findings.works.len() - 1,
        rows.len(),
        report.display(),
        table.display(),
        findings.chance
    ));
    let header = ["one", "other", "code_percent", "notes_percent", "version"];
    sheet::write_table(&table, &header, rows)
}

fn compare(works: Vec<Work>, starter: &Work) -> Findings {
    let reference = works.len() - 1;
    let strands = [CODE, NOTES].map(|kind| Strand::of(kind, &works, starter));
    let mut candidates = strands[0].candidates();
    candidates.extend(strands[1].candidates());
    candidates.extend((0..reference).map(|student| (student, reference)));
    let mut pairs: Vec<Pair> = candidates
        .into_iter()
        .map(|works| Pair {
            overlaps: strands.each_ref().map(|strand| strand.overlap(works)),
            works,
        })
        .filter(|pair| pair.overlaps.iter().any(|one| one.is_worth_listing()))
        .collect();
    pairs.sort_by_cached_key(|pair| Reverse(pair.strength()));
    Findings {
        works,
        strands,
        pairs,
        chance: String::new(),
        synthetic: false,
    }
}

#[cfg(test)]
mod tests;
