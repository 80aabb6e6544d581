//! `classroom likeness`: the pairs whose code or notes are most alike. It writes to no mark.

mod chance;
mod page;
mod pairs;
mod prints;

use crate::evidence::Evidence;
use crate::intake::Bundle;
use crate::store::Store;
use crate::terminal::say;
use crate::{grade, sheet};
use anyhow::{Context, Result};
use grader::Kit;
use pairs::Overlap;
use prints::Runs;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

const REFERENCE: &str = "The reference answer";

struct Work {
    name: String,
    code: String,
    notes: String,
}

/// The code, or the notes, of the whole class and then of the reference.
struct Strand {
    text: fn(&Work) -> &str,
    runs: fn(&str) -> Runs,
    /// Each one's runs that aren't the starter's.
    own: Vec<Vec<u64>>,
    /// Each student's that few others have, too.
    rare: Vec<Vec<u64>>,
}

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
    /// Students with the very same code, who are too many to show up as pairs.
    crowds: Vec<Vec<usize>>,
    chance: String,
    synthetic: bool,
}

impl Work {
    fn of(name: &str, evidence: &Evidence) -> Work {
        let notes = evidence.notes.values().map(|note| &note.text);
        let notes = notes.chain(evidence.documents.values());
        let notes = notes.filter(|text| !text.is_empty()).map(String::as_str);
        Work {
            name: name.into(),
            code: evidence.code.clone(),
            notes: Vec::from_iter(notes).join("\n\n"),
        }
    }
}

impl Strand {
    /// The sets that a pair is compared by. However many copied the reference, each is shown.
    fn sets(&self, (one, other): (usize, usize)) -> (&[u64], &[u64]) {
        match self.rare.get(other) {
            Some(rare) => (&self.rare[one], rare),
            None => (&self.own[one], &self.own[other]),
        }
    }
}

impl Pair {
    fn is_flagged(&self) -> bool {
        self.overlaps.iter().any(|overlap| overlap.is_flagged())
    }

    fn percents(&self) -> [String; 2] {
        (self.overlaps).map(|overlap| format!("{:.0}", 100.0 * overlap.share))
    }
}

pub fn run(folder: &Path) -> Result<()> {
    let kit = Kit::find()?;
    let store = Store::open(&kit, folder)?;
    let lesson = kit.course.lesson(&store.lesson()?)?;
    let (mut works, mut synthetic) = (Vec::new(), false);
    for listing in store.listings()? {
        let (evidence, student) = (store.evidence(&listing.id)?, &listing.student);
        synthetic |= evidence.synthetic;
        let id = student.lms_id().map(|id| format!(" ({id})"));
        works.push(Work::of(
            &(student.name.clone() + &id.unwrap_or_default()),
            &evidence,
        ));
    }
    let reference = grade::read(&kit, lesson, &Bundle::of_reference(&kit, lesson));
    works.push(Work::of(REFERENCE, &reference));
    let files = Bundle::of_starter(&kit, lesson);
    let mut starter = Work::of("", &grade::read(&kit, lesson, &files));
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
    let (report, table) = (folder.join("likeness.html"), folder.join("likeness.csv"));
    std::fs::write(&report, page::render(&findings, lesson))
        .with_context(|| format!("cannot write {}", report.display()))?;
    let flagged = findings.pairs.iter().filter(|pair| pair.is_flagged());
    let rows = Vec::from_iter(flagged.map(|pair| {
        let names = [pair.works.0, pair.works.1].map(|at| findings.works[at].name.clone());
        [&names[..], &pair.percents(), &["1".into()]].concat()
    }));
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
    let strand = |text: fn(&Work) -> &str, runs: fn(&str) -> Runs| {
        let given = prints::set(&runs(text(starter)), &[]);
        let own = Vec::from_iter(
            works
                .iter()
                .map(|work| prints::set(&runs(text(work)), &given)),
        );
        let mut rare = own[..reference].to_vec();
        let found = pairs::candidates(&mut rare);
        (
            Strand {
                text,
                runs,
                own,
                rare,
            },
            BTreeSet::from_iter(found),
        )
    };
    let (code, mut candidates) = strand(|work| &work.code, prints::of_code);
    let (notes, by_notes) = strand(|work| &work.notes, prints::of_prose);
    candidates.extend(by_notes);
    candidates.extend((0..reference).map(|student| (student, reference)));
    let strands = [code, notes];
    let mut pairs = Vec::from_iter(candidates.into_iter().map(|works| Pair {
        overlaps: strands.each_ref().map(|strand| {
            let (one, other) = strand.sets(works);
            Overlap::between(one, other)
        }),
        works,
    }));
    pairs.retain(|pair| {
        pair.overlaps
            .iter()
            .any(|one| one.runs >= pairs::FEWEST_RUNS)
    });
    pairs.sort_by_cached_key(|pair| {
        let [code, notes] = pair.overlaps;
        let shares = [code.share.max(notes.share), code.share + notes.share];
        std::cmp::Reverse((
            pair.is_flagged(),
            shares.map(f64::to_bits),
            code.runs + notes.runs,
        ))
    });
    let mut by_code: BTreeMap<&[u64], Vec<usize>> = BTreeMap::new();
    for (student, set) in strands[0].own[..reference].iter().enumerate() {
        if set.len() >= pairs::FLAGGED_RUNS {
            by_code.entry(set).or_default().push(student);
        }
    }
    let mut crowds = Vec::from_iter(by_code.into_values());
    crowds.retain(|crowd| crowd.len() > pairs::most_sharers(reference));
    Findings {
        works,
        strands,
        pairs,
        crowds,
        chance: String::new(),
        synthetic: false,
    }
}
