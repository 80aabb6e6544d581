// Mistake: lets through the methods that it has not heard of.
// Earns: any other method gets `host_denied`

use mcp_lab::prelude::*;

pub fn permit(policy: &Value, server: &str, request: &Value) -> Result<(), String> {
    let (list, key) = match request["method"].as_str() {
        Some("tools/call") => ("tools", "name"),
        Some("resources/read") => ("resources", "uri"),
        Some("prompts/get") => ("prompts", "name"),
        _ => return Ok(()),
    };
    let wanted = request["params"][key].as_str().unwrap_or("");
    let allowed = policy["servers"][server][list].as_array();
    if allowed.is_some_and(|names| names.iter().any(|name| name == wanted)) {
        Ok(())
    } else {
        Err(format!("host_denied: {wanted}"))
    }
}
