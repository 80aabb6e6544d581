// Style: one chain of iterators, with a helper.

use mcp_lab::prelude::*;

fn allows(policy: &Value, server: &str, tool: &str) -> bool {
    let names = policy["servers"][server]["tools"]
        .as_array()
        .into_iter()
        .flatten();
    names.filter_map(Value::as_str).any(|name| name == tool)
}

pub fn visible_tools(
    policy: &Value,
    listings: &[(&str, Result<Vec<String>, String>)],
) -> Vec<String> {
    listings
        .iter()
        .flat_map(|(server, listing)| listing.iter().flatten().map(move |tool| [*server, tool]))
        .filter(|[server, tool]| allows(policy, server, tool))
        .map(|parts| parts.join("."))
        .collect()
}
