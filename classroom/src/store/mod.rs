//! `class.sqlite`: every result and score of one class on one lesson. Each change is one
//! transaction, so a kill at any moment loses at most the submissions being graded.

mod enrol;
mod rows;
mod upgrade;

pub use rows::{Listing, Row};

use crate::outcome::Outcome;
use crate::rubric::Rubric;
use anyhow::{Context, Result, ensure};
use grader::Kit;
use grader::text::require_version;
use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior, params};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

pub const FILE: &str = "class.sqlite";
const VERSION: u64 = 1;

pub struct Store {
    database: Connection,
    pub rubric: Arc<Rubric>,
}

impl Store {
    pub fn open(kit: &Kit, folder: &Path) -> Result<Store> {
        ensure!(
            folder.join(FILE).is_file(),
            "{0} holds no graded class. Run `classroom grade LESSON PATH --out {0}` first",
            folder.display()
        );
        Store::connect(kit, folder)
    }

    pub fn open_or_create(kit: &Kit, folder: &Path, lesson: &str) -> Result<Store> {
        let store = Store::connect(kit, folder)?;
        if let Some(known) = store.setting("lesson")? {
            ensure!(
                known == lesson,
                "{} holds lesson `{known}`. Give each lesson an --out of its own",
                folder.display()
            );
        }
        store.set("lesson", lesson)?;
        Ok(store)
    }

    fn connect(kit: &Kit, folder: &Path) -> Result<Store> {
        let (path, rubric) = (folder.join(FILE), Arc::new(Rubric::read(kit)?));
        let connect = || {
            let database = Connection::open(&path)?;
            database.busy_timeout(Duration::from_secs(60))?;
            let version: u32 =
                database.pragma_query_value(None, "user_version", |row| row.get(0))?;
            if version == 0 {
                database.execute_batch(concat!("BEGIN;", include_str!("schema.sql"), "COMMIT;"))?;
            }
            require_version("it", version.max(1).into(), VERSION)?;
            let store = Store { database, rubric };
            store.upgrade()?;
            anyhow::Ok(store)
        };
        connect().with_context(|| format!("cannot use {}", path.display()))
    }

    pub fn lesson(&self) -> Result<String> {
        self.setting("lesson")?
            .context("nothing has been graded here. Run `classroom grade` again")
    }

    pub fn setting(&self, name: &str) -> Result<Option<String>> {
        let query = "SELECT value FROM setting WHERE name = ?";
        Ok(self
            .database
            .query_row(query, [name], |row| row.get(0))
            .optional()?)
    }

    pub fn set(&self, name: &str, value: &str) -> Result<()> {
        self.database
            .execute("REPLACE INTO setting VALUES (?, ?)", [name, value])?;
        Ok(())
    }

    /// Keeps other writers out between reading and writing. An error undoes it all.
    pub fn atomically<T>(&self, change: impl FnOnce() -> Result<T>) -> Result<T> {
        let writing = Transaction::new_unchecked(&self.database, TransactionBehavior::Immediate)?;
        let done = change()?;
        writing.commit()?;
        Ok(done)
    }

    pub fn is_graded(&self, id: &str, work: &str, exam: &str) -> Result<bool> {
        let query = "SELECT work = ?2 AND exam = ?3 FROM student WHERE id = ?1";
        Ok(self
            .database
            .query_row(query, [id, work, exam], |row| row.get(0))?)
    }

    /// `scored` is what the work that was here is to be called from now on, in its scores.
    pub fn save_outcome(
        &self,
        id: &str,
        work: &str,
        exam: &str,
        outcome: &Outcome,
        scored: &str,
    ) -> Result<()> {
        self.atomically(|| {
            self.database.execute(
                "UPDATE score SET work = ?2 WHERE student = ?1 AND work = (SELECT work FROM student WHERE id = ?1)",
                [id, scored],
            )?;
            self.database.execute(
                "UPDATE student SET resubmitted = resubmitted OR work NOT IN ('', ?2), work = ?2, exam = ?3, outcome = ?4
                 WHERE id = ?1",
                [id, work, exam, &serde_json::to_string(outcome)?],
            )?;
            Ok(())
        })
    }

    pub fn save_score(
        &self,
        id: &str,
        dimension: &str,
        points: Option<u8>,
        work: &str,
    ) -> Result<()> {
        match points {
            Some(points) => self.database.execute(
                "REPLACE INTO score VALUES (?, ?, ?, ?)",
                params![id, dimension, points, work],
            ),
            None => self.database.execute(
                "DELETE FROM score WHERE student = ? AND dimension = ?",
                [id, dimension],
            ),
        }?;
        Ok(())
    }

    /// The scorer has read `work`, and says that the scores stand.
    pub fn confirm_scores(&self, id: &str, work: &str) -> Result<()> {
        self.database
            .execute("UPDATE score SET work = ?2 WHERE student = ?1", [id, work])?;
        Ok(())
    }

    pub fn save_comment(&self, id: &str, comment: &str) -> Result<()> {
        self.database.execute(
            "UPDATE student SET comment = ?2 WHERE id = ?1",
            [id, comment],
        )?;
        Ok(())
    }
}
