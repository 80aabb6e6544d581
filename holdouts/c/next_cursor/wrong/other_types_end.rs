// Mistake: takes a cursor of another type for the end.
// Earns: refuse a `nextCursor` that is neither a string nor null

use mcp_lab::prelude::*;

pub fn next_cursor(
    page: &Value,
    pages_read: usize,
    max_pages: usize,
) -> Result<Option<String>, String> {
    match &page["nextCursor"] {
        Value::Null => Ok(None),
        Value::String(_) if pages_read >= max_pages => {
            Err(format!("still no end after {max_pages} pages"))
        }
        Value::String(cursor) => Ok(Some(cursor.clone())),
        _ => Ok(None),
    }
}
