//! A server on Streamable HTTP: its headers, its session and its two kinds of response.

use crate::json;
use crate::outcome::{NoReply, Received};
use crate::record::Record;
use crate::response::Response;
use crate::wire::http::Head;
use crate::wire::request::MODERN;
use crate::wire::{challenge, headers, http as rules, input};
use mcp_lab::ipc::http::Request;
use serde_json::Value;
use std::collections::{HashSet, VecDeque};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// How long we wait before we resume a stream, unless the server has said.
const RETRY: Duration = Duration::from_millis(100);
const MAX_EVENT_IDS: usize = 10_000;
const UNENDED_EVENT: &str = "the last event has no blank line after it, so no client receives it";
/// How long a server that is crashing is given to close its port.
const TIME_TO_CRASH: Duration = Duration::from_millis(300);

#[derive(Clone)]
pub struct Endpoint {
    pub url: String,
    /// The headers that the user gave. Their values go to the server, and nowhere else.
    pub headers: Vec<(String, String)>,
    /// The kit's `http-request`.
    pub program: PathBuf,
}

/// A header to send in place of the usual one, or with `None` to leave out.
pub type HeaderEdit<'a> = (&'a str, Option<&'a str>);

pub struct Http {
    pub endpoint: Endpoint,
    pub session: Option<String>,
    /// What `initialize` agreed on.
    pub agreed: Option<&'static str>,
    /// `Mcp-Param-…` headers, for the next request.
    pub parameters: Vec<(String, String)>,
    /// The response to the last request.
    pub response: Option<Response>,
    /// The further messages of a batch.
    queued: VecDeque<Value>,
    /// How long a server may keep us polling for one reply, and when that began.
    time_to_poll: Duration,
    polling_since: Option<Instant>,
    event_ids: HashSet<String>,
}

impl Http {
    pub fn new(endpoint: &Endpoint, time_to_poll: Duration) -> Http {
        Http {
            endpoint: endpoint.clone(),
            session: None,
            agreed: None,
            parameters: Vec::new(),
            response: None,
            queued: VecDeque::new(),
            time_to_poll,
            polling_since: None,
            event_ids: HashSet::new(),
        }
    }

    /// Sends a message, whose response is the one to read from now on.
    pub fn post(
        &mut self,
        record: &mut Record,
        body: &str,
        deadline: Instant,
    ) -> Result<(), NoReply> {
        self.response = None;
        self.polling_since = None;
        self.response = Some(self.send(record, "POST", body, &[], deadline)?);
        Ok(())
    }

    /// Sends one request, with the headers that its body calls for, and reads the response's head.
    pub fn send(
        &mut self,
        record: &mut Record,
        method: &str,
        body: &str,
        edits: &[HeaderEdit],
        deadline: Instant,
    ) -> Result<Response, NoReply> {
        let mut headers = self.usual_headers(record.revision, method, body);
        headers.append(&mut self.parameters);
        let mut shown = method.to_string();
        let own = self
            .endpoint
            .headers
            .iter()
            .map(|(name, value)| (name.as_str(), Some(value.as_str())));
        for (name, value) in own.chain(edits.iter().copied()) {
            headers.retain(|(other, _)| !other.eq_ignore_ascii_case(name));
            headers.extend(value.map(|value| (name.into(), value.into())));
        }
        for (name, value) in edits {
            shown += &value.map_or(format!(", no {name}"), |value| format!(", {name}: {value}"));
        }
        record.sent(&shown, body.as_bytes());
        let request = Request {
            method: method.into(),
            url: self.endpoint.url.clone(),
            headers,
            body: body.into(),
        };
        let response = Response::to(&self.endpoint.program, &request, deadline);
        if !matches!(response, Err(NoReply::Unreachable(_))) {
            record.last_delivered = record.evidence.last().cloned();
        }
        let response = response?;
        let may_be_forbidden = method == "DELETE" || edits.iter().any(|edit| edit.0 == "Origin");
        match blocking_response(&response) {
            Some(NoReply::Unjudged(_)) if may_be_forbidden => Ok(response),
            Some(no_reply)
                if response.head.status >= 400 || edits.is_empty() && method == "POST" =>
            {
                record_refusal(record, &response.head);
                Err(no_reply)
            }
            _ => Ok(response),
        }
    }

    /// Returns the headers that a request has before the user's own are added.
    pub fn usual_headers(&self, revision: &str, method: &str, body: &str) -> Vec<(String, String)> {
        if revision == MODERN && method == "POST" {
            return headers::for_request(&body.parse().unwrap_or_default());
        }
        let accept = match method {
            "GET" => "text/event-stream",
            _ => headers::ACCEPT,
        };
        let version = self.agreed.filter(|agreed| *agreed >= "2025-06-18");
        let all = [
            ("Accept", Some(accept)),
            (
                "Content-Type",
                (method == "POST").then_some("application/json"),
            ),
            (
                "MCP-Protocol-Version",
                version.or((revision == MODERN).then_some(MODERN)),
            ),
            ("Mcp-Session-Id", self.session.as_deref()),
        ];
        all.into_iter()
            .filter_map(|(name, value)| Some((name.into(), value?.into())))
            .collect()
    }

    /// The next message in answer to the last request.
    pub fn next(&mut self, record: &mut Record, deadline: Instant) -> Received {
        loop {
            let polling_ends = self.polling_since.map(|since| since + self.time_to_poll);
            match self.next_in_response(record, polling_ends.unwrap_or(deadline)) {
                Ok(Some(message)) => return Ok(message),
                Ok(None) => self.resume(record)?,
                Err(NoReply::Silence) => return Err(self.silence(record)),
                Err(no_reply) => return Err(no_reply),
            }
        }
    }

    /// Explains a silence. A stream that stays open may have sent its reply without the blank line
    /// that ends an event.
    fn silence(&self, record: &mut Record) -> NoReply {
        match &self.response {
            Some(response) if response.events.has_unended_event() => {
                record.received(&response.head.summary(), &response.events.since_event);
                NoReply::ResponseEnded(UNENDED_EVENT.into())
            }
            _ => NoReply::Silence,
        }
    }

    /// Returns the next message of the current response, or `None` at its end.
    pub fn next_in_response(
        &mut self,
        record: &mut Record,
        deadline: Instant,
    ) -> Result<Option<Value>, NoReply> {
        while self.queued.is_empty() {
            let response = self.response.as_mut().ok_or(NoReply::Silence)?;
            let Some(event) = response.next(deadline)? else {
                return Ok(None);
            };
            record.received(&response.head.summary(), &event.data);
            // A resumed stream may start by repeating the id that it was resumed from.
            if let Some(id) = &event.id
                && event.id != response.resumed_from
                && self.session.is_some()
                && self.event_ids.len() < MAX_EVENT_IDS
            {
                let is_new = self.event_ids.insert(mcp_lab::message::excerpt(id));
                let detail = format!("an earlier event also had the id {id}");
                record.require("event-ids", is_new, &detail);
            }
            if event.is_message() {
                self.parse(record, &event.data)?;
            } else if event.data.trim_ascii().is_empty() {
                record.exclude_last_message();
            } else if let Some(line) = record.evidence.last_mut() {
                line.head += &format!(", event: {}", mcp_lab::message::excerpt(&event.kind));
            }
        }
        Ok(self.queued.pop_front())
    }

    /// Queues the messages of a body, or of an event.
    fn parse(&mut self, record: &mut Record, data: &[u8]) -> Result<(), NoReply> {
        let response = self.response.as_ref().ok_or(NoReply::Silence)?;
        let head = response.head.summary();
        let text = json::text_to_parse(data)?;
        let mut is_last = !response.head.is_stream();
        let (messages, mut fault) = match json::batch(&text) {
            Some(messages) => {
                let fault = json::batch_fault(&messages, record.revision);
                (messages, fault)
            }
            None => match text.parse() {
                Ok(message @ Value::Object(_)) => (vec![message], None),
                _ => (Vec::new(), Some(unreadable(data, response).into())),
            },
        };
        let is_success = response.head.status < 300;
        if !is_success && messages.iter().all(|own| own.get("jsonrpc").is_none()) {
            return Err(NoReply::ResponseEnded(format!(
                "the response was {head}, with no JSON-RPC error in it"
            )));
        } else if json::is_unfinished_message(data) && !self.is_up() {
            return Err(NoReply::ResponseEnded("the response broke off".into()));
        }
        if messages.is_empty()
            && let Some(invalid) = json::invalid_message(&text)?
        {
            fault = Some(invalid.detail);
            is_last |= invalid.is_reply;
        }
        record.judge("body-json", fault);
        if messages.is_empty() && is_last {
            return Err(NoReply::AlreadyRecorded);
        } else if messages.is_empty() {
            record.exclude_last_message();
            return Ok(());
        }
        let is_utf8 = str::from_utf8(data).is_ok();
        record.require("utf8-out", is_utf8, "this has bytes that are not UTF-8");
        if is_success {
            record.add(rules::content_type(&response.head));
        }
        self.queued.extend(messages);
        Ok(())
    }

    /// Resumes a stream that ended before its reply. Before 2026-07-28, a server may close a stream
    /// early as often as it likes, and the client must then ask for the rest.
    fn resume(&mut self, record: &mut Record) -> Result<(), NoReply> {
        let response = self.response.as_ref().ok_or(NoReply::Silence)?;
        let can_resume = record.revision != MODERN && response.head.is_stream();
        let id = response.events.last_id.clone().filter(|_| can_resume);
        if id.is_none() || response.events.has_unended_event() {
            record.received(&response.head.summary(), &response.events.since_event);
        }
        let Some(id) = id else {
            if response.events.has_unended_event() {
                return Err(NoReply::ResponseEnded(UNENDED_EVENT.into()));
            }
            return Err(NoReply::ResponseEnded(format!(
                "the response ({}) ended with no reply in it",
                response.head.summary()
            )));
        };
        let retry = response.events.retry.unwrap_or(RETRY);
        let deadline = *self.polling_since.get_or_insert_with(Instant::now) + self.time_to_poll;
        if retry > self.time_to_poll {
            return Err(NoReply::Unjudged(format!(
                "the server asks us to come back in {retry:?}. Give a longer --timeout"
            )));
        } else if Instant::now() + retry >= deadline {
            return Err(NoReply::Silence);
        }
        std::thread::sleep(retry);
        let edits = [("Last-Event-ID", Some(id.as_str()))];
        let mut resumed = self.send(record, "GET", "", &edits, deadline)?;
        resumed.events.retry = Some(retry);
        resumed.events.last_id = Some(id.clone());
        resumed.resumed_from = Some(id);
        self.response = Some(resumed);
        Ok(())
    }

    /// Judges the status and the headers of a response that has brought its reply.
    pub fn judge_response(&self, record: &mut Record, reply: &Value) {
        let Some(response) = &self.response else {
            return;
        };
        let status = response.head.status;
        if reply.get("result").is_some() {
            record.add(rules::RESULT.judge(status));
        } else if reply["error"]["code"] == input::MISSING_CAPABILITY {
            record.add(rules::MISSING_CAPABILITY.judge(status));
        }
        let mut accepted = rules::headers_accepted(reply);
        let request = record.last_delivered.as_ref();
        if let Some(fault) = &mut accepted.fault
            && request.is_some_and(|request| !request.text.is_ascii())
        {
            *fault += " where a header may have been in Base64";
        }
        record.add(accepted);
        if response.head.is_stream() {
            record.add(rules::stream_unbuffered(&response.head));
        }
    }

    /// Whether anything still takes connections at the address.
    pub fn is_up(&self) -> bool {
        std::thread::sleep(TIME_TO_CRASH);
        let request = Request {
            method: "OPTIONS".into(),
            url: self.endpoint.url.clone(),
            headers: Vec::new(),
            body: String::new(),
        };
        let deadline = Instant::now() + Duration::from_secs(10);
        let response = Response::to(&self.endpoint.program, &request, deadline);
        !matches!(response, Err(NoReply::Unreachable(_)))
    }
}

/// Adds a response to the evidence, with its challenges.
pub fn record_head(record: &mut Record, head: &Head, body: &[u8]) {
    let mut shown = head.summary();
    for line in challenge::lines(head) {
        shown += &format!(", WWW-Authenticate: {line}");
    }
    crate::record::shorten(&mut shown);
    record.received(&shown, body);
}

/// Keeps the first 401, to be judged with the server's metadata, and judges a 403 for a scope.
fn record_refusal(record: &mut Record, head: &Head) {
    if head.status == 401 && record.first_refusal.is_none() {
        record_head(record, head, &[]);
        record.first_refusal = Some((head.clone(), record.evidence.clone()));
    } else if head.status == 403 && scope_challenge(head).is_some() {
        record_head(record, head, &[]);
        record.add(challenge::insufficient_scope(head));
    }
}

fn scope_challenge(head: &Head) -> Option<&str> {
    challenge::lines(head).find(|line| line.contains("insufficient_scope"))
}

/// Recognises a response that is valid HTTP but keeps us from the reply, such as a redirect or a
/// 401.
fn blocking_response(response: &Response) -> Option<NoReply> {
    let status = response.head.status;
    let challenge = scope_challenge(&response.head).unwrap_or_default();
    let encoding = response
        .head
        .header("content-encoding")
        .unwrap_or("identity");
    Some(match status {
        300..=399 => NoReply::CannotContinue(format!(
            "the server redirects ({status}) to {}, and only the address that you give is contacted. Give that one, if you trust it",
            response.head.header("location").unwrap_or("no address")
        )),
        401 => NoReply::Unjudged("the server wants authorization (401). Give --header 'Authorization: Bearer TOKEN', with a token that it takes".into()),
        403 if !challenge.is_empty() => NoReply::Unjudged(format!(
            "the server wants a wider scope (403, {challenge}). Give --header a token that has it"
        )),
        403 => NoReply::Unjudged("the server forbids us (403). Check the address, and any --header".into()),
        429 => NoReply::CannotContinue("the server asks us to slow down (429). Try again later".into()),
        502..=504 => NoReply::Unjudged(format!(
            "the server, or a gateway before it, is unavailable ({status}). Look in its log, and try again"
        )),
        // `http-request` has undone gzip, and taken its header away.
        _ if !["", "identity"].contains(&encoding) => NoReply::Unjudged(format!(
            "the response has Content-Encoding: {encoding}, and we asked only for gzip. Have the server heed Accept-Encoding"
        )),
        _ => return None,
    })
}

fn unreadable(data: &[u8], response: &Response) -> &'static str {
    if data.starts_with(&[0x1f, 0x8b]) {
        "this is compressed with gzip, and no Content-Encoding header says so"
    } else if response.head.is_stream() {
        "this event is not a JSON-RPC message"
    } else {
        "this body is not a JSON-RPC message"
    }
}
