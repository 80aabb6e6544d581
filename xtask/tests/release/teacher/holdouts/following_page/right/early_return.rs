// Style: an early return, then `?`.

use mcp_lab::prelude::*;

pub fn following_page(result: &Value) -> Result<Option<String>, String> {
    if result["nextCursor"].is_null() {
        return Ok(None);
    }
    let cursor = result["nextCursor"].as_str().ok_or("bad cursor")?;
    Ok(Some(cursor.into()))
}
