// Mistake: knows only -32022 as modern.
// Earns: errors -32020 and -32021 are modern too, and no revision mends them: each is an Err

use mcp_lab::prelude::*;

pub fn choose_era(probe: &Probe, ours: &[&str]) -> Result<Era, String> {
    let theirs = match probe {
        Probe::Answered(result) => &result["supportedVersions"],
        Probe::Failed(error) if error.code == -32022 => &error.data["supported"],
        _ => return Ok(Era::Legacy),
    };
    let listed = theirs.as_array().ok_or("the server lists no revisions")?;
    for version in ours {
        if listed.contains(&json!(version)) {
            return Ok(Era::Modern(version.to_string()));
        }
    }
    Err(format!("no revision in common: the server has {theirs}"))
}
