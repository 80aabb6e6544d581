//! What the page posts.

use super::class::{Class, Member, hiding};
use super::override_request;
use crate::marks::overrides;
use crate::rubric::Scores;
use crate::scheme::Rules;
use crate::store::Row;
use crate::store::history::{self, COMMENT, SAVED_COMMENT, SCORE};
use anyhow::{Context, Result, ensure};
use grader::text::checksum;
use serde::Deserialize;

/// The subject of what belongs to no student.
pub const WHOLE_CLASS: &str = "";

#[derive(Deserialize)]
pub struct Post {
    #[serde(default)]
    student: String,
    /// The version of the submission that the page is showing.
    #[serde(default)]
    work: String,
    /// The points that the page was drawn with.
    scale: Option<String>,
    seen: Option<Seen>,
    #[serde(flatten)]
    change: Change,
}

#[derive(Deserialize)]
#[serde(tag = "change", rename_all = "snake_case")]
enum Change {
    Score {
        dimension: String,
        points: Option<f64>,
    },
    Confirm,
    Comment {
        text: String,
    },
    /// With `member`, it is about one member of a group.
    Override {
        field: String,
        member: Option<String>,
        value: String,
        reason: String,
    },
    /// Ends a disagreement, keeps something for newer work, or takes an override away. `keep` has
    /// the ids of what is to stand.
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
    SaveComment {
        text: String,
        #[serde(default)]
        forget: bool,
    },
    HideNames {
        hide: bool,
    },
}

/// What the marker believes is stored. No change replaces something that they haven't seen.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Seen {
    scores: Scores,
    comment: String,
    version: Option<i64>,
}

/// Why a change was not made, if the page was out of date.
type Conflict = Option<String>;

/// Grows with every change to the work's marks or to its members'.
pub fn version(row: &Row, members: &[Member]) -> i64 {
    let histories = members.iter().map(|member| &member.history);
    let latest = (histories.chain([&row.history])).filter_map(|history| history.0.last());
    latest.map(|change| change.number).max().unwrap_or(0)
}

/// Changes when a figure on the page would come to mean something else.
pub fn scale(rules: &Rules) -> String {
    let levels: Vec<_> = rules
        .rubric
        .dimensions
        .iter()
        .map(|one| (&one.points, &one.levels))
        .collect();
    checksum(format!("{} {:?} {levels:?}", rules.out_of, rules.points))
}

/// Another marker's override is taken away only for a reason.
pub fn needs_reason(class: &Class, change: &history::Change) -> bool {
    change.is_override() && change.marker != class.marker
}

/// What is kept is stored again under this marker's name, so another's words must say whose they are.
fn reason_for_keeping(class: &Class, kept: &history::Change, work: &str) -> String {
    match (kept.is_override(), kept.marker == class.marker) {
        (true, true) => kept.reason.clone(),
        (true, false) => format!("agreed with {}, who said: {}", kept.author(), kept.reason),
        (false, _) if kept.work != work => "kept for the newer work".into(),
        (false, true) => "settled a disagreement".into(),
        (false, false) => format!("agreed with {}", kept.author()),
    }
}

pub fn save(class: &Class, post: &Post) -> Result<Conflict> {
    let store = &class.store;
    let marker = &class.marker;
    store.atomically(|| match &post.change {
        Change::HideNames { hide } => store.set(&hiding(marker), &hide.to_string()).map(|()| None),
        Change::SaveComment { text, forget } => {
            let text = text.trim();
            ensure!(
                !text.is_empty(),
                "write the comment first, or select a part of it"
            );
            let field = format!("{SAVED_COMMENT}{}", checksum(text));
            let all = store.history(WHOLE_CLASS)?;
            let act = store.act(marker, "", "")?;
            act.settle((WHOLE_CLASS, &all), &field, Some(text).filter(|_| !forget))?;
            Ok(None)
        }
        _ => {
            let row = store.row(&post.student);
            post.apply(class, &row.context("there is no such student")?)
        }
    })
}

impl Post {
    fn apply(&self, class: &Class, row: &Row) -> Result<Conflict> {
        let store = &class.store;
        let seen = self.seen.as_ref();
        let act = |reason: &str| store.act(&class.marker, &row.work, reason);
        let members = class.members(&row.id)?;
        let own = (row.id.as_str(), &row.history);
        let target = |member: &Option<String>| match member {
            None => Ok(own),
            Some(key) => (members.iter().find(|member| member.key == *key))
                .map(|member| (member.subject.as_str(), &member.history))
                .context("this is no longer that person's work. Reload"),
        };
        let is_behind =
            seen.is_some_and(|seen| seen.version.is_some_and(|n| n != version(row, &members)));
        let conflict = |why: &str| Ok(Some(why.into()));
        match &self.change {
            Change::Comment { text } => {
                let stored = row.history.comment();
                if stored != *text && seen.is_some_and(|seen| seen.comment != stored) {
                    let last = row.history.current_changes(COMMENT).pop();
                    let who = last
                        .map(|change| change.author())
                        .filter(|who| *who != class.marker);
                    let who = who.unwrap_or("another tab");
                    return conflict(&format!("{who} has changed the comment. Choose below it"));
                }
                // Newer work may have come while the marker typed, and they have not read that.
                let work = if self.work.is_empty() {
                    &row.work
                } else {
                    &self.work
                };
                store.act(&class.marker, work, "")?.comment(own, text)?
            }
            _ if self.work != row.work => {
                return conflict("newer work has been graded. Reload to see it");
            }
            _ if self
                .scale
                .as_ref()
                .is_some_and(|own| *own != scale(&store.rules)) =>
            {
                return conflict("the scheme's points or levels have changed. Reload to see them");
            }
            Change::Score { dimension, points } => {
                return self.score(class, row, dimension, *points);
            }
            Change::Confirm if seen.is_some_and(|seen| seen.scores != row.scores) => {
                return conflict("another tab has changed the scores. Look again");
            }
            Change::Confirm => {
                let act = act("kept for the newer work")?;
                let all = &row.rubric.dimensions;
                for (index, dimension) in all.iter().enumerate().filter(|(at, _)| row.earlier[*at])
                {
                    let points = row.scores[index].map(|points| points.to_string());
                    act.settle(own, &format!("{SCORE}{}", dimension.id), points.as_deref())?;
                }
            }
            Change::Undo {
                act: undone,
                reason,
            } => {
                let everyone = store.history(WHOLE_CLASS)?;
                let mut histories = vec![&row.history, &everyone];
                histories.extend(members.iter().map(|member| &member.history));
                let mut changes = histories.iter().flat_map(|history| &history.0);
                if changes.any(|one| one.act == *undone && needs_reason(class, one)) {
                    overrides::require_reason(reason)?;
                }
                act(reason)?.undo(&histories, undone)?
            }
            _ if is_behind => return conflict("these marks have just changed. Look again"),
            Change::Override {
                field,
                member,
                value,
                reason,
            } => {
                let value = overrides::value(&store.rules, field, value, reason)?;
                let request = override_request::Request {
                    field,
                    value: &value,
                    member: member.as_deref(),
                };
                request.give(class, &act(reason)?, row, &members)?
            }
            Change::Settle {
                field,
                member,
                keep,
                reason,
            } => {
                let to = target(member)?;
                let mut kept = to.1.values(field, &row.work);
                kept.retain(|change| keep.contains(&change.id));
                ensure!(
                    kept.len() == keep.len() && (kept.len() < 2 || field == COMMENT),
                    "that is not one of the choices. Reload"
                );
                let text = kept
                    .iter()
                    .map(|change| change.text())
                    .collect::<Vec<_>>()
                    .join("\n\n");
                let reason = match kept[..] {
                    [] => reason.clone(),
                    [one] => reason_for_keeping(class, one, &row.work),
                    _ => "settled a disagreement".into(),
                };
                let mut standing = to.1.current_changes(field).into_iter();
                if kept.is_empty() && standing.any(|old| needs_reason(class, old)) {
                    overrides::require_reason(&reason)?;
                }
                act(&reason)?.settle(to, field, kept.first().map(|_| text.as_str()))?
            }
            Change::SaveComment { .. } | Change::HideNames { .. } => {}
        }
        Ok(None)
    }

    fn score(&self, class: &Class, row: &Row, id: &str, points: Option<f64>) -> Result<Conflict> {
        let index = row
            .rubric
            .position(id)
            .context("there is no such dimension")?;
        let dimension = &row.rubric.dimensions[index];
        let field = format!("{SCORE}{id}");
        ensure!(
            points.is_none_or(|points| dimension.level(points).is_some()),
            "that score is not on the scale of {}. Reload",
            dimension.name
        );
        let act = class.store.act(&class.marker, &row.work, "")?;
        let mut standing = row.history.current_changes(&field);
        standing.retain(|change| change.value.is_some());
        let replaces = standing.iter().any(|old| act.may_replace(old));
        let stored = row.scores[index];
        let is_unseen = |seen: &Seen| seen.scores.get(index).copied().flatten() != stored;
        if let Some(other) = standing.first().filter(|_| points.is_none() && !replaces) {
            let who = other.author();
            return Ok(Some(format!(
                "that score is {who}'s. To disagree, give your own"
            )));
        } else if replaces
            && stored.is_some()
            && stored != points
            && self.seen.as_ref().is_some_and(is_unseen)
        {
            return Ok(Some(format!(
                "another tab has made {} a {}. To replace that, give your score again",
                dimension.name,
                stored.unwrap_or_default()
            )));
        }
        let points = points.map(|points| points.abs().to_string());
        act.give((&row.id, &row.history), &field, points.as_deref())?;
        Ok(None)
    }
}
