//! `class.sqlite`, which holds every result and score of one class on one lesson.
//!
//! The `student` table has a row for each submission, with the latest outcome of grading it. The
//! `change` table is a log of all that markers have done. The current scores are worked out from
//! that log (see `history`), which is what lets two copies of a class be merged without loss.
//!
//! Each write is one transaction, so a kill at any moment loses at most the results of the
//! submissions that were being graded.

mod changes;
mod enrol;
pub mod history;
mod merge;
mod migrations;
mod rows;
mod scale;

pub use crate::identity::Listing;
pub use changes::Act;
pub use enrol::files_by_student;
pub use rows::{Row, Scoring};

use crate::outcome::Outcome;
use crate::private_file;
use crate::rubric::Rubric;
use crate::scheme::{self, Rules, Scheme};
use anyhow::{Context, Result, ensure};
use grader::Kit;
use grader::text::nearest;
use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub const FILE: &str = "class.sqlite";
/// The setting that holds the version of the checks that `classroom grade` last used.
pub const CHECKS: &str = "checks";
/// The setting that counts the writes of `classroom grade`.
pub const GRADINGS: &str = "gradings";
/// This setting is present once the class has been marked under a scheme.
const UNDER_SCHEME: &str = "under_scheme";
/// This setting lets the class use its lesson's own rubric. A class from a release in which no lesson
/// had one lacks the setting, and so keeps the rubric that its scores and marks were given on.
const LESSON_RUBRIC: &str = "lesson_rubric";

pub struct Store {
    database: Connection,
    pub folder: PathBuf,
    /// This is an empty scheme if there is no `scheme.toml` beside the folder.
    pub scheme: Arc<Scheme>,
    /// How this class's lesson is marked.
    pub rules: Rules,
}

impl Store {
    /// An assessment's folder holds only its overrides, so it is not made until there is one. Until
    /// then, this returns an empty store that is only in memory.
    pub fn open(kit: &Kit, folder: &Path) -> Result<Store> {
        let Some((scheme, rules)) = assessment_without_store(kit, folder)? else {
            return Store::open_or_create(kit, folder, &Store::lesson_in(folder)?);
        };
        let store = Store {
            database: Connection::open_in_memory()?,
            folder: folder.into(),
            scheme: scheme.into(),
            rules,
        };
        store.migrate()?;
        Ok(store)
    }

    /// Like `open`, but this makes the folder of an assessment that has none yet.
    pub fn open_to_change(kit: &Kit, folder: &Path) -> Result<Store> {
        Store::open_or_create(kit, folder, &Store::open(kit, folder)?.rules.lesson)
    }

    pub fn open_or_create(kit: &Kit, folder: &Path, lesson: &str) -> Result<Store> {
        let path = scheme::path_for_class(folder)?;
        let scheme = path.exists().then(|| Scheme::read(kit, &path));
        let scheme = scheme.transpose()?.unwrap_or_default();
        let rules = match scheme.rules(lesson) {
            Some(rules) => rules.clone(),
            None => Rules::without_scheme(lesson, Arc::new(Rubric::read(kit)?)),
        };
        let mut store = Store::connect(folder, scheme.into(), rules)?;
        let shown = folder.display();
        match store.setting("lesson")? {
            Some(known) => ensure!(
                known == lesson,
                "{shown} holds lesson `{known}`. Give each lesson an --out of its own"
            ),
            None => {
                store.set(LESSON_RUBRIC, "true")?;
                store.set("lesson", lesson)?;
            }
        }
        if store.rules.rubric.is_general
            && store.setting(LESSON_RUBRIC)?.is_some()
            && let Ok(lesson) = kit.course.lesson(lesson)
            && let Some(rubric) = Rubric::of_lesson(kit, lesson)?
        {
            store.rules.set_rubric(rubric);
        }
        // A class that is copied without its scheme would be marked on another rubric.
        match store.setting(UNDER_SCHEME)? {
            Some(_) => ensure!(
                path.exists(),
                "{shown} is marked under a scheme, and {} is missing. Copy the term's whole folder",
                path.display()
            ),
            None if store.rules.is_in_scheme => store.set(UNDER_SCHEME, "true")?,
            None => {}
        }
        Ok(store)
    }

    /// Reads which lesson the class in `folder` is for, without migrating or changing it.
    pub fn lesson_in(folder: &Path) -> Result<String> {
        let path = folder.join(FILE);
        let shown = folder.display();
        let not_graded = format!(
            "{shown} holds no graded class. Run `classroom grade LESSON PATH --out {shown}` first"
        );
        if !path.is_file() && folder.join(scheme::FILE).is_file() {
            let inside = grader::records::attempt::listing(folder);
            let lesson = inside.into_iter().find(|one| one.join(FILE).is_file());
            anyhow::bail!(
                "{shown} is a term's folder. Name the folder of one graded lesson inside it, such as {}",
                lesson.unwrap_or(folder.join("a")).display()
            );
        }
        ensure!(path.is_file(), not_graded);
        let read = || {
            let database = open_database(&path)?;
            match database.table_exists(None, "setting")? {
                true => setting(&database, "lesson"),
                false => Ok(None),
            }
        };
        let lesson = read().with_context(|| format!("cannot use {}", path.display()))?;
        lesson.context(not_graded)
    }

    fn connect(folder: &Path, scheme: Arc<Scheme>, rules: Rules) -> Result<Store> {
        let path = folder.join(FILE);
        let connect = || {
            private_file::create_if_missing(&path)?;
            let store = Store {
                database: open_database(&path)?,
                folder: folder.into(),
                scheme,
                rules,
            };
            store.migrate()?;
            anyhow::Ok(store)
        };
        connect().with_context(|| format!("cannot use {}", path.display()))
    }

    /// The lesson that was graded here. This fails for an assessment, which has no work to show.
    pub fn lesson(&self) -> Result<String> {
        if let Some(assessment) = &self.rules.assessment {
            anyhow::bail!(
                "`{}` is an assessment, so the kit has none of its work. Put its marks in {}, and run \
                 `classroom gradebook` on the term's folder",
                self.rules.lesson,
                assessment.marks.display()
            );
        }
        self.setting("lesson")?
            .context("nothing has been graded here. Run `classroom grade` again")
    }

    pub fn setting(&self, name: &str) -> Result<Option<String>> {
        setting(&self.database, name)
    }

    pub fn set(&self, name: &str, value: &str) -> Result<()> {
        self.database
            .execute("REPLACE INTO setting VALUES (?, ?)", [name, value])?;
        Ok(())
    }

    /// Runs `change` in one transaction, which keeps other writers out. An error undoes all of it.
    pub fn atomically<T>(&self, change: impl FnOnce() -> Result<T>) -> Result<T> {
        let writing = Transaction::new_unchecked(&self.database, TransactionBehavior::Immediate)?;
        let done = change()?;
        writing.commit()?;
        Ok(done)
    }

    /// Whether the row has a result for these same files (`work`) and the same checks (`exam`).
    pub fn is_graded(&self, id: &str, work: &str, exam: &str) -> Result<bool> {
        let query = "SELECT work = ?2 AND exam = ?3 FROM student WHERE id = ?1";
        Ok(self
            .database
            .query_row(query, [id, work, exam], |row| row.get(0))?)
    }

    /// Replaces the row's result. Whatever markers gave to the row's previous work is recorded from
    /// now on as given to `scored_work`. If that equals `work`, their scores carry over.
    pub fn save_outcome(
        &self,
        id: &str,
        work: &str,
        exam: &str,
        outcome: &Outcome,
        scored_work: &str,
    ) -> Result<()> {
        self.atomically(|| {
            self.database.execute(
                "UPDATE change SET work = ?2 WHERE subject = ?1 AND work = (SELECT work FROM student WHERE id = ?1)",
                [id, scored_work],
            )?;
            self.database.execute(
                "UPDATE student SET resubmitted = resubmitted OR work NOT IN ('', ?2)
                     AND 'wrong_lesson' NOT IN (outcome ->> 'standing', ?4 ->> 'standing'),
                 work = ?2, exam = ?3, outcome = ?4
                 WHERE id = ?1",
                [id, work, exam, &serde_json::to_string(outcome)?],
            )?;
            self.count_grading()
        })
    }

    /// Tells each running `classroom score` to read the class again.
    fn count_grading(&self) -> Result<()> {
        let count = "INSERT INTO setting VALUES (?, 1) ON CONFLICT DO UPDATE SET value = value + 1";
        self.database.execute(count, [GRADINGS])?;
        Ok(())
    }
}

/// Finds the assessment that `folder` is named for, unless the folder has a store already.
fn assessment_without_store(kit: &Kit, folder: &Path) -> Result<Option<(Scheme, Rules)>> {
    let Some(name) = folder.file_name().filter(|_| !folder.join(FILE).exists()) else {
        return Ok(None);
    };
    let path = scheme::path_for_class(folder)?;
    if !path.is_file() {
        return Ok(None);
    }
    let scheme = Scheme::read(kit, &path)?;
    let name = name.to_string_lossy();
    let rules = scheme.assessment(&name).cloned();
    let ids = scheme.lessons.iter().map(|rules| rules.lesson.as_str());
    if rules.is_none()
        && let Some(meant) = nearest(&name, ids).filter(|id| scheme.assessment(id).is_some())
    {
        anyhow::bail!("the scheme has nothing called `{name}`. Did you mean `{meant}`?");
    }
    Ok(rules.map(|rules| (scheme, rules)))
}

fn open_database(path: &Path) -> Result<Connection> {
    let database = Connection::open(path)?;
    database.busy_timeout(Duration::from_secs(60))?;
    Ok(database)
}

fn setting(database: &Connection, name: &str) -> Result<Option<String>> {
    let query = "SELECT value FROM setting WHERE name = ?";
    let value = database.query_row(query, [name], |row| row.get(0));
    Ok(value.optional()?)
}
