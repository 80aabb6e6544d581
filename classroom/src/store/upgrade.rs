//! Brings an earlier class up to date. Each step is one transaction, so a kill loses nothing.

use super::history::{COMMENT, Change};
use super::{Store, scale};
use crate::identity::{CanvasUser, Student, could_be_date, parse_lms_name, parse_plain_name};
use anyhow::Result;
use grader::text::{checksum, require_version};

const VERSION: u32 = 3;

impl Store {
    pub(super) fn upgrade(&self) -> Result<()> {
        let version = || (self.database).pragma_query_value(None, "user_version", |row| row.get(0));
        let found: u32 = version()?;
        require_version("it", found.max(1).into(), VERSION.into())?;
        if found < VERSION {
            // Another marker may have got there first.
            self.atomically(|| match version()? {
                0 => Ok((self.database).execute_batch(concat!(
                    include_str!("schema.sql"),
                    include_str!("change.sql")
                ))?),
                1 => self.start_history(),
                2 => self.note_scales(),
                _ => Ok(()),
            })?;
        }
        self.give_keys()
    }

    /// Version 1 kept only the latest score and comment, with no marker's name.
    fn start_history(&self) -> Result<()> {
        self.database.execute_batch(include_str!("change.sql"))?;
        let query = "SELECT id, comment FROM student WHERE comment != ''";
        let mut query = self.database.prepare(query)?;
        for row in query.query_map([], |row| row.try_into())? {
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
        Ok((self.database).execute_batch(include_str!("from_version_1.sql"))?)
    }

    /// Version 2 kept no figure's scale, so the present one is taken for it.
    fn note_scales(&self) -> Result<()> {
        self.database.execute_batch(
            "ALTER TABLE change ADD COLUMN scale TEXT NOT NULL DEFAULT ''; PRAGMA user_version = 3",
        )?;
        for change in self.changes_after(0)? {
            let scale = scale::present(&self.rules, &change.field, change.value.as_deref());
            let update = "UPDATE change SET scale = ? WHERE id = ?";
            self.database.execute(update, [scale, change.id])?;
        }
        Ok(())
    }

    /// A student once had only one key. Rows keep their ids, and so their scores.
    fn give_keys(&self) -> Result<()> {
        let outdated = || -> Result<Vec<(String, String, String)>> {
            let mut query = self.database.prepare(
                "SELECT id, identity, outcome ->> 'file' FROM student WHERE identity ->> 'keys' IS NULL",
            )?;
            let rows = query.query_map([], |row| row.try_into())?;
            Ok(rows.collect::<Result<_, _>>()?)
        };
        if outdated()?.is_empty() {
            return Ok(());
        }
        self.atomically(|| {
            for (id, identity, file) in outdated()? {
                let student = upgraded(serde_json::from_str(&identity)?, &file);
                self.database.execute(
                    "UPDATE student SET identity = ?2 WHERE id = ?1",
                    [id, serde_json::to_string(&student)?],
                )?;
            }
            Ok(())
        })
    }
}

/// The download's names were not stored, so this reads names that are put together again.
/// `file` is the one that counted, without whatever was taken for ids.
fn upgraded(mut student: Student, file: &str) -> Student {
    student.keys.insert(student.key.clone());
    let name = student.name.clone();
    let Some(id) = student.canvas_id.clone() else {
        if let Some(label) = parse_lms_name(&format!("{name}.html"), true)
            && student.moodle_id.is_none()
        {
            student.keys.extend(label.student.keys);
            student.uploads = label.student.uploads;
        }
        return student;
    };
    let typed = parse_lms_name(&format!("{name}_{id}_text.html"), true).unwrap_or_default();

    // Any two numbers were taken for ids, even those of a date.
    let is_doubtful =
        id.len() <= 2 || could_be_date(&id) || file.starts_with(|c: char| c.is_ascii_digit());
    if typed.student.is_anonymous() {
        student.keys.extend(typed.student.keys);
        student.canvas_id = None;
        return student;
    }
    let top = file.split('/').next().unwrap_or(file);
    for lost_number in ["10", "1010"] {
        let whole = format!("{name}_{id}_{lost_number}_{top}");
        if parse_lms_name(&whole, true).is_none() {
            let undated = parse_plain_name(&whole, true).student.without_date();
            student.keys.extend(undated.map(|student| student.key));
        }
    }
    for user in typed.student.canvas_users {
        let is_proven = user.is_proven && !is_doubtful;
        student.add_canvas_user(CanvasUser { is_proven, ..user });
    }
    student
}
