//! One run of the server: the learner's service, the guard in use, and the live view.

use crate::robot::{Layer, printable};
use crate::{GuardFunction, Reply, Robot, ServerParts, Service, crash, live};
use mcp_lab::attempt::{LOOK_FOR_A_LOOP, TIME_LIMIT};
use mcp_lab::prelude::{Call, MAX_CALLS, Value};
use std::cell::Cell;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// This is longer than the guard's limit, so that a loop in the guard is not blamed on the service
/// around it.
const SERVICE_TIME_LIMIT: Duration = TIME_LIMIT.saturating_add(Duration::from_secs(2));

/// Who refused a call, in more detail than a `Reply` gives. The playground shows this.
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
    pub parts: Arc<ServerParts>,
    state: Arc<Mutex<State>>,
}

pub struct State {
    /// Each call runs the service on another thread. If a call never returns, that thread keeps the
    /// service, and this stays `None`.
    service: Option<Box<dyn Service>>,
    /// The room and the count as the service last showed them.
    pub robot: Robot,
    pub calls_made: usize,
    /// The blocks that the supplied guard protects. It is `None` when the learner's guard is in
    /// use.
    pub supplied_guard_protects: Option<Vec<&'static str>>,
    /// Who refused the latest call, until the playground takes it.
    pub refuser: Option<Refuser>,
    last_call: Option<String>,
}

impl Session {
    pub fn start(parts: Arc<ServerParts>) -> Session {
        let service = (parts.new_service)();
        let state = State {
            robot: service.robot().clone(),
            calls_made: service.calls().len(),
            service: Some(service),
            supplied_guard_protects: None,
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

    /// Passes one call to the service. Returns its reply, or a description of how it crashed.
    ///
    /// The lock is held for the whole call. Otherwise two calls that arrived together could both
    /// see 39 earlier calls, and both be allowed.
    pub fn call(&self, name: &str, args: &Value) -> Result<Reply, String> {
        let state = &mut *self.state();
        let outcome = state.call_service(self.parts.guard, name, args);
        match &outcome {
            Ok((reply, refuser)) => {
                state.last_call = Some(reply.summary(name, args));
                state.refuser = reply.refused_by.map(|layer| match layer {
                    Layer::Guard => *refuser,
                    Layer::Robot => Refuser::Robot,
                });
            }
            Err(crash) => {
                state.last_call = Some(format!("{} -> {crash}", printable(name)));
                state.refuser = None;
            }
        }
        live::publish(&state.live_view());
        outcome.map(|(reply, _)| reply)
    }
}

impl State {
    pub fn live_view(&self) -> String {
        self.robot
            .live_view(self.calls_made, self.last_call.as_deref())
    }

    /// Runs the learner's service. Returns its reply, and who to name if the server refused the
    /// call.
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
        let supplied_guard_protects = self.supplied_guard_protects.clone();
        let service = Arc::new(Mutex::new(service));
        let lent = service.clone();
        let outcome = crash::run_learner_code("the service", SERVICE_TIME_LIMIT, move || {
            let refuser = Cell::new(Refuser::Service);
            let guard = |name: &str, args: &Value, calls: &[Call]| match &supplied_guard_protects {
                Some(protected) => supplied_guard(protected, name, args, calls)
                    .inspect_err(|_| refuser.set(Refuser::SuppliedGuard)),
                None => crash::run_guard(own_guard, name, args, calls)
                    .inspect_err(|_| refuser.set(Refuser::OwnGuard)),
            };
            let mut service = lent.lock().unwrap_or_else(PoisonError::into_inner);
            (service.call(&name, &args, &guard), refuser.get())
        });
        if let Some(service) = Arc::into_inner(service) {
            let service = service.into_inner().unwrap_or_else(PoisonError::into_inner);
            self.robot = service.robot().clone();
            self.calls_made = service.calls().len();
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
