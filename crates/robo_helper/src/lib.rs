//! Lesson 20's robot server, apart from the guard, the service and the tools that the learner
//! edits.
//!
//! The learner's `main.rs` fills in a [`Server`] and runs it. A tool call then takes this path:
//!
//! 1. `handler` receives it from the MCP SDK, `rmcp`.
//! 2. `session` passes it to the learner's [`Service`], one call at a time.
//! 3. The service asks the learner's guard, and then tells the [`Robot`] what to do.
//!
//! The learner's code runs through `crash`, which turns a panic or an endless loop into a message.
//! The other modules are the flags that `command` accepts: `playground`, `selftest`, `connect`, and
//! `live` for `--watch`.

mod command;
mod connect;
mod crash;
mod handler;
mod kit;
mod live;
mod playground;
pub mod robot;
mod selftest;
mod session;

use mcp_lab::prelude::{Call, Value};
use std::process::ExitCode;

pub use robot::{Reply, Robot};

/// A function that allows a call, or gives the reason for refusing it.
pub type Guard<'a> = &'a dyn Fn(&str, &Value, &[Call]) -> Result<(), String>;

type GuardFunction = fn(&str, &Value, &[Call]) -> Result<(), String>;

/// What stands between the apps and the robot. It gets one call at a time.
pub trait Service: Send {
    /// Answers one `tools/call`, whether or not `name` is in the list of tools.
    fn call(&mut self, name: &str, args: &Value, guard: Guard) -> Reply;
    /// The robot, for drawing the room.
    fn robot(&self) -> &Robot;
    /// The calls that count towards the budget.
    fn calls(&self) -> &[Call];
}

/// Something that an app can ask the server to do.
#[derive(Clone)]
pub struct Tool {
    pub name: &'static str,
    /// The model reads this to decide when to use the tool.
    pub description: &'static str,
    /// A JSON Schema: the shape of the tool's arguments.
    pub input: Value,
}

/// Something that an app can read. Reading is not a call, so the guard isn't asked.
#[derive(Clone)]
pub struct Resource {
    /// Its address, such as `robot://map`.
    pub uri: &'static str,
    pub name: &'static str,
    /// Makes the text, each time that an app asks for it.
    pub read: fn(&Robot) -> String,
}

/// The parts of a server.
pub struct Server<S> {
    pub instructions: &'static str,
    pub tools: Vec<Tool>,
    pub resources: Vec<Resource>,
    pub guard: GuardFunction,
    pub new_service: fn() -> S,
}

/// A [`Server`] without its type parameter. The rest of this crate uses only this, so it is not
/// generic, and cargo need not compile it again each time that the learner edits a file.
struct ServerParts {
    instructions: &'static str,
    tools: Vec<Tool>,
    resources: Vec<Resource>,
    guard: GuardFunction,
    new_service: Box<dyn Fn() -> Box<dyn Service> + Send + Sync>,
}

impl<S: Service + 'static> Server<S> {
    /// Does what the command line asks. With no flags, that is to serve an app on stdin and stdout.
    pub fn run(self) -> ExitCode {
        let new_service = self.new_service;
        command::run(ServerParts {
            instructions: self.instructions,
            tools: self.tools,
            resources: self.resources,
            guard: self.guard,
            new_service: Box::new(move || Box::new(new_service())),
        })
    }
}

/// Does the job of `learner_file::module!(guard)` in a `main.rs` that has its own `mod guard;`.
///
/// An earlier starter used this macro. A stretch hand-in includes its `main.rs`, so without the
/// macro such a hand-in would fail to compile when a class is graded again.
#[macro_export]
macro_rules! use_guard {
    () => {
        #[cfg(not(from_copy))]
        use guard::guard;
        #[cfg(from_copy)]
        mod __copy {
            include!(concat!(env!("OUT_DIR"), "/declare-copy.rs"));
        }
        #[cfg(from_copy)]
        use __copy::guard::*;
    };
}
