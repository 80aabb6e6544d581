//! The list of tools, whole or in pages.

use serde_json::{Value, json};

use crate::mode::Mode;
use crate::tools::Tool;

/// The cursors of the pages after the first. They are odd on purpose, to catch a client that trims
/// or interprets a cursor, or takes `""` for the end of the list.
const CURSORS: [&str; 3] = ["k7/Q==", "", " 0"];

/// The result of `tools/list`, or `None` for a cursor that the server never gave.
pub fn page(modes: &[Mode], tools: &[Tool], cursor: &Value) -> Option<Value> {
    let listing = |tools: &[Tool]| tools.iter().map(Tool::listing).collect::<Vec<_>>();
    if modes.contains(&Mode::EndlessPages) {
        // Each cursor is new, so a client can't stop by noticing that one has been repeated.
        if cursor.is_null() {
            return Some(json!({"tools": listing(tools), "nextCursor": "more-1"}));
        }
        let previous: u64 = cursor.as_str()?.strip_prefix("more-")?.parse().ok()?;
        let number = previous.checked_add(1)?;
        return Some(json!({"tools": [], "nextCursor": format!("more-{number}")}));
    }
    if !modes.contains(&Mode::Paged) {
        return cursor.is_null().then(|| json!({"tools": listing(tools)}));
    }
    let mut pages: Vec<&[Tool]> = tools.chunks(1).collect();
    pages.insert(1, &[]);
    let index = match cursor {
        Value::Null => 0,
        _ => 1 + CURSORS.iter().position(|known| cursor == known)?,
    };
    let mut page = json!({"tools": listing(pages.get(index)?)});
    if index + 1 < pages.len() {
        page["nextCursor"] = json!(CURSORS[index]);
    }
    Some(page)
}
