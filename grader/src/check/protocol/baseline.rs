//! The file of `--baseline`, which lists the rules that a server is known to break.

use super::report::Verdict;
use anyhow::{Context, Result, bail};
use grader::kit::write_atomically;
use grader::text::{decode, nearest};
use grader::toml_file;
use protocol::RULES;
use serde::Deserialize;
use serde_json::json;
use std::collections::BTreeMap;
use std::path::Path;

const HEADING: &str =
    "# The rules that this server is known to break. You may say why in each note.";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: u64,
    #[serde(default)]
    known: BTreeMap<String, toml::Value>,
}

#[derive(Default)]
pub struct Baseline {
    known: BTreeMap<String, Entry>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Entry {
    note: String,
    /// The revisions in which the rule was broken. If the list is empty, they could be any.
    seen_in: Vec<String>,
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Baseline> {
        let file: File = toml_file::read(path)?;
        let rules = || RULES.iter().map(|rule| rule.id);
        let mut known = BTreeMap::new();
        for (id, written) in file.known {
            if !rules().any(|rule| rule == id) {
                let guess = nearest(&id, rules()).map(|meant| format!("Did you mean `{meant}`?"));
                let advice = guess.unwrap_or("Take that line out".into());
                bail!("there is no rule `{id}`. {advice}");
            }
            let entry = Entry::new(written).with_context(|| format!("in `{id}`"))?;
            known.insert(id, entry);
        }
        Ok(Baseline { known })
    }

    pub fn lists(&self, verdict: &Verdict) -> bool {
        self.known.contains_key(&verdict.id)
    }

    /// Whether the run showed that a listed fault has been mended. A skipped rule shows nothing, and
    /// a run in `only_revision` shows nothing about a fault that was seen in other revisions.
    pub fn is_stale(&self, verdict: &Verdict, only_revision: Option<&str>) -> bool {
        let is_covered = |entry: &Entry| {
            only_revision.is_none_or(|only| {
                entry.seen_in.is_empty() || entry.seen_in.iter().any(|own| own == only)
            })
        };
        verdict.status == "passed" && self.known.get(&verdict.id).is_some_and(is_covered)
    }

    /// Adds the broken rules and takes out the mended ones. Whatever this run could not judge stays.
    pub fn update(&mut self, verdicts: &[Verdict], only_revision: Option<&str>) {
        for verdict in verdicts.iter().filter(|verdict| verdict.is_rule()) {
            let is_stale = self.is_stale(verdict, only_revision);
            if !is_stale && !verdict.is_broken() {
                continue;
            }
            let entry = self
                .known
                .entry(verdict.id.clone())
                .or_insert_with(|| Entry {
                    note: verdict.text.clone(),
                    seen_in: Vec::new(),
                });
            entry
                .seen_in
                .retain(|own| only_revision.is_some_and(|only| own != only));
            if verdict.is_broken() {
                entry
                    .seen_in
                    .extend(verdict.revisions.iter().map(|own| own.to_string()));
                entry.seen_in.sort_by(|a, b| b.cmp(a));
                entry.seen_in.dedup();
            } else if entry.seen_in.is_empty() {
                self.known.remove(&verdict.id);
            }
        }
    }

    /// Replaces the file, and keeps the comments that the user wrote in it.
    pub fn write(&self, path: &Path) -> Result<()> {
        let old = match path.exists() {
            true => decode(&std::fs::read(path)?)?,
            false => HEADING.into(),
        };
        let comments = comments_by_rule(&old);
        let comments_on = |id: &str| comments.get(id).map_or("", String::as_str);
        let mut text = format!("{}version = 1\n\n[known]\n", comments_on(""));
        for (id, Entry { note, seen_in }) in &self.known {
            text += comments_on(id);
            text += &match seen_in.is_empty() {
                true => format!("{id} = {}\n", json!(note)),
                false => format!(
                    "{id} = {{ note = {}, seen_in = {seen_in:?} }}\n",
                    json!(note)
                ),
            };
        }
        write_atomically(path, text.as_bytes())
    }
}

impl Entry {
    fn new(written: toml::Value) -> Result<Entry> {
        let entry: Entry = match written {
            toml::Value::String(note) => Entry {
                note,
                seen_in: Vec::new(),
            },
            toml::Value::Table(_) => written.try_into()?,
            _ => bail!("give it a note in quotes, which may be empty"),
        };
        for revision in &entry.seen_in {
            super::revision_named(revision)?;
        }
        Ok(entry)
    }
}

/// The comments above each rule's line or at its end. All the others are under the empty name.
fn comments_by_rule(text: &str) -> BTreeMap<&str, String> {
    let mut comments: BTreeMap<&str, String> = BTreeMap::new();
    let mut pending = String::new();
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        // A `#` begins a comment if what comes before it is whole, and so is not inside quotes.
        let mut splits = line.match_indices('#').map(|(at, _)| line.split_at(at));
        let split = splits.find(|(code, _)| code.parse::<toml::Table>().is_ok());
        let (code, comment) = split.unwrap_or((line, ""));
        if !comment.is_empty() {
            pending += &format!("{comment}\n");
        }
        if !code.is_empty() {
            let key = code.split('=').next().unwrap_or_default().trim();
            let is_rule = RULES.iter().any(|rule| rule.id == key);
            *comments.entry(if is_rule { key } else { "" }).or_default() +=
                &std::mem::take(&mut pending);
        }
    }
    *comments.entry("").or_default() += &pending;
    comments
}
