// Mistake: stops at a page with no tools.
// Earns: a page with no tools doesn't end the list if it has a cursor

use mcp_lab::prelude::*;

pub fn next_cursor(
    page: &Value,
    pages_read: usize,
    max_pages: usize,
) -> Result<Option<String>, String> {
    match &page["nextCursor"] {
        Value::Null => Ok(None),
        _ if page["tools"] == json!([]) => Ok(None),
        Value::String(_) if pages_read >= max_pages => {
            Err(format!("still no end after {max_pages} pages"))
        }
        Value::String(cursor) => Ok(Some(cursor.clone())),
        other => Err(format!("{other} is not a cursor")),
    }
}
