//! One student's page: the evidence on the left, and the rubric on the right.

use super::{change, evidence};
use crate::pages::{page, prose};
use crate::standing::Flag;
use crate::store::{Listing, Row, Store};
use anyhow::Result;
use grader::course::Lesson;
use maud::{Markup, html};
use std::collections::HashMap;

/// An empty `id` means the first student who is still to be scored.
pub fn render(
    store: &Store,
    lesson: &Lesson,
    id: &str,
    hide_names: bool,
) -> Result<Option<String>> {
    let mut class = store.listings()?;
    if hide_names {
        // Alphabetical order would give names away.
        class.sort_by(|a, b| a.id.cmp(&b.id));
        for (listing, number) in class.iter_mut().zip(1..) {
            listing.student.name = format!("Student {number}");
        }
    } else {
        tell_namesakes_apart(&mut class);
    }
    let place = match id {
        "" => class
            .iter()
            .position(|listing| !listing.done)
            .or(class.first().map(|_| 0)),
        _ => class.iter().position(|listing| listing.id == id),
    };
    let Some(place) = place else { return Ok(None) };
    let (row, name) = (store.row(&class[place].id)?, &class[place].student.name);
    let done = class.iter().filter(|listing| listing.done).count();
    let body = html! {
        (navigation(&class, place, done, hide_names))
        main.scoring data-student=(row.id) data-work=(row.work) data-class=(lesson.key()) data-stored=(change::stored(&row, done)) {
            (heading(&row, name, lesson, hide_names))
            @for (dimension, score) in row.rubric.dimensions.iter().zip(row.scores.iter().copied()) {
                section.card.dimension data-dimension=(dimension.id) {
                    div { (evidence::beside(&dimension.id, &row, lesson)) }
                    div.levels role="group" aria-label=(dimension.name) {
                        h2 { (dimension.name) span.unscored { "unscored" } }
                        @for (level, points) in dimension.levels.iter().zip(0..) {
                            button data-points=(points) aria-pressed=(score == Some(points)) { b { (points) } span { (level) } }
                        }
                        p.standing { span { "Given to earlier work" } button.unscore { "Unscore" } }
                        @if let Some(suggestion) = evidence::suggestion(&dimension.id, &row, lesson) {
                            p.quiet { (prose(&suggestion)) }
                        }
                    }
                }
            }
            section.card {
                h2 { label for="comment" { "Comment for the student" } }
                // A parser drops the first newline of a textarea, so it gets one to drop.
                textarea #comment rows="4" dir="auto" autocomplete="off" { "\n" (row.comment) }
                div #other-comment .flag hidden {
                    b { "Another tab has saved this comment instead:" }
                    blockquote dir="auto" {}
                    button data-keep="both" { "Keep both" } " "
                    button data-keep="mine" { "Keep mine" } " "
                    button data-keep="theirs" { "Keep that one" }
                }
            }
        }
        script type="module" src="keys.js" {}
    };
    Ok(Some(page(
        &format!("{name} · {}", lesson.title),
        row.outcome.evidence.synthetic,
        body,
    )))
}

/// In a blind download from Moodle, everyone is called `Participant`.
fn tell_namesakes_apart(class: &mut [Listing]) {
    let mut bearers = HashMap::new();
    for listing in class.iter() {
        *bearers.entry(listing.student.name.clone()).or_insert(0) += 1;
    }
    for Listing { student, .. } in class {
        if let Some(id) = student.lms_id().filter(|_| bearers[&student.name] > 1) {
            student.name = format!("{} ({id})", student.name);
        }
    }
}

fn navigation(class: &[Listing], place: usize, done: usize, hide_names: bool) -> Markup {
    let after = |steps: usize| &class[(place + steps) % class.len()];
    let to_do = (1..=class.len())
        .map(after)
        .find(|listing| !listing.done)
        .unwrap_or(after(0));
    html! {
        nav {
            a #previous href=(after(class.len() - 1).id) { "← Previous" }
            // Without `autocomplete`, Back would restore the name that was picked on leaving.
            select #student aria-label="Student" autocomplete="off" {
                @for (index, listing) in class.iter().enumerate() {
                    option value=(listing.id) data-name=(listing.student.name) selected[index == place] { (listing.student.name) @if listing.done { " ✓" } }
                }
            }
            a #next href=(after(1).id) { "Next →" }
            a #to-do href=(to_do.id) { "Next to score" }
            span.quiet { span #done { (done) } " of " (class.len()) " scored" }
            label { input #hide type="checkbox" autocomplete="off" checked[hide_names]; " Hide names" }
            span #state role="status" {}
        }
    }
}

fn heading(row: &Row, name: &str, lesson: &Lesson, hide_names: bool) -> Markup {
    let outcome = &row.outcome;
    // These particulars quote file names, which may be a person's.
    let may_show = |flag: &Flag| {
        !hide_names
            || ![
                Flag::SeveralAttempts,
                Flag::FilesSkipped,
                Flag::RecordUnreadable,
                Flag::Renamed,
                Flag::OtherScores,
            ]
            .contains(flag)
    };
    html! {
        h1 { bdi { (name) } }
        p.quiet {
            (lesson.title)
            @if let Some(report) = &outcome.report { " · " (report.passed) " of " (report.total) " checks passed" }
            " · rubric "
            span #total { (change::total(row)) }
            @if !hide_names && !outcome.file.is_empty() { " · " code { (outcome.file) } }
        }
        p.quiet {
            kbd { "0" } " " kbd { "1" } " " kbd { "2" } " score · " kbd { "u" } " unscore · " kbd { "j" } " " kbd { "k" } " dimension · "
            kbd { "n" } " " kbd { "p" } " student · " kbd { "t" } " next to score · " kbd { "c" } " comment, " kbd { "Esc" } " to leave it · "
            kbd { "h" } " hide names"
        }
        @if outcome.report.is_none() {
            p.flag { b { "Nothing was graded: " (outcome.standing.label()) ". " } @if !hide_names { (outcome.reason) } }
        }
        @for (flag, detail) in outcome.flags.iter().filter(|(flag, _)| *flag != Flag::ScoredEarlierWork) {
            p.flag { b { (flag.label()) } @if may_show(flag) { ": " (detail) } "." }
        }
        p #earlier .flag hidden[!row.has(Flag::ScoredEarlierWork)] {
            b { "The dashed scores are for earlier work" } ", and there is no mark until none is left. "
            "Give each again, or " button #confirm { "keep these scores" }
        }
    }
}
