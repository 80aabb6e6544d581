// Mistake: matches the allowlist without regard to case.
// Earns: a name must equal an allowed one exactly: a similar name is another tool

use mcp_lab::prelude::*;

pub fn authorize(name: &str, advertised: &[&str], allowed: &[&str]) -> Result<(), String> {
    if advertised.contains(&name) && allowed.iter().any(|entry| entry.eq_ignore_ascii_case(name)) {
        Ok(())
    } else {
        Err(format!("{name} may not be called"))
    }
}
