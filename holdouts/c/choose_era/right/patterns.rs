use mcp_lab::prelude::*;

fn pick(list: Option<&Value>, ours: &[&str]) -> Result<Era, String> {
    let theirs: Vec<&str> = list
        .and_then(Value::as_array)
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
        .collect();
    let shared = ours.iter().find(|version| theirs.contains(version));
    shared
        .map(|version| Era::Modern(version.to_string()))
        .ok_or("nothing shared".into())
}

fn choose_era(probe: &Probe, ours: &[&str]) -> Result<Era, String> {
    match probe {
        Probe::Answered(result) => pick(result.get("supportedVersions"), ours),
        Probe::Failed(RpcError {
            code: -32022, data, ..
        }) => pick(data.get("supported"), ours),
        Probe::Failed(RpcError {
            code: -32021..=-32020,
            message,
            ..
        }) => Err(message.clone()),
        _ => Ok(Era::Legacy),
    }
}
