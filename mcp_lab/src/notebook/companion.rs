//! The connection to `check companion`, which grades, keeps records, and runs the learner's
//! functions.

use crate::ipc::companion::{Called, Request};
use crate::ipc::{Message, Peer};
use crate::rules::NoAnswer;
use serde_json::Value;
use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

/// The first answer may have to wait for libraries to be built.
const TIMEOUT: Duration = Duration::from_secs(600);

#[derive(Clone)]
pub(super) struct Companion(Arc<Mutex<Peer>>);

impl Companion {
    pub fn start(command: Command) -> Result<Companion, String> {
        let peer = Peer::start(command, TIMEOUT)
            .map_err(|error| format!("cannot start `check`: {error}"))?;
        Ok(Companion(Arc::new(Mutex::new(peer))))
    }

    pub fn ask<T: Message>(&self, request: Request) -> Result<T, String> {
        let mut peer = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let stopped = |why| format!("the grader has stopped, so run the first cell again. {why}");
        peer.ask(&request).map_err(stopped)?
    }

    /// Runs the learner's function on a JSON list of arguments, and shows what it printed. It
    /// returns `None` if this lesson uses the supplied version of the function.
    pub fn call(&self, function: &str, arguments: Value) -> Result<Option<Value>, NoAnswer> {
        let request = Request::Call {
            function: function.into(),
            arguments: arguments.as_array().cloned().unwrap_or_default(),
        };
        let failed = |detail| NoAnswer {
            unwritten: false,
            detail,
        };
        let returned = self
            .ask(request)
            .map_err(failed)
            .and_then(|called: Called| {
                called
                    .printed
                    .lines()
                    .for_each(|line| println!("[{function}] {line}"));
                called.returned
            });
        returned.map_err(|none| NoAnswer {
            detail: super::panel::sentence(&none.detail),
            ..none
        })
    }

    /// Adds an event to the attempt's evidence. A failure is only printed, because the cell's
    /// result is still worth showing.
    pub fn record(&self, event: Value) {
        self.tell(Request::Record(event));
    }

    /// Records that a cell made a call. `call` is the name by which a stage's `runs` in
    /// `lesson.toml` can ask for it.
    pub fn ran(&self, call: &str) {
        self.tell(Request::Ran(call.into()));
    }

    fn tell(&self, request: Request) {
        if let Err(error) = self.ask::<()>(request) {
            eprintln!("This step was not recorded: {error}");
        }
    }
}
