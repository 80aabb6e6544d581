//! What the scripted servers share, whatever carries their messages.

pub mod era;
pub mod mode;
pub mod rpc;
pub mod tools;
