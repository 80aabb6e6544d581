use mcp_lab::prelude::*;

/// The `nextCursor` of a list's result, or `None` if that is absent or null.
///
/// Any string is a cursor, even `""`. Anything else is an `Err`, in your own words.
pub fn following_page(result: &Value) -> Result<Option<String>, String> {
    // ANSWER
    match &result["nextCursor"] {
        Value::Null => Ok(None),
        Value::String(cursor) => Ok(Some(cursor.clone())),
        other => Err(format!("{other} is not a cursor")),
    }
    // STARTER
    // todo!()
    // END
}
