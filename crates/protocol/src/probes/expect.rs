//! Names and checks that several probes share.

use crate::session::Session;
use crate::wire::errors::ErrorRule;
use crate::wire::http::StatusRule;
use crate::wire::reply::result_of;
use serde_json::Value;

/// A name that no server lists.
pub const NO_SUCH_NAME: &str = "mcp_lab_no_such_name";
pub const NO_SUCH_URI: &str = "mcp-lab://no-such-resource";
/// The value for each argument that a prompt requires, unless the user gives one.
pub const MADE_UP_ARGUMENT: &str = "1";

/// Judges a reply that is meant to be an error with this code. A malformed one has its own rule.
pub fn require_code(session: &mut Session, rule: &ErrorRule, reply: &Value) {
    let is_malformed = result_of(reply).is_none() && !reply["error"]["code"].is_i64();
    if !is_malformed {
        session.record().add(rule.judge(reply));
    }
}

/// Requires this status of the last HTTP response. On stdio it does nothing.
pub fn require_status(session: &mut Session, rule: &StatusRule) {
    if let Some(status) = session.response().map(|response| response.head.status) {
        session.record().add(rule.judge(status));
    }
}
