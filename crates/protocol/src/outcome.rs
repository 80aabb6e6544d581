//! The ways in which waiting for a message, or running a probe, can go wrong. Both transports use
//! these.

use serde_json::Value;

/// Why the next message did not come.
pub enum NoReply {
    Silence,
    /// The HTTP response ended with no reply in it. This says how.
    ResponseEnded(String),
    /// The server's process has ended, or has closed its output. This says how.
    Exited(String),
    /// No connection could be made to the server's address. This says why.
    Unreachable(String),
    /// The cause has been recorded already, under a rule of its own.
    AlreadyRecorded,
    /// This request shows nothing about the server, which may be correct. For example, it refused
    /// our key.
    Unjudged(String),
    /// The whole run must end, for a reason that breaks no rule.
    CannotContinue(String),
}

pub type Received = Result<Value, NoReply>;

/// The connection cannot be used for any more probes. The reason has been recorded.
pub struct ConnectionUnusable;
pub type ProbeResult<T = ()> = Result<T, ConnectionUnusable>;
