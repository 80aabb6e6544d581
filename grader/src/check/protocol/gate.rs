//! Decides whether a report passes, given how strict the user is and which faults they know of.

use super::report::{Report, Verdict};
use anyhow::{Context, Result, bail, ensure};
use grader::kit::write_atomically;
use grader::text::nearest;
use grader::toml_file;
use protocol::RULES;
use serde::Deserialize;
use serde_json::json;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Gate {
    pub is_strict: bool,
    pub baseline: Option<PathBuf>,
    pub updates_baseline: bool,
}

/// The rules that a server is known to break. Each has a note, in which the user may say why.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    #[serde(rename = "version")]
    _version: u64,
    #[serde(default)]
    known: BTreeMap<String, String>,
}

impl Gate {
    /// Call this before the server is started, so that a mistake in the file costs no waiting.
    pub fn read_baseline(&self) -> Result<Baseline> {
        let Some(path) = &self.baseline else {
            ensure!(
                !self.updates_baseline,
                "--update-baseline needs --baseline FILE, to say which file to write"
            );
            return Ok(Baseline::default());
        };
        match path.exists() {
            true => Baseline::read(path)
                .with_context(|| format!("cannot use {} as a baseline", path.display())),
            false if self.updates_baseline => Ok(Baseline::default()),
            false => bail!(
                "there is no file {}. To write it, add --update-baseline",
                path.display()
            ),
        }
    }

    /// Returns whether the server passes, or an error if there is no verdict. The reasons go to
    /// stderr, because stdout may be JSON.
    pub fn passes(&self, report: &Report, baseline: &Baseline) -> Result<bool> {
        let broken: Vec<&Verdict> = report.with("wrong").chain(report.with("warning")).collect();
        let has_verdict = || match report.unjudged.is_empty() {
            true => Ok(()),
            false => bail!("{}", report.unjudged.join("\n")),
        };
        if let Some(path) = self.baseline.as_ref().filter(|_| self.updates_baseline) {
            has_verdict().context("the baseline was not written")?;
            write_atomically(path, baseline.updated_text(&broken).as_bytes())
                .with_context(|| format!("cannot write {}", path.display()))?;
            eprintln!("Wrote {}.", path.display());
            return Ok(true);
        }

        let (known, mut new): (Vec<&Verdict>, Vec<&Verdict>) = broken
            .iter()
            .partition(|verdict| baseline.known.contains_key(verdict.rule.id));
        new.retain(|verdict| self.is_strict || verdict.rule.is_must());
        if !known.is_empty() {
            eprintln!("Accepted by the baseline: {}.", ids(&known));
        }
        if !new.is_empty() {
            if self.baseline.is_some() {
                eprintln!("Not in the baseline: {}.", ids(&new));
            } else if self.is_strict {
                eprintln!("With --strict, these fail the server: {}.", ids(&new));
            }
            return Ok(false);
        }
        // A rule that could not be judged may well be broken still, so it is not called stale.
        has_verdict()?;
        let mut stale: Vec<&str> = baseline.known.keys().map(String::as_str).collect();
        stale.retain(|id| !known.iter().any(|verdict| verdict.rule.id == *id));
        if !stale.is_empty() {
            eprintln!(
                "In the baseline, but not broken in this run: {}. Take each one out, or add --update-baseline.",
                stale.join(", ")
            );
        }
        Ok(stale.is_empty())
    }
}

impl Baseline {
    fn read(path: &Path) -> Result<Baseline> {
        let baseline: Baseline = toml_file::read(path)?;
        let rules = || RULES.iter().map(|rule| rule.id);
        for id in baseline.known.keys() {
            if !rules().any(|rule| rule == id) {
                let guess = nearest(id, rules()).map(|meant| format!("Did you mean `{meant}`?"));
                let advice = guess.unwrap_or("Take that line out".into());
                bail!("there is no rule `{id}`. {advice}");
            }
        }
        Ok(baseline)
    }

    /// The file that accepts just the `broken` rules. It keeps the notes that they have already.
    fn updated_text(&self, broken: &[&Verdict]) -> String {
        let entry = |verdict: &&Verdict| {
            let id = verdict.rule.id;
            let note = self.known.get(id).map_or(verdict.rule.text, String::as_str);
            format!("{id} = {}\n", json!(note))
        };
        let mut entries: Vec<String> = broken.iter().map(entry).collect();
        entries.sort();
        format!(
            "# The rules that this server is known to break. You may say why, between the quotes.\n\
             version = 1\n\n[known]\n{}",
            entries.concat()
        )
    }
}

fn ids(verdicts: &[&Verdict]) -> String {
    let ids: Vec<&str> = verdicts.iter().map(|verdict| verdict.rule.id).collect();
    ids.join(", ")
}
