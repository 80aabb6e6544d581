// Mistake: sends the host whatever is not local.
// Earns: a name that is on neither menu is an Err with that name in it

use mcp_lab::prelude::*;

pub fn route(name: &str, local: &[&str], remote: &[&str]) -> Result<Value, String> {
    if local.contains(&name) {
        return Ok(json!({"to": "local", "tool": name}));
    }
    match remote.iter().find(|real| real.replace('.', "__") == name) {
        Some(real) => Ok(json!({"to": "host", "tool": real})),
        None => Ok(json!({"to": "host", "tool": name})),
    }
}
