//! Times search among 100,000 synthetic entries, for `cargo xtask bench`. Takes the server's path.

use anyhow::{Context, Result, ensure};
use mcp_lab::client::Client;
use mcp_lab::prelude::*;
use mcp_lab::rules::Supplied;
use memory_server::store::Store;
use rusqlite::Connection;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

const ENTRIES: u32 = 100_000;
const VOCABULARY: f64 = 30_000.0;
const QUERIES: usize = 51;

/// The least that SQLite must do to give the five best entries.
const BARE: &str = "
    SELECT number, text, kind, importance
    FROM (SELECT rowid, bm25(words) AS score FROM words WHERE words MATCH ? ORDER BY score LIMIT 5)
    AS best JOIN entries ON number = best.rowid ORDER BY score";

fn main() -> Result<()> {
    let server = std::env::args_os().nth(1).context("name the server")?;
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("memory.db");
    let store = Store::open(&path)?;
    let random = &mut fastrand::Rng::with_seed(1);
    let bare = fill(&path, random)?;

    let mut command = Command::new(server);
    command.arg("--store").arg(&path);
    let client = Client::start(command, Box::new(Supplied), &["memory_search"])?;
    let mut client = client.with_deadline(Duration::from_secs(60));
    client.initialize()?;

    let questions = (0..QUERIES).map(|_| sentence(random, 4)).collect();
    let tool = compare(&bare, questions, |query| {
        let found = client.call_tool("memory_search", json!({"query": query}))?;
        Ok(found.lines().filter(|line| line.starts_with('m')).count())
    })?;
    let rare = (0..QUERIES).map(|_| format!("w{}", random.u32(5_000..10_000)));
    let in_process = compare(&bare, rare.collect(), |query| {
        Ok(store.search(query, 5)?.len())
    })?;
    println!("{}", json!({"tool": tool, "store": in_process}));
    Ok(())
}

/// Words whose frequencies fall off as in real text (Zipf's law).
fn sentence(random: &mut fastrand::Rng, words: usize) -> String {
    let words = (0..words).map(|_| format!("w{}", VOCABULARY.powf(random.f64()) as u32));
    words.collect::<Vec<_>>().join(" ")
}

/// Fills the store in one transaction, because 100,000 separate saves would each wait for the disk.
fn fill(path: &Path, random: &mut fastrand::Rng) -> Result<Connection> {
    let connection = Connection::open(path)?;
    connection.execute_batch("BEGIN")?;
    for number in 0..ENTRIES {
        let insert = "INSERT INTO entries VALUES (?, ?, 'semantic', 5)";
        connection.execute(insert, (number, sentence(random, 15)))?;
    }
    connection.execute_batch(
        "INSERT INTO words (rowid, terms) SELECT number, text FROM entries; COMMIT",
    )?;
    Ok(connection)
}

/// The median microseconds of `search` and of the bare query, which take turns at going first.
fn compare(
    connection: &Connection,
    queries: Vec<String>,
    mut search: impl FnMut(&str) -> Result<usize>,
) -> Result<[f64; 2]> {
    let mut statement = connection.prepare(BARE)?;
    let mut times = [Vec::new(), Vec::new()];
    for (turn, query) in queries.iter().enumerate() {
        let expression = query.replace(' ', " OR ");
        let mut found = [0; 2];
        for side in [turn % 2, 1 - turn % 2] {
            let started = Instant::now();
            found[side] = match side {
                0 => search(query)?,
                _ => statement
                    .query_map([&expression], |row| row.get::<_, String>(1))?
                    .count(),
            };
            times[side].push(started.elapsed());
        }
        ensure!(found == [5, 5], "`{query}` found {found:?}");
    }
    Ok(times.map(|mut times| {
        times.sort();
        times[times.len() / 2].as_secs_f64() * 1e6
    }))
}
