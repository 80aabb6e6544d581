// Mistake: trims the cursor.
// Earns: a cursor is opaque: return it exactly as it came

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
        Value::String(cursor) => Ok(Some(cursor.trim().into())),
        other => Err(format!("{other} is not a cursor")),
    }
}
