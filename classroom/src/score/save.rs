//! Stores a change that the scoring page posts.
//!
//! Several markers, or several tabs, may have the same student open. So each post says what the page
//! was showing, and a change is refused if it would replace something that its marker has not seen.

use super::class::{Class, Member, hide_names_setting};
use super::override_request::OverrideRequest;
use crate::marks::overrides;
use crate::rubric::Scores;
use crate::scheme::Rules;
use crate::store::history::{COMMENT, Change, History, SAVED_COMMENT, SCORE};
use crate::store::{Act, Row};
use anyhow::{Context, Result, ensure};
use grader::text::checksum;
use serde::Deserialize;

/// The subject under which saved comments are stored, since they belong to no student.
pub const WHOLE_CLASS: &str = "";

#[derive(Deserialize)]
pub struct Post {
    /// The id of the submission's row.
    #[serde(default)]
    student: String,
    /// The digest of the files that the page is showing.
    #[serde(default)]
    work: String,
    /// The value that `scale_checksum` had when the page was drawn.
    scale: Option<String>,
    seen: Option<Seen>,
    #[serde(flatten)]
    action: Action,
}

/// Where an action has a `member`, it is about that one member of a group.
#[derive(Deserialize)]
#[serde(tag = "change", rename_all = "snake_case")]
enum Action {
    /// Gives a score. With no `points`, it removes one.
    Score {
        dimension: String,
        points: Option<f64>,
    },
    /// Keeps the scores that were given to earlier work, for the present work.
    Confirm,
    Comment {
        text: String,
    },
    Override {
        field: String,
        member: Option<String>,
        value: String,
        reason: String,
    },
    /// Keeps only the changes to `field` whose ids are in `keep`. This ends a disagreement, or keeps
    /// something for newer work. If `keep` is empty, it removes an override.
    Settle {
        field: String,
        member: Option<String>,
        keep: Vec<String>,
        #[serde(default)]
        reason: String,
    },
    Undo {
        act: String,
        #[serde(default)]
        reason: String,
    },
    /// Saves a comment for reuse, or forgets one.
    SaveComment {
        text: String,
        #[serde(default)]
        forget: bool,
    },
    HideNames {
        hide: bool,
    },
}

/// What the marker believes is stored.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Seen {
    scores: Scores,
    comment: String,
    version: Option<i64>,
}

pub enum Outcome {
    Saved,
    /// Nothing was saved, because the page was out of date. The text tells the marker what to do.
    Conflict(String),
}

fn conflict(message: &str) -> Result<Outcome> {
    Ok(Outcome::Conflict(message.into()))
}

/// A number that grows with every change to a submission, or to one of its members.
pub fn version(row: &Row, members: &[Member]) -> i64 {
    members
        .iter()
        .map(|member| &member.history)
        .chain([&row.history])
        .filter_map(|history| Some(history.0.last()?.number))
        .max()
        .unwrap_or(0)
}

/// This changes whenever an edit to the scheme would give a figure on the page another meaning.
pub fn scale_checksum(rules: &Rules) -> String {
    let levels: Vec<_> = rules
        .rubric
        .dimensions
        .iter()
        .map(|dimension| (&dimension.points, &dimension.levels))
        .collect();
    checksum(format!("{} {:?} {levels:?}", rules.out_of, rules.points))
}

/// Whether the marker must give a reason to remove this change. They must if it is another marker's
/// override.
pub fn needs_reason(class: &Class, change: &Change) -> bool {
    change.is_override() && change.marker != class.marker
}

pub fn save(class: &Class, post: &Post) -> Result<Outcome> {
    let store = &class.store;
    store.atomically(|| match &post.action {
        Action::HideNames { hide } => {
            store.set(&hide_names_setting(&class.marker), &hide.to_string())?;
            Ok(Outcome::Saved)
        }
        Action::SaveComment { text, forget } => {
            let text = text.trim();
            ensure!(
                !text.is_empty(),
                "there is nothing to save for reuse. Write a comment first"
            );
            let field = format!("{SAVED_COMMENT}{}", checksum(text));
            let saved = store.history(WHOLE_CLASS)?;
            let act = store.act(&class.marker, "", "")?;
            act.settle((WHOLE_CLASS, &saved), &field, (!forget).then_some(text))?;
            Ok(Outcome::Saved)
        }
        _ => {
            let row = store.row(&post.student);
            let row = row.context("there is no such student")?;
            let edit = StudentEdit {
                class,
                post,
                members: class.members(&row.id)?,
                row,
            };
            edit.apply()
        }
    })
}

/// A post that is about one submission, with that submission as it is stored now.
struct StudentEdit<'a> {
    class: &'a Class<'a>,
    post: &'a Post,
    row: Row,
    members: Vec<Member>,
}

impl StudentEdit<'_> {
    fn apply(&self) -> Result<Outcome> {
        let post = self.post;
        let rules = &self.class.store.rules;
        // A comment is saved even if the page is out of date, so that no typing is lost.
        if let Action::Comment { text } = &post.action {
            return self.comment(text);
        }
        if post.work != self.row.work {
            return conflict("newer work has been graded. Reload the page to see it");
        }
        if let Some(scale) = &post.scale
            && *scale != scale_checksum(rules)
        {
            return conflict(
                "the scheme's points or levels have changed. Reload the page to see them",
            );
        }
        let seen_version = post.seen.as_ref().and_then(|seen| seen.version);
        let is_behind = seen_version.is_some_and(|seen| seen != version(&self.row, &self.members));
        match &post.action {
            Action::Score { dimension, points } => return self.score(dimension, *points),
            Action::Confirm => return self.keep_earlier_scores(),
            Action::Undo { act, reason } => self.undo(act, reason)?,
            _ if is_behind => {
                return conflict(
                    "this student's marks have just changed. Look at them, and try again",
                );
            }
            Action::Override {
                field,
                member,
                value,
                reason,
            } => {
                let request = OverrideRequest {
                    field,
                    value: &overrides::checked_value(rules, field, value, reason)?,
                    member: member.as_deref(),
                };
                request.give(self.class, &self.act(reason)?, &self.row, &self.members)?;
            }
            Action::Settle {
                field,
                member,
                keep,
                reason,
            } => self.settle(field, member.as_deref(), keep, reason)?,
            // These were dealt with above, or by `save`.
            Action::Comment { .. } | Action::SaveComment { .. } | Action::HideNames { .. } => {}
        }
        Ok(Outcome::Saved)
    }

    fn act(&self, reason: &str) -> Result<Act<'_>> {
        let class = self.class;
        class.store.act(&class.marker, &self.row.work, reason)
    }

    /// The subject that the submission's changes are stored under, and those changes.
    fn submission(&self) -> (&str, &History) {
        (&self.row.id, &self.row.history)
    }

    fn comment(&self, text: &str) -> Result<Outcome> {
        let class = self.class;
        let history = &self.row.history;
        let stored = history.comment();
        let seen = self.post.seen.as_ref();
        if stored != text && seen.is_some_and(|seen| seen.comment != stored) {
            let who = match history.current_changes(COMMENT).last() {
                Some(change) if change.author() != class.marker => change.author(),
                _ => "another tab",
            };
            return conflict(&format!(
                "{who} has changed the comment. Use the buttons below it to choose which to keep"
            ));
        }
        // Newer work may have come while the marker typed. The comment is about the work they saw.
        let work = match self.post.work.as_str() {
            "" => &self.row.work,
            shown => shown,
        };
        let act = class.store.act(&class.marker, work, "")?;
        act.comment(self.submission(), text)?;
        Ok(Outcome::Saved)
    }

    fn score(&self, dimension_id: &str, points: Option<f64>) -> Result<Outcome> {
        let row = &self.row;
        let index = row.rubric.position(dimension_id);
        let index = index.context("there is no such dimension")?;
        let dimension = &row.rubric.dimensions[index];
        ensure!(
            points.is_none_or(|points| dimension.level(points).is_some()),
            "no level of {} has those points. Reload the page",
            dimension.name
        );
        let field = format!("{SCORE}{dimension_id}");
        let act = self.act("")?;
        let mut given = row.history.current_changes(&field);
        given.retain(|change| change.value.is_some());
        let replaces_own_score = given.iter().any(|old| act.may_replace(old));
        if let Some(other) = given.first()
            && points.is_none()
            && !replaces_own_score
        {
            return conflict(&format!(
                "that score is {}'s, so you can't remove it. To disagree, give your own",
                other.author()
            ));
        }
        if let (Some(stored), Some(seen)) = (row.scores[index], &self.post.seen)
            && replaces_own_score
            && points != Some(stored)
            && seen.scores.get(index) != Some(&Some(stored))
        {
            return conflict(&format!(
                "another tab has made {} a {stored}. To replace that, give your score again",
                dimension.name
            ));
        }
        // `abs` turns -0 into 0.
        let points = points.map(|points| points.abs().to_string());
        act.give(self.submission(), &field, points.as_deref())?;
        Ok(Outcome::Saved)
    }

    fn keep_earlier_scores(&self) -> Result<Outcome> {
        let row = &self.row;
        let seen = self.post.seen.as_ref();
        if seen.is_some_and(|seen| seen.scores != row.scores) {
            return conflict("another tab has changed the scores. Look at them, and try again");
        }
        let act = self.act("kept for the newer work")?;
        for (index, dimension) in row.rubric.dimensions.iter().enumerate() {
            if row.earlier[index] {
                let field = format!("{SCORE}{}", dimension.id);
                let points = row.scores[index].map(|points| points.to_string());
                act.settle(self.submission(), &field, points.as_deref())?;
            }
        }
        Ok(Outcome::Saved)
    }

    fn undo(&self, act_id: &str, reason: &str) -> Result<()> {
        let saved_comments = self.class.store.history(WHOLE_CLASS)?;
        let mut histories = vec![&self.row.history, &saved_comments];
        histories.extend(self.members.iter().map(|member| &member.history));
        let mut changes = histories.iter().flat_map(|history| &history.0);
        if changes.any(|change| change.act == act_id && needs_reason(self.class, change)) {
            overrides::require_reason(reason)?;
        }
        self.act(reason)?.undo(&histories, act_id)
    }

    fn settle(
        &self,
        field: &str,
        member: Option<&str>,
        keep: &[String],
        reason: &str,
    ) -> Result<()> {
        let (subject, history) = match member {
            None => self.submission(),
            Some(key) => Member::find(&self.members, key)?.subject_and_history(),
        };
        let mut kept = history.values(field, &self.row.work);
        kept.retain(|change| keep.contains(&change.id));
        // Only comments can be kept together.
        ensure!(
            kept.len() == keep.len() && (kept.len() < 2 || field == COMMENT),
            "that is no longer one of the choices. Reload the page"
        );
        let reason = match kept[..] {
            [] => {
                let mut removed = history.current_changes(field).into_iter();
                if removed.any(|change| needs_reason(self.class, change)) {
                    overrides::require_reason(reason)?;
                }
                reason.into()
            }
            [change] => self.reason_for_keeping(change),
            _ => "settled a disagreement".into(),
        };
        let texts: Vec<&str> = kept.iter().map(|change| change.text()).collect();
        let value = (!texts.is_empty()).then(|| texts.join("\n\n"));
        self.act(&reason)?
            .settle((subject, history), field, value.as_deref())
    }

    /// A change that is kept is stored again under this marker's name. So if another marker made
    /// it, the reason must say whose it was.
    fn reason_for_keeping(&self, kept: &Change) -> String {
        let is_own = kept.marker == self.class.marker;
        if kept.is_override() && is_own {
            kept.reason.clone()
        } else if kept.is_override() {
            format!("agreed with {}, who said: {}", kept.author(), kept.reason)
        } else if kept.work != self.row.work {
            "kept for the newer work".into()
        } else if is_own {
            "settled a disagreement".into()
        } else {
            format!("agreed with {}", kept.author())
        }
    }
}
