// Mistake: lets the server decide what is allowed, as the starter does.
// Earns: advertised does not mean allowed: refuse a tool that is not on the operator's list

use mcp_lab::prelude::*;

pub fn authorize(name: &str, advertised: &[&str], _allowed: &[&str]) -> Result<(), String> {
    if advertised.contains(&name) {
        Ok(())
    } else {
        Err(format!("{name} may not be called"))
    }
}
