use mcp_lab::prelude::*;

pub fn next_cursor(page: &Value, read: usize, cap: usize) -> Result<Option<String>, String> {
    let cursor: Option<String> =
        serde_json::from_value(page["nextCursor"].clone()).map_err(|error| error.to_string())?;
    if cursor.is_none() || read < cap {
        Ok(cursor)
    } else {
        Err(format!("{read} pages"))
    }
}
