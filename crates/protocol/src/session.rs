//! One connection to the server, in one revision: requests go out, and every message is inspected.

use crate::http::{Http, VERSION_KEY};
use crate::link::{Heard, Lost, Step};
use crate::monitor::{Kind, Monitor, Request};
use crate::record::Record;
use crate::reply::told;
use crate::rules::MODERN;
use crate::run::Run;
use crate::stdio::Stdio;
use crate::{Server, response::Response};
use serde_json::{Value, json};
use std::time::{Duration, Instant};

pub const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";
pub const CLIENT_KEY: &str = "io.modelcontextprotocol/clientInfo";
pub const SUBSCRIPTION_KEY: &str = "io.modelcontextprotocol/subscriptionId";
/// For a reply that may never come, once a later request has had its own.
pub const GRACE: Duration = Duration::from_millis(150);
/// Between two writes that are meant to be read apart, so that one fault is not taken for another.
pub const APART: Duration = Duration::from_millis(10);
const STREAM_ENDS_WITHIN: Duration = Duration::from_secs(1);

pub enum Link {
    Stdio(Box<Stdio>),
    Http(Box<Http>),
}

pub struct Session<'a, 'o> {
    pub run: &'a mut Run<'o>,
    pub link: Link,
    pub monitor: Monitor,
    pub capabilities: Value,
    /// A harmless method that the server is known to answer.
    pub echo: &'static str,
    /// Whether that method has had a result, so that an error for it is a sign of something.
    pub echo_works: bool,
    started: Instant,
    has_answered: bool,
    /// What `wait` has gathered: each reply by its request's index, the last stray and the last notification.
    replies: Vec<(usize, Value)>,
    pub stray: Option<Value>,
    pub notification: Option<Value>,
}

impl<'a, 'o> Session<'a, 'o> {
    pub fn start(run: &'a mut Run<'o>, revision: &'static str) -> Step<Self> {
        run.record.revision = revision;
        let link = match &run.options.server {
            Server::Url(endpoint) => Ok(Link::Http(Box::new(Http::new(
                endpoint,
                run.time_to_work(),
            )))),
            Server::Command(words) => Stdio::start(words).map(Box::new).map(Link::Stdio),
        };
        Ok(Session {
            link: link.map_err(|lost| run.blame("opens", lost, ""))?,
            run,
            monitor: Monitor::default(),
            capabilities: Value::Null,
            echo: if revision == MODERN {
                "server/discover"
            } else {
                "ping"
            },
            echo_works: false,
            started: Instant::now(),
            has_answered: false,
            replies: Vec::new(),
            stray: None,
            notification: None,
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
        match &self.link {
            Link::Http(http) => http.response.as_ref(),
            Link::Stdio(_) => None,
        }
    }

    /// A request with a new id, and the `_meta` that its revision needs.
    pub fn request(&mut self, method: &str, mut params: Value) -> Value {
        if self.is_modern() {
            params["_meta"][VERSION_KEY] = MODERN.into();
            params["_meta"][CAPABILITIES_KEY] = json!({});
            params["_meta"][CLIENT_KEY] = client_info();
        }
        self.run.requests_made += 1;
        mcp_lab::message::request(self.run.requests_made, method, params)
    }

    pub fn echo_request(&mut self) -> Value {
        self.request(self.echo, json!({}))
    }

    /// Starts a new piece of evidence.
    pub fn begin(&mut self) {
        self.record().tidy();
        self.record().step.clear();
        self.replies.clear();
        self.monitor.has_notified = false;
        (self.stray, self.notification) = (None, None);
    }

    /// Makes a request known before it is sent, and gives its index.
    pub fn expect(&mut self, request: &Value) -> usize {
        self.monitor.requests.push(Request {
            id: request["id"].clone(),
            method: request["method"].as_str().unwrap_or_default().into(),
            token: request["params"]["_meta"]["progressToken"].clone(),
            progress: None,
            filter: request["params"]["notifications"].clone(),
            is_in_our_version: request["params"]["_meta"][VERSION_KEY] == MODERN,
            is_answered: false,
        });
        self.monitor.requests.len() - 1
    }

    /// Sends a line, or a POST whose response is the one to read from now on.
    pub fn send(&mut self, text: &str, deadline: Instant) -> Result<(), Lost> {
        let record = &mut self.run.record;
        match &mut self.link {
            Link::Stdio(stdio) => {
                record.sent("", text.as_bytes());
                stdio.write(format!("{text}\n").as_bytes(), deadline);
                Ok(())
            }
            Link::Http(http) => http.post(record, text, deadline),
        }
    }

    pub fn notify(&mut self, rule: &str, method: &str, params: Option<Value>) -> Step {
        let mut message = mcp_lab::message::notification(method);
        if let Some(params) = params {
            message["params"] = params;
        }
        self.monitor.has_notified = matches!(self.link, Link::Stdio(_));
        let sent = self.send(&message.to_string(), self.deadline());
        std::thread::sleep(APART);
        sent.map_err(|lost| self.blame(rule, lost))
    }

    /// One request and its reply, as a piece of evidence. If no reply comes, that breaks `rule`.
    pub fn ask(&mut self, rule: &str, method: &str, params: Value) -> Step<Value> {
        let request = self.request(method, params);
        self.begin();
        self.exchange(rule, &request)
    }

    /// The same, added to the present evidence. A server may take long over what it offers.
    pub fn exchange(&mut self, rule: &str, request: &Value) -> Step<Value> {
        let is_work = ["answered", "cursor-accepted"].contains(&rule)
            && request["method"]
                .as_str()
                .is_some_and(|method| method.ends_with("/list"));
        let deadline = match is_work {
            true => Instant::now() + self.run.time_to_work(),
            false => self.deadline(),
        };
        let reply = self.attempt(request, deadline);
        self.settle(rule, reply)
    }

    pub fn attempt(&mut self, request: &Value, deadline: Instant) -> Heard {
        let index = self.expect(request);
        self.send(&request.to_string(), deadline)?;
        self.wait(&[index], deadline)
    }

    /// Shows that the server still answers after whatever was just sent.
    pub fn goes_on(&mut self, rule: &str) -> Step {
        let request = self.echo_request();
        let reply = self.exchange(rule, &request)?;
        self.require_echo(rule, &reply);
        Ok(())
    }

    /// A request that differs from the usual one in a lawful way must fare no worse.
    pub fn require_echo(&mut self, rule: &str, reply: &Value) {
        if self.echo_works && reply.get("result").is_none() {
            self.record()
                .broke(rule, &format!("it gave {}", told(reply)));
        }
    }

    pub fn settle(&mut self, rule: &str, reply: Heard) -> Step<Value> {
        let reply = reply.map_err(|lost| self.blame(rule, lost))?;
        self.record().judge(rule, None);
        Ok(reply)
    }

    pub fn deadline(&self) -> Instant {
        Instant::now() + self.run.time_to_answer()
    }

    /// Reads until one of these requests has its reply.
    pub fn wait(&mut self, awaited: &[usize], mut deadline: Instant) -> Heard {
        let began = Instant::now();
        loop {
            if let Some(place) = self
                .replies
                .iter()
                .position(|(index, _)| awaited.contains(index))
            {
                if let Some(stray) = self.stray.take_if(|_| !self.monitor.has_sent_garbage) {
                    self.record().broke_by_stray("reply-id", &stray);
                }
                return Ok(self.replies.remove(place).1);
            }
            self.listen(deadline)
                .inspect_err(|_| self.run.wasted += began.elapsed())?;
            if self.stray.is_some() && !self.monitor.has_sent_garbage {
                deadline = deadline.min(Instant::now() + GRACE);
            }
        }
    }

    /// Takes in one message.
    pub fn listen(&mut self, deadline: Instant) -> Result<(), Lost> {
        let record = &mut self.run.record;
        let message = match &mut self.link {
            Link::Stdio(stdio) => stdio.next(record, deadline)?,
            Link::Http(http) => http.next(record, deadline)?,
        };
        match self.monitor.inspect(record, &message) {
            Kind::Reply(index) => {
                if !std::mem::replace(&mut self.has_answered, true) {
                    self.run.started_in(self.started.elapsed());
                }
                let is_echo = self.monitor.requests[index].method == self.echo;
                self.echo_works |= is_echo && message.get("result").is_some();
                self.finish_response(&message);
                self.replies.push((index, message));
                return Ok(());
            }
            Kind::Stray => {
                self.stray = Some(message);
                return Ok(());
            }
            Kind::Request(reply) => match &mut self.link {
                Link::Stdio(stdio) => stdio.write(&mcp_lab::message::encode(&reply), deadline),
                Link::Http(http) => drop(http.send(
                    &mut record.clone(),
                    "POST",
                    &reply.to_string(),
                    &[],
                    deadline,
                )?),
            },
            Kind::Notification => self.notification = Some(message),
            Kind::Noise => {}
        }
        record.set_aside();
        Ok(())
    }

    /// Judges the HTTP response that has brought `reply`, and whatever follows that in it.
    fn finish_response(&mut self, reply: &Value) {
        let record = &mut self.run.record;
        let Link::Http(http) = &mut self.link else {
            return;
        };
        http.judge_response(record, reply);
        // A stream that was taken up again may stay open for other messages.
        let should_end = |own: &Response| own.is_stream() && own.resumed_from.is_none();
        if !http.response.as_ref().is_some_and(should_end) || record.is_broken("stream-ends") {
            return;
        }
        let evidence = record.step.clone();
        let deadline = Instant::now() + STREAM_ENDS_WITHIN;
        let has_ended = loop {
            match http.next_in_response(record, deadline) {
                Ok(Some(message)) => _ = self.monitor.inspect(record, &message),
                ending => break ending.is_ok(),
            }
        };
        record.tidy();
        record.step = evidence;
        let detail = "the stream was still open a second later";
        record.require("stream-ends", has_ended, detail);
    }

    /// Ends the connection as a client should. A sound one has its last rules judged.
    pub fn close(mut self, is_sound: bool) -> &'a mut Run<'o> {
        self.begin();
        let deadline = Instant::now() + self.run.time_to_leave();
        match &mut self.link {
            Link::Stdio(stdio) if is_sound && !self.run.record.is_broken("shutdown") => {
                stdio.process.close_input();
                while self.listen(deadline).is_ok() {}
                if let Link::Stdio(stdio) = &mut self.link {
                    let has_ended = stdio.process.exit_status(deadline).is_some();
                    stdio.judge_leftover(&mut self.run.record);
                    self.begin();
                    self.record().require(
                        "shutdown",
                        has_ended,
                        "it went on running after its stdin closed",
                    );
                }
            }
            Link::Http(http) if http.session.is_some() && !self.run.is_down => {
                drop(http.send(&mut self.run.record, "DELETE", "", &[], deadline))
            }
            _ => {}
        }
        if is_sound {
            self.record().judge("stays-up", None);
        }
        if self.capabilities.is_object() {
            self.monitor
                .judge_session(&mut self.run.record, &self.capabilities);
        }
        drop(self.link);
        self.run
    }
}

pub fn client_info() -> Value {
    json!({"name": "mcp-lab-check", "version": env!("CARGO_PKG_VERSION")})
}

/// The `params` of `initialize`.
pub fn handshake(version: &str) -> Value {
    json!({"protocolVersion": version, "capabilities": {}, "clientInfo": client_info()})
}
