use mcp_lab::prelude::*;

/// Returns the cursor to send next, or `None` if `page` is the last. `pages_read` counts `page`.
///
/// A page is the last when its `nextCursor` is absent or null. A string comes back unchanged.
/// Refuses a cursor that is not a string, and one that would take us past `max_pages`.
pub fn next_cursor(
    page: &Value,
    pages_read: usize,
    max_pages: usize,
) -> Result<Option<String>, String> {
    // ANSWER
    match &page["nextCursor"] {
        Value::Null => Ok(None),
        Value::String(_) if pages_read >= max_pages => {
            Err(format!("still no end after {max_pages} pages"))
        }
        Value::String(cursor) => Ok(Some(cursor.clone())),
        other => Err(format!("{other} is not a cursor")),
    }
    // STARTER
    // let _ = (pages_read, max_pages); // Wrong on purpose: no limit, and a wrong `match`.
    // match page["nextCursor"].as_str() {
    //     None | Some("") => Ok(None),
    //     Some(cursor) => Ok(Some(cursor.to_string())),
    // }
    // END
}
