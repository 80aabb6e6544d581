// Style: puts the headers in a map, and lists what they must be.

use mcp_lab::prelude::*;

use std::collections::HashMap;

pub fn admit(
    headers: &[(&str, &str)],
    body: &Value,
    origins: &[&str],
) -> Result<(), (u16, Option<i64>)> {
    let map: HashMap<String, &str> = headers
        .iter()
        .map(|(k, v)| (k.to_lowercase(), *v))
        .collect();
    if let Some(origin) = map.get("origin")
        && !origins.contains(origin)
    {
        return Err((403, None));
    }
    let revision = &body["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"];
    let mut wanted = vec![
        ("mcp-protocol-version", revision),
        ("mcp-method", &body["method"]),
    ];
    if body["method"] == "resources/read" {
        wanted.push(("mcp-name", &body["params"]["uri"]));
    } else if body["method"] == "tools/call" || body["method"] == "prompts/get" {
        wanted.push(("mcp-name", &body["params"]["name"]));
    }
    for (name, value) in wanted {
        match map.get(name) {
            Some(given) if value == given => {}
            _ => return Err((400, Some(-32020))),
        }
    }
    if revision == "2026-07-28" {
        Ok(())
    } else {
        Err((400, Some(-32022)))
    }
}
