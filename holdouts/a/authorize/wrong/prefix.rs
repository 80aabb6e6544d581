// Mistake: lets an allowed name cover every name that starts with it.
// Earns: a name must equal an allowed one exactly: a similar name is another tool

use mcp_lab::prelude::*;

pub fn authorize(name: &str, advertised: &[&str], allowed: &[&str]) -> Result<(), String> {
    if advertised.contains(&name) && allowed.iter().any(|entry| name.starts_with(entry)) {
        Ok(())
    } else {
        Err(format!("{name} may not be called"))
    }
}
