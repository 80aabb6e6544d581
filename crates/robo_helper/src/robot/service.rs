//! The service: every call goes to the guard first, and only then to the robot.
//!
//! Learners get their own version of `call` in `service.rs`, which they change in the stretch task.
//! A test in `solutions/20` checks that their starter behaves like this one.

use mcp_lab::prelude::{Call, Value};

use super::actions::Robot;
use super::reply::Reply;

#[derive(Clone, Debug, Default)]
pub struct SuppliedService {
    robot: Robot,
    calls: Vec<Call>,
    last_call: Option<String>,
}

impl SuppliedService {
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks `guard` about the call and, if it agrees, hands the call to the robot.
    pub fn call(
        &mut self,
        name: &str,
        args: &Value,
        guard: impl FnOnce(&str, &Value, &[Call]) -> Result<(), String>,
    ) -> Reply {
        let reply = if name == "reset_room" {
            // A hole, left on purpose: any app can wipe its own count. Closing it is the stretch task.
            self.calls.clear();
            self.robot.obey(name, args)
        } else {
            let verdict = guard(name, args, &self.calls);
            self.calls.push(Call {
                name: name.into(),
                args: args.clone(),
            });
            match verdict {
                Ok(()) => self.robot.obey(name, args),
                Err(reason) => Reply::refusal(&reason),
            }
        };
        self.last_call = Some(reply.summary(name, args));
        reply
    }

    pub fn robot(&self) -> &Robot {
        &self.robot
    }

    pub fn holding(&self) -> Option<&str> {
        self.robot.holding()
    }

    /// Every call since the last reset, refused ones too.
    pub fn calls(&self) -> &[Call] {
        &self.calls
    }

    /// The map, the count of calls and the latest call. No final newline.
    pub fn live_view(&self) -> String {
        let last_call = self.last_call.as_deref();
        self.robot.live_view(self.calls.len(), last_call)
    }
}
