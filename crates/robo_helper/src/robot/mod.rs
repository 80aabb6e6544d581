//! Robo-Helper without any input or output: a [`Room`], the [`Robot`] that tidies it, and the
//! [`Service`] that puts a guard in front of the robot.
//!
//! Lesson 20's driver compiles this folder too, so it names nothing else in its crate.

mod actions;
mod reply;
mod room;
mod service;
mod text;
mod view;

pub use actions::Robot;
pub use reply::{Layer, Reply};
pub use room::{Block, Place, Position, Room};
pub use service::Service;
pub use text::{describe_call, printable};
