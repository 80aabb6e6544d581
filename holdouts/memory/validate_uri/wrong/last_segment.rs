// Mistake: reads the last segment, whatever leads to it.
// Earns: refuse a path that climbs out, plain or percent-encoded

use mcp_lab::prelude::*;

pub fn validate_uri(uri: &str) -> Result<u64, String> {
    let digits = uri
        .rsplit_once("/m")
        .map(|(_, digits)| digits)
        .ok_or("not an entry")?;
    if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err("not a number".into());
    }
    if digits.len() > 1 && digits.starts_with('0') {
        return Err("a needless zero".into());
    }
    digits.parse::<u64>().map_err(|error| error.to_string())
}
