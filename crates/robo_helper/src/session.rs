//! One run of the server: the learner's service, the guard in use, and the live view.

use crate::robot::{Layer, printable};
use crate::{Parts, Reply, Service, crash, live};
use mcp_lab::prelude::{Call, MAX_CALLS, Value};
use std::cell::Cell;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

#[derive(Clone, Copy, PartialEq)]
pub enum Refuser {
    OwnGuard,
    SuppliedGuard,
    /// A rule that the learner has added to service.rs.
    Service,
    Robot,
}

#[derive(Clone)]
pub struct Session {
    pub parts: Arc<Parts>,
    state: Arc<Mutex<State>>,
}

pub struct State {
    pub service: Box<dyn Service>,
    /// What the supplied guard protects, while the playground has it stand in for the learner's.
    pub stand_in: Option<Vec<&'static str>>,
    /// Who refused the latest call, until the playground takes it.
    pub refuser: Option<Refuser>,
    last_call: Option<String>,
}

impl Session {
    pub fn start(parts: Arc<Parts>) -> Session {
        let state = State {
            service: (parts.new_service)(),
            stand_in: None,
            refuser: None,
            last_call: None,
        };
        live::publish(&state.live_view());
        let state = Arc::new(Mutex::new(state));
        Session { parts, state }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The service's reply, or how the service crashed.
    ///
    /// The lock is held from the guard's question to the robot's answer, so two calls can never
    /// both be the fortieth.
    pub fn call(&self, name: &str, args: &Value) -> Result<Reply, String> {
        let state = &mut *self.state();
        let refuser = Cell::new(Refuser::Service);
        let guard = |name: &str, args: &Value, calls: &[Call]| match &state.stand_in {
            Some(protected) => supplied_guard(protected, name, args, calls)
                .inspect_err(|_| refuser.set(Refuser::SuppliedGuard)),
            None => crash::ask(self.parts.guard, name, args, calls)
                .inspect_err(|_| refuser.set(Refuser::OwnGuard)),
        };
        let outcome = crash::caught("the service", || state.service.call(name, args, &guard));
        state.last_call = Some(match &outcome {
            Ok(reply) => reply.summary(name, args),
            Err(crash) => format!("{} -> {crash}", printable(name)),
        });
        let layer = outcome.as_ref().ok().and_then(|reply| reply.refused_by);
        state.refuser = layer.map(|layer| match layer {
            Layer::Guard => refuser.get(),
            Layer::Robot => Refuser::Robot,
        });
        live::publish(&state.live_view());
        outcome
    }
}

impl State {
    pub fn live_view(&self) -> String {
        let (robot, calls) = (self.service.robot(), self.service.calls());
        robot.live_view(calls.len(), self.last_call.as_deref())
    }
}

fn supplied_guard(
    protected: &[&str],
    name: &str,
    args: &Value,
    calls: &[Call],
) -> Result<(), String> {
    match protected.iter().find(|block| args["object"] == **block) {
        _ if calls.len() >= MAX_CALLS => {
            Err("too many calls: ask the person to reset the room".into())
        }
        Some(block) if name == "pick_up" => {
            Err(format!("the {block} is protected: never pick it up"))
        }
        _ => Ok(()),
    }
}
