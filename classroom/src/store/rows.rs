//! Reads the class back one student at a time, so that memory doesn't grow with the class.

use super::history::{History, SCORE};
use super::{Listing, Store};
use crate::evidence::Evidence;
use crate::identity::Student;
use crate::outcome::Outcome;
use crate::rubric::{Rubric, Scores, rounded};
use crate::status::Flag;
use anyhow::Result;
use serde::Deserialize;
use std::sync::Arc;

/// One submission, with its result and with all that markers have given it.
pub struct Row {
    pub id: String,
    pub student: Student,
    /// The digest of the files that were last graded.
    pub work: String,
    pub outcome: Outcome,
    pub rubric: Arc<Rubric>,
    pub scores: Scores,
    /// For each dimension, whether its score was given to earlier work.
    pub earlier: Vec<bool>,
    /// The comment as the student reads it. `history` has it as the marker typed it.
    pub comment: String,
    pub history: History,
}

/// A submission's scores on the rubric. A dimension is unscored while markers disagree about it, or
/// if its score is not on today's scale.
pub struct Scoring {
    pub scores: Scores,
    pub earlier: Vec<bool>,
    off_scale: Vec<String>,
}

impl Scoring {
    pub fn of(history: &History, work: &str, rubric: &Rubric) -> Scoring {
        let count = rubric.dimensions.len();
        let mut scoring = Scoring {
            scores: vec![None; count],
            earlier: vec![false; count],
            off_scale: Vec::new(),
        };
        for (index, dimension) in rubric.dimensions.iter().enumerate() {
            let [given] = history.values(&format!("{SCORE}{}", dimension.id), work)[..] else {
                continue;
            };
            match given.figure().filter(|n| dimension.level(*n).is_some()) {
                Some(points) => {
                    scoring.scores[index] = Some(points);
                    scoring.earlier[index] = given.work != work;
                }
                None => {
                    let note = format!("{} had {}", dimension.name, given.text());
                    scoring.off_scale.push(note);
                }
            }
        }
        scoring
    }

    pub fn is_done(&self) -> bool {
        self.scores.iter().all(Option::is_some) && !self.earlier.contains(&true)
    }
}

impl Row {
    pub fn has(&self, flag: Flag) -> bool {
        self.outcome.flags.iter().any(|(own, _)| *own == flag)
    }

    /// The rubric's total, if it is complete and about the present work.
    pub fn total(&self) -> Option<f64> {
        let sum = self.scores.iter().copied().sum::<Option<f64>>();
        sum.filter(|_| !self.has(Flag::ScoredEarlierWork))
            .map(rounded)
    }
}

impl Store {
    /// Lists the class in order of name.
    pub fn listings(&self) -> Result<Vec<Listing>> {
        let query = "SELECT id, identity, work, rowid FROM student ORDER BY sort_name, id";
        let mut query = self.database.prepare(query)?;
        let listings = query.query_and_then([], |row| {
            Ok(Listing {
                id: row.get(0)?,
                student: serde_json::from_str(&row.get::<_, String>(1)?)?,
                work: row.get(2)?,
                seat: row.get(3)?,
            })
        })?;
        listings.collect()
    }

    pub fn rows(&self) -> Result<impl Iterator<Item = Result<Row>>> {
        Ok(self
            .listings()?
            .into_iter()
            .map(|listing| self.row(&listing.id)))
    }

    /// Reads only the evidence, which is quicker than reading the whole row.
    pub fn evidence(&self, id: &str) -> Result<Evidence> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct EvidenceOnly {
            evidence: Evidence,
        }
        let query = "SELECT outcome FROM student WHERE id = ?";
        let outcome: String = self.database.query_row(query, [id], |row| row.get(0))?;
        Ok(serde_json::from_str::<EvidenceOnly>(&outcome)?.evidence)
    }

    pub fn row(&self, id: &str) -> Result<Row> {
        let query = "SELECT identity, work, resubmitted, outcome FROM student WHERE id = ?";
        let (identity, work, resubmitted, outcome): (String, String, bool, String) =
            self.database.query_row(query, [id], |row| row.try_into())?;
        let mut outcome: Outcome = serde_json::from_str(&outcome)?;
        let history = self.history(id)?;
        let rubric = self.rules.rubric.clone();
        let scoring = Scoring::of(&history, &work, &rubric);
        if resubmitted {
            outcome.flags.push((
                Flag::Resubmitted,
                "the files have changed since they were first graded".into(),
            ));
        }
        let scored_earlier: Vec<&str> = rubric
            .dimensions
            .iter()
            .zip(&scoring.earlier)
            .filter(|(_, is_earlier)| **is_earlier)
            .map(|(dimension, _)| dimension.name.as_str())
            .collect();
        let student: Student = serde_json::from_str(&identity)?;
        let former: Vec<&str> = student.former_names.iter().map(String::as_str).collect();
        for (flag, detail) in [
            (Flag::ScoredEarlierWork, scored_earlier.join(", ")),
            (Flag::OffScale, scoring.off_scale.join(", ")),
            (Flag::Renamed, former.join(", ")),
            (Flag::OtherScores, student.other_scores.join("; ")),
        ] {
            if !detail.is_empty() {
                outcome.flags.push((flag, detail));
            }
        }
        Ok(Row {
            id: id.into(),
            student,
            comment: history.comment_for_student(&work),
            work,
            outcome,
            rubric,
            scores: scoring.scores,
            earlier: scoring.earlier,
            history,
        })
    }
}
