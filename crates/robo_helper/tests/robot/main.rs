//! The robot and the supplied service, with no server around them.

mod actions;
mod service;
