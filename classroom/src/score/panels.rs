//! All on a student's page that can change. The page works nothing out for itself: it shows these
//! pieces, and posts what a button's `data-post` holds.

use super::change::{WHOLE_CLASS, needs_reason, scale, version};
use super::class::{Class, Member};
use super::earlier;
use crate::marks::overrides::{describe, effect, label};
use crate::marks::{Mark, PersonalOverrides};
use crate::pages::working;
use crate::scheme::time;
use crate::store::Row;
use crate::store::history::{COMMENT, Change, History, SCORE};
use anyhow::Result;
use grader::text::one_line;
use maud::{Markup, html};
use serde_json::{Map, Value, json};

/// The whole of it is in `history.csv`.
const CHANGES_SHOWN: usize = 100;

pub fn stored(class: &Class, row: &Row) -> Result<Value> {
    let store = &class.store;
    let members = class.members(&row.id)?;
    let personal = PersonalOverrides::read(store, &class.marking.roster)?;
    let mark = class.marking.mark(store, row, &personal);
    let changes = changes(row, &members);
    let is_mine = |(change, history, _): &&Logged| {
        change.marker == class.marker && change.undoes.is_none() && history.can_undo(change)
    };
    let mut panels = Map::new();
    let mut add = |id: &str, panel: Markup| panels.insert(id.into(), panel.into_string().into());
    let mut disputed = Vec::new();
    for (index, dimension) in row.rubric.dimensions.iter().enumerate() {
        let views = (row.history).values(&format!("{SCORE}{}", dimension.id), &row.work);
        disputed.push(views.len() > 1);
        let other = views
            .first()
            .filter(|one| !["", &class.marker].contains(&one.marker.as_str()));
        add(
            &format!("given-{index}"),
            html! {
                @if views.len() > 1 { (disagreement(class, &views, None)) }
                @else if let Some(other) = other { p.quiet { "Given by " bdi { (other.marker) } "." } }
            },
        );
    }
    add("summary", html! { (mark.summary()) });
    add("earlier", earlier::notices(class, row, &mark, &members));
    add(
        "comments",
        html! {
            (disagreement(class, &row.history.values(COMMENT, ""), None))
            (earlier::comment(row))
        },
    );
    add("saved", saved_comments(&store.history(WHOLE_CLASS)?));
    add("working", marks(class, row, &mark, &members));
    add("history", history(class, &changes));
    let seat = class.seats.iter().find(|seat| seat.id == row.id);
    Ok(json!({
        "student": row.id,
        "work": row.work,
        "scale": scale(&store.rules),
        "scores": row.scores,
        "earlier": row.earlier,
        "disputed": disputed,
        "total": total(row),
        "comment": row.history.comment(),
        "reminder": earlier::reminder(row, &mark, &members),
        "is_done": seat.is_some_and(|seat| seat.done),
        "done": class.done(),
        "disagreements": class.seats.iter().filter(|seat| seat.disputed).count(),
        "version": version(row, &members),
        "undo": changes.iter().find(is_mine).map(|(change, ..)| &change.act),
        "panels": panels,
    }))
}

pub fn total(row: &Row) -> String {
    (row.total()).map_or("unfinished".into(), |total| {
        format!("{total} of {}", row.rubric.max_points())
    })
}

pub fn settle(change: &Change, member: Option<&Member>, keep: &[&Change]) -> Value {
    let keep: Vec<_> = keep.iter().map(|kept| &kept.id).collect();
    json!({"change": "settle", "field": change.field, "member": member.map(|one| &one.key), "keep": keep})
}

/// What the page asks before it takes back another marker's override.
pub fn question(class: &Class, change: &Change) -> Option<String> {
    let what = match change.value {
        Some(_) => describe(&class.store.rules, change),
        None => format!("{}'s change", change.author()),
    };
    needs_reason(class, change).then(|| format!("Take back {what}? Give your reason."))
}

/// Nothing, unless there is more than one view.
fn disagreement(class: &Class, views: &[&Change], member: Option<&Member>) -> Markup {
    html! {
        @if let [first, _, ..] = views {
            div.flag.disagreement {
                b { "Markers disagree on " (label(&class.store.rules, &first.field)) }
                @for view in views {
                    @if first.field == COMMENT { blockquote dir="auto" { (view.text()) } }
                    button data-post=(settle(first, member, &[view])) {
                        "Keep " (view.author()) "'s"
                        @if first.field != COMMENT { " " (view.text()) }
                        @if view.is_override() { ": " (view.reason) }
                    }
                }
                @if first.field == COMMENT { button data-post=(settle(first, member, views)) { "Keep all" } }
            }
        }
    }
}

fn marks(class: &Class, row: &Row, mark: &Mark, members: &[Member]) -> Markup {
    let overrides = |history: &History, member: Option<&Member>| {
        html! {
            @for views in history.fields().iter().map(|field| history.values(field, &row.work)) {
                @match views[..] {
                    [one] if one.is_override() => button data-ask=[question(class, one)] data-post=(settle(one, member, &[])) {
                        "Remove the override: " (label(&class.store.rules, &one.field))
                        @if let Some(member) = member { ", for " (member.name) }
                    },
                    [one, ..] if one.is_override() => (disagreement(class, &views, member)),
                    _ => {}
                }
            }
        }
    };
    html! {
        h2 { "The mark: " (mark.summary()) }
        @if let Some(why) = class.marking.unmatched(&row.id).filter(|_| class.store.rules.is_in_scheme) {
            p.flag { b { "This work is unmatched" } ", so its mark reaches nobody: " (why) "." }
        }
        (working::table(mark, true))
        @if members.len() > 1 {
            h3 { "Each member" }
            table.working { @for member in members {
                @let own = mark.clone().overridden(Some(&member.history), &row.work);
                tr {
                    th { bdi { (member.name) } }
                    td { (own.summary()) }
                    td.quiet { @for given in member.history.overrides(&row.work) { (describe(&class.store.rules, given)) " " } }
                }
            } }
        }
        div.buttons {
            (overrides(&row.history, None))
            @for member in members { (overrides(&member.history, Some(member))) }
        }
    }
}

fn saved_comments(all: &History) -> Markup {
    let saved = all
        .fields()
        .into_iter()
        .flat_map(|field| all.values(field, ""));
    let mut saved: Vec<_> = saved.into_iter().collect();
    saved.sort_by_key(|change| change.order());
    let forgotten = all
        .0
        .last()
        .filter(|last| last.value.is_none() && last.undoes.is_none());
    html! {
        @for (one, number) in saved.iter().zip(1..) {
            span.saved {
                button data-insert=(one.text()) title=(one.text()) dir="auto" {
                    @if number < 10 { kbd { "Alt+" (number) } " " } (one_line(&one.text().replace('\n', " "), 70))
                }
                button aria-label="Forget this comment" data-post=(json!({"change": "save_comment", "text": one.text(), "forget": true})) { "×" }
            }
        }
        @if let Some(last) = forgotten {
            button data-post=(json!({"change": "undo", "act": last.act})) { "Bring back the last one forgotten" }
        }
    }
}

/// A change, its history, and the member that it is about.
type Logged<'a> = (&'a Change, &'a History, Option<&'a str>);

/// Newest first.
fn changes<'a>(row: &'a Row, members: &'a [Member]) -> Vec<Logged<'a>> {
    let histories = members
        .iter()
        .map(|one| (&one.history, Some(one.name.as_str())));
    let mut all = Vec::new();
    for (history, name) in histories.chain([(&row.history, None)]) {
        all.extend(history.0.iter().map(|change| (change, history, name)));
    }
    all.sort_by_key(|(change, ..)| std::cmp::Reverse(change.order()));
    all
}

fn history(class: &Class, changes: &[Logged]) -> Markup {
    let zone = class.store.scheme.zone();
    html! {
        @if changes.is_empty() { p.unknown { "Nobody has changed anything yet." } }
        table.log { @for (change, history, member) in changes.iter().take(CHANGES_SHOWN) {
            tr.undone[history.undoing(change).is_some()] {
                td.quiet { @if let Ok(at) = change.time.parse() { (time::show(at, &zone)) } }
                td { bdi { (change.author()) } }
                td dir="auto" {
                    b { (label(&class.store.rules, &change.field)) } @if let Some(name) = member { ", for " (name) } ": "
                    span.effect { (effect(change, history)) }
                    @if !change.reason.is_empty() { " " span.quiet { "(" (change.reason) ")" } }
                }
                td.number { @if history.can_undo(change) {
                    button data-ask=[question(class, change)] data-post=(json!({"change": "undo", "act": change.act})) { "Undo" }
                } }
            }
        } }
    }
}
