//! Robo-Helper without any input or output: a [`Room`], the [`Robot`] that tidies it, and the
//! [`SuppliedService`] that puts a guard in front of the robot.
//!
//! The grader compiles this folder on its own, as part of `lessons/20/server_rules.rs`. So the code
//! here must not use anything else in this crate.

mod actions;
mod reply;
mod room;
mod service;
mod text;
mod view;

pub use actions::Robot;
pub use reply::{Layer, Reply};
pub use room::{Block, Place, Position, Room};
pub use service::SuppliedService;
pub use text::{describe_call, printable};
