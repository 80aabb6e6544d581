use mcp_lab::prelude::*;

fn next_cursor(
    page: &Value,
    pages_read: usize,
    max_pages: usize,
) -> Result<Option<String>, String> {
    let Some(cursor) = page.get("nextCursor").filter(|cursor| !cursor.is_null()) else {
        return Ok(None);
    };
    if pages_read + 1 > max_pages {
        return Err("too long".into());
    }
    Ok(Some(cursor.as_str().ok_or("not text")?.to_owned()))
}
