//! Gives each student in a download one row. A student who has a row already keeps it.

use super::history::{COMMENT, SCORE};
use super::{Listing, Row, Store};
use crate::age::copy_numbers;
use crate::identity::{Student, match_students};
use crate::intake::StudentFiles;
use crate::outcome::Outcome;
use anyhow::Result;
use std::collections::BTreeMap;

/// Joins the uploads of each student in a download, and finds the rows that are theirs.
pub fn files_by_student(
    listings: &[Listing],
    download: Vec<StudentFiles>,
) -> Vec<(Vec<&Listing>, StudentFiles)> {
    let known: Vec<&Student> = listings.iter().map(|listing| &listing.student).collect();
    let senders: Vec<&Student> = download.iter().map(|files| &files.student).collect();
    let matches = match_students(&known, &senders);

    let mut unassigned: BTreeMap<usize, _> = download.into_iter().enumerate().collect();
    let mut students = Vec::new();
    for same in matches {
        let mut uploads = same.incoming.iter().filter_map(|i| unassigned.remove(i));
        let Some(mut files) = uploads.next() else {
            continue;
        };
        for later in uploads {
            files.append(later);
        }
        students.push((same.known.iter().map(|&i| &listings[i]).collect(), files));
    }
    students
}

impl Store {
    /// Returns the id of each student's row with all their files, in order of name. Everyone gets a
    /// row before grading starts, so that nobody is missing from the class after an interruption.
    pub fn enrol(&self, download: Vec<StudentFiles>) -> Result<Vec<(String, StudentFiles)>> {
        self.atomically(|| {
            let listings = self.listings()?;
            let mut class = Vec::new();
            for (rows, files) in files_by_student(&listings, download) {
                class.push((self.save_student(&files.student, &rows)?, files));
            }
            class.sort_by_cached_key(|(_, files)| files.student.name.to_lowercase());
            self.count_grading()?;
            Ok(class)
        })
    }

    /// Makes or updates the sender's row, and returns its id. `rows` are those that are theirs.
    fn save_student(&self, sender: &Student, rows: &[&Listing]) -> Result<String> {
        let (id, mut student) = match rows {
            [] => (sender.key.row_id(), sender.clone()),
            [only] => (only.id.clone(), only.student.clone()),
            several => self.join_rows(several)?,
        };
        student.merge(sender);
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

    /// Joins rows that have proved to be one student's. The row with the latest work stays, and
    /// takes in the others' scores and comments.
    fn join_rows(&self, listings: &[&Listing]) -> Result<(String, Student)> {
        let rows = listings.iter().map(|listing| self.row(&listing.id));
        let mut rows = rows.collect::<Result<Vec<Row>>>()?;
        rows.sort_by_cached_key(|row| (row.student.last_upload(), copy_numbers(&row.outcome.file)));
        let mut kept = rows.remove(rows.len() - 1);
        let mut comments = kept.history.comment();
        for row in rows.into_iter().rev() {
            self.move_changes(&row, &mut kept)?;
            let delete = "DELETE FROM student WHERE id = ?";
            self.database.execute(delete, [&row.id])?;

            let other_comment = row.history.comment();
            if !comments.contains(&other_comment) {
                comments = format!("{comments}\n\n{other_comment}").trim().into();
            }
            let comment = Some(comments.as_str()).filter(|text| !text.is_empty());
            let joining = self.act("", &kept.work, "two rows proved to be one student's")?;
            joining.settle((&kept.id, &self.history(&kept.id)?), COMMENT, comment)?;

            let mut student = row.student;
            student.merge(&kept.student);
            kept.student = student;
            // The other row's work counts as replaced, so an old download can't bring it back.
            self.database.execute(
                "UPDATE student SET outcome = json_insert(json_insert(outcome, '$.replaced', json_array()), '$.replaced[#]', ?2)
                 WHERE id = ?1",
                [&kept.id, &row.work],
            )?;
        }
        Ok((kept.id, kept.student))
    }

    /// Moves what markers did from one row to another. If both have scores, those of `to` count,
    /// and the others are kept as a note, which shows as the flag `other_scores`.
    fn move_changes(&self, from: &Row, to: &mut Row) -> Result<()> {
        let is_scored = |row: &Row| row.scores.iter().any(Option::is_some);
        let move_all = "UPDATE change SET subject = ?2 WHERE subject = ?1";
        if !is_scored(to) {
            self.database.execute(move_all, [&from.id, &to.id])?;
            to.scores.clone_from(&from.scores);
            return Ok(());
        }
        let move_all_but_scores = format!("{move_all} AND field NOT LIKE '{SCORE}%'");
        self.database
            .execute(&move_all_but_scores, [&from.id, &to.id])?;
        if is_scored(from) {
            let scores: Vec<String> = from
                .scores
                .iter()
                .map(|score| score.map_or("-".into(), |points| points.to_string()))
                .collect();
            let note = format!("{} had {}", from.student.name, scores.join(" "));
            to.student.other_scores.push(note);
        }
        Ok(())
    }
}
