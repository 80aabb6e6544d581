// Style: one fallible pass over both lists, with named lifetimes.

use mcp_lab::prelude::*;

pub fn authorize<'a>(
    name: &'a str,
    advertised: &[&'a str],
    allowed: &[&'a str],
) -> Result<(), String> {
    [("Not permitted", allowed), ("Unknown tool", advertised)]
        .into_iter()
        .try_for_each(|(complaint, list)| match list.contains(&name) {
            true => Ok(()),
            false => Err(format!("{complaint}: {name:?}")),
        })
}
