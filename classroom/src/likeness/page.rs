//! `likeness.html`: the ranking, and each pair side by side.

use super::pairs::{FLAGGED_RUNS, FLAGGED_SHARE, most_sharers};
use super::{Findings, Pair, Strand, Work};
use crate::pages::{page, unknown};
use grader::course::Lesson;
use maud::{Markup, html};
use std::ops::Range;

/// Of pairs of students, and as many again of students beside the reference.
const PAIRS_SHOWN: usize = 50;

pub fn render(findings: &Findings, lesson: &Lesson) -> String {
    let (works, students) = (&findings.works, findings.works.len() - 1);
    let (with_reference, between): (Vec<&Pair>, _) =
        (findings.pairs.iter()).partition(|pair| pair.works.1 == students);
    let lists = [
        ("Between students", between),
        ("Like the reference answer", with_reference),
    ];
    let body = html! {
        main.wide {
            h1 { (lesson.title) ": likeness of " (students) " submissions" }
            section.card {
                p { b { "This is evidence for a person to weigh, and changes no mark. " } "Read a pair before you act on it, and ask its students." }
                p { (findings.chance) }
                p.quiet {
                    "Names, layout, comments and the wording of messages are ignored. The starter is set aside, and between students so is whatever more than "
                    (most_sharers(students)) " of them wrote. A percentage is of what is left of the shorter work. A pair is flagged from "
                    (100.0 * FLAGGED_SHARE) "%, or from " (FLAGGED_RUNS) " shared runs of tokens or words. Hints spell out much of the reference answer."
                }
            }
            @for (heading, pairs) in &lists { section.card { h2 { (heading) } (ranking(works, pairs)) } }
            @if !findings.crowds.is_empty() {
                section.card {
                    h2 { "Many with the same code" }
                    @for crowd in &findings.crowds {
                        p { b { (crowd.len()) ": " } (Vec::from_iter(crowd.iter().map(|&at| works[at].name.as_str())).join(", ")) }
                    }
                }
            }
            @for pair in lists.iter().flat_map(|(_, pairs)| pairs.iter().take(PAIRS_SHOWN)) {
                section.card id=(anchor(pair)) {
                    div.sides { @for at in [pair.works.0, pair.works.1] { h2 { bdi { (works[at].name) } } } }
                    @for ((strand, name), percent) in findings.strands.iter().zip(["Code", "Notes"]).zip(pair.percents()) {
                        details open[percent != "0"] {
                            summary { (name) ": " (percent) "% alike" }
                            @let (one, other) = strand.sets(pair.works);
                            div.sides {
                                (marked(strand, &works[pair.works.0], other))
                                (marked(strand, &works[pair.works.1], one))
                            }
                        }
                    }
                    p { a href="#" { "Back to the ranking" } }
                }
            }
        }
    };
    page(
        &format!("{}: likeness", lesson.title),
        findings.synthetic,
        body,
    )
}

fn anchor(pair: &Pair) -> String {
    format!("pair-{}-{}", pair.works.0, pair.works.1)
}

fn ranking(works: &[Work], pairs: &[&Pair]) -> Markup {
    let unshown = pairs
        .iter()
        .skip(PAIRS_SHOWN)
        .filter(|pair| pair.is_flagged())
        .count();
    html! {
        @if pairs.is_empty() { (unknown("No pair has much in common.")) } @else {
            table {
                thead { tr { th { "pair" } th.number { "code" } th.number { "notes" } th {} } }
                tbody { @for pair in pairs.iter().take(PAIRS_SHOWN) { tr {
                    td { a href={ "#" (anchor(pair)) } { bdi { (works[pair.works.0].name) } " · " bdi { (works[pair.works.1].name) } } }
                    @for percent in pair.percents() { td.number { (percent) "%" } }
                    td.number { @if pair.is_flagged() { b { "flagged" } } }
                } } }
            }
        }
        @if unshown > 0 { p.quiet { (unshown) " more are flagged. " code { "likeness.csv" } " lists them all." } }
    }
}

/// The text, with the runs that are also `theirs` lit.
fn marked(strand: &Strand, work: &Work, theirs: &[u64]) -> Markup {
    let (text, mut lit) = ((strand.text)(work), Vec::<Range<usize>>::new());
    for (run, span) in (strand.runs)(text) {
        match lit.last_mut() {
            _ if theirs.binary_search(&run).is_err() => {}
            Some(last) if span.start <= last.end => last.end = span.end,
            _ => lit.push(span),
        }
    }
    let ends = [0].into_iter().chain(lit.iter().map(|span| span.end));
    html! {
        pre {
            @for (plain, span) in ends.zip(&lit) { (text[plain..span.start]) mark { (text[span.clone()]) } }
            (text[lit.last().map_or(0, |span| span.end)..])
        }
    }
}
