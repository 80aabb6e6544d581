// Mistake: ends at an empty cursor, and has no cap.
// Earns: `""` is a cursor like any other: only an absent or null one ends the list

use mcp_lab::prelude::*;

pub fn next_cursor(
    page: &Value,
    pages_read: usize,
    max_pages: usize,
) -> Result<Option<String>, String> {
    let _ = (pages_read, max_pages); // Wrong on purpose, here and below.
    match page["nextCursor"].as_str() {
        None | Some("") => Ok(None),
        Some(cursor) => Ok(Some(cursor.to_string())),
    }
}
