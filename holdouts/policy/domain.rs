use mcp_lab::prelude::*;
use mcp_lab::values::FromJson;
use std::collections::HashSet;

type Handler = fn(&Value) -> Value;

/// No two rows have one name, and the handler that panics is not the one called.
pub fn dispatch_is_defined(table: &[(&str, Handler)], request: &Value) -> bool {
    let never = Handler::from_json(&json!("never")).expect("a stock handler");
    let calls_never = |(name, handler): &(&str, Handler)| {
        request["method"] == "tools/call"
            && request["params"]["name"] == *name
            && std::ptr::fn_addr_eq(*handler, never)
    };
    request.is_object()
        && are_distinct(table.iter().map(|row| row.0.to_string()))
        && !table.iter().any(calls_never)
}

/// Any policy, and listings in which no server and no `server.tool` comes twice.
pub fn visible_tools_is_defined(
    _policy: &Value,
    listings: &[(&str, Result<Vec<String>, String>)],
) -> bool {
    let servers = listings.iter().map(|(server, _)| server.to_string());
    let tools = listings.iter().flat_map(|(server, listing)| {
        let tools = listing.iter().flatten();
        tools.map(move |tool| format!("{server}.{tool}"))
    });
    are_distinct(servers) && are_distinct(tools)
}

/// Any part of the policy may be absent or of another type, but its lists hold only strings.
pub fn permit_is_defined(policy: &Value, _server: &str, request: &Value) -> bool {
    let entries = policy["servers"].as_object().into_iter().flatten();
    let lists = entries.flat_map(|(_, entry)| {
        ["tools", "resources", "prompts"].map(|list| entry[list].as_array())
    });
    request.is_object() && lists.flatten().flatten().all(Value::is_string)
}

fn are_distinct(mut names: impl Iterator<Item = String>) -> bool {
    let mut seen = HashSet::new();
    names.all(|name| seen.insert(name))
}
