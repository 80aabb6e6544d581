//! One connection to the server, in one revision: requests go out, and every message is inspected.

use crate::http::Http;
use crate::outcome::{NoReply, ProbeResult, Received};
use crate::record::{Line, Record};
use crate::run::Run;
use crate::stdio::Stdio;
use crate::wire::reply::describe;
use crate::wire::request::{self, CLIENT_INFO_KEY, MODERN};
use crate::wire::{MessageKind, Monitor, NeededCapability};
use crate::{Server, response::Response};
use serde_json::{Value, json};
use std::time::{Duration, Instant};

/// How long to wait for a reply that may never come, once a later request has been answered.
pub const LATE_REPLY_WAIT: Duration = Duration::from_millis(150);
/// The pause between two writes that the server should read separately. Without it, a server that
/// mishandles joined writes would be blamed under the wrong rule.
pub const PAUSE_BETWEEN_WRITES: Duration = Duration::from_millis(10);
const STREAM_ENDS_WITHIN: Duration = Duration::from_secs(1);

pub enum Transport {
    Stdio(Box<Stdio>),
    Http(Box<Http>),
}

pub struct Session<'a, 'o> {
    pub run: &'a mut Run<'o>,
    pub transport: Transport,
    pub monitor: Monitor,
    pub capabilities: Value,
    /// A harmless method that the server is known to answer.
    pub harmless_method: &'static str,
    /// Whether that method has ever had a result. Only then does an error for it show a fault.
    pub harmless_method_works: bool,
    started: Instant,
    has_answered: bool,
    /// The replies that have come and have not been taken yet, each with its request's index.
    replies: Vec<(usize, Value)>,
    pub unmatched_reply: Option<Value>,
    pub notification: Option<Value>,
    /// The capabilities that notifications have needed, each with the first such notification.
    needed_capabilities: Vec<(NeededCapability, Vec<Line>)>,
}

impl<'a, 'o> Session<'a, 'o> {
    pub fn start(run: &'a mut Run<'o>, revision: &'static str) -> ProbeResult<Self> {
        run.record.revision = revision;
        let transport = match &run.options.server {
            Server::Url(endpoint) => Ok(Transport::Http(Box::new(Http::new(
                endpoint,
                run.time_to_work(),
            )))),
            Server::Command(program) => Stdio::start(program).map(Box::new).map(Transport::Stdio),
        };
        Ok(Session {
            transport: transport.map_err(|no_reply| run.record_no_reply("opens", no_reply, ""))?,
            run,
            monitor: Monitor::default(),
            capabilities: Value::Null,
            harmless_method: request::harmless_method(revision),
            harmless_method_works: false,
            started: Instant::now(),
            has_answered: false,
            replies: Vec::new(),
            unmatched_reply: None,
            notification: None,
            needed_capabilities: Vec::new(),
        })
    }

    pub fn record(&mut self) -> &mut Record {
        &mut self.run.record
    }

    pub fn is_modern(&self) -> bool {
        self.run.record.revision == MODERN
    }

    pub fn declares(&self, capability: &str) -> bool {
        self.capabilities
            .get(capability)
            .is_some_and(|value| !value.is_null())
    }

    /// The response to the last request, if this is HTTP.
    pub fn response(&self) -> Option<&Response> {
        match &self.transport {
            Transport::Http(http) => http.response.as_ref(),
            Transport::Stdio(_) => None,
        }
    }

    /// A request with a new id, and the `_meta` that its revision needs.
    pub fn request(&mut self, method: &str, mut params: Value) -> Value {
        if self.is_modern() {
            request::add_required_meta(&mut params);
            params["_meta"][CLIENT_INFO_KEY] = client_info();
        }
        self.run.requests_made += 1;
        mcp_lab::message::request(self.run.requests_made, method, params)
    }

    pub fn harmless_request(&mut self) -> Value {
        self.request(self.harmless_method, json!({}))
    }

    /// Forgets the messages so far, so that a failure shows only those that follow.
    pub fn start_evidence(&mut self) {
        self.record().drop_excluded_message();
        self.record().evidence.clear();
        self.replies.clear();
        self.monitor.has_notified = false;
        self.unmatched_reply = None;
        self.notification = None;
    }

    /// Sends a line, or a POST whose response is the one to read from now on.
    pub fn send(&mut self, text: &str, deadline: Instant) -> Result<(), NoReply> {
        let record = &mut self.run.record;
        match &mut self.transport {
            Transport::Stdio(stdio) => {
                record.sent("", text.as_bytes());
                stdio.write(format!("{text}\n").as_bytes(), deadline);
                Ok(())
            }
            Transport::Http(http) => http.post(record, text, deadline),
        }
    }

    pub fn notify(&mut self, rule: &str, method: &str, params: Option<Value>) -> ProbeResult {
        let mut message = mcp_lab::message::notification(method);
        if let Some(params) = params {
            message["params"] = params;
        }
        self.monitor.has_notified = matches!(self.transport, Transport::Stdio(_));
        let sent = self.send(&message.to_string(), self.deadline());
        std::thread::sleep(PAUSE_BETWEEN_WRITES);
        sent.map_err(|no_reply| self.record_no_reply(rule, no_reply))
    }

    /// Starts new evidence, sends a request and returns its reply. If no reply comes, `rule` is
    /// broken.
    pub fn ask(&mut self, rule: &str, method: &str, params: Value) -> ProbeResult<Value> {
        let request = self.request(method, params);
        self.start_evidence();
        self.exchange(rule, &request)
    }

    /// Sends a request and returns its reply, and adds both to the current evidence. A list gets
    /// the longer time limit, because a server may need real work to make it.
    pub fn exchange(&mut self, rule: &str, request: &Value) -> ProbeResult<Value> {
        let is_work = ["answered", "cursor-accepted"].contains(&rule)
            && request["method"]
                .as_str()
                .is_some_and(|method| method.ends_with("/list"));
        let deadline = match is_work {
            true => Instant::now() + self.run.time_to_work(),
            false => self.deadline(),
        };
        let reply = self.attempt(request, deadline);
        self.require_reply(rule, reply)
    }

    pub fn attempt(&mut self, request: &Value, deadline: Instant) -> Received {
        let index = self.monitor.expect(request);
        self.send(&request.to_string(), deadline)?;
        self.wait(&[index], deadline)
    }

    /// Shows that the server still answers after whatever was just sent.
    pub fn require_still_answering(&mut self, rule: &str) -> ProbeResult {
        let request = self.harmless_request();
        let reply = self.exchange(rule, &request)?;
        self.require_harmless_result(rule, &reply);
        Ok(())
    }

    /// Requires a result for a harmless request that was sent in an unusual but valid way.
    pub fn require_harmless_result(&mut self, rule: &str, reply: &Value) {
        if self.harmless_method_works && reply.get("result").is_none() {
            self.record()
                .fail(rule, &format!("it gave {}", describe(reply)));
        }
    }

    pub fn require_reply(&mut self, rule: &str, reply: Received) -> ProbeResult<Value> {
        let reply = reply.map_err(|no_reply| self.record_no_reply(rule, no_reply))?;
        self.record().judge(rule, None);
        Ok(reply)
    }

    pub fn deadline(&self) -> Instant {
        Instant::now() + self.run.time_to_answer()
    }

    /// Reads until one of these requests has its reply.
    pub fn wait(&mut self, awaited: &[usize], mut deadline: Instant) -> Received {
        let began = Instant::now();
        loop {
            if let Some(place) = self
                .replies
                .iter()
                .position(|(index, _)| awaited.contains(index))
            {
                if let Some(unmatched_reply) = self
                    .unmatched_reply
                    .take_if(|_| !self.monitor.has_sent_garbage)
                {
                    self.record()
                        .fail_for_unmatched_reply("reply-id", &unmatched_reply);
                }
                return Ok(self.replies.remove(place).1);
            }
            self.listen(deadline)
                .inspect_err(|_| self.run.time_without_replies += began.elapsed())?;
            if self.unmatched_reply.is_some() && !self.monitor.has_sent_garbage {
                deadline = deadline.min(Instant::now() + LATE_REPLY_WAIT);
            }
        }
    }

    /// Receives one message, judges it, and keeps it for whoever is waiting for it.
    pub fn listen(&mut self, deadline: Instant) -> Result<(), NoReply> {
        let record = &mut self.run.record;
        let message = match &mut self.transport {
            Transport::Stdio(stdio) => stdio.next(record, deadline)?,
            Transport::Http(http) => http.next(record, deadline)?,
        };
        match self.inspect(&message) {
            MessageKind::Reply(index) => {
                if !std::mem::replace(&mut self.has_answered, true) {
                    self.run.started_in(self.started.elapsed());
                }
                let is_harmless = self.monitor.method(index) == self.harmless_method;
                self.harmless_method_works |= is_harmless && message.get("result").is_some();
                self.finish_response(&message);
                self.replies.push((index, message));
                return Ok(());
            }
            MessageKind::UnmatchedReply => {
                self.unmatched_reply = Some(message);
                return Ok(());
            }
            MessageKind::Request(reply) => match &mut self.transport {
                Transport::Stdio(stdio) => stdio.write(&mcp_lab::message::encode(&reply), deadline),
                Transport::Http(http) => drop(http.send(
                    &mut self.run.record.clone(),
                    "POST",
                    &reply.to_string(),
                    &[],
                    deadline,
                )?),
            },
            MessageKind::Notification => self.notification = Some(message),
            MessageKind::Ignored => {}
        }
        self.record().exclude_last_message();
        Ok(())
    }

    /// Gives a message to the monitor, and records what it finds.
    fn inspect(&mut self, message: &Value) -> MessageKind {
        let record = &mut self.run.record;
        let inspection = self.monitor.inspect(message, record.revision);
        for judged in inspection.results {
            record.add(judged);
        }
        if let Some(needed) = inspection.needed_capability
            && self
                .needed_capabilities
                .iter()
                .all(|(known, _)| *known != needed)
        {
            let evidence = record.evidence.last().cloned().into_iter().collect();
            self.needed_capabilities.push((needed, evidence));
        }
        inspection.kind
    }

    /// Judges the HTTP response that has brought `reply`, and whatever follows that in it.
    fn finish_response(&mut self, reply: &Value) {
        let record = &mut self.run.record;
        let Transport::Http(http) = &mut self.transport else {
            return;
        };
        http.judge_response(record, reply);
        // A stream that was resumed may stay open for other messages.
        let should_end = |own: &Response| own.head.is_stream() && own.resumed_from.is_none();
        if !http.response.as_ref().is_some_and(should_end) || record.is_broken("stream-ends") {
            return;
        }
        let evidence = record.evidence.clone();
        let deadline = Instant::now() + STREAM_ENDS_WITHIN;
        let has_ended = loop {
            let Transport::Http(http) = &mut self.transport else {
                return;
            };
            match http.next_in_response(&mut self.run.record, deadline) {
                Ok(Some(message)) => _ = self.inspect(&message),
                ending => break ending.is_ok(),
            }
        };
        let record = self.record();
        record.drop_excluded_message();
        record.evidence = evidence;
        let detail = "the stream was still open a second later";
        record.require("stream-ends", has_ended, detail);
    }

    /// Ends the connection as a client should. If it is still usable, the rules about shutting down
    /// are judged too.
    pub fn close(mut self, is_usable: bool) -> &'a mut Run<'o> {
        self.start_evidence();
        let deadline = Instant::now() + self.run.time_to_exit();
        match &mut self.transport {
            Transport::Stdio(stdio) if is_usable && !self.run.record.is_broken("shutdown") => {
                stdio.process.close_input();
                while self.listen(deadline).is_ok() {}
                if let Transport::Stdio(stdio) = &mut self.transport {
                    let has_ended = stdio.process.exit_status(deadline).is_some();
                    stdio.judge_leftover(&mut self.run.record);
                    self.start_evidence();
                    self.record().require(
                        "shutdown",
                        has_ended,
                        "it went on running after its stdin closed",
                    );
                }
            }
            Transport::Http(http) if http.session.is_some() && !self.run.is_down => {
                drop(http.send(&mut self.run.record, "DELETE", "", &[], deadline))
            }
            _ => {}
        }
        if is_usable {
            self.record().judge("stays-up", None);
        }
        if self.capabilities.is_object() {
            let record = &mut self.run.record;
            for (needed, evidence) in self.needed_capabilities {
                record.evidence = evidence;
                record.add(needed.judge(&self.capabilities));
            }
            for rule in Monitor::PROHIBITIONS {
                record.judge(rule, None);
            }
        }
        drop(self.transport);
        self.run
    }
}

fn client_info() -> Value {
    json!({"name": "mcp-lab-check", "version": env!("CARGO_PKG_VERSION")})
}

/// The `params` of `initialize`.
pub fn handshake(version: &str) -> Value {
    request::initialize_params(version, client_info())
}
