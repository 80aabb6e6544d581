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

/// The contract doesn't say whether a name that comes twice is shown twice.
pub fn visible_tools_is_defined(
    policy: &Value,
    listings: &[(&str, Result<Vec<String>, String>)],
) -> bool {
    let servers = listings.iter().map(|(server, _)| server.to_string());
    let tools = listings.iter().flat_map(|(server, listing)| {
        let tools = listing.iter().flatten();
        tools.map(move |tool| format!("{server}.{tool}"))
    });
    is_policy(policy) && are_distinct(servers) && are_distinct(tools)
}

pub fn permit_is_defined(policy: &Value, _server: &str, request: &Value) -> bool {
    is_policy(policy) && request.is_object()
}

/// An object for each server, and only names in its lists.
fn is_policy(policy: &Value) -> bool {
    let is_entry = |entry: &Value| {
        let lists = ["tools", "resources", "prompts"].map(|list| entry[list].as_array());
        entry.is_object() && lists.into_iter().flatten().flatten().all(Value::is_string)
    };
    let servers = policy["servers"].as_object();
    servers.is_some_and(|servers| servers.values().all(is_entry))
}

fn are_distinct(mut names: impl Iterator<Item = String>) -> bool {
    let mut seen = HashSet::new();
    names.all(|name| seen.insert(name))
}
