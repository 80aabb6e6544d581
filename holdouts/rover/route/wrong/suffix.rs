// Mistake: accepts a tool's name without its server.
// Earns: only the name on the menu will do, exactly: any other is an Err with that name in it

use mcp_lab::prelude::*;

pub fn route(name: &str, local: &[&str], remote: &[&str]) -> Result<Value, String> {
    if local.contains(&name) {
        return Ok(json!({"to": "local", "tool": name}));
    }
    match remote
        .iter()
        .find(|real| real.replace('.', "__").ends_with(name))
    {
        Some(real) => Ok(json!({"to": "host", "tool": real})),
        None => Err(format!("no tool {name}")),
    }
}
