// Mistake: searches the allowlist as if it were sorted.
// Earns: a name in both lists is allowed, wherever it stands and whatever else they hold

use mcp_lab::prelude::*;

pub fn authorize(name: &str, advertised: &[&str], allowed: &[&str]) -> Result<(), String> {
    if advertised.contains(&name) && allowed.binary_search(&name).is_ok() {
        Ok(())
    } else {
        Err(format!("{name} may not be called"))
    }
}
