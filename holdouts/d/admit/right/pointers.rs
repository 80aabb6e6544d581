// Style: JSON pointers, and `?` on each rule.

use mcp_lab::prelude::*;

const REVISION: &str = "/params/_meta/io.modelcontextprotocol~1protocolVersion";

pub fn admit(
    headers: &[(&str, &str)],
    body: &Value,
    origins: &[&str],
) -> Result<(), (u16, Option<i64>)> {
    let mirrors = |name: &str, pointer: &str| {
        let inside = body.pointer(pointer).and_then(Value::as_str);
        headers
            .iter()
            .any(|(k, v)| k.to_uppercase() == name && Some(*v) == inside)
            .then_some(())
            .ok_or((400, Some(-32020)))
    };
    let mut pages = headers.iter().filter(|(k, _)| k.to_uppercase() == "ORIGIN");
    pages
        .all(|(_, page)| origins.contains(page))
        .then_some(())
        .ok_or((403, None))?;
    mirrors("MCP-METHOD", "/method")?;
    mirrors("MCP-PROTOCOL-VERSION", REVISION)?;
    match body["method"].as_str().unwrap() {
        "prompts/get" | "tools/call" => mirrors("MCP-NAME", "/params/name")?,
        "resources/read" => mirrors("MCP-NAME", "/params/uri")?,
        _ => (),
    }
    (body.pointer(REVISION).unwrap() == "2026-07-28")
        .then_some(())
        .ok_or((400, Some(-32022)))
}
