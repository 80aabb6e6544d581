// Mistake: leaves the sign to parse, which accepts a plus.
// Earns: an entry has one spelling: no sign and no needless zero in front

use mcp_lab::prelude::*;

pub fn validate_uri(uri: &str) -> Result<u64, String> {
    let digits = uri
        .strip_prefix("memory://entries/m")
        .ok_or("not an entry")?;
    if digits.len() > 1 && digits.starts_with('0') {
        return Err("a needless zero".into());
    }
    digits.parse::<u64>().map_err(|error| error.to_string())
}
