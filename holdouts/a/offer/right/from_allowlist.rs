// Style: walks the sorted allowlist, with no `pub` and with `dbg!`.

use mcp_lab::prelude::*;

fn offer(tools: &[Value], allowed: &[&str]) -> Vec<Value> {
    let mut names = allowed.to_vec();
    names.sort_unstable();
    names.dedup();
    dbg!(&names);
    names
        .into_iter()
        .filter_map(|name| {
            let tool = tools.iter().find(|tool| tool["name"] == name)?;
            let description = tool.get("description").and_then(Value::as_str);
            Some(json!({"type": "function", "function": {
                "parameters": tool.get("inputSchema")?,
                "description": description.unwrap_or_default(),
                "name": name,
            }}))
        })
        .collect()
}
