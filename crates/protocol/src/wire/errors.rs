//! The error code that each kind of bad request must get.

use super::RuleResult;
use super::reply::describe;
use serde_json::Value;

/// A rule that says which error code a certain request gets.
pub struct ErrorRule {
    /// The rule's id in `rules.md`.
    pub rule: &'static str,
    pub code: i64,
}

/// For a line that is not JSON.
pub const PARSE_ERROR: ErrorRule = rule("parse-error", -32700);
/// For JSON that is not a request.
pub const INVALID_REQUEST: ErrorRule = rule("invalid-request", -32600);
pub const UNKNOWN_METHOD: ErrorRule = rule("unknown-method-code", -32601);
/// For a `_meta` that names a version which the server does not speak.
pub const UNSUPPORTED_VERSION: ErrorRule = rule("unsupported-version", -32022);
/// For a `_meta` that lacks the version or the client's capabilities.
pub const MISSING_META: ErrorRule = rule("meta-required", -32602);
/// For a cursor that the server never gave.
pub const INVALID_CURSOR: ErrorRule = rule("cursor-invalid", -32602);
pub const UNKNOWN_TOOL: ErrorRule = rule("unknown-tool-code", -32602);
pub const UNKNOWN_RESOURCE: ErrorRule = rule("unknown-resource", -32602);
/// The legacy revisions have a code of their own for a resource that does not exist.
pub const UNKNOWN_RESOURCE_IN_LEGACY: ErrorRule = rule("unknown-resource-code", -32002);
pub const UNKNOWN_PROMPT: ErrorRule = rule("unknown-prompt", -32602);
pub const MISSING_PROMPT_ARGUMENT: ErrorRule = rule("prompt-arguments", -32602);

const fn rule(rule: &'static str, code: i64) -> ErrorRule {
    ErrorRule { rule, code }
}

impl ErrorRule {
    /// Whether the reply is an error with this rule's code.
    pub fn matches(&self, reply: &Value) -> bool {
        reply["error"]["code"] == self.code
    }

    pub fn judge(&self, reply: &Value) -> RuleResult {
        RuleResult::new(self.rule, self.matches(reply), || {
            format!("it gave {}", describe(reply))
        })
    }
}
