// Mistake: reads no list, and falls back on every error.
// Earns: choose a revision that is in both lists

use mcp_lab::prelude::*;

pub fn choose_era(probe: &Probe, ours: &[&str]) -> Result<Era, String> {
    // Wrong on purpose: it reads no list, and takes every error for a sign of age.
    match probe {
        Probe::Answered(_result) => Ok(Era::Modern(ours[0].to_string())),
        Probe::Failed(_error) => Ok(Era::Legacy),
        Probe::Silent | Probe::Died => Ok(Era::Legacy),
    }
}
