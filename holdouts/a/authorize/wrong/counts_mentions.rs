// Mistake: counts mentions across both lists, so a repeat in one stands in for the other.
// Earns: advertised does not mean allowed: refuse a tool that is not on the operator's list

use mcp_lab::prelude::*;

pub fn authorize(name: &str, advertised: &[&str], allowed: &[&str]) -> Result<(), String> {
    if advertised
        .iter()
        .chain(allowed)
        .filter(|entry| **entry == name)
        .count()
        >= 2
    {
        Ok(())
    } else {
        Err(format!("{name} may not be called"))
    }
}
