// Mistake: escapes the name in its reason, so the model reads `caf\u{e9}`.
// Earns: write the name in the reason as it is, or as `{name:?}` writes it

use mcp_lab::prelude::*;

pub fn route(name: &str, local: &[&str], remote: &[&str]) -> Result<Value, String> {
    if local.contains(&name) {
        return Ok(json!({"to": "local", "tool": name}));
    }
    match remote.iter().find(|real| real.replace('.', "__") == name) {
        Some(real) => Ok(json!({"to": "host", "tool": real})),
        None => Err(format!("there is no tool called {}", name.escape_default())),
    }
}
