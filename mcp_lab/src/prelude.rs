//! Everything an exercise needs: `use mcp_lab::prelude::*;`.

pub use crate::decisions::{Call, Era, Ledger, LedgerEvent, Probe, RpcError, Settled};
pub use crate::message::ReplyError;
pub use serde_json::{self, Value, json};

/// How many calls Robo-Helper's server takes before a person must reset the room.
pub const MAX_CALLS: usize = 40;

/// The objects that the robot must never pick up.
pub const PROTECTED: &[&str] = &["green block"];
