//! The rules of the wire, each written once, for `check protocol` and for the lessons' drivers.
//!
//! Nothing in this module reads or writes. The caller sends and receives the messages, over any
//! transport, and passes them in as JSON values. A rule gives back a [`RuleResult`], which has the
//! rule's id in `rules.md` and says what was wrong, if anything was.
//!
//! | module | what it holds |
//! | --- | --- |
//! | [`request`] | the revisions, the keys of `_meta`, and the parts that requests share |
//! | [`envelope`] | the rules of JSON-RPC, which hold for the messages of both sides |
//! | [`opening`] | how a server agrees to a version, or refuses one |
//! | [`errors`] | the error code that each kind of bad request must get |
//! | [`results`] | the fields that each kind of result must have |
//! | [`shape`] | the fields of the smaller parts of a message, such as a tool or `serverInfo` |
//! | [`schema`] | whether a JSON Schema is valid, and whether a value fits one |
//! | [`input`] | a result that asks for input, and the client's retry |
//! | [`subscriptions`] | what a server sends for `subscriptions/listen` |
//! | [`http`] | the statuses and the headers of a response |
//! | [`headers`] | the headers of a request, which mirror its body |
//! | [`events`] | a reader of event streams |
//! | [`challenge`] | the `WWW-Authenticate` header of a 401 or a 403 |
//! | [`metadata`] | the two documents that lead to a token, and where they are found |
//! | [`hosts`] | lawful tools that real hosts drop |
//! | [`reply`], [`url`] | helpers that read a reply, and an address |
//!
//! # Judging one rule at a time
//!
//! A staged lesson brings its rules in one by one, so its driver calls each rule where a stage
//! needs it, and gives the learner a hint in its own words.
//!
//! ```
//! use mcp_lab_protocol::wire::errors;
//! use serde_json::json;
//!
//! let reply = json!({"jsonrpc": "2.0", "id": 1, "error": {"code": -32603, "message": "oops"}});
//! let judged = errors::UNKNOWN_METHOD.judge(&reply);
//! assert_eq!(judged.rule, "unknown-method-code");
//! assert_eq!(judged.fault.unwrap(), r#"it gave error -32603: "oops""#);
//! ```
//!
//! # Judging a whole conversation
//!
//! A [`Monitor`] applies every rule that holds whatever was asked. It remembers the requests, so
//! it also judges ids, progress and subscriptions.
//!
//! ```
//! use mcp_lab_protocol::wire::{Monitor, request::MODERN};
//! use serde_json::json;
//!
//! let mut monitor = Monitor::default();
//! monitor.expect(&json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}));
//! let reply = json!({"jsonrpc": "2.0", "id": 1, "result": {"tools": []}});
//! let inspection = monitor.inspect(&reply, MODERN);
//! let broken: Vec<_> = inspection.broken().map(|judged| judged.rule).collect();
//! assert_eq!(broken, ["result-type", "cache-hints"]);
//! ```

pub mod challenge;
pub mod envelope;
pub mod errors;
pub mod events;
pub mod headers;
pub mod hosts;
pub mod http;
pub mod input;
pub mod metadata;
mod monitor;
pub mod opening;
pub mod reply;
pub mod request;
pub mod results;
pub mod schema;
pub mod shape;
pub mod subscriptions;
mod uri;
pub mod url;

pub use monitor::{Inspection, MessageKind, Monitor, NeededCapability};

use serde_json::Value;

/// What became of one rule when it was applied to one message.
#[must_use]
#[derive(Clone, Debug, PartialEq)]
pub struct RuleResult {
    /// The rule's id in `rules.md`.
    pub rule: &'static str,
    /// What was wrong, or `None` if the rule held. The text may quote the message, so a hidden
    /// check must not show it.
    pub fault: Option<String>,
}

impl RuleResult {
    /// Calls `describe_fault` only if the rule did not hold.
    pub fn new(rule: &'static str, holds: bool, describe_fault: impl FnOnce() -> String) -> Self {
        let fault = (!holds).then(describe_fault);
        RuleResult { rule, fault }
    }

    /// For a rule that held unless there is a fault.
    pub fn of(rule: &'static str, fault: Option<String>) -> Self {
        RuleResult { rule, fault }
    }

    pub fn holds(&self) -> bool {
        self.fault.is_none()
    }
}

/// Compares two values as JSON does, where `7` and `7.0` are the same number.
pub fn is_same(one: &Value, other: &Value) -> bool {
    one == other || one.is_number() && one.as_f64() == other.as_f64()
}
