//! The memories, in one SQLite file that several processes may share.
//!
//! Each memory is a row of the table `entries`, and has a row in the full-text index `words`. A
//! save writes both in one transaction. `file` defines the tables and checks a file before it is
//! used, `terms` splits text for the index, and `semantic` adds search by meaning.

mod file;
mod semantic;
mod terms;

pub use semantic::Embedder;
pub use terms::terms;

use anyhow::Result;
use rusqlite::{
    Connection, OptionalExtension, Row, TransactionBehavior, params, params_from_iter, types,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::path::{Path, PathBuf};

/// One memory.
#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub id: String,
    pub text: String,
    pub kind: String,
    pub importance: i64,
}

pub struct Store {
    connection: Connection,
    path: PathBuf,
}

impl Store {
    /// Opens the store, and creates the file if there is none. A file that is damaged, or is not a
    /// memory store, gives an error and is left unchanged.
    pub fn open(path: &Path) -> Result<Store> {
        let connection = file::open(path).map_err(|error| file::explain(path, error))?;
        Ok(Store {
            connection,
            path: path.into(),
        })
    }

    pub(crate) fn open_again(&self) -> Result<Store> {
        Store::open(&self.path)
    }

    /// Stores the entry that `decide` makes from the next free number. No other process can take
    /// that number meanwhile, and the entry is on disk when this returns.
    pub fn save<T>(&mut self, decide: impl FnOnce(u64) -> Result<(Entry, T)>) -> Result<T> {
        let save = || {
            let behavior = TransactionBehavior::Immediate;
            let transaction = self.connection.transaction_with_behavior(behavior)?;
            // `sqlite_sequence` holds the highest number ever used, so the id of a deleted entry is
            // never given out again.
            let next = "SELECT coalesce(max(seq) + 1, 0) FROM sqlite_sequence";
            let number: i64 = transaction.query_row(next, [], |row| row.get(0))?;
            let (entry, reply) = decide(number.try_into()?)?;
            transaction.execute(
                "INSERT INTO entries (number, text, kind, importance) VALUES (?, ?, ?, ?)",
                params![number, entry.text, entry.kind, entry.importance],
            )?;
            transaction.execute(
                "INSERT INTO words (rowid, terms) VALUES (?, ?)",
                params![number, terms(&entry.text).join(" ")],
            )?;
            transaction.commit()?;
            Ok(reply)
        };
        save().map_err(|error| file::explain(&self.path, error))
    }

    /// Runs one SQL statement, with a value for each `?` in it, and says how many rows it changed.
    /// It is for a tool of your own, and `file.rs` has the tables.
    pub fn execute(&self, sql: &str, values: &[Value]) -> Result<usize, String> {
        let bound = values.iter().map(|value| match value {
            Value::Null => types::Value::Null,
            Value::String(text) => text.clone().into(),
            Value::Number(number) => number.as_i64().map_or(number.as_f64().into(), Into::into),
            other => other.to_string().into(),
        });
        let changed = self.connection.execute(sql, params_from_iter(bound));
        changed.map_err(|error| format!("the store refused that: {error}"))
    }

    pub fn entry(&self, number: u64) -> Result<Option<Entry>> {
        let Ok(number) = i64::try_from(number) else {
            return Ok(None);
        };
        self.with_connection(|connection| {
            let sql = "SELECT number, text, kind, importance FROM entries WHERE number = ?";
            Ok(connection.query_row(sql, [number], entry).optional()?)
        })
    }

    /// Up to `size` entries, newest first, and the `from` of the next page if there is one.
    pub fn page(&self, from: Option<i64>, size: usize) -> Result<(Vec<Entry>, Option<i64>)> {
        self.with_connection(|connection| {
            let mut statement = connection.prepare(
                "SELECT number, text, kind, importance FROM entries
                 WHERE number <= ? ORDER BY number DESC",
            )?;
            let mut rows = statement.query([from.unwrap_or(i64::MAX)])?;
            let mut entries = Vec::new();
            while let Some(row) = rows.next()? {
                if entries.len() == size {
                    return Ok((entries, Some(row.get(0)?)));
                }
                entries.push(entry(row)?);
            }
            Ok((entries, None))
        })
    }

    /// The `k` best entries that share a term with `query`.
    pub fn search(&self, query: &str, k: usize) -> Result<Vec<Entry>> {
        self.entries(self.ranked_by_words(query, k)?)
    }

    /// Returns the numbers of the `k` best entries. They are ranked by BM25, which favours rare
    /// terms and short texts. The newer entry wins a tie.
    fn ranked_by_words(&self, query: &str, k: usize) -> Result<Vec<i64>> {
        let Some(expression) = terms::any_of(query) else {
            return Ok(Vec::new());
        };
        self.with_connection(|connection| {
            let mut statement = connection.prepare(
                "SELECT rowid FROM words WHERE words MATCH ?
                 ORDER BY bm25(words), rowid DESC LIMIT ?",
            )?;
            let limit = i64::try_from(k).unwrap_or(i64::MAX);
            let numbers = statement.query_map(params![expression, limit], |row| row.get(0))?;
            Ok(numbers.collect::<Result<_, _>>()?)
        })
    }

    fn entries(&self, numbers: Vec<i64>) -> Result<Vec<Entry>> {
        self.with_connection(|connection| {
            let mut statement = connection.prepare(
                "SELECT number, text, kind, importance
                 FROM json_each(?) AS wanted JOIN entries ON number = wanted.value
                 ORDER BY wanted.key",
            )?;
            let entries = statement.query_map([serde_json::to_string(&numbers)?], entry)?;
            Ok(entries.collect::<Result<_, _>>()?)
        })
    }

    /// Runs `work`, and adds the file's name and a next step to any error from SQLite.
    fn with_connection<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        work(&self.connection).map_err(|error| file::explain(&self.path, error))
    }
}

fn entry(row: &Row) -> rusqlite::Result<Entry> {
    Ok(Entry {
        id: format!("m{}", row.get::<_, i64>(0)?),
        text: row.get(1)?,
        kind: row.get(2)?,
        importance: row.get(3)?,
    })
}
