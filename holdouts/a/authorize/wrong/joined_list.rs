// Mistake: searches the allowlist as one string, so part of a name matches.
// Earns: a name must equal an allowed one exactly: a similar name is another tool

use mcp_lab::prelude::*;

pub fn authorize(name: &str, advertised: &[&str], allowed: &[&str]) -> Result<(), String> {
    if advertised.contains(&name) && allowed.join(",").contains(name) {
        Ok(())
    } else {
        Err(format!("{name} may not be called"))
    }
}
