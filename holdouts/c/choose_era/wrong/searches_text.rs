// Mistake: searches the list's text, so a longer name matches.
// Earns: a revision is a name: only the very same text is the same revision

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
        if json!(listed).to_string().contains(version) {
            return Ok(Era::Modern(version.to_string()));
        }
    }
    Err(format!("no revision in common: the server has {theirs}"))
}
