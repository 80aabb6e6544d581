//! Sends requests, and matches the replies to them.
//!
//! `answer_for` judges each message that arrives, and `track` says which request's wait has ended.
//! This module acts on what they say.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Value, json};

use super::connection::{Connection, Deadline};
use super::error::{ClientError, decided};
use super::results;
use super::settings::MAX_MESSAGES;
use super::trace::Step;
use crate::decisions::{Call, Decisions, Ledger, LedgerEvent, RpcError, Settled};
use crate::message::{self, ReplyError};
use crate::transport::Transport;

/// A reply's `result` or `error`.
pub(super) type Reply = Result<Value, RpcError>;

struct PendingRequest {
    method: String,
    deadline: Deadline,
}

/// What has arrived during one wait.
#[derive(Default)]
struct Arrivals {
    messages: usize,
    notifications: usize,
    server_requests: usize,
}

pub(super) struct Requests {
    pub connection: Connection,
    pub decisions: Box<dyn Decisions>,
    /// The error that ended the connection, if one has.
    pub failure: Option<ClientError>,
    /// Approved calls that were sent and have not succeeded, by id.
    pub in_doubt: BTreeMap<u64, Call>,
    last_id: u64,
    ledger: Ledger,
    /// The client's own list of open requests, with which it stops a `track` that would wait for
    /// ever.
    pending: BTreeMap<u64, PendingRequest>,
    /// The outcome of each wait that has ended, until the caller collects it.
    ended: BTreeMap<u64, Result<Reply, ClientError>>,
}

impl Requests {
    pub fn new(connection: Connection, decisions: Box<dyn Decisions>) -> Self {
        Self {
            connection,
            decisions,
            failure: None,
            in_doubt: BTreeMap::new(),
            last_id: 0,
            ledger: Ledger::default(),
            pending: BTreeMap::new(),
            ended: BTreeMap::new(),
        }
    }

    /// Starts afresh with a server that has been started again. No id is used a second time.
    pub fn switch_to(&mut self, server: Box<dyn Transport>) {
        self.connection.switch_to(server);
        self.ledger = Ledger::default();
        self.failure = None;
        self.pending.clear();
    }

    pub fn next_id(&self) -> u64 {
        self.last_id + 1
    }

    pub fn notify(&mut self, notification: Value, allowed: Duration) -> Result<(), ClientError> {
        let deadline = self.connection.deadline_in(allowed);
        self.connection.send(notification, deadline)
    }

    /// Sends a request, and waits for its reply.
    pub fn ask(
        &mut self,
        method: &str,
        params: Value,
        allowed: Duration,
    ) -> Result<Reply, ClientError> {
        let id = self.send(method, params, allowed)?;
        self.wait(id)
    }

    /// Sends a request that may wait as long as `allowed` for its reply, and returns its id.
    pub fn send(
        &mut self,
        method: &str,
        params: Value,
        allowed: Duration,
    ) -> Result<u64, ClientError> {
        if self.connection.limits.is_strict && !self.pending.is_empty() {
            let advice = "it makes one call at a time; use Client::launch for more";
            return Err(ClientError::Unusable(advice.into()));
        }
        self.last_id += 1;
        let id = self.last_id;
        let deadline = self.connection.deadline_in(allowed);
        let event = LedgerEvent::Sent {
            id,
            deadline: deadline.at,
        };
        let request = message::request(id, method, params);
        let sent = self
            .track(event, None)
            .and_then(|()| self.connection.send(request, deadline));
        self.fail_on_error(sent)?;
        let method = method.into();
        self.pending.insert(id, PendingRequest { method, deadline });
        Ok(id)
    }

    /// Reads messages until the wait for `id` has ended. Other waits may end meanwhile.
    pub fn wait(&mut self, id: u64) -> Result<Reply, ClientError> {
        let mut arrivals = Arrivals::default();
        while self.pending.contains_key(&id) && self.failure.is_none() {
            self.failure = self.step(&mut arrivals).err();
        }
        self.ended.remove(&id).unwrap_or_else(|| {
            let unknown = || ClientError::Unusable(format!("no call with id {id} is awaited"));
            Err(self.failure.clone().unwrap_or_else(unknown))
        })
    }

    pub fn cancel(&mut self, id: u64) -> Result<(), ClientError> {
        let tracked = self.track(LedgerEvent::Cancel(id), None);
        self.fail_on_error(tracked)
    }

    /// Passes `outcome` on. If it is an error, the connection takes no more requests.
    pub fn fail_on_error<T>(&mut self, outcome: Result<T, ClientError>) -> Result<T, ClientError> {
        outcome.inspect_err(|error| self.failure = Some(error.clone()))
    }

    /// Handles one message, or the next deadline if that comes first.
    fn step(&mut self, arrivals: &mut Arrivals) -> Result<(), ClientError> {
        let limits = self.connection.limits;
        if exceeds(&mut arrivals.messages, MAX_MESSAGES) {
            let flood = format!("{MAX_MESSAGES} messages came, and none was the reply");
            return Err(ClientError::Malformed(flood));
        }
        let deadlines = self.pending.values().map(|request| request.deadline);
        let Some(due) = deadlines.min_by_key(|deadline| deadline.at) else {
            return Ok(());
        };
        let message = match self.connection.receive(due) {
            // A tolerant client carries on, since its ledger will know the late reply.
            Err(ClientError::Deadline(_)) if !limits.is_strict => return self.tick(due.at),
            other => other?,
        };
        if let Some(reply) = message::reply_to_server(&message) {
            if exceeds(&mut arrivals.server_requests, limits.server_requests) {
                return Err(ClientError::Malformed(format!(
                    "the server sent more than {} requests before its reply",
                    limits.server_requests
                )));
            }
            return self.connection.send(reply, due);
        }
        match self.judge(message)? {
            Some((id, reply)) => self.track(LedgerEvent::Reply(id), Some(reply)),
            None if exceeds(&mut arrivals.notifications, limits.notifications) => {
                Err(ClientError::TooManyNotifications)
            }
            None => Ok(()),
        }
    }

    /// Has `answer_for` judge a message. It returns the reply with the id of its request, or `None`
    /// for a notification.
    fn judge(&mut self, mut message: Value) -> Result<Option<(u64, Reply)>, ClientError> {
        // Some legacy servers can't read the probe at all, and so can't name it in their error.
        if let Some((id, request)) = self.pending.first_key_value()
            && request.method == "server/discover"
            && message["error"].is_object()
            && message["id"].is_null()
        {
            message["id"] = json!(id);
        }
        // A strict client has one open request, so `answer_for` judges the id too. A tolerant
        // client may have several, and leaves the id to `track`.
        let is_strict = self.connection.limits.is_strict;
        let claimed = message["id"].as_u64().filter(|_| !is_strict);
        let awaited = claimed.unwrap_or(self.last_id);
        let verdict = self.connection.rules.answer_for(&message, awaited)?;
        let data = message["error"]["data"].clone();
        if is_strict {
            let verdict = verdict.clone();
            self.connection.trace.push(Step::Arrived {
                message,
                awaited,
                verdict,
            });
        }
        match verdict {
            Ok(result) => Ok(result.map(|result| (awaited, Ok(result)))),
            Err(ReplyError::Refused(why)) => Err(ClientError::Refused(why)),
            Err(ReplyError::Server { code, message }) => Ok(Some((
                awaited,
                Err(RpcError {
                    code,
                    message,
                    data,
                }),
            ))),
        }
    }

    /// Tells `track` that the deadline `due` has come, and checks that it ended the wait.
    fn tick(&mut self, due: u64) -> Result<(), ClientError> {
        self.track(LedgerEvent::Tick, None)?;
        let overdue = self
            .pending
            .iter()
            .find(|(_, request)| request.deadline.at <= due);
        match overdue {
            Some((id, _)) => Err(ClientError::Backstop(format!(
                "the deadline of request {id} came, and track did not time it out"
            ))),
            None => Ok(()),
        }
    }

    /// Passes `event` to `track`, and ends each wait that it says has ended. `reply` goes to
    /// whichever request `track` says is answered, even if that is the wrong one.
    fn track(&mut self, event: LedgerEvent, mut reply: Option<Reply>) -> Result<(), ClientError> {
        let now = self.connection.now();
        let (ledger, settled) = decided(
            "track",
            self.decisions.track(self.ledger.clone(), event, now),
        )?;
        self.ledger = ledger;
        let mut to_cancel = Vec::new();
        for ending in settled {
            let (Settled::Answered(id) | Settled::TimedOut(id) | Settled::Cancelled(id)) = ending;
            let Some(request) = self.pending.get(&id) else {
                continue;
            };
            let outcome = match ending {
                Settled::TimedOut(_) => Err(ClientError::Deadline(request.deadline.allowed)),
                Settled::Cancelled(_) => Err(ClientError::Cancelled),
                Settled::Answered(_) => {
                    let Some(reply) = reply.take() else { continue };
                    // A server can fail after it has acted, and MCP has no way to say that it hasn't.
                    if reply.as_ref().is_ok_and(results::is_success) {
                        self.in_doubt.remove(&id);
                    }
                    Ok(reply)
                }
            };
            // MCP forbids cancelling `initialize`, and a legacy server expects nothing before it.
            if outcome.is_err() && request.method == "tools/call" {
                to_cancel.push(id);
            }
            self.pending.remove(&id);
            self.ended.insert(id, outcome);
        }
        to_cancel.into_iter().try_for_each(|id| {
            let mut notice = message::notification("notifications/cancelled");
            notice["params"] = json!({"requestId": id});
            // The time is up already, so a server that isn't reading gets no more of it.
            self.notify(notice, Duration::ZERO)
        })
    }
}

/// Adds one to `count`, and returns whether it is now over `most`.
fn exceeds(count: &mut usize, most: usize) -> bool {
    *count += 1;
    *count > most
}
