//! Makes `likeness.html`, which ranks the pairs and then shows each pair's work side by side.

use super::overlap::max_sharers;
use super::{Comparison, Findings, Pair, Work};
use crate::pages::{page, unknown};
use grader::course::Lesson;
use maud::{Markup, html};

/// The most pairs that are shown in each of the two lists.
const PAIRS_SHOWN: usize = 50;

pub fn render(findings: &Findings, lesson: &Lesson) -> String {
    let works = &findings.works;
    let students = findings.students;
    let (with_reference, between): (Vec<&Pair>, Vec<&Pair>) = findings
        .pairs
        .iter()
        .partition(|pair| pair.works.1 >= students);
    let lists = [
        ("Students who are alike", between),
        (
            "Students who are like the kit's reference answer",
            with_reference,
        ),
    ];
    let body = html! {
        main.wide {
            h1 { (lesson.title) ": likeness of " (students) " submissions" }
            section.card {
                p { b { "This report is evidence for you to weigh, and it changes no mark. " } "Before you act on a pair, read their work and talk to both students." }
                p { (findings.false_alarms) }
                p.quiet {
                    "A percentage says how much of their work the two have in common, so identical work is 100%. "
                    "The comparison ignores the starter code, and the names, layout, comments and messages that a student chose. "
                    "The lesson's hints describe much of the reference answer, so a student may be like it without having seen it."
                }
                p.quiet {
                    "A high percentage alone flags nobody, because right answers are often alike. "
                    "Shared text is " mark { "unusual" } " (underlined) if at most " (max_sharers(students)) " students have it, and " mark.common { "common" } " if more do. "
                    "Two students are flagged if they share a lot of unusual text, or if their work is the same throughout and few others have it."
                }
            }
            @for (heading, pairs) in &lists { section.card { h2 { (heading) } (ranking(findings, pairs)) } }
            @for comparison in findings.comparisons.iter().filter(|comparison| !comparison.large_groups.is_empty()) {
                section.card {
                    h2 { "Large groups with the same " (comparison.kind.name) }
                    p.quiet { "So many students have this work that they are listed as a group, and not as pairs." }
                    @for group in &comparison.large_groups {
                        @let names: Vec<&str> = group.iter().map(|&index| works[index].name.as_str()).collect();
                        p { b { (group.len()) " students: " } (names.join(", ")) }
                    }
                }
            }
            @for pair in lists.iter().flat_map(|(_, pairs)| pairs.iter().take(PAIRS_SHOWN)) {
                section.card id=(anchor(pair)) {
                    div.sides { @for index in [pair.works.0, pair.works.1] { h2 { bdi { (works[index].name) } } } }
                    @for (comparison, overlap) in findings.comparisons.iter().zip(pair.overlaps) {
                        @if has_text(comparison, pair) {
                            details open[overlap.percent() > 0] {
                                summary { "The " (comparison.kind.name) ": " (overlap.percent()) "% alike" }
                                @let (one, other) = pair.works;
                                @let unusual = comparison.unusual_runs(pair.works);
                                div.sides {
                                    (highlighted(comparison, &works[one], &comparison.own_runs[other], unusual[1]))
                                    (highlighted(comparison, &works[other], &comparison.own_runs[one], unusual[0]))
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
fn has_text(comparison: &Comparison, pair: &Pair) -> bool {
    !comparison.own_runs[pair.works.0].is_empty() || !comparison.own_runs[pair.works.1].is_empty()
}

fn why_flagged(findings: &Findings, pair: &Pair) -> String {
    let mut reasons = Vec::new();
    for (comparison, overlap) in findings.comparisons.iter().zip(pair.overlaps) {
        let name = comparison.kind.name;
        match overlap.identical {
            Some(identical) if identical.is_line_for_line => {
                reasons.push(format!("the same {name}, line for line"))
            }
            Some(_) => reasons.push(format!(
                "the same {name}, apart from what the comparison ignores"
            )),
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
                thead { tr { th { "pair" } th.number { "code" } th.number { "notes" } th { "why it is flagged" } } }
                tbody { @for pair in pairs.iter().take(PAIRS_SHOWN) { tr {
                    td { a href={ "#" (anchor(pair)) } { bdi { (works[pair.works.0].name) } " · " bdi { (works[pair.works.1].name) } } }
                    @for (comparison, overlap) in findings.comparisons.iter().zip(pair.overlaps) {
                        td.number { @if has_text(comparison, pair) { (overlap.percent()) "%" } @else { span.unknown { "none written" } } }
                    }
                    td { @if pair.is_flagged() { (why_flagged(findings, pair)) } @else { span.unknown { "not flagged" } } }
                } } }
            }
        }
        @if unshown > 0 { p.quiet { (unshown) " more pairs are flagged. " code { "likeness.csv" } " lists them all." } }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Highlight {
    None,
    Common,
    Unusual,
}

/// Shows a work's text. The runs that are also in the other work, `theirs`, are highlighted, and
/// more brightly if they are `unusual`.
fn highlighted(comparison: &Comparison, work: &Work, theirs: &[u64], unusual: &[u64]) -> Markup {
    let text = (comparison.kind.text)(work);
    let mut highlights = vec![Highlight::None; text.len()];
    for (run, span) in (comparison.kind.runs)(work) {
        let highlight = if unusual.binary_search(&run).is_ok() {
            Highlight::Unusual
        } else if theirs.binary_search(&run).is_ok() {
            Highlight::Common
        } else {
            continue;
        };
        for byte in &mut highlights[span] {
            *byte = highlight.max(*byte);
        }
    }
    let mut rest = text;
    let pieces = highlights.chunk_by(|one, other| one == other).map(|bytes| {
        let (piece, after) = rest.split_at(bytes.len());
        rest = after;
        (piece, bytes[0])
    });
    html! {
        pre {
            @for (piece, highlight) in pieces {
                @match highlight {
                    Highlight::None => (piece),
                    Highlight::Common => mark.common { (piece) },
                    Highlight::Unusual => mark { (piece) },
                }
            }
        }
    }
}
