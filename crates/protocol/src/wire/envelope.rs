//! The rules of JSON-RPC. They hold for every message, whichever side sent it.

use super::RuleResult;
use serde_json::Value;

/// Why a line of stdio is not one message.
#[derive(Debug, PartialEq)]
pub enum BadLine {
    /// The line is only `{`, which is how pretty-printed JSON starts.
    OpeningBrace,
    /// The line has parts of several messages.
    SeveralMessages,
    Other,
}

/// Reads a line of stdio, which must be exactly one JSON object in UTF-8.
pub fn read_line(line: &[u8]) -> Result<Value, BadLine> {
    if let Ok(message @ Value::Object(_)) = serde_json::from_slice(line) {
        return Ok(message);
    }
    let text = String::from_utf8_lossy(line);
    if text.trim_ascii() == "{" {
        Err(BadLine::OpeningBrace)
    } else if text.matches("\"jsonrpc\"").count() > 1 {
        Err(BadLine::SeveralMessages)
    } else {
        Err(BadLine::Other)
    }
}

/// Every message has `"jsonrpc": "2.0"`.
pub fn jsonrpc(message: &Value) -> RuleResult {
    let holds = message["jsonrpc"] == "2.0";
    RuleResult::new("jsonrpc", holds, || "this message lacks it".into())
}

/// Whether a method's name is that of a notification, and not of a request.
pub fn is_notification_method(method: &str) -> bool {
    method.starts_with("notifications/")
}

/// A message that is meant as a notification has no id.
pub fn notification_no_id(notification: &Value) -> RuleResult {
    let method = notification["method"].as_str().unwrap_or_default();
    let holds = notification.get("id").is_none();
    RuleResult::new("notification-no-id", holds, || format!("{method} has one"))
}

/// A notification gets no reply. A reply that follows one, and has no id, can only be about it.
pub fn notification_silence(next_reply: &Value) -> RuleResult {
    let holds = !next_reply["id"].is_null();
    RuleResult::new("notification-silence", holds, || {
        "the server replied to one".into()
    })
}

/// Whether a request may have this id, which it may if the id is a text or a whole number.
pub fn is_valid_id(id: &Value) -> bool {
    id.is_string() || id.is_i64() || id.is_u64()
}

/// Whether a reply has both of the keys `result` and `error`, even if one of them is null.
pub fn has_result_and_error(reply: &Value) -> bool {
    reply.get("result").is_some() && reply.get("error").is_some()
}

/// A reply has a result or an error, and not both.
pub fn result_or_error(reply: &Value) -> RuleResult {
    let holds = reply.get("result").is_some() != reply.get("error").is_some();
    RuleResult::new("result-or-error", holds, || {
        let what = if has_result_and_error(reply) {
            "both"
        } else {
            "neither"
        };
        format!("this has {what}")
    })
}

/// A result is an object.
pub fn result_object(result: &Value) -> RuleResult {
    RuleResult::new("result-object", result.is_object(), || {
        format!("the result is {result}")
    })
}

/// An error has an integer code and a message.
pub fn error_shape(error: &Value) -> RuleResult {
    let holds = error["code"].is_i64() && error["message"].is_string();
    RuleResult::new("error-shape", holds, || format!("the error is {error}"))
}

/// Whether a reply keeps [`result_or_error`], and then [`result_object`] or [`error_shape`].
pub fn is_well_formed_reply(reply: &Value) -> bool {
    let body = match reply.get("result") {
        Some(result) => result_object(result),
        None => error_shape(&reply["error"]),
    };
    result_or_error(reply).holds() && body.holds()
}
