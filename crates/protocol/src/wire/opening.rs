//! How a server agrees to a version, or refuses one.

use super::RuleResult;
use super::errors::UNSUPPORTED_VERSION;
use super::reply::describe;
use super::request::legacy_revision;
use serde_json::Value;

/// Returns the revision that a reply to `initialize` agrees to, if that is one with a handshake.
pub fn agreed_revision(reply: &Value) -> Option<&'static str> {
    legacy_revision(&reply["result"]["protocolVersion"])
}

/// When `initialize` asks for a version that the server speaks, the reply agrees to it.
pub fn version_kept(asked: &str, reply: &Value) -> RuleResult {
    let offered = reply["result"]["protocolVersion"].as_str();
    RuleResult::new("version-kept", offered == Some(asked), || {
        let gave = offered.map_or_else(|| describe(reply), String::from);
        format!("it offers {asked} to others, and asked for that it gave {gave}")
    })
}

/// When `initialize` asks for a version that never existed, the reply does not agree to it.
pub fn version_honest(asked: &str, reply: &Value) -> RuleResult {
    let holds = reply["result"]["protocolVersion"] != asked;
    RuleResult::new("version-honest", holds, || {
        format!("it agreed to {asked}, which never existed")
    })
}

/// The error for an unsupported version lists the supported ones, and repeats the one in the request.
pub fn unsupported_version_data(asked: &str, reply: &Value) -> RuleResult {
    let data = &reply["error"]["data"];
    let holds = data["supported"].get(0).is_some() && data["requested"] == asked;
    RuleResult::new(UNSUPPORTED_VERSION.rule, holds, || {
        format!("its data must have `supported` and `requested`, and is {data}")
    })
}
