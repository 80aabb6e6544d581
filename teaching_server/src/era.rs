//! The protocol's two eras. A legacy conversation opens with `initialize`. A modern one has no
//! handshake, and each of its requests names its revision.

use serde_json::{Value, json};

use crate::mode::Mode;
use crate::rpc;

pub const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
pub const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";
pub const MODERN_VERSION: &str = "2026-07-28";

#[derive(Clone, Copy, PartialEq)]
pub enum Era {
    Legacy,
    Modern,
}

impl Era {
    /// The era in which the server takes this request.
    pub fn of(modes: &[Mode], method: &str, params: &Value) -> Era {
        let looks_modern =
            method == "server/discover" || params["_meta"].get(VERSION_KEY).is_some();
        let is_modern = |mode: &Mode| match mode {
            Mode::Modern | Mode::FutureVersion => true,
            Mode::BothEras => looks_modern,
            _ => false,
        };
        if modes.iter().any(is_modern) {
            Era::Modern
        } else {
            Era::Legacy
        }
    }

    /// Adds the fields that this era requires in a result.
    pub fn add_required_fields(self, mut reply: Value) -> Value {
        if let (Era::Modern, Some(result)) = (self, reply.get_mut("result")) {
            result["resultType"] = json!("complete");
            if result.get("content").is_none() {
                result["ttlMs"] = json!(0);
                result["cacheScope"] = json!("private");
            }
        }
        reply
    }
}

/// Builds a request of the modern era, with the `_meta` that it needs.
pub fn request(id: u64, method: &str, mut params: Value) -> Value {
    params["_meta"][VERSION_KEY] = json!(MODERN_VERSION);
    params["_meta"][CAPABILITIES_KEY] = json!({});
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

/// Checks the revision and the `_meta` of a modern request. Returns the error reply if one of them
/// is wrong.
pub fn version_error(modes: &[Mode], id: &Value, method: &str, params: &Value) -> Option<Value> {
    let meta = &params["_meta"];
    let supported = modern_version(modes);
    let requested = match method {
        "initialize" => params["protocolVersion"].as_str(),
        _ => meta[VERSION_KEY].as_str(),
    };
    match requested {
        Some(requested) if requested != supported => {
            let mut error =
                rpc::error(id, rpc::UNSUPPORTED_VERSION, "unsupported protocol version");
            error["error"]["data"] = json!({"requested": requested, "supported": [supported]});
            Some(error)
        }
        Some(_) if meta[CAPABILITIES_KEY].is_object() => None,
        _ => {
            let problem = format!("params._meta needs {VERSION_KEY} and {CAPABILITIES_KEY}");
            Some(rpc::error(id, rpc::INVALID_PARAMS, &problem))
        }
    }
}

/// The result of `server/discover`.
pub fn discover_result(modes: &[Mode]) -> Value {
    json!({
        "supportedVersions": [modern_version(modes)],
        "capabilities": {"tools": {}},
        "_meta": {"io.modelcontextprotocol/serverInfo": server_info()},
    })
}

/// The result of `initialize`.
pub fn initialize_result(modes: &[Mode]) -> Value {
    let old = modes.contains(&Mode::OldVersion);
    let mut capabilities = json!({"tools": {}});
    // A server must announce that it sends log notifications.
    if modes.contains(&Mode::Notify) || modes.contains(&Mode::NotifyFlood) {
        capabilities["logging"] = json!({});
    }
    json!({
        "protocolVersion": if old { "2024-11-05" } else { "2025-06-18" },
        "capabilities": capabilities,
        "serverInfo": server_info(),
    })
}

fn modern_version(modes: &[Mode]) -> &'static str {
    if modes.contains(&Mode::FutureVersion) {
        "2099-01-01"
    } else {
        MODERN_VERSION
    }
}

fn server_info() -> Value {
    json!({"name": "teaching_server", "version": env!("CARGO_PKG_VERSION")})
}
