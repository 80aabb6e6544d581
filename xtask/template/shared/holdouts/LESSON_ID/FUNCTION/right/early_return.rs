// Style: an early return, then `?`.

use mcp_lab::prelude::*;

pub enum Next {
    Stop,
    Ask { cursor: String },
}

pub fn FUNCTION(result: &Value) -> Result<Next, String> {
    if result["nextCursor"].is_null() {
        return Ok(Next::Stop);
    }
    let cursor = result["nextCursor"].as_str().ok_or("bad cursor")?.into();
    Ok(Next::Ask { cursor })
}
