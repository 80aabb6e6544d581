//! What the page posts, and what it is told is stored.

use crate::rubric::{BEST, Scores};
use crate::store::{Row, Store};
use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

pub const HIDE_NAMES: &str = "hide_names";

/// `work` is the version of the submission that the page is showing.
#[derive(Deserialize)]
#[serde(tag = "change", rename_all = "snake_case")]
pub enum Change {
    Score {
        student: String,
        work: String,
        dimension: String,
        points: Option<u8>,
        seen: Option<Seen>,
    },
    Confirm {
        student: String,
        work: String,
        seen: Option<Seen>,
    },
    Comment {
        student: String,
        text: String,
        seen: Option<Seen>,
    },
    HideNames {
        hide: bool,
    },
}

/// What the scorer believes is stored. No change replaces something that they haven't seen.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Seen {
    scores: Scores,
    comment: String,
}

/// Why a change was not made, if the page was out of date.
type Conflict = Option<String>;

pub fn save(store: &Store, change: Change) -> Result<Conflict> {
    let row = |student: &str| store.row(student).context("there is no such student");
    let new_work = || Ok(Some("newer work has been graded. Reload to see it".into()));
    store.atomically(|| {
        match change {
            Change::Score {
                student,
                work,
                dimension,
                points,
                seen,
            } => {
                let row = row(&student)?;
                let index = store.rubric.position(&dimension);
                let index = index.context("there is no such dimension")?;
                ensure!(
                    points.is_none_or(|points| points <= BEST),
                    "a score is 0, 1 or 2"
                );
                let stored = row.scores[index];
                if work != row.work {
                    return new_work();
                } else if stored != points
                    && seen.is_some_and(|seen| seen.scores.get(index).copied().flatten() != stored)
                {
                    return Ok(Some(format!(
                        "another tab has made {} {}. To replace that, give your score again",
                        store.rubric.dimensions[index].name,
                        stored.map_or("unscored".into(), |points| format!("a {points}"))
                    )));
                }
                store.save_score(&student, &dimension, points, &work)?
            }
            Change::Confirm {
                student,
                work,
                seen,
            } => {
                let row = row(&student)?;
                if work != row.work {
                    return new_work();
                } else if seen.is_some_and(|seen| seen.scores != row.scores) {
                    return Ok(Some(
                        "another tab has changed the scores. Look again".into(),
                    ));
                }
                store.confirm_scores(&student, &work)?
            }
            Change::Comment {
                student,
                text,
                seen,
            } => {
                let stored = row(&student)?.comment;
                if stored != text && seen.is_some_and(|seen| seen.comment != stored) {
                    return Ok(Some(
                        "another tab has changed the comment. Choose below it".into(),
                    ));
                }
                store.save_comment(&student, &text)?
            }
            Change::HideNames { hide } => store.set(HIDE_NAMES, &hide.to_string())?,
        }
        Ok(None)
    })
}

/// All on a student's page that can change. The page works nothing out for itself.
pub fn stored(row: &Row, done: usize) -> Value {
    json!({
        "student": row.id,
        "work": row.work,
        "scores": row.scores,
        "earlier": row.earlier,
        "total": total(row),
        "comment": row.comment,
        "is_done": row.total().is_some(),
        "done": done,
    })
}

/// The one that the gradebook would get.
pub fn total(row: &Row) -> String {
    (row.total()).map_or("unfinished".into(), |total| {
        format!("{total} of {}", row.rubric.most_points())
    })
}
