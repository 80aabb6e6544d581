// Mistake: takes a known server's absent list for no limit.
// Earns: a list that is absent allows nothing: `host_denied`

use mcp_lab::prelude::*;

pub fn permit(policy: &Value, server: &str, request: &Value) -> Result<(), String> {
    let (list, key) = match request["method"].as_str() {
        Some("tools/call") => ("tools", "name"),
        Some("resources/read") => ("resources", "uri"),
        Some("prompts/get") => ("prompts", "name"),
        _ => return Err("host_denied".into()),
    };
    let wanted = request["params"][key].as_str().unwrap_or("");
    let allowed = policy["servers"][server][list].as_array();
    if policy["servers"][server].is_object()
        && allowed.is_none_or(|names| names.iter().any(|name| name == wanted))
    {
        Ok(())
    } else {
        Err(format!("host_denied: {wanted}"))
    }
}
