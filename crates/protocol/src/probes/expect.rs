//! What several probes ask for, and expect.

use crate::reply::{result_of, told};
use crate::session::Session;
use serde_json::Value;

/// A name that no server lists.
pub const NO_SUCH_NAME: &str = "mcp_lab_no_such_name";
pub const NO_SUCH_URI: &str = "mcp-lab://no-such-resource";

/// Judges a reply that is meant to be an error with this code. A malformed one has its own rule.
pub fn require_code(session: &mut Session, rule: &str, reply: &Value, code: i64) {
    let is_malformed = result_of(reply).is_none() && !reply["error"]["code"].is_i64();
    if !is_malformed {
        session.record().require(
            rule,
            reply["error"]["code"] == code,
            &format!("it gave {}", told(reply)),
        );
    }
}

/// The status of the last response.
pub fn require_status(session: &mut Session, rule: &str, wanted: u16) {
    if let Some(status) = session.response().map(|response| response.status) {
        session
            .record()
            .require(rule, status == wanted, &format!("the status was {status}"));
    }
}
