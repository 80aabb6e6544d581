// Mistake: hands the host the name from the menu.
// Earns: a remote tool goes to "host", under its real name

use mcp_lab::prelude::*;

pub fn route(name: &str, local: &[&str], remote: &[&str]) -> Result<Value, String> {
    if local.contains(&name) {
        return Ok(json!({"to": "local", "tool": name}));
    }
    match remote.iter().find(|real| real.replace('.', "__") == name) {
        Some(_) => Ok(json!({"to": "host", "tool": name})),
        None => Err(format!("no tool {name}")),
    }
}
