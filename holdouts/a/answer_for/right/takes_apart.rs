// Style: takes an owned copy apart, and matches on the pieces.

use mcp_lab::prelude::*;

use serde_json::Value::{Number, Object, String as Text};

pub fn answer_for(message: &Value, expected_id: u64) -> Result<Option<Value>, ReplyError> {
    let refusal = ReplyError::Refused(format!("cannot use {message}"));
    let Object(mut fields) = message.clone() else {
        return Err(refusal);
    };
    let [version, method, id, result, error] =
        ["jsonrpc", "method", "id", "result", "error"].map(|key| fields.remove(key));
    if version != Some(Text("2.0".into())) {
        return Err(refusal);
    }
    let ours = id.as_ref().map(|id| *id == Number(expected_id.into()));
    match (method, ours, result, error) {
        (Some(Text(_)), None, None, None) => Ok(None),
        (None, Some(true), result @ Some(Object(_)), None) => Ok(result),
        (None, Some(true), None, Some(Object(mut error))) => {
            if let Some(Text(message)) = error.remove("message")
                && let Some(code) = error.get("code").and_then(Value::as_i64)
            {
                return Err(ReplyError::Server { code, message });
            }
            Err(refusal)
        }
        _ => Err(refusal),
    }
}
