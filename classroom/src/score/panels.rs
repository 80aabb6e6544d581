//! Draws the panels, which are the parts of a student's page that can change while it is open. The
//! browser fetches them again after every change. A button in a panel carries the change that it
//! makes in its `data-post` attribute, and the browser posts that as it is.

use super::class::{Class, Member};
use super::resubmission;
use super::save::{WHOLE_CLASS, needs_reason, scale_checksum, version};
use crate::marks::overrides::{describe, effect, label};
use crate::marks::{Mark, PersonalOverrides};
use crate::pages::{prose, working};
use crate::scheme::time;
use crate::store::Row;
use crate::store::history::{COMMENT, Change, History, SCORE};
use anyhow::Result;
use grader::text::one_line;
use maud::{Markup, html};
use serde_json::{Map, Value, json};

/// The page shows only the latest changes. `history.csv` has them all.
const CHANGES_SHOWN: usize = 100;

/// Everything that is stored about a student, as the `Stored` type of `keys.js`.
pub fn page_state(class: &Class, row: &Row) -> Result<Value> {
    let store = &class.store;
    let members = class.members(&row.id)?;
    let personal = PersonalOverrides::read(store, &class.marking.roster)?;
    let mark = class.marking.mark(store, row, &personal);
    let changes = history_rows(row, &members);
    let last_own_change = changes.iter().find(
        |HistoryRow {
             change, history, ..
         }| {
            change.marker == class.marker && change.undoes.is_none() && history.can_undo(change)
        },
    );
    let mut panels = Map::new();
    let mut add = |id: &str, panel: Markup| panels.insert(id.into(), panel.into_string().into());
    let mut disputed = Vec::new();
    for (index, dimension) in row.rubric.dimensions.iter().enumerate() {
        let field = format!("{SCORE}{}", dimension.id);
        let values = row.history.values(&field, &row.work);
        disputed.push(values.len() > 1);
        let other = values
            .first()
            .filter(|change| !change.marker.is_empty() && change.marker != class.marker);
        add(
            &format!("given-{index}"),
            html! {
                @if values.len() > 1 { (disagreement(class, &values, None)) }
                @else if let Some(other) = other { p.quiet { "Given by " bdi { (other.marker) } "." } }
            },
        );
    }
    add("summary", html! { (mark_in_words(&mark)) });
    add(
        "earlier",
        resubmission::notices(class, row, &mark, &members),
    );
    add(
        "comments",
        html! {
            (disagreement(class, &row.history.values(COMMENT, ""), None))
            (resubmission::comment(row))
        },
    );
    add("saved", saved_comments(&store.history(WHOLE_CLASS)?));
    add("working", mark_panel(class, row, &mark, &members));
    add("history", history(class, &changes));
    let student = class.students.iter().find(|student| student.id == row.id);
    Ok(json!({
        "student": row.id,
        "work": row.work,
        "scale": scale_checksum(&store.rules),
        "scores": row.scores,
        "earlier": row.earlier,
        "disputed": disputed,
        "total": rubric_total(row),
        "comment": row.history.comment(),
        "reminder": resubmission::reminder(row, &mark, &members),
        "is_done": student.is_some_and(|student| student.done),
        "done": class.done(),
        "disagreements": class.students.iter().filter(|student| student.disputed).count(),
        "version": version(row, &members),
        "undo": last_own_change.map(|own| &own.change.act),
        "panels": panels,
    }))
}

pub fn rubric_total(row: &Row) -> String {
    match row.total() {
        Some(total) => format!("{total} of {}", row.rubric.max_points()),
        None => "unfinished".into(),
    }
}

/// The post that keeps only `keep`, out of all the changes to the same field as `change`.
pub fn settle_post(change: &Change, member: Option<&Member>, keep: &[&Change]) -> Value {
    let keep: Vec<_> = keep.iter().map(|kept| &kept.id).collect();
    json!({"change": "settle", "field": change.field, "member": member.map(|member| &member.key), "keep": keep})
}

/// What the page asks before it removes another marker's override.
pub fn reason_prompt(class: &Class, change: &Change) -> Option<String> {
    let what = match change.value {
        Some(_) => describe(&class.store.rules, change),
        None => format!("{}'s change", change.author()),
    };
    needs_reason(class, change).then(|| format!("To remove {what}, give your reason."))
}

/// Shows a button to keep each marker's value. It shows nothing unless there is more than one.
fn disagreement(class: &Class, values: &[&Change], member: Option<&Member>) -> Markup {
    html! {
        @if let [first, _, ..] = values {
            div.flag.disagreement {
                b { "Markers disagree on " (label(&class.store.rules, &first.field)) }
                @for change in values {
                    @if first.field == COMMENT { blockquote dir="auto" { (change.text()) } }
                    button data-post=(settle_post(first, member, &[change])) {
                        "Keep " (change.author()) "'s"
                        @if first.field != COMMENT { " " (change.text()) }
                        @if change.is_override() { ": " (change.reason) }
                    }
                }
                @if first.field == COMMENT { button data-post=(settle_post(first, member, values)) { "Keep all" } }
            }
        }
    }
}

fn mark_in_words(mark: &Mark) -> Markup {
    html! {
        @match mark.no_mark() {
            Some(no_mark) => { "none yet. " (prose(&no_mark.cause)) }
            None => (mark.summary()),
        }
    }
}

/// The mark, its working, and a button to remove each override.
fn mark_panel(class: &Class, row: &Row, mark: &Mark, members: &[Member]) -> Markup {
    let override_buttons = |history: &History, member: Option<&Member>| {
        html! {
            @for values in history.fields().iter().map(|field| history.values(field, &row.work)) {
                @match values[..] {
                    [change] if change.is_override() => button data-ask=[reason_prompt(class, change)] data-post=(settle_post(change, member, &[])) {
                        "Remove the override: " (label(&class.store.rules, &change.field))
                        @if let Some(member) = member { ", for " (member.name) }
                    },
                    [change, ..] if change.is_override() => (disagreement(class, &values, member)),
                    _ => {}
                }
            }
        }
    };
    html! {
        @match mark.no_mark() {
            Some(no_mark) => {
                h2 { "There is no mark yet" }
                p { (prose(&no_mark.cause)) " " (prose(&no_mark.next_step)) }
            }
            None => h2 { "The mark: " (mark.summary()) },
        }
        @if let Some(why) = class.marking.owners.unmatched(&row.id).filter(|_| class.store.rules.is_in_scheme) {
            p.flag { b { "This submission is not matched to a student" } ", so its mark reaches nobody: " (prose(why)) "." }
        }
        (working::table(mark, true))
        @if members.len() > 1 {
            h3 { "Each member" }
            table.working { @for member in members {
                @let own = mark.clone().overridden(Some(&member.history), &row.work);
                tr {
                    th { bdi { (member.name) } }
                    td { (mark_in_words(&own)) }
                    td.quiet { @for given in member.history.overrides(&row.work) { (describe(&class.store.rules, given)) " " } }
                }
            } }
        }
        div.buttons {
            (override_buttons(&row.history, None))
            @for member in members { (override_buttons(&member.history, Some(member))) }
        }
    }
}

fn saved_comments(history: &History) -> Markup {
    let mut saved: Vec<&Change> = history
        .fields()
        .into_iter()
        .flat_map(|field| history.values(field, ""))
        .collect();
    saved.sort_by_key(|change| change.order());
    let forgotten = history
        .0
        .last()
        .filter(|last| last.value.is_none() && last.undoes.is_none());
    html! {
        @for (comment, number) in saved.iter().zip(1..) {
            span.saved {
                button data-insert=(comment.text()) title=(comment.text()) dir="auto" {
                    @if number < 10 { kbd { "Alt+" (number) } " " } (one_line(&comment.text().replace('\n', " "), 70))
                }
                button aria-label="Forget this comment" data-post=(json!({"change": "save_comment", "text": comment.text(), "forget": true})) { "×" }
            }
        }
        @if let Some(last) = forgotten {
            button data-post=(json!({"change": "undo", "act": last.act})) { "Bring back the comment that was last forgotten" }
        }
    }
}

struct HistoryRow<'a> {
    change: &'a Change,
    /// The history that the change is a part of.
    history: &'a History,
    /// The name of the person whom it is about, unless it is about the submission.
    member: Option<&'a str>,
}

/// Every change to a submission and to its members, newest first.
fn history_rows<'a>(row: &'a Row, members: &'a [Member]) -> Vec<HistoryRow<'a>> {
    let histories = members
        .iter()
        .map(|member| (&member.history, Some(member.name.as_str())))
        .chain([(&row.history, None)]);
    let mut rows = Vec::new();
    for (history, member) in histories {
        rows.extend(history.0.iter().map(|change| HistoryRow {
            change,
            history,
            member,
        }));
    }
    rows.sort_by_key(|row| std::cmp::Reverse(row.change.order()));
    rows
}

fn history(class: &Class, changes: &[HistoryRow]) -> Markup {
    let zone = class.store.scheme.zone();
    html! {
        @if changes.is_empty() { p.unknown { "No marker has scored this student or changed anything yet." } }
        table.log { @for HistoryRow { change, history, member } in changes.iter().take(CHANGES_SHOWN) {
            tr.undone[history.undoing(change).is_some()] {
                td.quiet { @if let Ok(at) = change.time.parse() { (time::show(at, &zone)) } }
                td { bdi { (change.author()) } }
                td dir="auto" {
                    b { (label(&class.store.rules, &change.field)) } @if let Some(name) = member { ", for " (name) } ": "
                    span.effect { (effect(change, history)) }
                    @if !change.reason.is_empty() { " " span.quiet { "(" (change.reason) ")" } }
                }
                td.number { @if history.can_undo(change) {
                    button data-ask=[reason_prompt(class, change)] data-post=(json!({"change": "undo", "act": change.act})) { "Undo" }
                } }
            }
        } }
    }
}
