// Mistake: takes a malformed cursor for the last page.
// Earns: refuse a cursor that is not a string

use mcp_lab::prelude::*;

pub fn following_page(result: &Value) -> Result<Option<String>, String> {
    Ok(result["nextCursor"].as_str().map(String::from))
}
