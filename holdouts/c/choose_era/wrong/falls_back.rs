// Mistake: falls back when no revision is shared.
// Earns: a result with no revision of ours is an Err: this client never falls back after a result

use mcp_lab::prelude::*;

pub fn choose_era(probe: &Probe, ours: &[&str]) -> Result<Era, String> {
    let theirs = match probe {
        Probe::Answered(result) => &result["supportedVersions"],
        Probe::Failed(error) if error.code == -32022 => &error.data["supported"],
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
    Ok(Era::Legacy)
}
