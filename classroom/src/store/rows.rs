//! Reading the class back, a student at a time, so that memory doesn't grow with it.

use super::Store;
use crate::intake::Student;
use crate::outcome::Outcome;
use crate::rubric::{Rubric, Scores};
use crate::standing::Flag;
use anyhow::Result;
use std::sync::Arc;

/// Enough of a student for a list.
pub struct Listing {
    pub id: String,
    pub student: Student,
    /// Every dimension is scored, on the present work.
    pub done: bool,
}

pub struct Row {
    pub id: String,
    pub student: Student,
    pub work: String,
    pub outcome: Outcome,
    pub rubric: Arc<Rubric>,
    pub scores: Scores,
    /// Which of the scores were given to earlier work.
    pub earlier: Vec<bool>,
    pub comment: String,
}

impl Row {
    pub fn has(&self, flag: Flag) -> bool {
        self.outcome.flags.iter().any(|(own, _)| *own == flag)
    }

    /// The rubric's total, if it is complete and about the present work.
    pub fn total(&self) -> Option<u8> {
        self.scores
            .iter()
            .copied()
            .sum::<Option<u8>>()
            .filter(|_| !self.has(Flag::ScoredEarlierWork))
    }
}

impl Store {
    /// In order of name.
    pub fn listings(&self) -> Result<Vec<Listing>> {
        let mut query = self.database.prepare(
            "SELECT id, identity, (SELECT count(*) FROM score WHERE student = id AND score.work = student.work)
             FROM student ORDER BY sort_name, id",
        )?;
        let listings = query.query_and_then([], |row| {
            Ok(Listing {
                id: row.get(0)?,
                student: serde_json::from_str(&row.get::<_, String>(1)?)?,
                done: usize::from(row.get::<_, u8>(2)?) >= self.rubric.dimensions.len(),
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

    pub fn row(&self, id: &str) -> Result<Row> {
        let query =
            "SELECT identity, work, resubmitted, comment, outcome FROM student WHERE id = ?";
        let (identity, work, resubmitted, comment, outcome): (
            String,
            String,
            bool,
            String,
            String,
        ) = self.database.query_row(query, [id], |row| row.try_into())?;
        let mut outcome: Outcome = serde_json::from_str(&outcome)?;
        let count = self.rubric.dimensions.len();
        let (mut scores, mut earlier) = (vec![None; count], vec![false; count]);
        let mut query = self
            .database
            .prepare("SELECT dimension, points, work FROM score WHERE student = ?")?;
        for score in query.query_map([id], |row| row.try_into())? {
            let (dimension, points, scored_work): (String, u8, String) = score?;
            if let Some(index) = self.rubric.position(&dimension) {
                scores[index] = Some(points);
                earlier[index] = scored_work != work;
            }
        }
        if resubmitted {
            outcome.flags.push((
                Flag::Resubmitted,
                "the files have changed since they were first graded".into(),
            ));
        }
        let names = self
            .rubric
            .dimensions
            .iter()
            .zip(&earlier)
            .filter(|(_, is)| **is);
        let names: Vec<&str> = names
            .map(|(dimension, _)| dimension.name.as_str())
            .collect();
        let student: Student = serde_json::from_str(&identity)?;
        let former: Vec<&str> = student.former_names.iter().map(String::as_str).collect();
        for (flag, detail) in [
            (Flag::ScoredEarlierWork, names.join(", ")),
            (Flag::Renamed, former.join(", ")),
            (Flag::OtherScores, student.other_scores.join("; ")),
        ] {
            (outcome.flags).extend((!detail.is_empty()).then_some((flag, detail)));
        }
        Ok(Row {
            id: id.into(),
            student,
            work,
            outcome,
            rubric: self.rubric.clone(),
            scores,
            earlier,
            comment,
        })
    }
}
