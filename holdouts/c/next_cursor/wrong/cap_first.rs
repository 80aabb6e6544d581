// Mistake: refuses a list that ends on its last allowed page.
// Earns: a list that ends on its last allowed page is complete: Ok(None)

use mcp_lab::prelude::*;

pub fn next_cursor(
    page: &Value,
    pages_read: usize,
    max_pages: usize,
) -> Result<Option<String>, String> {
    match &page["nextCursor"] {
        _ if pages_read >= max_pages => Err(format!("still no end after {max_pages} pages")),
        Value::Null => Ok(None),
        Value::String(cursor) => Ok(Some(cursor.clone())),
        other => Err(format!("{other} is not a cursor")),
    }
}
