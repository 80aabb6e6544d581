use mcp_lab::prelude::*;

/// What a client does once it has read a page of tools.
#[derive(Debug)]
pub enum Next {
    Stop,
    Ask { cursor: String },
}

/// Reads the `nextCursor` of a list's result.
///
/// If that is absent or null, `Stop`. Any string is a cursor to `Ask` with, even `""`. Anything else
/// is an `Err`, in your own words.
pub fn FUNCTION(result: &Value) -> Result<Next, String> {
    // ANSWER
    match &result["nextCursor"] {
        Value::Null => Ok(Next::Stop),
        Value::String(cursor) => Ok(Next::Ask {
            cursor: cursor.clone(),
        }),
        other => Err(format!("{other} is not a cursor")),
    }
    // STARTER
    // let _ = result;
    // todo!()
    // END
}
