//! Decides what each verdict means for the exit status, given how strict the user is and which
//! faults they know of. The decision is stored in the report, so that all its forms agree.

use super::baseline::Baseline;
use super::report::{Effect, Report};
use anyhow::{Context, Result, bail, ensure};
use std::path::PathBuf;

#[derive(Default)]
pub struct Gate {
    pub is_strict: bool,
    pub baseline: Option<PathBuf>,
    pub updates_baseline: bool,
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

    /// Sets the effect of each verdict, after updating the baseline if the user asked for that.
    pub fn decide(&self, report: &mut Report, mut baseline: Baseline) -> Result<()> {
        // Otherwise a baseline that lists `opens` or `stays-up` would pass a server unjudged.
        if self.baseline.is_some() && report.unjudged.is_empty() && report.ended_early() {
            report.unjudged.push(
                "the server did not open, or it stopped for good, so other rules were not judged. A baseline can't accept that".into(),
            );
        }
        if let Some(path) = self.baseline.as_ref().filter(|_| self.updates_baseline) {
            if report.unjudged.is_empty() {
                baseline.update(&report.verdicts, report.only_revision);
                baseline.write(path)?;
                eprintln!("Wrote {}.", path.display());
            } else {
                let why = "the baseline was not written, because the run has no verdict";
                report.unjudged.insert(0, why.into());
            }
        }
        // In a run with gaps, a rule that held may be broken in a part that was not judged.
        let is_whole = report.unjudged.is_empty();
        for verdict in &mut report.verdicts {
            let is_stale = is_whole && baseline.is_stale(verdict, report.only_revision);
            verdict.effect = match (verdict.is_broken(), baseline.lists(verdict)) {
                (true, true) => Effect::Accepted,
                (false, true) if is_stale => Effect::Stale,
                (false, true) => Effect::Untested,
                // An update that could not be written ends with no verdict, whatever it found.
                _ if self.updates_baseline && verdict.is_rule() => Effect::None,
                (true, false) if self.is_strict || verdict.status == "wrong" => Effect::Fails,
                _ => Effect::None,
            };
        }
        Ok(())
    }

    /// Says what the options changed. This goes to stderr, because stdout may be JSON.
    pub fn explain(&self, report: &Report) {
        let failing = match (&self.baseline, self.is_strict) {
            (Some(_), _) => Some((Effect::Fails, "Not in the baseline", "")),
            (None, true) => Some((Effect::Fails, "With --strict, these fail the server", "")),
            (None, false) => None,
        };
        let listed = [
            (Effect::Accepted, "Accepted by the baseline", ""),
            (
                Effect::Untested,
                "In the baseline, but not judged in this run",
                "",
            ),
            (
                Effect::Stale,
                "In the baseline, but not broken in this run",
                " Take each one out, or add --update-baseline.",
            ),
        ];
        for (effect, heading, advice) in listed.into_iter().chain(failing) {
            let verdicts = report.having(effect).filter(|verdict| verdict.is_rule());
            let ids: Vec<&str> = verdicts.map(|verdict| verdict.id.as_str()).collect();
            if !ids.is_empty() {
                eprintln!("{heading}: {}.{advice}", ids.join(", "));
            }
        }
    }
}
