//! Draws one student's scoring page. The evidence is on the left, the rubric is on the right, and the
//! comment, the mark and the history are below. The panels start empty, and `keys.js` fills them.

use super::class::{Class, ListedStudent};
use super::{evidence, panels};
use crate::marks::overrides;
use crate::pages::{page, prose};
use crate::rubric::Dimension;
use crate::status::Flag;
use crate::store::Row;
use crate::store::history::{EXCUSED, MARK};
use anyhow::Result;
use maud::{Markup, html};
use serde_json::json;

// Each of these routes is followed by a student's id. It leads to the next student who needs scoring,
// or on whom markers disagree. That is decided when the link is followed, so it is never out of date.
const TO_SCORE: &str = "to-score-after-";
const DISPUTED: &str = "disagreement-after-";

/// The help for the keyboard shortcuts, which `keys.js` carries out.
const SHORTCUTS: [(&str, &str); 12] = [
    ("0–9", "give a score"),
    ("u u", "remove the score"),
    ("j k", "next or previous dimension"),
    ("n p", "next or previous student"),
    ("t", "next student to score"),
    ("c", "write the comment"),
    ("o", "give an override"),
    ("Esc", "leave a text box"),
    ("z", "undo"),
    ("d", "next disagreement"),
    ("s", "settle a disagreement"),
    ("h", "hide or show names"),
];

/// The details of these flags may quote a student's name or a file's, so they are hidden with names.
const FLAGS_THAT_QUOTE_NAMES: [Flag; 5] = [
    Flag::SeveralAttempts,
    Flag::FilesSkipped,
    Flag::RecordUnreadable,
    Flag::Renamed,
    Flag::OtherScores,
];

/// Returns `None` if `route` leads to no student.
pub fn render(class: &Class, route: &str) -> Result<Option<String>> {
    let Some(place) = find_student(class, route) else {
        return Ok(None);
    };
    let student = &class.students[place];
    let lesson = class.lesson;
    let row = class.store.row(&student.id)?;
    let body = html! {
        (navigation(class, place))
        main.scoring data-student=(row.id) data-work=(row.work) data-class=(lesson.key()) data-stored=(panels::page_state(class, &row)?) {
            (heading(class, &row, student))
            @for (index, dimension) in row.rubric.dimensions.iter().enumerate() {
                section.card.dimension data-dimension=(dimension.id) {
                    div { h2.unseen { "The evidence for " (dimension.name) } (evidence::for_dimension(&dimension.id, &row, lesson)) }
                    div.levels role="group" aria-label=(dimension.name) {
                        (levels(dimension, row.scores[index]))
                        div.panel id={ "given-" (index) } {}
                        @if let Some(suggestion) = evidence::suggestion(&dimension.id, &row, lesson) {
                            p.quiet { (prose(&suggestion)) }
                        }
                    }
                }
            }
            (comment(&row))
            section.card { div #working .panel {} h3 { "Override the mark, or a part of it" } (override_form(class, &row)?) }
            section.card { h2 { "History" } div #history .panel {} }
        }
        script type="module" src="keys.js" {}
    };
    let title = format!("{} · {}", student.name, lesson.title);
    Ok(Some(page(&title, row.outcome.evidence.synthetic, body)))
}

/// The index in the class's list of the student whom `route` leads to. An empty route leads to the
/// marker's first student who is still to be scored.
fn find_student(class: &Class, route: &str) -> Option<usize> {
    let index_of = |id: &str| class.students.iter().position(|student| student.id == id);
    let to_score = |student: &ListedStudent| student.is_mine() && !student.done;
    if let Some(id) = route.strip_prefix(TO_SCORE) {
        Some(next(class, index_of(id)?, 1, to_score))
    } else if let Some(id) = route.strip_prefix(DISPUTED) {
        Some(next(class, index_of(id)?, 1, |student| student.disputed))
    } else if route.is_empty() {
        let first = class.share().find(|student| !student.done);
        index_of(&first.or(class.share().next())?.id)
    } else {
        index_of(route)
    }
}

/// The index of the nearest student who is `wanted`, or `place` if there is none. The search wraps
/// round the list, so a `step` of one less than the list's length goes backwards.
fn next(
    class: &Class,
    place: usize,
    step: usize,
    wanted: impl Fn(&ListedStudent) -> bool,
) -> usize {
    let count = class.students.len();
    let mut places = (1..count).map(|steps| (place + steps * step) % count);
    places
        .find(|&index| wanted(&class.students[index]))
        .unwrap_or(place)
}

fn navigation(class: &Class, place: usize) -> Markup {
    let neighbour =
        |step| &class.students[next(class, place, step, |student| student.is_mine())].id;
    let id = &class.students[place].id;
    let share = class.share().count();
    let option = |student: &ListedStudent| {
        html! {
            option value=(student.id) selected[student.id == *id] { (student.name) @if student.done { " ✓" } }
        }
    };
    html! {
        nav.panel {
            a #previous href=(neighbour(class.students.len() - 1)) { "← Previous" }
            // With autocomplete on, the Back button would show the name that was picked on leaving.
            select #student aria-label="Student" autocomplete="off" {
                @for student in class.share() { (option(student)) }
                @for marker in class.store.scheme.markers.keys().filter(|name| **name != class.marker && share < class.students.len()) {
                    optgroup label={ "Assigned to " (marker) } {
                        @for student in class.students.iter().filter(|student| student.other_marker.as_ref() == Some(marker)) { (option(student)) }
                    }
                }
            }
            a #next href=(neighbour(1)) { "Next →" }
            a #to-do href={ (TO_SCORE) (id) } { "Next to score" }
            span.quiet { bdi { (class.marker) } ": " span #done { (class.done()) } " of " (share) " scored" }
            label { input #hide type="checkbox" autocomplete="off" checked[class.hide_names]; " Hide names" }
            a #disagreements href={ (DISPUTED) (id) } hidden {}
            span #state role="status" {}
        }
    }
}

/// Draws a button for each level. If every level's points are a single digit, that digit is the
/// level's shortcut. Otherwise the shortcuts count up from 0.
fn levels(dimension: &Dimension, score: Option<f64>) -> Markup {
    let are_digits = dimension
        .points
        .iter()
        .all(|points| points.fract() == 0.0 && *points < 10.0);
    html! {
        h2 { (dimension.name) span.unscored { "not scored" } }
        @for (place, (level, points)) in dimension.levels.iter().zip(&dimension.points).enumerate() {
            @let key = if are_digits { *points as usize } else { place };
            button data-points=(points) data-key=(key) aria-pressed=(score == Some(*points)) {
                b { (points) } span { (level) @if !are_digits && place < 10 { " " kbd { (key) } } }
            }
        }
        p.standing { span { "Given to earlier work" } button.unscore { "Remove the score" } }
    }
}

fn comment(row: &Row) -> Markup {
    html! {
        section #comment-card .card {
            h2 { label for="comment" { "Comment for the student" } }
            // A browser drops a newline at the start of a textarea. This one protects the comment's own.
            textarea #comment rows="4" dir="auto" autocomplete="off" { "\n" (row.history.comment()) }
            div.panel { div #other-comment .flag hidden {
                b { "Another tab or marker has saved this comment instead:" }
                blockquote dir="auto" {}
                button data-keep="both" { "Keep both" } " "
                button data-keep="mine" { "Keep mine" } " "
                button data-keep="theirs" { "Keep that one" }
            } }
            div #comments .panel {}
            div.buttons {
                button #save-comment { "Save for reuse" }
                small.quiet { "This keeps the selected text, or else the whole comment, for other students." }
            }
            div #saved .panel.buttons {}
        }
    }
}

fn override_form(class: &Class, row: &Row) -> Result<Markup> {
    let rules = &class.store.rules;
    let members = class.members(&row.id)?;
    let fields = overrides::fields(rules);
    let option = |field: &str, max: Option<f64>, member: Option<&String>, name: String| {
        html! {
            option value=(json!({"field": field, "member": member})) data-max=[max] { (name) }
        }
    };
    Ok(html! {
        form #override .buttons autocomplete="off" {
            select aria-label="What to override" {
                @for (field, max) in &fields { (option(field, *max, None, overrides::label(rules, field))) }
                @for member in members.iter().filter(|_| members.len() > 1) {
                    (option(MARK, Some(rules.out_of), Some(&member.key), format!("The mark, for {}", member.name)))
                    (option(EXCUSED, None, Some(&member.key), format!("Excused, for {}", member.name)))
                }
            }
            input name="value" aria-label="New value" inputmode="decimal" size="9" required;
            input name="reason" aria-label="Reason" placeholder="Your reason. The student is not shown it" dir="auto" required;
            button { "Override" }
        }
    })
}

fn heading(class: &Class, row: &Row, student: &ListedStudent) -> Markup {
    let outcome = &row.outcome;
    let rules = &class.store.rules;
    let hide_names = class.hide_names;
    html! {
        h1 { bdi { (student.name) } }
        p.quiet.panel {
            (class.lesson.title)
            @if let Some(report) = &outcome.report { " · " (report.passed) " of " (report.total) " checks passed" }
            " · rubric " span #total { (panels::rubric_total(row)) }
            @if rules.rubric_out_of() < 1e-9 { " (the rubric doesn't count towards this mark)" }
            @if !hide_names && !outcome.file.is_empty() { " · " code { (outcome.file) } }
            @if let Some(marker) = &student.other_marker { " · " b { "assigned to " (marker) } }
        }
        p.summary { "Mark: " b #summary {} }
        p.quiet.keys {
            label { input #shortcuts type="checkbox" autocomplete="off" checked; " Single-key shortcuts" } " "
            @for (key, does) in SHORTCUTS { span { kbd { (key) } " " (does) } " " }
        }
        @if outcome.report.is_none() {
            p.flag { b { "This submission has no results (" (outcome.status.label()) "). " } @if !hide_names { (outcome.reason) } }
        }
        @for (flag, detail) in outcome.flags.iter().filter(|(flag, _)| *flag != Flag::ScoredEarlierWork) {
            p.flag { b { (flag.label()) } @if !hide_names || !FLAGS_THAT_QUOTE_NAMES.contains(flag) { ": " (detail) } "." }
        }
        div #earlier .panel {}
    }
}
