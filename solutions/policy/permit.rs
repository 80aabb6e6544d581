use mcp_lab::prelude::*;

/// Decides whether `request` may be sent to `server`. Each method has its own list in
/// `policy["servers"][server]`, which must hold exactly what is asked for:
///
/// - `tools/call`: `params.name` in `tools`
/// - `resources/read`: `params.uri` in `resources`
/// - `prompts/get`: `params.name` in `prompts`
///
/// Those are `Ok`. Anything else, any other method too, is an `Err` with `host_denied` in it.
/// A list that is absent, or is not a list, allows nothing.
pub fn permit(policy: &Value, server: &str, request: &Value) -> Result<(), String> {
    // ANSWER
    let (list, key) = match request["method"].as_str() {
        Some("tools/call") => ("tools", "name"),
        Some("resources/read") => ("resources", "uri"),
        Some("prompts/get") => ("prompts", "name"),
        _ => return Err(format!("host_denied: {}", request["method"])),
    };
    let wanted = &request["params"][key];
    let allowed = policy["servers"][server][list].as_array();
    if allowed.is_some_and(|names| names.contains(wanted)) {
        Ok(())
    } else {
        Err(format!("host_denied: {server} {wanted}"))
    }
    // STARTER
    // // Wrong on purpose: this supposes that a model asks only for what it was shown.
    // if policy["servers"][server].is_object() {
    //     Ok(())
    // } else {
    //     Err(format!("host_denied: {server} {}", request["method"]))
    // }
    // END
}
