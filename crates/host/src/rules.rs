//! The host's two decisions. In the `policy` lesson, the learner's functions make them.

use crate::policy::{Policy, Wanted};
use anyhow::Result;
use serde_json::Value;

/// A server's name, and the names of its tools or why it gave none.
pub type Listing<'a> = (&'a str, Result<Vec<String>, String>);

/// The host's decisions. An outer `Err` means that no decision was made, and the host then does
/// nothing.
pub trait Rules {
    /// The tools that a model may be shown, each named `server.tool`.
    fn visible_tools(&mut self, policy: &Policy, listings: &[Listing]) -> Result<Vec<String>> {
        let mut visible = Vec::new();
        for (server, tools) in listings {
            let tools = tools.iter().flatten();
            let allowed = tools.filter(|tool| policy.check(server, Wanted::Tool(tool)).is_ok());
            visible.extend(allowed.map(|tool| format!("{server}.{tool}")));
        }
        Ok(visible)
    }

    /// Decides whether `request` may be sent to `server`. The inner error is the reason for a
    /// refusal.
    fn permit(
        &mut self,
        policy: &Policy,
        server: &str,
        request: &Value,
    ) -> Result<Result<(), String>> {
        Ok(Wanted::by(request).and_then(|wanted| policy.check(server, wanted)))
    }
}

/// The supplied version of both functions.
pub struct Supplied;

impl Rules for Supplied {}
