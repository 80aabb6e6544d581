// Mistake: trims the name.
// Earns: only the name on the menu will do, exactly: any other is an Err with that name in it

use mcp_lab::prelude::*;

pub fn route(name: &str, local: &[&str], remote: &[&str]) -> Result<Value, String> {
    let name = name.trim();
    if local.contains(&name) {
        return Ok(json!({"to": "local", "tool": name}));
    }
    match remote.iter().find(|real| real.replace('.', "__") == name) {
        Some(real) => Ok(json!({"to": "host", "tool": real})),
        None => Err(format!("there is no tool called {name}")),
    }
}
