use mcp_lab::prelude::*;

/// Decides what `message` means to a client that is waiting for the reply to `expected_id`.
///
/// - `Ok(None)`: a notification. Keep waiting.
/// - `Ok(Some(result))`: our reply, with its result.
/// - `Err(ReplyError::Server { code, message })`: our reply, with the server's error.
/// - `Err(ReplyError::Refused(why))`: anything else.
pub fn answer_for(message: &Value, expected_id: u64) -> Result<Option<Value>, ReplyError> {
    // ANSWER
    let refuse = |why: &str| Err(ReplyError::Refused(why.to_string()));
    if message["jsonrpc"] != "2.0" {
        return refuse("not a JSON-RPC 2.0 message");
    }
    let id = message.get("id");
    let result = message.get("result");
    let error = message.get("error");
    if let Some(method) = message.get("method") {
        if method.is_string() && id.is_none() && result.is_none() && error.is_none() {
            return Ok(None);
        }
        return refuse("it has a method but is not a notification");
    }
    if id.and_then(Value::as_u64) != Some(expected_id) {
        return refuse("its id is not the one we are waiting for");
    }
    match (result, error) {
        (Some(result), None) if result.is_object() => Ok(Some(result.clone())),
        (None, Some(error)) => match (error["code"].as_i64(), error["message"].as_str()) {
            (Some(code), Some(text)) => Err(ReplyError::Server {
                code,
                message: text.to_string(),
            }),
            _ => refuse("its error needs an integer code and a string message"),
        },
        _ => refuse("a reply holds either an object result or an error"),
    }
    // STARTER
    // // Wrong on purpose: this accepts any result, without checking the message.
    // Ok(message.get("result").cloned())
    // END
}
