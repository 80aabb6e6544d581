use mcp_lab::prelude::*;

/// Lets a request in, or gives the HTTP status and JSON-RPC code of the first rule that it breaks.
///
/// 1. An `Origin`, if there is one, is in `origins`: or else `(403, None)`.
/// 2. `MCP-Protocol-Version` is the body's revision, and `Mcp-Method` its method. `Mcp-Name` is
///    `params.name` for `tools/call` and `prompts/get`, and `params.uri` for `resources/read`.
///    All other methods ignore it. If one is missing or differs: `(400, Some(-32020))`.
/// 3. The revision is `2026-07-28`: or else `(400, Some(-32022))`.
///
/// Header names match in any case, and values only exactly. You can assume that header names are
/// ASCII, that none comes twice, and that the body has a string in each place that rule 2 reads.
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
    // // Wrong on purpose: this minds the case of a header's name, and has rule 3 only.
    // let header = |name: &str| headers.iter().find(|h| h.0 == name).map(|h| h.1);
    // let _ = (header("Origin"), origins);
    // END
    if version != Some("2026-07-28") {
        return Err((400, Some(-32022)));
    }
    Ok(())
}
