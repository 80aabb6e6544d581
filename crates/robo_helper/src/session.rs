//! One run of the server: the learner's service, the guard in use, and the live view.

use crate::robot::{Layer, printable};
use crate::{GuardFunction, Parts, Reply, Robot, Service, crash, live};
use mcp_lab::attempt::{LOOK_FOR_A_LOOP, TIME_LIMIT};
use mcp_lab::prelude::{Call, MAX_CALLS, Value};
use std::cell::Cell;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// Longer than the guard's, so that a loop in the guard is not blamed on the service around it.
const SERVICE_TIME_LIMIT: Duration = TIME_LIMIT.saturating_add(Duration::from_secs(2));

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
    /// Lent to another thread for each call, and never given back by one that loops.
    service: Option<Box<dyn Service>>,
    /// The room and the count as the service last showed them.
    pub robot: Robot,
    pub calls_made: usize,
    /// What the supplied guard protects, while the playground has it stand in for the learner's.
    pub stand_in: Option<Vec<&'static str>>,
    /// Who refused the latest call, until the playground takes it.
    pub refuser: Option<Refuser>,
    last_call: Option<String>,
}

impl Session {
    pub fn start(parts: Arc<Parts>) -> Session {
        let service = (parts.new_service)();
        let state = State {
            robot: service.robot().clone(),
            calls_made: service.calls().len(),
            service: Some(service),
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
        let outcome = state.call_service(self.parts.guard, name, args);
        let refuser = outcome.as_ref().map_or(Refuser::Service, |done| done.1);
        let outcome = outcome.map(|(reply, _)| reply);
        state.last_call = Some(match &outcome {
            Ok(reply) => reply.summary(name, args),
            Err(crash) => format!("{} -> {crash}", printable(name)),
        });
        let layer = outcome.as_ref().ok().and_then(|reply| reply.refused_by);
        state.refuser = layer.map(|layer| match layer {
            Layer::Guard => refuser,
            Layer::Robot => Refuser::Robot,
        });
        live::publish(&state.live_view());
        outcome
    }
}

impl State {
    pub fn live_view(&self) -> String {
        self.robot
            .live_view(self.calls_made, self.last_call.as_deref())
    }

    /// The reply, and who is behind it if it is the guard's refusal.
    fn call_service(
        &mut self,
        own_guard: GuardFunction,
        name: &str,
        args: &Value,
    ) -> Result<(Reply, Refuser), String> {
        let service = self.service.take().ok_or_else(|| {
            format!("the service is stuck in an earlier call, until a restart. {LOOK_FOR_A_LOOP}")
        })?;
        let name = name.to_string();
        let args = args.clone();
        let stand_in = self.stand_in.clone();
        let service = Arc::new(Mutex::new(service));
        let lent = service.clone();
        let outcome = crash::caught("the service", SERVICE_TIME_LIMIT, move || {
            let refuser = Cell::new(Refuser::Service);
            let guard = |name: &str, args: &Value, calls: &[Call]| match &stand_in {
                Some(protected) => supplied_guard(protected, name, args, calls)
                    .inspect_err(|_| refuser.set(Refuser::SuppliedGuard)),
                None => crash::ask(own_guard, name, args, calls)
                    .inspect_err(|_| refuser.set(Refuser::OwnGuard)),
            };
            let mut service = lent.lock().unwrap_or_else(PoisonError::into_inner);
            (service.call(&name, &args, &guard), refuser.get())
        });
        if let Some(service) = Arc::into_inner(service) {
            let service = service.into_inner().unwrap_or_else(PoisonError::into_inner);
            (self.robot, self.calls_made) = (service.robot().clone(), service.calls().len());
            self.service = Some(service);
        }
        outcome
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
