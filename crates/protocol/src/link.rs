//! What the two transports have in common.

use serde_json::Value;

/// Why the next message did not come.
pub enum Lost {
    Silence,
    /// The HTTP response ended with no reply in it. This says how.
    Ended(String),
    /// The server's process has ended, or has closed its output. This says how.
    Exited(String),
    /// No connection could be made to the server's address. This says why.
    Unreachable(String),
    /// The cause is on the record already, under a rule of its own.
    Explained,
    /// The server may be in the right, and this request shows nothing: our key was refused, for example.
    Unjudged(String),
    /// Nothing more can be judged, through no fault of the protocol's.
    Obstacle(String),
}

pub type Heard = Result<Value, Lost>;

/// The connection is no longer fit to judge by. Why is on the record.
pub struct Broken;
pub type Step<T = ()> = Result<T, Broken>;
