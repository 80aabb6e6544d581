use mcp_lab::prelude::*;

pub fn choose_era(probe: &Probe, ours: &[&str]) -> Result<Era, String> {
    let mut list = Value::Null;
    if let Probe::Answered(result) = probe {
        list = result["supportedVersions"].clone();
    } else if let Probe::Failed(error) = probe
        && [-32020, -32021, -32022].contains(&error.code)
    {
        if error.code == -32022 {
            list = error.data["supported"].clone();
        }
    } else {
        return Ok(Era::Legacy);
    }
    let rank = |entry: &Value| ours.iter().position(|version| entry == version);
    match list
        .as_array()
        .and_then(|list| list.iter().filter_map(rank).min())
    {
        Some(best) => Ok(Era::Modern(ours[best].into())),
        None => Err(String::new()),
    }
}
