//! Search by meaning as well as by words.
//!
//! A model turns each text into a vector, called its embedding. Texts with similar meanings get
//! vectors that point in similar directions, which we measure by the cosine of the angle between
//! them.

use super::{Entry, Store};
use anyhow::Result;
use rusqlite::params;
use std::collections::HashMap;

/// The cosine below which two texts count as unrelated. Without it every query finds something.
const MIN_SIMILARITY: f32 = 0.25;
/// How many entries to take from each of the two rankings.
const RANKING_LENGTH: usize = 50;
/// Added to each place before it is scored. This lets an entry with a good place in both rankings
/// beat one that is first in only one.
const DAMPING: f64 = 60.0;

type Embed = dyn Fn(&str) -> Result<Vec<f32>> + Send + Sync;

pub struct Embedder {
    /// The model's name. It is stored with each vector, because two models' vectors can't be
    /// compared.
    pub model: String,
    /// Gives a vector of length 1.
    pub embed: Box<Embed>,
}

impl Store {
    /// Returns the `k` best entries by meaning and by words together. The scores of the two
    /// rankings can't be compared, so we merge them by place. This is called reciprocal rank
    /// fusion.
    pub fn search_with(&self, embedder: &Embedder, query: &str, k: usize) -> Result<Vec<Entry>> {
        self.embed_new_entries(embedder)?;
        let by_meaning = self.ranked_by_meaning(embedder, query)?;
        let by_words = self.ranked_by_words(query, RANKING_LENGTH)?;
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

    /// Computes a vector for each entry that has none. This is done at a search and not at a save,
    /// because a server without a model may have saved the entry.
    fn embed_new_entries(&self, embedder: &Embedder) -> Result<()> {
        self.with_connection(|connection| {
            let mut lacking = connection.prepare(
                "SELECT number, text FROM entries WHERE NOT EXISTS
                 (SELECT 1 FROM vectors WHERE number = entries.number AND model = ?)",
            )?;
            // We collect the rows first, so that no lock is held while the model runs.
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
        let mut similar: Vec<(f32, i64)> = self.with_connection(|connection| {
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
        similar.retain(|(cosine, _)| *cosine >= MIN_SIMILARITY);
        similar.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
        Ok(similar
            .iter()
            .take(RANKING_LENGTH)
            .map(|(_, n)| *n)
            .collect())
    }
}
