// Mistake: pins only the name.
// Earns: hold back a tool whose description has changed, however little, and still show the others

use mcp_lab::prelude::*;

pub fn still_approved(approved: &[Value], listed: &[Value]) -> Vec<String> {
    let mut shown = Vec::new();
    for tool in listed {
        // Wrong on purpose: this is an allowlist, which knows only names.
        let is_approved = approved.iter().any(|old| old["name"] == tool["name"]);
        if is_approved {
            shown.push(tool["name"].as_str().unwrap_or("").to_string());
        }
    }
    shown
}
