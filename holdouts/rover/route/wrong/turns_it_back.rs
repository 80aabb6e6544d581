// Mistake: turns `__` back into a dot.
// Earns: a real name can hold `__` or a second dot, so look it up: don't turn `__` back into `.`

use mcp_lab::prelude::*;

pub fn route(name: &str, local: &[&str], remote: &[&str]) -> Result<Value, String> {
    if local.contains(&name) {
        return Ok(json!({"to": "local", "tool": name}));
    }
    match remote
        .iter()
        .find(|real| **real == name.replacen("__", ".", 1))
    {
        Some(real) => Ok(json!({"to": "host", "tool": real})),
        None => Err(format!("no tool {name}")),
    }
}
