//! The classroom record's page.

use super::charts::{against_plan, bars, stacks};
use super::marks::Marks;
use super::observed::Observed;
use super::tally::{Tally, median};
use crate::pages::{page, prose, unknown};
use crate::rubric::Rubric;
use grader::course::Lesson;
use maud::{Markup, html};
use std::cmp::Reverse;
use std::collections::BTreeMap;

const CHECKS_SHOWN: usize = 10;

pub fn render(
    tally: &Tally,
    marks: &Marks,
    observed: &Observed,
    lesson: &Lesson,
    rubric: &Rubric,
) -> String {
    let title = format!("{}: the classroom record", lesson.title);
    let by_exercise = |counts: &BTreeMap<String, [usize; 5]>| -> Vec<_> {
        let row = |name: &String| {
            (
                html! { code { (name) } },
                counts.get(name).copied().unwrap_or_default().to_vec(),
            )
        };
        lesson
            .exercises
            .iter()
            .map(|exercise| row(&exercise.name))
            .collect()
    };
    let hints = [
        ("no hint", "shade-0"),
        ("hint 1", "shade-1"),
        ("hint 2", "shade-2"),
        ("hint 3", "shade-3"),
        ("revealed", "shade-warm"),
    ];
    let solved = [
        ("passed with no hint", "shade-3"),
        ("after hints", "shade-2"),
        ("after a reveal", "shade-1"),
        ("passed, help unknown", "shade-0"),
        ("not passed", "shade-warm"),
    ];
    let body = html! {
        main {
            h1 { (title) }
            p.quiet {
                (tally.students) " submissions, with no names."
                @if tally.set_aside > 0 { " Left out, as set aside by a marker: " (tally.set_aside) "." }
                @if tally.worked_examples > 0 { " Left out, as copies of the worked example: " (tally.worked_examples) "." }
                " Hints, calls and times are as the learners' own machines recorded them."
            }
            (figures(tally, observed))
            (section("Submissions", bars(tally.standings.iter().map(|(standing, count)| (html! { (standing.label()) }, *count)), tally.students)))
            (section("The commonest misconceptions", misconceptions(tally, observed)))
            (section("Highest hint opened", stacks(&hints, "unknown", tally.students, by_exercise(&tally.help))))
            (section("Independent against revealed", stacks(&solved, "not graded", tally.students, by_exercise(&tally.solved))))
            @if !lesson.stages.is_empty() { (section("Minutes a stage", minutes(tally, observed, lesson))) }
            (section("The spread of marks", marks.render()))
            (section("The rubric's spread", spread(tally, rubric)))
            @if !observed.poll.is_empty() { (section("The warm-up poll", counted(&observed.poll, observed.present))) }
            @if let Some(notes) = &observed.notes { (section("The facilitator's notes", html! { blockquote { (notes.trim()) } })) }
        }
    };
    page(&title, tally.synthetic, body)
}

fn section(heading: &str, content: Markup) -> Markup {
    html! { section.card { h2 { (heading) } (content) } }
}

fn figures(tally: &Tally, observed: &Observed) -> Markup {
    let figure = |count: Option<usize>, of: Option<usize>, what: &str| {
        html! {
            div.card {
                @match count {
                    Some(count) => b { (count) @if let Some(of) = of { " of " (of) } },
                    None => b.quiet { "unknown" },
                }
                (what)
            }
        }
    };
    let [not_connected, connected] = tally.connected;
    let known = not_connected + connected;
    html! {
        div.figures {
            (figure(observed.set_up, observed.present, "were set up in time"))
            (figure((known > 0).then_some(connected), Some(known), &format!("made a first connection; unknown for {}", tally.students - known)))
            (figure(observed.novel_transfer, observed.present, "explained a case of their own"))
            (figure(observed.prerequisite_help, observed.present, "needed prerequisite help"))
        }
    }
}

fn misconceptions(tally: &Tally, observed: &Observed) -> Markup {
    let mut checks: Vec<_> = tally.failed_checks.iter().collect();
    checks.sort_by_key(|(_, failed)| Reverse(failed.students));
    let rows = checks
        .iter()
        .take(CHECKS_SHOWN)
        .map(|((exercise, check), failed)| {
            let commonest = failed.hints.iter().max_by_key(|(_, count)| **count);
            let label = html! {
                code { (exercise) } ": " b { (check) }
                @if let Some((hint, _)) = commonest { br; small.quiet { (prose(hint)) } }
            };
            (label, failed.students)
        });
    html! {
        h3 { "How many of the " (tally.graded) " graded gave a wrong answer in each check, and the rule most often broken" }
        @if tally.graded == 0 { (unknown("Unknown: nothing was graded.")) }
        @else if checks.is_empty() { p { "No check met a wrong answer." } }
        @else { (bars(rows, checks[0].1.students)) }
        @if checks.len() > CHECKS_SHOWN { p.quiet { "Further checks, failed as often or less: " (checks.len() - CHECKS_SHOWN) "." } }
        h3 { "Heard in the room" }
        @if observed.misconceptions.is_empty() { (unknown("Unknown: nothing was entered.")) }
        @else { (counted(&observed.misconceptions, observed.present)) }
    }
}

fn counted(counts: &BTreeMap<String, usize>, present: Option<usize>) -> Markup {
    let mut counts: Vec<_> = counts.iter().collect();
    counts.sort_by_key(|(_, count)| Reverse(**count));
    let most = present
        .or(counts.first().map(|(_, count)| **count))
        .unwrap_or(1);
    bars(
        counts
            .into_iter()
            .map(|(label, count)| (html! { (label) }, *count)),
        most,
    )
}

fn minutes(tally: &Tally, observed: &Observed, lesson: &Lesson) -> Markup {
    let known = |stage: &str| tally.minutes.get(stage).cloned().unwrap_or_default();
    let lengths = lesson.stages.iter().flat_map(|stage| {
        [
            median(known(&stage.name)).unwrap_or(0.0),
            stage.minutes.into(),
        ]
    });
    let most = lengths.fold(1.0, f64::max) * 1.05;
    let shown = |minutes: Option<f64>| html! { @match minutes { Some(minutes) => (format!("{minutes:.0}")), None => span.unknown { "unknown" } } };
    html! {
        table.chart {
            thead { tr { th { "stage" } th {} th.number { "median" } th.number { "planned" } th.number { "known for" } th.number { "room's clock" } } }
            tbody { @for stage in &lesson.stages {
                @let times = known(&stage.name);
                tr {
                    th style="width:18%" { (stage.name) }
                    td { (against_plan(median(times.clone()), stage.minutes.into(), most)) }
                    td.number { (shown(median(times.clone()))) }
                    td.number { (stage.minutes) }
                    td.number { (times.len()) " of " (tally.students) }
                    td.number { (shown(observed.minutes.get(&stage.name).copied())) }
                }
            } }
        }
        p.quiet { "The bar is the median, and the tick is the plan. Estimated from when each stage's closing note was first written." }
    }
}

fn spread(tally: &Tally, rubric: &Rubric) -> Markup {
    let scored: Vec<_> = rubric.dimensions.iter().zip(&tally.rubric).collect();
    html! {
        // Neighbours on one scale share a chart.
        @for alike in scored.chunk_by(|one, other| one.0.points == other.0.points) {
            @let points = &alike[0].0.points;
            @let names = points.iter().map(|own| format!("{own} of {}", alike[0].0.best())).collect::<Vec<_>>();
            @let shades = (0..points.len()).map(|level| match level {
                0 => "shade-warm",
                _ => ["shade-0", "shade-1", "shade-2", "shade-3"][(4 * level - 1) / (points.len() - 1)],
            });
            @let rows = alike.iter().map(|(dimension, spread)| (html! { (dimension.name) }, spread.to_vec()));
            (stacks(&names.iter().map(String::as_str).zip(shades).collect::<Vec<_>>(), "unscored", tally.students, rows.collect()))
        }
        @match rubric.ready_at {
            None => {}
            Some(_) if tally.totals.is_empty() => (unknown("Readiness is unknown: nobody is fully scored.")),
            Some(ready_at) => p {
                b { (tally.ready(ready_at)) " of the " (tally.totals.len()) } " fully scored have " (ready_at) " or more out of " (rubric.max_points())
                ", which suggests readiness. Nobody has validated that cut-off."
            },
        }
    }
}
