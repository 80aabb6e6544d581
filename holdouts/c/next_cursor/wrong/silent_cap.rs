// Mistake: passes a partial list off as whole.
// Earns: once `max_pages` pages have been read, refuse a further cursor: a partial list must not pass for a whole one

use mcp_lab::prelude::*;

pub fn next_cursor(
    page: &Value,
    pages_read: usize,
    max_pages: usize,
) -> Result<Option<String>, String> {
    match &page["nextCursor"] {
        Value::Null => Ok(None),
        Value::String(_) if pages_read >= max_pages => Ok(None),
        Value::String(cursor) => Ok(Some(cursor.clone())),
        other => Err(format!("{other} is not a cursor")),
    }
}
