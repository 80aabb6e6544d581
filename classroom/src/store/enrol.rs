//! Gives each student in a download one row: the one that they had, if they had one.

use super::history::{COMMENT, SCORE};
use super::{Listing, Row, Store};
use crate::age::copy_numbers;
use crate::intake::{Pile, Student, same_students};
use crate::outcome::Outcome;
use anyhow::Result;
use grader::text::checksum;

impl Store {
    /// Returns each student's id with all their files, in order of name. Everyone has a row
    /// before grading starts, so that an interruption hides nobody.
    pub fn enrol(&self, piles: Vec<Pile>) -> Result<Vec<(String, Pile)>> {
        self.atomically(|| {
            let known = self.listings()?;
            let students = known.iter().map(|listing| &listing.student);
            let students = students.chain(piles.iter().map(|pile| &pile.student));
            let students = same_students(&students.into_iter().collect::<Vec<_>>());
            let mut piles: Vec<Option<Pile>> = piles.into_iter().map(Some).collect();
            let mut class = Vec::new();
            for places in students {
                let (rows, sent) = places.split_at(places.partition_point(|&at| at < known.len()));
                let mut sent = sent.iter().filter_map(|at| piles[at - known.len()].take());
                let Some(mut pile) = sent.next() else {
                    continue;
                };
                sent.for_each(|later| pile.add(later));
                let rows: Vec<&Listing> = rows.iter().map(|&at| &known[at]).collect();
                class.push((self.row_for(&pile.student, &rows)?, pile));
            }
            class.sort_by_cached_key(|(_, pile)| pile.student.name.to_lowercase());
            self.count_grading()?;
            Ok(class)
        })
    }

    fn row_for(&self, sender: &Student, known: &[&Listing]) -> Result<String> {
        let (id, mut student) = match known {
            [] => (checksum(&sender.key)[..16].into(), sender.clone()),
            [only] => (only.id.clone(), only.student.clone()),
            several => self.join_rows(several)?,
        };
        student.absorb(sender);
        self.database.execute(
            "INSERT INTO student (id, sort_name, identity, outcome) VALUES (?1, ?2, ?3, ?4)
             ON CONFLICT DO UPDATE SET sort_name = ?2, identity = ?3",
            [
                &id,
                &student.name.to_lowercase(),
                &serde_json::to_string(&student)?,
                &serde_json::to_string(&Outcome::default())?,
            ],
        )?;
        Ok(id)
    }

    /// Rows that turn out to be one student's. The latest stays, and takes in every score and comment.
    fn join_rows(&self, listings: &[&Listing]) -> Result<(String, Student)> {
        let rows = listings.iter().map(|listing| self.row(&listing.id));
        let mut rows = rows.collect::<Result<Vec<Row>>>()?;
        rows.sort_by_cached_key(|row| (row.student.last_upload(), copy_numbers(&row.outcome.file)));
        let mut kept = rows.remove(rows.len() - 1);
        let mut comments = kept.history.comment();
        for row in rows.into_iter().rev() {
            let is_scored = |row: &Row| row.scores.iter().any(Option::is_some);
            let take_over = |fields: &str| {
                let change =
                    format!("UPDATE change SET subject = ?2 WHERE subject = ?1 AND {fields}");
                self.database.execute(&change, [&row.id, &kept.id])
            };
            take_over(&format!("field NOT LIKE '{SCORE}%'"))?;
            if !is_scored(&kept) {
                take_over("true")?;
                kept.scores = row.scores;
            } else if is_scored(&row) {
                let scores = row
                    .scores
                    .iter()
                    .map(|score| score.map_or("-".into(), |n| n.to_string()))
                    .collect::<Vec<_>>();
                let note = format!("{} had {}", row.student.name, scores.join(" "));
                kept.student.other_scores.push(note);
            }
            (self.database).execute("DELETE FROM student WHERE id = ?", [&row.id])?;
            let other = row.history.comment();
            if !comments.contains(&other) {
                comments = format!("{comments}\n\n{other}").trim().into();
            }
            let comment = Some(comments.as_str()).filter(|text| !text.is_empty());
            let joining = self.act("", &kept.work, "two rows proved to be one student's")?;
            joining.settle((&kept.id, &self.history(&kept.id)?), COMMENT, comment)?;
            let mut student = row.student;
            student.absorb(&kept.student);
            kept.student = student;
            self.database.execute(
                "UPDATE student SET outcome = json_insert(json_insert(outcome, '$.replaced', json_array()), '$.replaced[#]', ?2)
                 WHERE id = ?1",
                [&kept.id, &row.work],
            )?;
        }
        Ok((kept.id, kept.student))
    }
}
