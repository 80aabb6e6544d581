//! Tool calls, and a person's approvals of them.

use serde_json::Value;

/// One tool call that an app made, whether or not it was allowed.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// The tool's name.
    pub name: String,
    /// Its arguments.
    pub args: Value,
}

crate::json_struct!(Call { name, args });

/// A person's approvals. Each one allows a single call with exactly the same arguments.
pub(super) struct Approvals<'a> {
    pub unused: Vec<Call>,
    /// The approvals that were used on calls which may or may not have run.
    pub in_doubt: &'a [Call],
}

impl Approvals<'_> {
    pub(super) fn spend_on(&mut self, call: &Call) -> Result<(), &'static str> {
        if self.in_doubt.contains(call) {
            return Err("the same call may have run already. A person must find out first");
        }
        let spent = self
            .unused
            .extract_if(.., |approval| approval == call)
            .next();
        spent
            .map(drop)
            .ok_or("no unused approval has exactly these arguments")
    }
}
