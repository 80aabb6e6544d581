//! Turns a server's bytes into a message. A reply that cannot be read becomes an error, so that the
//! wait for it ends at once.

use mcp_lab::message::{excerpt, without_lone_surrogates};
use rmcp::model::{ErrorCode, ErrorData, RequestId, ServerJsonRpcMessage};
use serde_json::Value;

/// Marks an error as the host's own finding. The SDK has no other way to end a request's wait.
pub(super) const UNREADABLE: ErrorCode = ErrorCode(i32::MIN);

/// Parses JSON from a program that may have cut a text inside a character. The broken character
/// becomes U+FFFD.
pub fn parse(bytes: &[u8]) -> serde_json::Result<Value> {
    let mended = without_lone_surrogates(bytes);
    serde_json::from_str(&encoding_rs::UTF_8.decode_with_bom_removal(&mended).0)
}

/// Reads the message in a line, an HTTP body or an event. It returns `None` for text that is not
/// meant as a message, such as a line of a log.
pub fn read(bytes: &[u8], awaited: Option<&RequestId>) -> Option<ServerJsonRpcMessage> {
    let text = || String::from_utf8_lossy(bytes);
    let shown = || excerpt(text().trim());
    let mut message = match parse(bytes) {
        Ok(Value::Object(message)) => message,
        Ok(_) => return None,
        Err(error) => {
            let text = text();
            let has = |key| text.contains(&format!("\"{key}\""));
            let is_reply = (has("result") || has("error")) && (has("jsonrpc") || has("id"));
            let is_notice = has("method") && !has("id");
            let why = format!("its reply is not JSON ({error}): {}", shown());
            return (is_json_like(bytes) && is_reply && !is_notice)
                .then(|| unreadable(why, awaited.cloned()));
        }
    };
    // Some libraries write both `result` and `error`, and make one of them null.
    message.retain(|_, value| !value.is_null());
    let has = |key| message.contains_key(key);
    let is_reply = !has("method") && has("id") && (has("jsonrpc") || has("result"));
    let message = Value::Object(message);
    match serde::Deserialize::deserialize(&message) {
        Ok(message) => Some(message),
        Err(_) => is_reply.then(|| {
            let id = serde_json::from_value(message["id"].clone()).ok();
            let why = format!("its reply is not JSON-RPC 2.0: {}", shown());
            unreadable(why, id.or(awaited.cloned()))
        }),
    }
}

/// Whether the text begins as a message does. A line of a log may quote a message, but it does not
/// begin with `{`.
pub(super) fn is_json_like(bytes: &[u8]) -> bool {
    bytes.trim_ascii_start().starts_with(b"{")
}

pub(super) fn unreadable(why: String, id: Option<RequestId>) -> ServerJsonRpcMessage {
    ServerJsonRpcMessage::error(ErrorData::new(UNREADABLE, why, None), id)
}
