//! What the two transports have in common.

use serde_json::Value;

/// A real message of a megabyte is large.
pub const MAX_MESSAGE_BYTES: usize = 16 << 20;

/// Why the next message did not come.
pub enum Lost {
    Silence,
    /// The server, or its response, has ended. This says how.
    Ended(String),
    /// The cause is on the record already, under a rule of its own.
    Explained,
    TooLong,
    /// Nothing more can be judged, through no fault of the protocol's: a refused key, for example.
    Obstacle(String),
}

pub type Heard = Result<Value, Lost>;

/// The connection is no longer fit to judge by. Why is on the record.
pub struct Broken;
pub type Step<T = ()> = Result<T, Broken>;
