//! Helpers that read a reply.

use serde_json::Value;

/// Returns the reply's result, if it has one that is an object.
pub fn result_of(reply: &Value) -> Option<&Value> {
    reply.get("result").filter(|result| result.is_object())
}

/// Whether the reply is a tool's own report of a failure, which is a result with `isError`.
pub fn is_tool_error(reply: &Value) -> bool {
    reply["result"]["isError"] == true
}

/// Whether a result of the modern revision is final, and not a request for more input.
pub fn is_complete(result: &Value) -> bool {
    result["resultType"] == "complete"
}

/// Describes a reply in a few words, for a sentence that starts with "it gave".
pub fn describe(reply: &Value) -> String {
    let error = &reply["error"];
    match result_of(reply) {
        Some(_) if is_tool_error(reply) => "a result with isError".into(),
        Some(_) => "a result".into(),
        None => format!("error {}: {}", error["code"], error["message"]),
    }
}
