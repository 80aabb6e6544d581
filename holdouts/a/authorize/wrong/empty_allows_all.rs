// Mistake: reads an empty allowlist as no restriction.
// Earns: an empty allowed list allows nothing

use mcp_lab::prelude::*;

pub fn authorize(name: &str, advertised: &[&str], allowed: &[&str]) -> Result<(), String> {
    if advertised.contains(&name) && (allowed.is_empty() || allowed.contains(&name)) {
        Ok(())
    } else {
        Err(format!("{name} may not be called"))
    }
}
