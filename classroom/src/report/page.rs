//! Lays out `report.html`.

use super::charts::{against_plan, bars, stacked_bars};
use super::marks::MarkSpread;
use super::observed::{Label, Observed};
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
    marks: &MarkSpread,
    observed: &Observed,
    lesson: &Lesson,
    rubric: &Rubric,
) -> String {
    let title = format!("{}: class report", lesson.title);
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
        ("answer or counterexample shown", "shade-warm"),
    ];
    let solved = [
        ("passed with no hint", "shade-3"),
        ("passed after hints", "shade-2"),
        (
            "passed after an answer or counterexample was shown",
            "shade-1",
        ),
        ("passed, with no record of help", "shade-0"),
        ("not passed", "shade-warm"),
    ];
    let body = html! {
        main {
            h1 { (title) }
            p.quiet {
                "This report covers " (tally.students) " submissions, and names nobody."
                @if tally.set_aside > 0 { " It leaves out " (tally.set_aside) " that a marker set aside." }
                @if tally.worked_examples > 0 { " It leaves out " (tally.worked_examples) " that came from the kit's worked example." }
                " The hints, calls and times come from records on the learners' own machines."
            }
            (headline_figures(tally, observed))
            (section("Submissions", bars(tally.statuses.iter().map(|(status, count)| (html! { (status.label()) }, *count)), tally.students)))
            (section("The commonest misconceptions", misconceptions(tally, observed)))
            (section("The highest hint that each learner opened", stacked_bars(&hints, "unknown", tally.students, by_exercise(&tally.help))))
            (section("Who passed each exercise, and with how much help", stacked_bars(&solved, "not graded", tally.students, by_exercise(&tally.solved))))
            @if !lesson.stages.is_empty() { (section("Minutes spent on each stage", minutes(tally, observed, lesson))) }
            (section("The spread of marks", marks.render()))
            (section("Scores on the rubric", rubric_scores(tally, rubric)))
            @if !observed.poll.is_empty() { (section("The warm-up poll", count_chart(&observed.poll, observed.present))) }
            @if let Some(notes) = &observed.notes { (section("The facilitator's notes", html! { blockquote { (notes.trim()) } })) }
        }
    };
    page(&title, tally.synthetic, body)
}

fn section(heading: &str, content: Markup) -> Markup {
    html! { section.card { h2 { (heading) } (content) } }
}

fn headline_figures(tally: &Tally, observed: &Observed) -> Markup {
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
    let known = tally.connection_known;
    let mut connected = String::from("made a call with working functions");
    if known < tally.students {
        connected += &format!(" ({} have no record of this)", tally.students - known);
    }
    html! {
        div.figures {
            (figure(observed.set_up, observed.present, "were set up in time"))
            (figure((known > 0).then_some(tally.connected), Some(known), &connected))
            (figure(observed.novel_transfer, observed.present, "explained a test input of their own"))
            (figure(observed.prerequisite_help, observed.present, "needed help with Rust, JSON or Jupyter"))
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
        h3 { "Found by the checks" }
        p.quiet { "Each bar shows how many of the " (tally.graded) " graded submissions gave a wrong answer in that check. Below its name is the rule that they broke most often." }
        @if tally.graded == 0 { (unknown("Nothing was graded.")) }
        @else if checks.is_empty() { p { "No wrong answer broke a rule that a check could name." } }
        @else { (bars(rows, checks[0].1.students)) }
        @if checks.len() > CHECKS_SHOWN { p.quiet { "Only the commonest " (CHECKS_SHOWN) " are shown, out of " (checks.len()) " checks that had a wrong answer." } }
        @if tally.failed_for_unknown_rule > 0 {
            p.quiet { "Some hidden checks can't tell which rule was broken, so they are not shown. " (tally.failed_for_unknown_rule) " of the submissions failed one." }
        }
        h3 { "Heard in the room" }
        @if observed.misconceptions.is_empty() { (unknown("Nothing has been entered in observed.toml.")) }
        @else { (count_chart(&observed.misconceptions, observed.present)) }
    }
}

fn count_chart(counts: &BTreeMap<Label, usize>, present: Option<usize>) -> Markup {
    let mut counts: Vec<_> = counts.iter().collect();
    counts.sort_by_key(|(_, count)| Reverse(**count));
    let max = present
        .or(counts.first().map(|(_, count)| **count))
        .unwrap_or(1);
    bars(
        counts
            .into_iter()
            .map(|(Label(label), count)| (html! { (label) }, *count)),
        max,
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
    let max = lengths.fold(1.0, f64::max) * 1.05;
    let shown = |minutes: Option<f64>| html! { @match minutes { Some(minutes) => (format!("{minutes:.0}")), None => span.unknown { "unknown" } } };
    html! {
        table.chart {
            thead { tr { th { "stage" } td {} th.number { "median" } th.number { "planned" } th.number { "learners timed" } th.number { "your timing" } } }
            tbody { @for stage in &lesson.stages {
                @let times = known(&stage.name);
                tr {
                    th style="width:18%" { (stage.name) }
                    td { (against_plan(median(times.clone()), stage.minutes.into(), max)) }
                    td.number { (shown(median(times.clone()))) }
                    td.number { (stage.minutes) }
                    td.number { (times.len()) " of " (tally.students) }
                    td.number { (shown(observed.minutes.get(&Label(stage.name.clone())).copied())) }
                }
            } }
        }
        p.quiet { "Each bar is the median time, and the tick is the planned time. A learner's times are estimated from when they first wrote each stage's closing note. “Your timing” is what you entered in observed.toml." }
    }
}

fn rubric_scores(tally: &Tally, rubric: &Rubric) -> Markup {
    let scored: Vec<_> = rubric.dimensions.iter().zip(&tally.rubric).collect();
    html! {
        // Neighbouring dimensions that have the same points share one chart.
        @for alike in scored.chunk_by(|one, other| one.0.points == other.0.points) {
            @let points = &alike[0].0.points;
            @let names = points.iter().map(|level| format!("{level} of {}", alike[0].0.best())).collect::<Vec<_>>();
            @let shades = (0..points.len()).map(|level| match level {
                0 => "shade-warm",
                _ => ["shade-0", "shade-1", "shade-2", "shade-3"][(4 * level - 1) / (points.len() - 1)],
            });
            @let rows = alike.iter().map(|(dimension, spread)| (html! { (dimension.name) }, spread.to_vec()));
            (stacked_bars(&names.iter().map(String::as_str).zip(shades).collect::<Vec<_>>(), "unscored", tally.students, rows.collect()))
        }
        @match rubric.ready_at {
            None => {}
            Some(_) if tally.totals.is_empty() => (unknown("Nobody is fully scored yet, so it is unknown how many are ready to go on.")),
            Some(ready_at) => p {
                b { (tally.ready(ready_at)) " of the " (tally.totals.len()) } " fully scored submissions have " (ready_at) " or more out of " (rubric.max_points())
                ". That suggests that a learner is ready to go on, but nobody has validated the cut-off."
            },
        }
    }
}
