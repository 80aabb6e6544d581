// Style: a `BTreeMap` does the sorting.

use mcp_lab::prelude::*;

use std::collections::BTreeMap;

pub fn offer(tools: &[Value], allowed: &[&str]) -> Vec<Value> {
    let mut menu = BTreeMap::new();
    for tool in tools {
        let name = tool["name"].as_str().expect("every tool has a name");
        if allowed.contains(&name) {
            let mut function = json!({"name": name, "description": ""});
            function["parameters"] = tool["inputSchema"].clone();
            if !tool["description"].is_null() {
                function["description"] = tool["description"].clone();
            }
            menu.insert(name, json!({"function": function, "type": "function"}));
        }
    }
    menu.into_values().collect()
}
