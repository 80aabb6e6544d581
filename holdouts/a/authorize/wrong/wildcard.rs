// Mistake: invents a wildcard for the allowlist.
// Earns: a name must equal an allowed one exactly: a similar name is another tool

use mcp_lab::prelude::*;

pub fn authorize(name: &str, advertised: &[&str], allowed: &[&str]) -> Result<(), String> {
    if advertised.contains(&name) && (allowed.contains(&name) || allowed.contains(&"*")) {
        Ok(())
    } else {
        Err(format!("{name} may not be called"))
    }
}
