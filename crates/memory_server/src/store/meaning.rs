//! Search by meaning as well as by words.

use super::{Entry, Store};
use anyhow::Result;
use rusqlite::params;
use std::collections::HashMap;

/// The cosine below which two texts count as unrelated. Without it every query finds something.
const LEAST_SIMILARITY: f32 = 0.25;
/// How far down each of the two rankings to look.
const DEPTH: usize = 50;
/// Keeps first place in one ranking from outweighing a good place in both.
const DAMPING: f64 = 60.0;

type Embed = dyn Fn(&str) -> Result<Vec<f32>> + Send + Sync;

pub struct Embedder {
    /// Stored with each vector, because two models' vectors can't be compared.
    pub model: String,
    /// Gives a vector of length 1.
    pub embed: Box<Embed>,
}

impl Store {
    /// Merges the two rankings by place (reciprocal rank fusion), as their scores share no scale.
    pub fn search_with(&self, embedder: &Embedder, query: &str, k: usize) -> Result<Vec<Entry>> {
        self.embed_new_entries(embedder)?;
        let by_meaning = self.ranked_by_meaning(embedder, query)?;
        let by_words = self.ranked_by_words(query, DEPTH)?;
        let mut scores = HashMap::new();
        for ranking in [&by_meaning, &by_words] {
            for (number, place) in ranking.iter().zip(1..) {
                *scores.entry(*number).or_insert(0.0) += 1.0 / (DAMPING + f64::from(place));
            }
        }
        // The sort is stable, so meaning wins a tie.
        let mut numbers = by_meaning.clone();
        numbers.extend(by_words.iter().filter(|n| !by_meaning.contains(n)));
        numbers.sort_by(|a, b| scores[b].total_cmp(&scores[a]));
        numbers.truncate(k);
        self.entries(numbers)
    }

    /// Done at a search, not at a save: a server with no model may have saved the entry.
    fn embed_new_entries(&self, embedder: &Embedder) -> Result<()> {
        self.read(|connection| {
            let mut lacking = connection.prepare(
                "SELECT number, text FROM entries WHERE NOT EXISTS
                 (SELECT 1 FROM vectors WHERE number = entries.number AND model = ?)",
            )?;
            // Collected first, so that no lock is held while the model runs.
            let lacking: Vec<(i64, String)> = lacking
                .query_map([&embedder.model], |row| row.try_into())?
                .collect::<Result<_, _>>()?;
            for (number, text) in lacking {
                let vector = (embedder.embed)(&text)?;
                let bytes: Vec<u8> = vector.iter().flat_map(|x| x.to_le_bytes()).collect();
                connection.execute(
                    "INSERT OR IGNORE INTO vectors (number, model, vector) VALUES (?, ?, ?)",
                    params![number, embedder.model, bytes],
                )?;
            }
            Ok(())
        })
    }

    fn ranked_by_meaning(&self, embedder: &Embedder, query: &str) -> Result<Vec<i64>> {
        let wanted = (embedder.embed)(query)?;
        let mut similar: Vec<(f32, i64)> = self.read(|connection| {
            let sql = "SELECT number, vector FROM vectors WHERE model = ?";
            let mut statement = connection.prepare(sql)?;
            let rows = statement.query_map([&embedder.model], |row| {
                let (stored, _) = row.get_ref(1)?.as_blob()?.as_chunks();
                let pairs = stored.iter().zip(&wanted);
                let cosine = pairs.map(|(a, b)| f32::from_le_bytes(*a) * b).sum();
                Ok((cosine, row.get(0)?))
            })?;
            Ok(rows.collect::<Result<_, _>>()?)
        })?;
        similar.retain(|(cosine, _)| *cosine >= LEAST_SIMILARITY);
        similar.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
        Ok(similar.iter().take(DEPTH).map(|(_, n)| *n).collect())
    }
}
