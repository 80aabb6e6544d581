//! JSON-RPC, from the server's side.

use serde_json::{Value, json};

pub const PARSE_ERROR: i64 = -32700;
pub const INVALID_REQUEST: i64 = -32600;
pub const METHOD_NOT_FOUND: i64 = -32601;
pub const INVALID_PARAMS: i64 = -32602;
pub const INTERNAL_ERROR: i64 = -32603;
pub const HEADER_MISMATCH: i64 = -32020;
pub const UNSUPPORTED_VERSION: i64 = -32022;

pub fn result(id: &Value, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "result": result})
}

pub fn error(id: &Value, code: i64, message: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
}

/// The reply to a `tools/call` that reached its tool.
pub fn tool_result(id: &Value, text: &str, is_error: bool) -> Value {
    result(
        id,
        json!({"content": [{"type": "text", "text": text}], "isError": is_error}),
    )
}

pub enum Incoming<'a> {
    Request {
        id: &'a Value,
        method: &'a str,
    },
    Notification {
        method: &'a str,
    },
    /// The server never answers a reply, or two peers could trade errors for ever.
    Reply,
    /// The id is null unless the message has a usable one.
    Invalid {
        id: &'a Value,
    },
}

pub fn classify(message: &Value) -> Incoming<'_> {
    let id = message.get("id");
    let usable_id = id.filter(|id| id.is_string() || id.is_i64() || id.is_u64());
    let has_outcome = message.get("result").or(message.get("error")).is_some();
    match (
        message["jsonrpc"].as_str(),
        message["method"].as_str(),
        usable_id,
    ) {
        (Some("2.0"), Some(method), Some(id)) => Incoming::Request { id, method },
        (Some("2.0"), Some(method), None) if id.is_none() => Incoming::Notification { method },
        (Some("2.0"), None, _) if has_outcome => Incoming::Reply,
        _ => Incoming::Invalid {
            id: usable_id.unwrap_or(&Value::Null),
        },
    }
}
