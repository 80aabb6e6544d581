// Mistake: never looks at what the server advertises.
// Earns: refuse a tool that the server does not advertise, even an allowed one

use mcp_lab::prelude::*;

pub fn authorize(name: &str, _advertised: &[&str], allowed: &[&str]) -> Result<(), String> {
    if allowed.contains(&name) {
        Ok(())
    } else {
        Err(format!("{name} may not be called"))
    }
}
