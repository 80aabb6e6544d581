// Mistake: believes whatever arrives, as the starter does.
// Earns: a result with another id answers some other request, so it must be Refused

use mcp_lab::prelude::*;

pub fn answer_for(message: &Value, _expected_id: u64) -> Result<Option<Value>, ReplyError> {
    Ok(message.get("result").cloned())
}
