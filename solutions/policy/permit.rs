use mcp_lab::prelude::*;

/// Decides whether `request` may be sent to `server`. The server's lists are in
/// `policy["servers"][server]`. Return `Ok` in only these three cases, and compare exactly:
///
/// - the method is `tools/call`, and `params.name` is in the list `tools`;
/// - the method is `resources/read`, and `params.uri` is in the list `resources`;
/// - the method is `prompts/get`, and `params.name` is in the list `prompts`.
///
/// For anything else, including any other method, return an `Err` that contains `host_denied`.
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
