// Mistake: lets the server's order decide.
// Earns: where several revisions are shared, the order of `ours` decides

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
    for version in listed.iter().filter_map(Value::as_str) {
        if ours.contains(&version) {
            return Ok(Era::Modern(version.to_string()));
        }
    }
    Err(format!("no revision in common: the server has {theirs}"))
}
