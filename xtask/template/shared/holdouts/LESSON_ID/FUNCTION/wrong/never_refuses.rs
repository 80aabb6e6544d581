// Mistake: takes a malformed cursor for the last page.
// Earns: refuse a cursor that is not a string

use mcp_lab::prelude::*;

pub enum Next {
    Stop,
    Ask { cursor: String },
}

pub fn FUNCTION(result: &Value) -> Result<Next, String> {
    let cursor = result["nextCursor"].as_str().map(String::from);
    Ok(cursor.map_or(Next::Stop, |cursor| Next::Ask { cursor }))
}
