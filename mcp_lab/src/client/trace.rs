//! The client's own record of what it sent, what arrived, and what the rules decided.

use serde_json::Value;

use crate::message::ReplyError;

/// How many steps are kept. The oldest are dropped first.
pub const MAX_TRACE_STEPS: usize = 256;

/// One entry of [`Client::trace`](super::Client::trace).
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// A message that was written to the server in full.
    Sent(Value),
    /// A message that `answer_for` judged for a strict client.
    Arrived {
        /// The message as it arrived.
        message: Value,
        /// The id that the client was waiting for.
        awaited: u64,
        /// What `answer_for` returned.
        verdict: Result<Option<Value>, ReplyError>,
    },
    /// A tool that `authorize` was asked about, and its verdict.
    Authorized {
        /// The tool's name.
        name: String,
        /// What `authorize` returned.
        verdict: Result<(), String>,
    },
}

#[derive(Default)]
pub(super) struct Trace(Vec<Step>);

impl Trace {
    pub(super) fn push(&mut self, step: Step) {
        if self.0.len() == MAX_TRACE_STEPS {
            self.0.remove(0);
        }
        self.0.push(step);
    }

    pub(super) fn steps(&self) -> &[Step] {
        &self.0
    }
}
