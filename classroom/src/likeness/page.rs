//! `likeness.html`: the ranking, and each pair side by side.

use super::pairs::most_sharers;
use super::{Findings, Pair, Strand, Work};
use crate::pages::{page, unknown};
use grader::course::Lesson;
use maud::{Markup, html};

/// Of pairs of students, and as many again of students beside the reference.
const PAIRS_SHOWN: usize = 50;

pub fn render(findings: &Findings, lesson: &Lesson) -> String {
    let works = &findings.works;
    let students = findings.works.len() - 1;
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
                    "A percentage is how much of the two works is in both, so identical work is 100%. "
                    "The starter is set aside, and names, layout, comments and the wording of messages are ignored. "
                    "Hints spell out much of the reference answer."
                }
                p.quiet {
                    "A high percentage alone flags nobody, because right answers are often alike. Two students are flagged for sharing much that is "
                    mark { "unusual" } ", or for the same work throughout. What more than " (most_sharers(students)) " students wrote is " mark.common { "common" } "."
                }
            }
            @for (heading, pairs) in &lists { section.card { h2 { (heading) } (ranking(findings, pairs)) } }
            @for strand in findings.strands.iter().filter(|strand| !strand.crowds.is_empty()) {
                section.card {
                    h2 { "Many with the same " (strand.kind.name) }
                    @for crowd in &strand.crowds {
                        @let names: Vec<&str> = crowd.iter().map(|&at| works[at].name.as_str()).collect();
                        p { b { (crowd.len()) ": " } (names.join(", ")) }
                    }
                }
            }
            @for pair in lists.iter().flat_map(|(_, pairs)| pairs.iter().take(PAIRS_SHOWN)) {
                section.card id=(anchor(pair)) {
                    div.sides { @for at in [pair.works.0, pair.works.1] { h2 { bdi { (works[at].name) } } } }
                    @for (strand, overlap) in findings.strands.iter().zip(pair.overlaps) {
                        @if has_text(strand, pair) {
                            details open[overlap.percent() > 0] {
                                summary { "The " (strand.kind.name) ": " (overlap.percent()) "% alike" }
                                @let (one, other) = pair.works;
                                @let unusual = strand.unusual_runs(pair.works);
                                div.sides {
                                    (marked(strand, &works[one], &strand.own[other], unusual[1]))
                                    (marked(strand, &works[other], &strand.own[one], unusual[0]))
                                }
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

/// Whether either of the two wrote anything of this kind.
fn has_text(strand: &Strand, pair: &Pair) -> bool {
    !strand.own[pair.works.0].is_empty() || !strand.own[pair.works.1].is_empty()
}

fn why_flagged(findings: &Findings, pair: &Pair) -> String {
    let mut reasons = Vec::new();
    for (strand, overlap) in findings.strands.iter().zip(pair.overlaps) {
        let name = strand.kind.name;
        match overlap.same {
            Some(same) if same.is_line_for_line => {
                reasons.push(format!("the same {name}, line for line"))
            }
            Some(_) => reasons.push(format!("the same {name}, apart from what is ignored")),
            None if overlap.is_flagged() => {
                reasons.push(format!("long passages of {name} in common"))
            }
            None => {}
        }
    }
    reasons.join("; ")
}

fn ranking(findings: &Findings, pairs: &[&Pair]) -> Markup {
    let works = &findings.works;
    let unshown = pairs
        .iter()
        .skip(PAIRS_SHOWN)
        .filter(|pair| pair.is_flagged())
        .count();
    html! {
        @if pairs.is_empty() { (unknown("No pair has much in common.")) } @else {
            table.ranking {
                thead { tr { th { "pair" } th.number { "code" } th.number { "notes" } th { "flagged for" } } }
                tbody { @for pair in pairs.iter().take(PAIRS_SHOWN) { tr {
                    td { a href={ "#" (anchor(pair)) } { bdi { (works[pair.works.0].name) } " · " bdi { (works[pair.works.1].name) } } }
                    @for (strand, overlap) in findings.strands.iter().zip(pair.overlaps) {
                        td.number { @if has_text(strand, pair) { (overlap.percent()) "%" } @else { span.unknown { "none" } } }
                    }
                    td { (why_flagged(findings, pair)) }
                } } }
            }
        }
        @if unshown > 0 { p.quiet { (unshown) " more are flagged. " code { "likeness.csv" } " lists them all." } }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Shade {
    Own,
    Common,
    Unusual,
}

/// The text, with the runs that are also `theirs` lit, and brightest where they are `unusual`.
fn marked(strand: &Strand, work: &Work, theirs: &[u64], unusual: &[u64]) -> Markup {
    let text = (strand.kind.text)(work);
    let mut shades = vec![Shade::Own; text.len()];
    for (run, span) in (strand.kind.runs)(text) {
        let shade = if unusual.binary_search(&run).is_ok() {
            Shade::Unusual
        } else if theirs.binary_search(&run).is_ok() {
            Shade::Common
        } else {
            continue;
        };
        for byte in &mut shades[span] {
            *byte = shade.max(*byte);
        }
    }
    let mut rest = text;
    let pieces = shades.chunk_by(|one, other| one == other).map(|bytes| {
        let (piece, after) = rest.split_at(bytes.len());
        rest = after;
        (piece, bytes[0])
    });
    html! {
        pre {
            @for (piece, shade) in pieces {
                @match shade {
                    Shade::Own => (piece),
                    Shade::Common => mark.common { (piece) },
                    Shade::Unusual => mark { (piece) },
                }
            }
        }
    }
}
