// Style: builds a map from the menu's names to routes.

use mcp_lab::prelude::*;

pub fn route(name: &str, local: &[&str], remote: &[&str]) -> Result<Value, String> {
    let mut routes = std::collections::HashMap::new();
    for (to, tools) in [("local", local), ("host", remote)] {
        for tool in tools {
            routes.insert(tool.replace('.', "__"), json!({"tool": tool, "to": to}));
        }
    }
    routes
        .remove(name)
        .ok_or(format!("Unknown tool {name:?}. Choose from the menu."))
}
