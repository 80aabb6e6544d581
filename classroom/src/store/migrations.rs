//! Creates `class.sqlite`, and brings a class that an earlier kit stored up to date. Every migration
//! is in this file, so the rest of the crate reads only the present form.
//!
//! Each migration is one transaction, so a kill at any moment loses nothing.

use super::history::{COMMENT, Change};
use super::{Store, scale};
use crate::identity::{CanvasUser, Student, could_be_date, parse_lms_name, parse_plain_name};
use anyhow::Result;
use grader::text::{checksum, require_version};

/// The present version of the schema. SQLite keeps it in `user_version`, which is 0 in a new file.
const VERSION: u32 = 3;
const CLASS_TABLES: &str = include_str!("schema.sql");
const CHANGE_TABLE: &str = include_str!("change.sql");

impl Store {
    /// Fails if a newer kit has written the class.
    pub(super) fn migrate(&self) -> Result<()> {
        let found = self.schema_version()?;
        require_version("it", found.max(1).into(), VERSION.into())?;
        if found < VERSION {
            self.atomically(|| {
                // The version is read again, since another marker may have migrated it meanwhile.
                match self.schema_version()? {
                    0 => self.create_tables()?,
                    1 => self.migrate_version_1()?,
                    2 => self.migrate_version_2()?,
                    _ => return Ok(()),
                }
                Ok(self.database.pragma_update(None, "user_version", VERSION)?)
            })?;
        }
        self.migrate_single_keys()
    }

    fn schema_version(&self) -> rusqlite::Result<u32> {
        self.database
            .pragma_query_value(None, "user_version", |row| row.get(0))
    }

    fn create_tables(&self) -> Result<()> {
        self.database.execute_batch(CLASS_TABLES)?;
        Ok(self.database.execute_batch(CHANGE_TABLE)?)
    }

    /// Version 1 kept only the latest score and comment, with no marker's name. Each becomes a
    /// change whose id is made from its contents, so two copies that are migrated apart still merge.
    fn migrate_version_1(&self) -> Result<()> {
        self.database.execute_batch(CHANGE_TABLE)?;
        let comments = "SELECT id, comment FROM student WHERE comment != ''";
        let mut comments = self.database.prepare(comments)?;
        for row in comments.query_map([], |row| row.try_into())? {
            let (subject, text): (String, String) = row?;
            let id = checksum(format!("{subject} {text}"));
            self.add(&Change {
                act: id.clone(),
                id,
                subject,
                field: COMMENT.into(),
                value: Some(text),
                ..Change::default()
            })?;
        }
        Ok(self.database.execute_batch(
            r#"INSERT INTO change (id, act, subject, field, value, work, scale)
               SELECT id, id, student, 'score:' || dimension, points, work, '{"points":[0,1,2]}'
               FROM (SELECT *, student || '-' || hex(dimension) || '-' || points || '-' || hex(work) AS id
                     FROM score);
               DROP TABLE score;
               ALTER TABLE student DROP COLUMN comment;"#,
        )?)
    }

    /// Version 2 did not store what a score or a mark was out of, so the present scale is assumed.
    fn migrate_version_2(&self) -> Result<()> {
        let add_column = "ALTER TABLE change ADD COLUMN scale TEXT NOT NULL DEFAULT ''";
        self.database.execute_batch(add_column)?;
        for change in self.changes_after(0)? {
            let scale = scale::to_store(&self.rules, &change.field, change.value.as_deref());
            let update = "UPDATE change SET scale = ? WHERE id = ?";
            self.database.execute(update, [scale, change.id])?;
        }
        Ok(())
    }

    /// The first release stored one key for each student, where there is now a set of them. The
    /// rows keep their ids, and so their scores.
    fn migrate_single_keys(&self) -> Result<()> {
        let outdated_rows = || -> Result<Vec<(String, String, String)>> {
            let mut query = self.database.prepare(
                "SELECT id, identity, outcome ->> 'file' FROM student WHERE identity ->> 'keys' IS NULL",
            )?;
            let rows = query.query_map([], |row| row.try_into())?;
            Ok(rows.collect::<Result<_, _>>()?)
        };
        if outdated_rows()?.is_empty() {
            return Ok(());
        }
        self.atomically(|| {
            for (id, identity, file) in outdated_rows()? {
                let student = with_all_keys(serde_json::from_str(&identity)?, &file);
                self.database.execute(
                    "UPDATE student SET identity = ?2 WHERE id = ?1",
                    [id, serde_json::to_string(&student)?],
                )?;
            }
            Ok(())
        })
    }
}

/// Gives a student the keys that their files would get today. The names in the download were not
/// stored, so this rebuilds likely names and parses those. `file` is the path of the file that
/// counted, from which the first release had cut whatever it took for ids.
fn with_all_keys(mut student: Student, file: &str) -> Student {
    student.keys.insert(student.key.clone());
    let name = student.name.clone();
    let Some(id) = student.canvas_id.clone() else {
        // The first release took some of Canvas's names, such as anonymous ones, for plain names.
        if let Some(parsed) = parse_lms_name(&format!("{name}.html"), true)
            && student.moodle_id.is_none()
        {
            student.keys.extend(parsed.student.keys);
            student.uploads = parsed.student.uploads;
        }
        return student;
    };
    // A typed entry's name has no file id, which is the part that was not stored.
    let rebuilt = parse_lms_name(&format!("{name}_{id}_text.html"), true).unwrap_or_default();
    if rebuilt.student.is_anonymous() {
        student.keys.extend(rebuilt.student.keys);
        student.canvas_id = None;
        return student;
    }

    // The first release took any two numbers for ids, even those of a date. The second number is
    // lost, so a month, and then a month with a day, stand in for it.
    let top = file.split('/').next().unwrap_or(file);
    for lost_number in ["10", "1010"] {
        let whole = format!("{name}_{id}_{lost_number}_{top}");
        if parse_lms_name(&whole, true).is_none() {
            let undated = parse_plain_name(&whole, true).student.without_date();
            student.keys.extend(undated.map(|student| student.key));
        }
    }
    let is_doubtful =
        id.len() <= 2 || could_be_date(&id) || file.starts_with(|c: char| c.is_ascii_digit());
    for user in rebuilt.student.canvas_users {
        let is_proven = user.is_proven && !is_doubtful;
        student.add_canvas_user(CanvasUser { is_proven, ..user });
    }
    student
}
