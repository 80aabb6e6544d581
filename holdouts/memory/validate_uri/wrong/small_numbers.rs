// Mistake: parses a u32.
// Earns: return the number after memory://entries/m

use mcp_lab::prelude::*;

pub fn validate_uri(uri: &str) -> Result<u64, String> {
    let digits = uri
        .strip_prefix("memory://entries/m")
        .ok_or("not an entry")?;
    if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err("not a number".into());
    }
    if digits.len() > 1 && digits.starts_with('0') {
        return Err("a needless zero".into());
    }
    digits
        .parse::<u32>()
        .map(u64::from)
        .map_err(|error| error.to_string())
}
