//! One student's page: the evidence on the left, the rubric on the right, and the mark below.

use super::class::{Class, Seat};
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

/// Routes that lead to the next student of a kind, as things stand when they are followed.
const TO_SCORE: &str = "to-score-after-";
const DISPUTED: &str = "disagreement-after-";

/// An empty `route` means the marker's first student who is still to be scored.
pub fn render(class: &Class, route: &str) -> Result<Option<String>> {
    let Some(place) = place(class, route) else {
        return Ok(None);
    };
    let seat = &class.seats[place];
    let lesson = class.lesson;
    let row = class.store.row(&seat.id)?;
    let body = html! {
        (navigation(class, place))
        main.scoring data-student=(row.id) data-work=(row.work) data-class=(lesson.key()) data-stored=(panels::stored(class, &row)?) {
            (heading(class, &row, seat))
            @for (index, dimension) in row.rubric.dimensions.iter().enumerate() {
                section.card.dimension data-dimension=(dimension.id) {
                    div { (evidence::beside(&dimension.id, &row, lesson)) }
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
            section.card { div #working .panel {} (override_form(class, &row)?) }
            section.card { h2 { "History" } div #history .panel {} }
        }
        script type="module" src="keys.js" {}
    };
    let title = format!("{} · {}", seat.name, lesson.title);
    Ok(Some(page(&title, row.outcome.evidence.synthetic, body)))
}

fn place(class: &Class, route: &str) -> Option<usize> {
    let at = |id: &str| class.seats.iter().position(|seat| seat.id == id);
    let to_score = |seat: &Seat| seat.elsewhere.is_none() && !seat.done;
    if let Some(id) = route.strip_prefix(TO_SCORE) {
        Some(next(class, at(id)?, 1, to_score))
    } else if let Some(id) = route.strip_prefix(DISPUTED) {
        Some(next(class, at(id)?, 1, |seat| seat.disputed))
    } else if route.is_empty() {
        let first = class.share().find(|seat| !seat.done);
        at(&first.or(class.share().next())?.id)
    } else {
        at(route)
    }
}

/// The nearest seat that is `wanted`, going round by `step`, or else this one.
fn next(class: &Class, place: usize, step: usize, wanted: impl Fn(&Seat) -> bool) -> usize {
    let count = class.seats.len();
    let mut places = (1..count).map(|steps| (place + steps * step) % count);
    places.find(|&at| wanted(&class.seats[at])).unwrap_or(place)
}

fn navigation(class: &Class, place: usize) -> Markup {
    let neighbour =
        |step| &class.seats[next(class, place, step, |seat| seat.elsewhere.is_none())].id;
    let id = &class.seats[place].id;
    let share = class.share().count();
    let option = |seat: &Seat| {
        html! {
            option value=(seat.id) selected[seat.id == *id] { (seat.name) @if seat.done { " ✓" } }
        }
    };
    html! {
        nav.panel {
            a #previous href=(neighbour(class.seats.len() - 1)) { "← Previous" }
            // Without `autocomplete`, Back would restore the name that was picked on leaving.
            select #student aria-label="Student" autocomplete="off" {
                @for seat in class.share() { (option(seat)) }
                @for marker in class.store.scheme.markers.keys().filter(|name| **name != class.marker && share < class.seats.len()) {
                    optgroup label={ (marker) "'s share" } {
                        @for seat in class.seats.iter().filter(|seat| seat.elsewhere.as_ref() == Some(marker)) { (option(seat)) }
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

/// A level's key is its points, where every level's are one digit. If not, it is its place.
fn levels(dimension: &Dimension, score: Option<f64>) -> Markup {
    let are_digits = dimension
        .points
        .iter()
        .all(|n| n.fract() == 0.0 && *n < 10.0);
    html! {
        h2 { (dimension.name) span.unscored { "unscored" } }
        @for (place, (level, points)) in dimension.levels.iter().zip(&dimension.points).enumerate() {
            @let key = if are_digits { *points as usize } else { place };
            button data-points=(points) data-key=(key) aria-pressed=(score == Some(*points)) {
                b { (points) } span { (level) @if !are_digits && place < 10 { " " kbd { (key) } } }
            }
        }
        p.standing { span { "Given to earlier work" } button.unscore { "Unscore" } }
    }
}

fn comment(row: &Row) -> Markup {
    html! {
        section #comment-card .card {
            h2 { label for="comment" { "Comment for the student" } }
            // A parser drops the first newline of a textarea, so it gets one to drop.
            textarea #comment rows="4" dir="auto" autocomplete="off" { "\n" (row.history.comment()) }
            div.panel { div #other-comment .flag hidden {
                b { "Another tab or marker has saved this comment instead:" }
                blockquote dir="auto" {}
                button data-keep="both" { "Keep both" } " "
                button data-keep="mine" { "Keep mine" } " "
                button data-keep="theirs" { "Keep that one" }
            } }
            div #comments .panel {}
            div.buttons { button #save-comment title="Saves the selected part, or else all of it" { "Save for reuse" } }
            div #saved .panel.buttons {}
        }
    }
}

fn override_form(class: &Class, row: &Row) -> Result<Markup> {
    let rules = &class.store.rules;
    let members = class.members(&row.id)?;
    let fields = overrides::fields(rules);
    let option = |field: &str, most: Option<f64>, member: Option<&String>, name: String| {
        html! {
            option value=(json!({"field": field, "member": member})) data-most=[most] { (name) }
        }
    };
    Ok(html! {
        form #override .buttons autocomplete="off" {
            select aria-label="What to override" {
                @for (field, most) in &fields { (option(field, *most, None, overrides::label(rules, field))) }
                @for member in members.iter().filter(|_| members.len() > 1) {
                    (option(MARK, Some(rules.out_of), Some(&member.key), format!("The mark, for {}", member.name)))
                    (option(EXCUSED, None, Some(&member.key), format!("Excused, for {}", member.name)))
                }
            }
            input name="value" aria-label="New value" inputmode="decimal" size="9" required;
            input name="reason" aria-label="Reason" placeholder="The reason, which students aren't shown" dir="auto" required;
            button { "Override" }
        }
    })
}

fn heading(class: &Class, row: &Row, seat: &Seat) -> Markup {
    let outcome = &row.outcome;
    let rules = &class.store.rules;
    let hide_names = class.hide_names;
    // These particulars quote file names, which may be a person's.
    let quote_names = [
        Flag::SeveralAttempts,
        Flag::FilesSkipped,
        Flag::RecordUnreadable,
        Flag::Renamed,
        Flag::OtherScores,
    ];
    let keys = [
        ("0–9", "score"),
        ("u", "unscore"),
        ("j k", "dimension"),
        ("n p", "student"),
        ("t", "next to score"),
        ("c", "comment"),
        ("o", "override"),
        ("Esc", "leave a box"),
        ("z", "undo"),
        ("d", "next disagreement"),
        ("s", "settle"),
        ("h", "hide names"),
    ];
    html! {
        h1 { bdi { (seat.name) } }
        p.quiet.panel {
            (class.lesson.title)
            @if let Some(report) = &outcome.report { " · " (report.passed) " of " (report.total) " checks passed" }
            " · rubric " span #total { (panels::total(row)) }
            @if rules.checks_out_of == rules.out_of { ", which doesn't count" }
            @if !hide_names && !outcome.file.is_empty() { " · " code { (outcome.file) } }
            @if let Some(marker) = &seat.elsewhere { " · " b { "in " (marker) "'s share" } }
        }
        p.summary { "Mark: " b #summary {} }
        p.quiet.keys { @for (key, does) in keys { span { kbd { (key) } " " (does) } " " } }
        @if outcome.report.is_none() {
            p.flag { b { "Nothing was graded: " (outcome.status.label()) ". " } @if !hide_names { (outcome.reason) } }
        }
        @for (flag, detail) in outcome.flags.iter().filter(|(flag, _)| *flag != Flag::ScoredEarlierWork) {
            p.flag { b { (flag.label()) } @if !hide_names || !quote_names.contains(flag) { ": " (detail) } "." }
        }
        div #earlier .panel {}
    }
}
