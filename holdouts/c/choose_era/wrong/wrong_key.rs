// Mistake: looks for `supportedVersions` in the error's data.
// Earns: error -32022 counts as modern: pick one of ours from its `data.supported`

use mcp_lab::prelude::*;

pub fn choose_era(probe: &Probe, ours: &[&str]) -> Result<Era, String> {
    let theirs = match probe {
        Probe::Answered(result) => &result["supportedVersions"],
        Probe::Failed(error) if error.code == -32022 => &error.data["supportedVersions"],
        Probe::Failed(error) if error.code == -32020 || error.code == -32021 => {
            return Err(format!("a modern server refused: {}", error.message));
        }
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
