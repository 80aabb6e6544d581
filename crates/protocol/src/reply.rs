//! Reading a reply.

use serde_json::Value;

/// A reply's result, if it has a usable one.
pub fn result_of(reply: &Value) -> Option<&Value> {
    reply.get("result").filter(|result| result.is_object())
}

/// A reply in a few words, for a sentence that starts "it gave".
pub fn told(reply: &Value) -> String {
    match result_of(reply) {
        Some(result) if result["isError"] == true => "a result with isError".into(),
        Some(_) => "a result".into(),
        None => format!(
            "error {}: {}",
            reply["error"]["code"], reply["error"]["message"]
        ),
    }
}
