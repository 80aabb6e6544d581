//! A server may send a long list in pages. Each page but the last has a `nextCursor`.

use serde_json::Value;

pub(super) enum Page {
    Last,
    /// More pages follow, and this cursor asks for the next one.
    Continued(String),
}

impl TryFrom<&Value> for Page {
    type Error = &'static str;

    fn try_from(result: &Value) -> Result<Self, Self::Error> {
        let cursor = serde_json::from_value::<Option<String>>(result["nextCursor"].clone());
        let cursor = cursor.or(Err("nextCursor is not a string"))?;
        Ok(cursor.map_or(Page::Last, Page::Continued))
    }
}
