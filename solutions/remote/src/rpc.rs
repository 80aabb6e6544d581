//! The parts of MCP 2026-07-28 that are the same on every transport. The Server lesson teaches them.

use serde_json::{Value, json};

pub const REVISION: &str = "2026-07-28";
pub const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
pub const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";

/// A result, or a JSON-RPC error.
pub type Answer = Result<Value, Value>;

pub fn error(code: i64, message: &str) -> Value {
    json!({"code": code, "message": message})
}

pub fn error_with(code: i64, message: &str, data: Value) -> Value {
    json!({"code": code, "message": message, "data": data})
}

/// Makes the reply to the request that has this id.
pub fn reply(id: &Value, answer: Answer) -> Value {
    match answer {
        Ok(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
        Err(error) => json!({"jsonrpc": "2.0", "id": id, "error": error}),
    }
}

pub fn notification(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "method": method, "params": params})
}

/// Adds the fields that every final result has.
pub fn complete(mut result: Value) -> Value {
    result["resultType"] = json!("complete");
    result["_meta"]["io.modelcontextprotocol/serverInfo"] =
        json!({"name": "abacus", "version": "0.1.0"});
    result
}

/// Makes a final result that clients may keep for a minute, and share among their users.
pub fn public(mut result: Value) -> Value {
    result["ttlMs"] = json!(60_000);
    result["cacheScope"] = json!("public");
    complete(result)
}

/// Makes a tool's result from one piece of text.
pub fn text(text: impl ToString) -> Value {
    complete(json!({"content": [{"type": "text", "text": text.to_string()}]}))
}

/// Makes the result of `server/discover`.
pub fn discovery(capabilities: Value) -> Value {
    public(json!({"supportedVersions": [REVISION], "capabilities": capabilities}))
}

/// Gives -32602 unless `_meta` has a version and the client's capabilities.
pub fn require_meta(request: &Value) -> Result<(), Value> {
    let meta = &request["params"]["_meta"];
    if meta[VERSION_KEY].is_string() && meta[CAPABILITIES_KEY].is_object() {
        return Ok(());
    }
    let message = format!("in {REVISION}, _meta has protocolVersion and clientCapabilities");
    Err(error(-32602, &message))
}

/// Gives -32022 unless the version in `_meta` is ours.
pub fn require_version(request: &Value) -> Result<(), Value> {
    let requested = &request["params"]["_meta"][VERSION_KEY];
    if requested == REVISION {
        return Ok(());
    }
    let data = json!({"supported": [REVISION], "requested": requested});
    Err(error_with(-32022, "unsupported protocol version", data))
}
