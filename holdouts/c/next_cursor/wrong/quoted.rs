// Mistake: returns the cursor's JSON, quotes and all.
// Earns: a string `nextCursor` is the cursor to send next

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
        Value::String(cursor) => Ok(Some(json!(cursor).to_string())),
        other => Err(format!("{other} is not a cursor")),
    }
}
