//! The revisions of MCP, and the parts that requests share.

use serde_json::{Value, json};

/// The revision that has no handshake. Each of its requests names the version in `_meta`.
pub const MODERN: &str = "2026-07-28";
/// The revisions that open with `initialize`, the newest first. A revision's name is a date, so
/// comparing two names as texts tells which is newer.
pub const LEGACY: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

pub const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
pub const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";
pub const CLIENT_INFO_KEY: &str = "io.modelcontextprotocol/clientInfo";
pub const SERVER_INFO_KEY: &str = "io.modelcontextprotocol/serverInfo";
pub const SUBSCRIPTION_KEY: &str = "io.modelcontextprotocol/subscriptionId";

/// The largest id that every server must take. JavaScript holds no larger whole number exactly.
pub const LARGEST_ID: u64 = (1 << 53) - 1;

/// Returns the legacy revision that `version` names, if it names one.
pub fn legacy_revision(version: &Value) -> Option<&'static str> {
    LEGACY.into_iter().find(|known| version == known)
}

/// Returns a method that every server of this revision has, and that changes nothing.
pub fn harmless_method(revision: &str) -> &'static str {
    if revision == MODERN {
        "server/discover"
    } else {
        "ping"
    }
}

/// Adds the `_meta` that the modern revision requires, for a client that declares no capability.
pub fn add_required_meta(params: &mut Value) {
    params["_meta"][VERSION_KEY] = MODERN.into();
    params["_meta"][CAPABILITIES_KEY] = json!({});
}

/// Takes one key out of a request's `_meta`, to see how a server does without it.
pub fn remove_meta(request: &mut Value, key: &str) {
    if let Some(meta) = request["params"]["_meta"].as_object_mut() {
        meta.remove(key);
    }
}

/// Returns the `params` of `initialize`, for a client that declares no capability.
pub fn initialize_params(version: &str, client_info: Value) -> Value {
    json!({"protocolVersion": version, "capabilities": {}, "clientInfo": client_info})
}

/// Returns the notification that cancels the request with this id.
pub fn cancellation(id: &Value) -> Value {
    json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}})
}

/// Whether a `notifications/progress` with these `params` is about this request.
pub fn is_progress_of(request: &Value, params: &Value) -> bool {
    let token = &request["params"]["_meta"]["progressToken"];
    !token.is_null() && params["progressToken"] == *token
}
