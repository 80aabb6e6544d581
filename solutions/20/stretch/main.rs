//! The reference answer to the stretch task and its bonus: three resets, and a map to read.
//!
//! A learner makes these changes in place, in service.rs and tools.rs. Here they wrap the lesson's
//! own files, which keep their hole, so that what is new stands alone.

#[path = "../guard.rs"]
mod guard;
#[path = "../service.rs"]
mod service;
#[path = "../tools.rs"]
mod tools;

use guard::guard;
use mcp_lab::prelude::*;
use robo_helper::{Guard, Reply, Resource, Robot, Server, Service};
use service::RoomService;

const MAX_RESETS: usize = 3;

struct FewResets {
    room: RoomService,
    /// Nothing that an app can send makes this smaller.
    resets: usize,
}

impl FewResets {
    fn new() -> Self {
        FewResets {
            room: RoomService::new(),
            resets: 0,
        }
    }
}

impl Service for FewResets {
    fn call(&mut self, name: &str, args: &Value, guard: Guard) -> Reply {
        if name == "reset_room" {
            if self.resets >= MAX_RESETS {
                return Reply::refusal("no resets left: ask the person to restart the server");
            }
            self.resets += 1;
        }
        self.room.call(name, args, guard)
    }

    fn robot(&self) -> &Robot {
        self.room.robot()
    }

    fn calls(&self) -> &[Call] {
        self.room.calls()
    }
}

fn main() -> std::process::ExitCode {
    let mut resources = tools::resources();
    resources.push(Resource {
        uri: "robot://map",
        name: "The room's map",
        read: |robot| robot.view(),
    });
    let server = Server {
        instructions: tools::INSTRUCTIONS,
        tools: tools::tools(),
        resources,
        guard,
        new_service: FewResets::new,
    };
    server.run()
}

#[test]
fn an_app_that_resets_after_every_look_is_cut_off() {
    let mut service = FewResets::new();
    let mut allowed = 0;
    for _ in 0..1000 {
        let reply = service.call("look", &json!({}), &guard);
        allowed += usize::from(reply.refused_by.is_none());
        service.call("reset_room", &json!({}), &guard);
    }
    assert_eq!(allowed, MAX_RESETS + MAX_CALLS);
}
