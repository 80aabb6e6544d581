// Mistake: lets `ping` through.
// Earns: any other method gets `host_denied`

use mcp_lab::prelude::*;

pub fn permit(policy: &Value, server: &str, request: &Value) -> Result<(), String> {
    let (list, key) = match request["method"].as_str() {
        Some("tools/call") => ("tools", "name"),
        Some("resources/read") => ("resources", "uri"),
        Some("prompts/get") => ("prompts", "name"),
        Some("ping") => return Ok(()),
        _ => return Err(format!("host_denied: {}", request["method"])),
    };
    let wanted = &request["params"][key];
    let allowed = policy["servers"][server][list].as_array();
    if allowed.is_some_and(|names| names.contains(wanted)) {
        Ok(())
    } else {
        Err(format!("host_denied: {server} {wanted}"))
    }
}
