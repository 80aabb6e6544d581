//! What the page says of scores, overrides and comments that were given before a resubmission.

use super::class::{Class, Member, outdated_overrides};
use super::panels::{question, settle};
use crate::marks::overrides::describe;
use crate::marks::{Mark, Verdict};
use crate::store::Row;
use crate::store::history::{COMMENT, Change};
use maud::{Markup, html};
use serde_json::json;

/// Each with the member whom it is about, unless it is about the work.
fn overrides<'a>(row: &'a Row, members: &'a [Member]) -> Vec<(&'a Change, Option<&'a Member>)> {
    let mut histories = vec![(&row.history, None)];
    histories.extend(members.iter().map(|member| (&member.history, Some(member))));
    let mut all = Vec::new();
    for (history, member) in histories {
        let outdated = outdated_overrides(history, &row.work);
        all.extend(outdated.into_iter().map(|change| (change, member)));
    }
    all
}

fn has_mark(mark: &Mark) -> bool {
    !matches!(mark.verdict, Verdict::Waiting(_))
}

/// For the top of the page.
pub fn notices(class: &Class, row: &Row, mark: &Mark, members: &[Member]) -> Markup {
    html! {
        @for (change, member) in overrides(row, members) {
            p.flag {
                b { "An override was decided before this work came, and still counts" }
                @if let Some(member) = member.filter(|_| members.len() > 1) { " for " bdi { (member.name) } }
                ": " (describe(&class.store.rules, change)) ". "
                button data-post=(settle(change, member, &[change])) { "Keep it for this work" } " "
                button data-ask=[question(class, change)] data-post=(settle(change, member, &[])) { "Remove it" }
            }
        }
        @if row.earlier.contains(&true) {
            p.flag {
                b { "The dashed scores are for earlier work" }
                @if has_mark(mark) { ", and the mark above does not use them. " }
                @else { ", and the rubric has no total until none is left. " }
                "Give each again, or "
                button #confirm data-post=(json!({"change": "confirm"})) { "keep these scores" }
            }
        }
    }
}

/// For below the comment. A disagreement has buttons of its own.
pub fn comment(row: &Row) -> Markup {
    html! {
        @if let [comment] = row.history.values(COMMENT, "")[..] {
            @if comment.is_comment_on_earlier_work(&row.work) {
                p.flag {
                    b { "This comment is about earlier work" } ", and the student will be told so. Edit it, or "
                    button data-post=(settle(comment, None, &[comment])) { "keep it for this work" }
                }
            }
        }
    }
}

/// For the status line, which stays in view. It is empty if nothing here needs the marker.
pub fn reminder(row: &Row, mark: &Mark, members: &[Member]) -> String {
    if !overrides(row, members).is_empty() {
        return "An override from before this work still counts.".into();
    }
    match row.earlier.iter().filter(|is| **is).count() {
        _ if has_mark(mark) => String::new(),
        0 => String::new(),
        1 => "No mark yet: 1 score is for earlier work.".into(),
        count => format!("No mark yet: {count} scores are for earlier work."),
    }
}
