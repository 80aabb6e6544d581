//! The file's format, and the checks that come before any write to it.

use anyhow::{Context, Result, anyhow, bail, ensure};
use rusqlite::{Connection, ErrorCode, TransactionBehavior};
use std::fs;
use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

/// Goes up with any change to `SCHEMA`, or to how `terms` splits text.
const VERSION: i32 = 1;
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"PMem");
const WAIT_FOR_A_LOCK: Duration = Duration::from_secs(30);
const SMALLEST_DATABASE_BYTES: u64 = 512;

// Our `terms` function splits the text before it goes into `words`. SQLite's tokenizer then only
// has to cut at the spaces, and reduce English words to their stems.
const SCHEMA: &str = "
    CREATE TABLE entries (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        text TEXT NOT NULL,
        kind TEXT NOT NULL,
        importance INTEGER NOT NULL
    );
    CREATE VIRTUAL TABLE words USING fts5(terms, tokenize = 'porter ascii');
    CREATE TABLE vectors (
        number INTEGER NOT NULL,
        model TEXT NOT NULL,
        vector BLOB NOT NULL,
        PRIMARY KEY (number, model)
    );
    CREATE TRIGGER forget AFTER DELETE ON entries BEGIN
        DELETE FROM words WHERE rowid = old.number;
        DELETE FROM vectors WHERE number = old.number;
    END;";

pub fn open(path: &Path) -> Result<Connection> {
    // An app does not expand `~`, so we would silently create a second store in a folder named `~`.
    ensure!(
        !path.starts_with("~"),
        "only a shell expands the ~ in {}. Give --store the full path",
        path.display()
    );
    // SQLite gives a special meaning to `:memory:` and to names that start with `file:`. An
    // absolute path can be neither.
    let absolute = std::path::absolute(path).context("--store needs the name of a file")?;
    let advice = "Give --store a file in a folder that you can write to";
    create_private(&absolute)
        .map_err(|error| anyhow!("cannot use {}: {error}. {advice}", path.display()))?;
    let found = fs::metadata(&absolute);
    let Some(file) = found.ok().filter(fs::Metadata::is_file) else {
        bail!("{} is not a file. {advice}", path.display());
    };
    // SQLite would take a file of one byte for an empty one, and write over it.
    if (1..SMALLEST_DATABASE_BYTES).contains(&file.len()) {
        return Err(damaged(path, "it is too short"));
    }

    let mut connection = Connection::open(absolute)?;
    connection.busy_timeout(WAIT_FOR_A_LOCK)?;
    connection.pragma_update(None, "synchronous", "EXTRA")?;
    if is_blank(&connection)? {
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        // Another server may have got here first.
        if is_blank(&transaction)? {
            transaction.execute_batch(SCHEMA)?;
            transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
            transaction.pragma_update(None, "user_version", VERSION)?;
        }
        transaction.commit()?;
    }
    check(&connection, path)?;
    Ok(connection)
}

/// Adds the file's name and the next step to an error of SQLite's. Others pass unchanged.
pub fn explain(path: &Path, error: anyhow::Error) -> anyhow::Error {
    let Some(cause) = error.downcast_ref::<rusqlite::Error>() else {
        return error;
    };
    let name = path.display();
    match cause.sqlite_error_code() {
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
            damaged(path, &cause.to_string())
        }
        Some(ErrorCode::DatabaseBusy) => {
            anyhow!("another program keeps {name} locked, so nothing was changed. Close it")
        }
        _ => anyhow!("cannot use {name}: {cause}. Check its permissions and the free disk space"),
    }
}

fn create_private(path: &Path) -> std::io::Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    let mut options = mcp_lab::os::private_file();
    match options.write(true).create_new(true).open(path) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

fn is_blank(connection: &Connection) -> Result<bool> {
    // The count of changes to the schema is 0 only in a database that never had a table.
    Ok(pragma(connection, "schema_version")? == 0 && pragma(connection, "application_id")? == 0)
}

fn check(connection: &Connection, path: &Path) -> Result<()> {
    let name = path.display();
    ensure!(
        pragma(connection, "application_id")? == APPLICATION_ID,
        "{name} is another program's database, and was left as it is. Give --store another file"
    );
    let version = pragma(connection, "user_version")?;
    ensure!(
        version <= VERSION,
        "{name} has format {version}, and this server reads format {VERSION}. It was left as it \
         is. Update MCP Lab"
    );
    // We check one table at a time. Checking the whole file would also rebuild the search index in
    // order to compare it, which is slow.
    let mut tables = connection.prepare(
        "SELECT 'sqlite_schema' UNION ALL
         SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0",
    )?;
    for table in tables.query_map([], |row| row.get::<_, String>(0))? {
        let sql = "SELECT * FROM pragma_quick_check(?)";
        let verdict: String = connection.query_row(sql, [table?], |row| row.get(0))?;
        if verdict != "ok" {
            return Err(damaged(path, verdict.lines().last().unwrap_or_default()));
        }
    }
    Ok(())
}

fn pragma(connection: &Connection, name: &str) -> Result<i32> {
    Ok(connection.pragma_query_value(None, name, |row| row.get(0))?)
}

fn damaged(path: &Path, detail: &str) -> anyhow::Error {
    anyhow!(
        "{} is damaged, or is not a memory store ({detail}). It was left as it is. Restore it \
         from a backup, or give --store another file",
        path.display()
    )
}
