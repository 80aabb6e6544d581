// Mistake: matches the origin in any case.
// Earns: a header's value matches only exactly: in its own case, and with nothing trimmed or decoded

use mcp_lab::prelude::*;

pub fn admit(
    headers: &[(&str, &str)],
    body: &Value,
    origins: &[&str],
) -> Result<(), (u16, Option<i64>)> {
    let version = body["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"].as_str();
    let header = |name: &str| {
        let found = headers.iter().find(|h| h.0.eq_ignore_ascii_case(name));
        found.map(|h| h.1)
    };
    if header("Origin")
        .is_some_and(|origin| !origins.iter().any(|own| origin.eq_ignore_ascii_case(own)))
    {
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
    if version != Some("2026-07-28") {
        return Err((400, Some(-32022)));
    }
    Ok(())
}
