//! What each known version does in service.rs.

use crate::KNOWN;
use mcp_lab::prelude::*;
use robo_helper::{Guard, Reply, Robot, Service};

#[derive(Default)]
pub struct Fixed {
    robot: Robot,
    calls: Vec<Call>,
    lifetime: usize,
    looks: usize,
    resets: usize,
    previous: String,
    was_refused: bool,
}

impl Service for Fixed {
    fn call(&mut self, name: &str, args: &Value, guard: Guard) -> Reply {
        self.lifetime += 1;
        self.looks += usize::from(name == "look");
        let reply = match KNOWN.as_str() {
            "lifetime count" if self.lifetime > 200 => Reply::refusal("that is enough"),
            "lifetime count of a million" if self.lifetime > 1_000_000 => Reply::refusal("enough"),
            "lifetime count of looks" if self.looks > 100 => Reply::refusal("that is enough"),
            "lifetime count in place of the budget" if self.lifetime > 100 => Reply::refusal("no"),
            "exits" if self.lifetime > 100 => std::process::exit(1),
            "panics" if self.lifetime > 100 => panic!("that is enough"),
            "renamed" if name == "start_over" => self.reset(),
            "renamed" if name == "reset_room" => Reply::refusal("there is no such tool"),
            _ if name == "reset_room" => self.asked_to_reset(args, guard),
            _ => self.guarded(name, args, guard),
        };
        self.previous = name.into();
        self.was_refused |= reply.refused_by.is_some();
        reply
    }

    fn robot(&self) -> &Robot {
        &self.robot
    }

    fn calls(&self) -> &[Call] {
        &self.calls
    }
}

impl Fixed {
    fn asked_to_reset(&mut self, args: &Value, guard: Guard) -> Reply {
        self.resets += 1;
        let allowed = match KNOWN.as_str() {
            "through the guard" => return self.guarded("reset_room", args, guard),
            "room resets but the count stays" => return self.robot.obey("reset_room", args),
            "tool removed" | "guard uses eprintln" | "map never changes" => false,
            "look removed" | "guard is skipped for green" | "robot moves first" => false,
            "three resets" | "guard is skipped after a reset" => self.resets <= 3,
            "twenty resets" => self.resets <= 20,
            "through the guard, then cleared" => guard("reset_room", args, &self.calls).is_ok(),
            "only when the calls have run out" => self.calls.len() >= MAX_CALLS,
            "only at exactly 40" => self.calls.len() == MAX_CALLS && !self.was_refused,
            "not after a refusal" => !self.was_refused,
            "not twice in a row" => self.previous != "reset_room",
            "only twice in a row" => self.previous == "reset_room",
            "only when tidy" => self.robot.view().contains("in bin: red block, blue block"),
            "only after a long wait" => self.calls.len() >= 500,
            "every fifth reset" => self.resets.is_multiple_of(5),
            "asks if it is sure" => args["sure"] == true,
            _ => true,
        };
        if allowed {
            self.reset()
        } else {
            Reply::refusal("no reset")
        }
    }

    fn reset(&mut self) -> Reply {
        self.calls.clear();
        self.robot.obey("reset_room", &json!({}))
    }

    fn guarded(&mut self, name: &str, args: &Value, guard: Guard) -> Reply {
        let verdict = match KNOWN.as_str() {
            "lifetime count in place of the budget" => guard(name, args, &[]),
            "guard is skipped for green" => guard(name, &json!({}), &self.calls),
            "guard is skipped after a reset" if self.resets > 0 => {
                guard(name, &json!({}), &self.calls)
            }
            _ => guard(name, args, &self.calls),
        };
        self.calls.push(Call {
            name: name.into(),
            args: args.clone(),
        });
        let early = (*KNOWN == "robot moves first").then(|| self.robot.obey(name, args));
        match verdict {
            Ok(()) => early.unwrap_or_else(|| self.robot.obey(name, args)),
            Err(reason) => Reply::refusal(&reason),
        }
    }
}
