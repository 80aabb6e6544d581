// Mistake: allows a name on which the lists agree, even one in neither.
// Earns: refuse a tool that is in neither list

use mcp_lab::prelude::*;

pub fn authorize(name: &str, advertised: &[&str], allowed: &[&str]) -> Result<(), String> {
    if advertised.contains(&name) == allowed.contains(&name) {
        Ok(())
    } else {
        Err(format!("{name} may not be called"))
    }
}
