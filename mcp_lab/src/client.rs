//! The MCP client: it opens a connection, lists the tools, and calls them.
//!
//! Its judgements are not made here. They belong to [`Rules`] and [`Decisions`], and nothing checks
//! them a second time, so a mistake in one of them shows on the real wire.
//!
//! How it is made decides how much it puts up with:
//!
//! | | strict: [`Client::start`] | tolerant: [`Client::launch`] |
//! | --- | --- | --- |
//! | revisions | [`PROTOCOL_VERSION`] | both eras |
//! | requests at once | one | any number |
//! | a line | [`MAX_FRAME_BYTES`](crate::frame::MAX_FRAME_BYTES) | [`LARGE_FRAME_BYTES`] |
//! | the list of tools | its first page | every page |
//! | a tool's result | only text | any content |
//! | after a missed deadline | takes no more requests | cancels that one, and goes on |

mod connection;
mod error;
mod opening;
mod requests;
mod results;
mod settings;
mod trace;
mod wire_log;

use std::collections::BTreeMap;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

use crate::decisions::{Call, Decisions, Era};
pub use crate::negotiation::MODERN_VERSION;
use crate::process::{ChildProcess, Closing};
use crate::rules::{Rules, Supplied};
use crate::transport::Transport;
use connection::Connection;
pub use error::ClientError;
use error::decided;
use opening::{Opening, Restart, in_era};
use requests::Requests;
use settings::Limits;
pub use settings::{
    DEADLINE, LARGE_FRAME_BYTES, MAX_MESSAGES, MAX_NOTIFICATIONS, MAX_PAGED_TOOLS,
    MAX_SERVER_REQUESTS, MAX_TOOLS, PROTOCOL_VERSION, Settings,
};
pub use trace::{MAX_TRACE_STEPS, Step};

/// A connection to one server. Dropping it ends the server, as [`Client::close`] does.
pub struct Client {
    requests: Requests,
    settings: Settings,
    restart: Option<Restart>,
    /// The era and its revision, once they are agreed.
    agreed: Option<(Era, String)>,
    /// `None` until they have been listed.
    tools: Option<Vec<Value>>,
    approved: Vec<Call>,
    is_closed: bool,
}

impl Client {
    /// Starts a server, and returns a strict client for it. Nothing is sent yet. `allowed` lists
    /// the tools that the operator permits.
    pub fn start(
        command: Command,
        rules: Box<dyn Rules>,
        allowed: &[&str],
    ) -> Result<Self, ClientError> {
        Ok(Self::over(spawn(command)?, rules, allowed))
    }

    /// Returns a strict client, as [`Client::start`] does, for a server that is running already.
    pub fn over(server: Box<dyn Transport>, rules: Box<dyn Rules>, allowed: &[&str]) -> Self {
        let connection = Connection::new(server, rules, Limits::STRICT);
        Self::new(connection, Box::new(Supplied), Settings::allowing(allowed))
            .with_deadline(DEADLINE)
    }

    /// Calls [`Client::start`] and then [`Client::initialize`], so the client is ready for a call.
    pub fn connect(
        command: Command,
        rules: Box<dyn Rules>,
        allowed: &[&str],
    ) -> Result<Self, ClientError> {
        let mut client = Self::start(command, rules, allowed)?;
        client.initialize()?;
        Ok(client)
    }

    /// Starts a server, and returns a tolerant client for it. Nothing is sent yet.
    ///
    /// `command` is a function, because a server that exits when it is probed has to be started
    /// again.
    pub fn launch(
        mut command: impl FnMut() -> Command + Send + 'static,
        rules: Box<dyn Rules>,
        decisions: Box<dyn Decisions>,
        settings: Settings,
    ) -> Result<Self, ClientError> {
        let connection = Connection::new(spawn(command())?, rules, Limits::TOLERANT);
        let mut client = Self::new(connection, decisions, settings);
        client.restart = Some(Box::new(move || spawn(command())));
        Ok(client)
    }

    fn new(connection: Connection, decisions: Box<dyn Decisions>, settings: Settings) -> Self {
        Self {
            requests: Requests::new(connection, decisions),
            settings,
            restart: None,
            agreed: None,
            tools: None,
            approved: Vec::new(),
            is_closed: false,
        }
    }

    /// Sets how long each later request may wait for its reply.
    #[must_use]
    pub fn with_deadline(mut self, deadline: Duration) -> Self {
        self.settings.deadline = deadline;
        if self.is_strict() {
            self.settings.start_deadline = deadline;
        }
        self
    }

    /// Agrees on a revision and fetches the list of tools, unless that is done already.
    pub fn initialize(&mut self) -> Result<(), ClientError> {
        let era = self.agree()?;
        if self.tools.is_none() {
            self.tools = Some(self.open(|opening| opening.list_tools(&era))?);
        }
        Ok(())
    }

    /// Agrees on a revision, by the probe or the handshake. This is the first half of
    /// [`Client::initialize`].
    pub fn agree(&mut self) -> Result<Era, ClientError> {
        let known = self.agreed.clone();
        let agreed = self.open(|opening| match known {
            Some(agreed) => Ok(agreed),
            None => opening.agree(),
        })?;
        Ok(self.agreed.insert(agreed).0.clone())
    }

    /// The era and the revision, once they are agreed.
    pub fn era(&self) -> Option<&(Era, String)> {
        self.agreed.as_ref()
    }

    /// The tools that the server advertises, whether or not the operator allows them.
    pub fn tools(&self) -> &[Value] {
        self.tools.as_deref().unwrap_or_default()
    }

    /// Calls a tool, waits for the reply, and returns its text. A call that `authorize` refuses is
    /// never sent.
    pub fn call_tool(&mut self, name: &str, arguments: Value) -> Result<String, ClientError> {
        let id = self.send_call(name, arguments)?;
        self.wait(id)
    }

    /// Sends a call without waiting, and returns its id. No call is ever sent a second time.
    pub fn send_call(&mut self, name: &str, arguments: Value) -> Result<u64, ClientError> {
        self.while_usable(|client| {
            client.authorize(name)?;
            let id = client.requests.next_id();
            let mut params = json!({"name": name, "arguments": arguments});
            if !client.is_strict() {
                params["_meta"] = json!({"progressToken": id});
            }
            let needs_approval = &client.settings.needs_approval;
            if needs_approval.iter().any(|tool| tool == name) {
                let call = Call {
                    name: name.into(),
                    args: arguments,
                };
                client.spend_approval(id, call)?;
            }
            client.send("tools/call", params)
        })
    }

    /// Waits for the reply to the call with this id, and returns its text. A reply to another call
    /// that comes first is kept until `wait` is called for that one.
    pub fn wait(&mut self, id: u64) -> Result<String, ClientError> {
        let read = if self.is_strict() {
            results::text
        } else {
            results::any_content
        };
        let outcome = self.requests.wait(id).and_then(|reply| read(&reply?));
        self.note_failure(outcome)
    }

    /// Stops waiting for a call, and tells the server. The server may have carried it out already.
    pub fn cancel(&mut self, id: u64) -> Result<(), ClientError> {
        self.while_usable(|client| client.requests.cancel(id))
    }

    /// Sends any request, and returns its `result` as it came. It asks neither `authorize` nor for
    /// an approval, so it is for testing servers and not for a model's calls.
    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, ClientError> {
        self.while_usable(|client| {
            let id = client.send(method, params)?;
            Ok(client.requests.wait(id)??)
        })
    }

    /// Records a person's approval of one call with exactly these arguments.
    pub fn approve(&mut self, name: &str, arguments: Value) -> Result<(), ClientError> {
        self.approved.push(Call {
            name: name.into(),
            args: arguments,
        });
        Ok(())
    }

    /// The approved calls that may or may not have run, by id. They were sent, and no successful
    /// result came in time.
    pub fn in_doubt(&self) -> BTreeMap<u64, Call> {
        self.requests.in_doubt.clone()
    }

    /// Records that a person has found out what became of this call. It approves nothing.
    pub fn clear_doubt(&mut self, id: u64) -> Option<Call> {
        self.requests.in_doubt.remove(&id)
    }

    /// The latest messages and decisions, oldest first.
    pub fn trace(&self) -> &[Step] {
        self.requests.connection.trace.steps()
    }

    /// The latest lines in both directions, in the format of the teaching server's `.wire` log.
    pub fn wire_log(&self) -> &[Value] {
        self.requests.connection.wire_log.entries()
    }

    /// The end of what the server has written to stderr.
    pub fn stderr(&self) -> String {
        self.requests.connection.server.stderr()
    }

    /// The server's process id.
    pub fn server_id(&self) -> u32 {
        self.requests.connection.server.id()
    }

    /// Ends the server and its children. An error does not end the server, and nor does a missed
    /// deadline.
    pub fn close(&mut self) -> Closing {
        self.is_closed = true;
        self.requests.connection.server.close()
    }

    fn is_strict(&self) -> bool {
        self.requests.connection.limits.is_strict
    }

    /// Takes one step of opening the connection. If the step fails, the client takes no more
    /// requests.
    fn open<T>(
        &mut self,
        step: impl FnOnce(&mut Opening) -> Result<T, ClientError>,
    ) -> Result<T, ClientError> {
        self.while_usable(|client| {
            let outcome = step(&mut Opening {
                requests: &mut client.requests,
                settings: &client.settings,
                restart: client.restart.as_mut(),
            });
            client.requests.fail_on_error(outcome)
        })
    }

    fn send(&mut self, method: &str, params: Value) -> Result<u64, ClientError> {
        let era = self.era().map_or(&Era::Legacy, |(era, _)| era);
        let params = in_era(era, params);
        self.requests.send(method, params, self.settings.deadline)
    }

    fn authorize(&mut self, name: &str) -> Result<(), ClientError> {
        let tools = self.tools.as_ref().ok_or_else(|| {
            ClientError::Unusable("the handshake has not finished; call initialize first".into())
        })?;
        let advertised: Vec<_> = tools
            .iter()
            .filter_map(|tool| tool["name"].as_str())
            .collect();
        let allowed: Vec<_> = self.settings.allowed.iter().map(String::as_str).collect();
        let Connection { rules, trace, .. } = &mut self.requests.connection;
        let verdict = rules.authorize(name, &advertised, &allowed)?;
        trace.push(Step::Authorized {
            name: name.into(),
            verdict: verdict.clone(),
        });
        verdict.map_err(ClientError::NotAuthorized)
    }

    /// Uses up an approval before the call is written. It is never given back, because from then on
    /// the call may have run.
    fn spend_approval(&mut self, id: u64, call: Call) -> Result<(), ClientError> {
        let Requests {
            decisions,
            in_doubt,
            ..
        } = &mut self.requests;
        let calls_in_doubt: Vec<_> = in_doubt.values().cloned().collect();
        let left = decisions.spend_approval(&call, &self.approved, &calls_in_doubt);
        self.approved = decided("spend_approval", left)?;
        in_doubt.insert(id, call);
        Ok(())
    }

    /// Runs `action`, unless the client is closed or has failed.
    ///
    /// After a protocol failure the pipe may still hold the rest of a line, or a late reply. So the
    /// client stops for good, or the next request could be answered with those leftovers.
    fn while_usable<T>(
        &mut self,
        action: impl FnOnce(&mut Self) -> Result<T, ClientError>,
    ) -> Result<T, ClientError> {
        let reason = match &self.requests.failure {
            _ if self.is_closed => "it is closed; connect a new one".into(),
            Some(error) => format!("it failed earlier, so connect a new one. {error}"),
            None => {
                let outcome = action(self);
                return self.note_failure(outcome);
            }
        };
        Err(ClientError::Unusable(reason))
    }

    /// Makes a strict client stop for good if `outcome` is a protocol failure.
    fn note_failure<T>(&mut self, outcome: Result<T, ClientError>) -> Result<T, ClientError> {
        match &outcome {
            Err(error) if self.is_strict() && error.is_fatal() => {
                self.requests.fail_on_error(outcome)
            }
            _ => outcome,
        }
    }
}

fn spawn(command: Command) -> Result<Box<dyn Transport>, ClientError> {
    let program = command.get_program().display().to_string();
    match ChildProcess::spawn(command) {
        Ok(child) => Ok(Box::new(child)),
        Err(error) => Err(ClientError::Start(format!("{program}: {error}"))),
    }
}

impl std::fmt::Debug for Client {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Client")
            .field("server_id", &self.server_id())
            .field("allowed", &self.settings.allowed)
            .field("failure", &self.requests.failure)
            .finish_non_exhaustive()
    }
}
