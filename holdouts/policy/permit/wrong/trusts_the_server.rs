// Mistake: permits anything that a known server is asked.
// Earns: refuse any other tool, with `host_denied` in the reason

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
    if allowed.is_some_and(|names| !names.is_empty()) {
        Ok(())
    } else {
        Err(format!("host_denied: {wanted}"))
    }
}
