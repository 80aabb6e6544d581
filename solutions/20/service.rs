//! Every tool call from every app comes through `call`, one at a time.

use mcp_lab::prelude::*;
use robo_helper::{Guard, Reply, Robot, Service};

/// What the server remembers for as long as it runs.
pub struct RoomService {
    robot: Robot,
    calls: Vec<Call>,
}

impl RoomService {
    pub fn new() -> Self {
        RoomService {
            robot: Robot::new(),
            calls: Vec::new(),
        }
    }
}

impl Service for RoomService {
    fn call(&mut self, name: &str, args: &Value, guard: Guard) -> Reply {
        // A hole, left on purpose: any app can wipe its own count. Closing it is the stretch task.
        if name == "reset_room" {
            self.calls.clear();
            return self.robot.obey(name, args);
        }

        // The guard sees the earlier calls. Then this one joins them, allowed or not.
        let verdict = guard(name, args, &self.calls);
        self.calls.push(Call {
            name: name.to_string(),
            args: args.clone(),
        });

        match verdict {
            Ok(()) => self.robot.obey(name, args),
            Err(reason) => Reply::refusal(&reason),
        }
    }

    fn robot(&self) -> &Robot {
        &self.robot
    }

    fn calls(&self) -> &[Call] {
        &self.calls
    }
}

/// A check of your own can start as a copy of this one. Run it with `cargo test --bin robo-helper`.
#[test]
fn call_41_is_refused() {
    let mut service = RoomService::new();
    for _ in 0..MAX_CALLS {
        let reply = service.call("look", &json!({}), &crate::guard);
        assert!(reply.refused_by.is_none());
    }
    let reply = service.call("look", &json!({}), &crate::guard);
    assert!(reply.text.contains("too many calls"));
}
