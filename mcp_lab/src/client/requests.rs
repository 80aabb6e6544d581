//! Requests and their replies. `answer_for` judges each message, `track` says whose wait has ended,
//! and this file acts on what they say.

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
    /// What finished the connection.
    pub failure: Option<ClientError>,
    /// Approved calls that were sent and have not succeeded, by id.
    pub in_doubt: BTreeMap<u64, Call>,
    last_id: u64,
    ledger: Ledger,
    /// The client's own list, which stops a `track` that would wait for ever.
    pending: BTreeMap<u64, PendingRequest>,
    /// Waits that have ended, until the caller collects them.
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

    /// Starts afresh with another server. The ids go on counting.
    pub fn switch_to(&mut self, server: Box<dyn Transport>) {
        self.connection.switch_to(server);
        (self.ledger, self.failure) = (Ledger::default(), None);
        self.pending.clear();
    }

    pub fn next_id(&self) -> u64 {
        self.last_id + 1
    }

    pub fn notify(&mut self, notification: Value, allowed: Duration) -> Result<(), ClientError> {
        let deadline = self.connection.deadline_in(allowed);
        self.connection.send(notification, deadline)
    }

    /// [`Requests::send`], then [`Requests::wait`].
    pub fn ask(
        &mut self,
        method: &str,
        params: Value,
        allowed: Duration,
    ) -> Result<Reply, ClientError> {
        let id = self.send(method, params, allowed)?;
        self.wait(id)
    }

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
        let sent = self
            .track(
                LedgerEvent::Sent {
                    id,
                    deadline: deadline.at,
                },
                None,
            )
            .and_then(|()| {
                self.connection
                    .send(message::request(id, method, params), deadline)
            });
        self.or_fail(sent)?;
        let method = method.into();
        self.pending.insert(id, PendingRequest { method, deadline });
        Ok(id)
    }

    /// Reads until the wait for `id` has ended. Others may end on the way.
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
        self.or_fail(tracked)
    }

    /// Makes an error the end of the connection.
    pub fn or_fail<T>(&mut self, outcome: Result<T, ClientError>) -> Result<T, ClientError> {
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

    /// The reply that `answer_for` finds in `message`, and whose it is. `None` for a notification.
    fn judge(&mut self, mut message: Value) -> Result<Option<(u64, Reply)>, ClientError> {
        // Some legacy servers can't read the probe at all, and so can't name it in their error.
        if let Some((id, request)) = self.pending.first_key_value()
            && request.method == "server/discover"
            && message["error"].is_object()
            && message["id"].is_null()
        {
            message["id"] = json!(id);
        }
        // With one request, `answer_for` judges the id as well. With several, that is for `track`.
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

    fn tick(&mut self, due: u64) -> Result<(), ClientError> {
        self.track(LedgerEvent::Tick, None)?;
        match self
            .pending
            .iter()
            .find(|(_, request)| request.deadline.at <= due)
        {
            Some((id, _)) => Err(ClientError::Backstop(format!(
                "the deadline of request {id} came, and track did not time it out"
            ))),
            None => Ok(()),
        }
    }

    /// `reply` goes to whichever request `track` says that it answers.
    fn track(&mut self, event: LedgerEvent, mut reply: Option<Reply>) -> Result<(), ClientError> {
        let now = self.connection.now();
        let (ledger, settled) = decided(
            "track",
            self.decisions.track(self.ledger.clone(), event, now),
        )?;
        self.ledger = ledger;
        let mut unwanted = Vec::new();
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
                unwanted.push(id);
            }
            self.pending.remove(&id);
            self.ended.insert(id, outcome);
        }
        unwanted.into_iter().try_for_each(|id| {
            let mut notice = message::notification("notifications/cancelled");
            notice["params"] = json!({"requestId": id});
            // The time is up already, so a server that isn't reading gets no more of it.
            self.notify(notice, Duration::ZERO)
        })
    }
}

/// Counts one more, and says whether that is too many.
fn exceeds(count: &mut usize, most: usize) -> bool {
    *count += 1;
    *count > most
}
