// Style: the intersection of two sets.

use mcp_lab::prelude::*;

use std::collections::HashSet;

pub fn authorize(name: &str, advertised: &[&str], allowed: &[&str]) -> Result<(), String> {
    let advertised: HashSet<&str> = advertised.iter().copied().collect();
    let allowed: HashSet<&str> = allowed.iter().copied().collect();
    let usable = &advertised & &allowed;
    usable
        .get(name)
        .map(drop)
        .ok_or_else(|| format!("choose from {usable:?}"))
}
