//! Tells the marker about scores, overrides and comments that were given before the student handed in
//! new work, and offers buttons to keep or remove them.

use super::class::{Class, Member, outdated_overrides};
use super::panels::{reason_prompt, settle_post};
use crate::marks::Mark;
use crate::marks::overrides::describe;
use crate::store::Row;
use crate::store::history::{COMMENT, Change};
use maud::{Markup, html};
use serde_json::json;

/// Each outdated override, with the member whom it is about, unless it is about the submission.
fn all_outdated_overrides<'a>(
    row: &'a Row,
    members: &'a [Member],
) -> Vec<(&'a Change, Option<&'a Member>)> {
    let mut histories = vec![(&row.history, None)];
    histories.extend(members.iter().map(|member| (&member.history, Some(member))));
    let mut all = Vec::new();
    for (history, member) in histories {
        let outdated = outdated_overrides(history, &row.work);
        all.extend(outdated.into_iter().map(|change| (change, member)));
    }
    all
}

/// The notices at the top of the page.
pub fn notices(class: &Class, row: &Row, mark: &Mark, members: &[Member]) -> Markup {
    html! {
        @for (change, member) in all_outdated_overrides(row, members) {
            p.flag {
                b { "An override was given before this work came, and it still counts" }
                @if let Some(member) = member.filter(|_| members.len() > 1) { " for " bdi { (member.name) } }
                ": " (describe(&class.store.rules, change)) ". "
                button data-post=(settle_post(change, member, &[change])) { "Keep it for this work" } " "
                button data-ask=[reason_prompt(class, change)] data-post=(settle_post(change, member, &[])) { "Remove it" }
            }
        }
        @if row.earlier.contains(&true) {
            p.flag {
                b { "The scores with a dashed border were given to earlier work" }
                @if mark.no_mark().is_none() { ", and the mark above does not use them. " }
                @else { ", so the rubric has no total yet. " }
                "Give each score again, or "
                button #confirm data-post=(json!({"change": "confirm"})) { "keep these scores" }
            }
        }
    }
}

/// The notice below the comment. If there are two comments, the buttons for a disagreement are shown
/// instead.
pub fn comment(row: &Row) -> Markup {
    html! {
        @if let [comment] = row.history.values(COMMENT, "")[..] {
            @if comment.is_comment_on_earlier_work(&row.work) {
                p.flag {
                    b { "This comment is about earlier work" } ", and the student will be told so. Edit it, or "
                    button data-post=(settle_post(comment, None, &[comment])) { "keep it for this work" }
                }
            }
        }
    }
}

/// A sentence for the status line, which stays in view. It is empty if nothing needs the marker.
pub fn reminder(row: &Row, mark: &Mark, members: &[Member]) -> String {
    if !all_outdated_overrides(row, members).is_empty() {
        return "An override from before this work still counts.".into();
    }
    match row.earlier.iter().filter(|is_earlier| **is_earlier).count() {
        _ if mark.no_mark().is_none() => String::new(),
        0 => String::new(),
        1 => "No mark yet: 1 score is for earlier work.".into(),
        count => format!("No mark yet: {count} scores are for earlier work."),
    }
}
