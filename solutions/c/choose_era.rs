use mcp_lab::prelude::*;

/// Picks the era from the outcome of the probe. `ours` lists the modern revisions that we speak,
/// with the one that we prefer first.
///
/// A result, or error -32020, -32021 or -32022, counts as modern here, and never gives `Legacy`.
pub fn choose_era(probe: &Probe, ours: &[&str]) -> Result<Era, String> {
    // ANSWER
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
    Err(format!("no revision in common: the server has {theirs}"))
    // STARTER
    // // Wrong on purpose: this ignores the server's list, and treats every error as legacy.
    // match probe {
    //     Probe::Answered(_result) => Ok(Era::Modern(ours[0].to_string())),
    //     Probe::Failed(_error) => Ok(Era::Legacy),
    //     Probe::Silent | Probe::Died => Ok(Era::Legacy),
    // }
    // END
}
