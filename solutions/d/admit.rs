use mcp_lab::prelude::*;

/// Returns `Ok` for a request that keeps these rules. Otherwise returns the HTTP status and the
/// JSON-RPC code of the first rule that it breaks.
///
/// 1. If there is an `Origin` header, it must be in `origins`. Otherwise return `(403, None)`.
/// 2. `MCP-Protocol-Version` must equal the body's revision, and `Mcp-Method` must equal its
///    method. For `tools/call` and `prompts/get`, `Mcp-Name` must equal `params.name`. For
///    `resources/read` it must equal `params.uri`. For any other method, ignore `Mcp-Name`. If a
///    required header is missing or differs, return `(400, Some(-32020))`.
/// 3. The revision must be `2026-07-28`. Otherwise return `(400, Some(-32022))`.
///
/// Compare header names without regard to case, and compare their values exactly. You can assume
/// that header names are ASCII, that no name comes twice, and that the body has a string in each
/// place that rule 2 reads.
pub fn admit(
    headers: &[(&str, &str)],
    body: &Value,
    origins: &[&str],
) -> Result<(), (u16, Option<i64>)> {
    let version = body["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"].as_str();
    // ANSWER
    let header = |name: &str| {
        let found = headers.iter().find(|h| h.0.eq_ignore_ascii_case(name));
        found.map(|h| h.1)
    };
    if header("Origin").is_some_and(|origin| !origins.contains(&origin)) {
        return Err((403, None));
    }
    let method = body["method"].as_str();
    let name = match method {
        Some("tools/call" | "prompts/get") => body["params"]["name"].as_str(),
        Some("resources/read") => body["params"]["uri"].as_str(),
        _ => None,
    };
    if header("MCP-Protocol-Version") != version
        || header("Mcp-Method") != method
        || (name.is_some() && header("Mcp-Name") != name)
    {
        return Err((400, Some(-32020)));
    }
    // STARTER
    // // Wrong on purpose: `header` is case-sensitive, and only rule 3 is checked.
    // let header = |name: &str| headers.iter().find(|h| h.0 == name).map(|h| h.1);
    // let _ = (header("Origin"), origins);
    // END
    if version != Some("2026-07-28") {
        return Err((400, Some(-32022)));
    }
    Ok(())
}
