//! Reads a response, as plain JSON or as an event stream, and judges what every response must keep to.

use super::Verdict;
use super::server::Server;
use mcp_lab::driver::{Deadline, Failure, Line, Status, require};
use mcp_lab::prelude::Value;
use mcp_lab_protocol::wire::http::{self, Head};
use mcp_lab_protocol::wire::{envelope, errors, events, input, reply};
use std::time::Duration;
use teaching_http::connection::{Connection, Error};
use teaching_http::wire::Request;

pub const TIME_TO_ANSWER: Duration = Duration::from_secs(4);
const CODES_WITH_AN_ID: [i64; 5] = [-32601, -32602, -32020, -32021, -32022];
const MAX_LINES: usize = 7;
const MAX_SHOWN_CHARACTERS: usize = 2_000;

/// A request, and as much of its response as has been read.
#[derive(Clone, Default)]
pub struct Exchange {
    pub request: Value,
    pub head: Head,
    /// The body, unless it is an event stream.
    pub body: String,
    /// The JSON-RPC reply, or null if there is none.
    pub reply: Value,
    pub notifications: Vec<Value>,
    /// The messages that are shown with a failure.
    pub lines: Vec<Line>,
}

impl Exchange {
    pub fn failure(&self, status: Status, rule: &str, hint: &str) -> Failure {
        Failure::new(status, rule, hint).shown_by(&self.lines)
    }

    pub fn require(&self, holds: bool, rule: &str, hint: &str) -> Verdict {
        require(holds, rule, hint).map_err(|failure| failure.shown_by(&self.lines))
    }

    /// Shows an earlier exchange before this one, if this one fails.
    pub fn after(mut self, earlier: &Exchange) -> Exchange {
        self.lines.splice(..0, earlier.lines.iter().cloned());
        self
    }

    pub fn result(&self) -> &Value {
        &self.reply["result"]
    }

    /// The text of a tool's result.
    pub fn text(&self) -> &Value {
        &self.result()["content"][0]["text"]
    }

    /// Requires a result of any type.
    pub fn require_result(&self) -> Verdict {
        if errors::UNKNOWN_METHOD.matches(&self.reply) {
            let hint = "this method is not written yet";
            return Err(self.failure(Status::NotWritten, "method", hint));
        }
        self.require(
            http::RESULT.judge(self.head.status).holds(),
            "served",
            "this request is sound, so it gets the status 200 and a result. Its id may be 0 or \"\"",
        )?;
        self.require(
            http::content_type(&self.head).holds(),
            "content-type",
            "a reply comes with the Content-Type application/json, or on a text/event-stream",
        )?;
        self.require(
            reply::result_of(&self.reply).is_some(),
            "served",
            "this request is sound, so the body is a JSON-RPC reply that has its `id` and a `result`",
        )
    }

    /// Requires a final result that is not a tool's error.
    pub fn succeeded(self) -> Verdict<Exchange> {
        self.require_result()?;
        self.require(
            !input::is_required(self.result()),
            "needless-question",
            "this request has all that it needs. Only `reset` and `erase` ask, and only until they have an answer",
        )?;
        self.require(
            reply::is_complete(self.result()),
            "result-type",
            "this request gets a final result, which has \"resultType\": \"complete\"",
        )?;
        self.require(
            !reply::is_tool_error(&self.reply),
            "served",
            "this call is sound, so `isError` is false or left out",
        )?;
        Ok(self)
    }

    pub fn require_unbuffered(&self) -> Verdict {
        self.require(
            !self.head.is_stream() || http::stream_unbuffered(&self.head).holds(),
            "unbuffered",
            "a stream has the header `X-Accel-Buffering: no`, or a proxy would hold its events back",
        )
    }

    /// Whether the request got -32602, which the SDKs send with either of two statuses.
    pub fn has_invalid_params(&self) -> bool {
        self.reply["error"]["code"] == -32602 && [200, 400].contains(&self.head.status)
    }

    fn show(&mut self, server: &Server, head: &str, text: &str) {
        let text: String = text.chars().take(MAX_SHOWN_CHARACTERS).collect();
        let line = Line::between(server.name, "client", head, text);
        self.lines.push(line);
        if self.lines.len() > MAX_LINES {
            self.lines.remove(2);
        }
    }

    /// Judges one JSON-RPC message of the response, and keeps it.
    fn take(&mut self, message: &Value) -> Verdict {
        self.require(
            envelope::jsonrpc(message).holds(),
            "jsonrpc",
            "every message is a JSON object that has \"jsonrpc\": \"2.0\"",
        )?;
        if message.get("method").is_some() {
            self.notifications.push(message.clone());
            return self.require(
                envelope::notification_no_id(message).holds() && self.head.is_stream(),
                "no-id",
                "a reply has no method. A notification has no id, and is sent only on a stream",
            );
        }
        self.require(
            envelope::is_well_formed_reply(message),
            "reply",
            "a reply has a `result`, which is an object, or else an `error` with a `code` and a `message`",
        )?;
        // Another error may be for a request that was turned away before its id had been read.
        let code = message["error"]["code"].as_i64();
        let is_read = self.request.get("id").is_some()
            && code.is_none_or(|code| CODES_WITH_AN_ID.contains(&code));
        let has_id = message["id"] == self.request["id"];
        self.require(
            (has_id || !is_read) && self.reply.is_null(),
            "id",
            "a request gets one reply, which has its very id, of the same type. That holds for an error too, and for the ids 0 and \"\"",
        )?;
        self.reply = message.clone();
        Ok(())
    }
}

/// What came next on a stream.
#[derive(PartialEq)]
pub enum Next {
    Message(Value),
    /// The time ran out.
    Silence,
    End,
}

/// A response that is being read. Dropping it closes its connection.
pub struct Stream<'a> {
    pub exchange: Exchange,
    server: &'a Server,
    connection: Connection,
    events: events::Reader,
    /// The latest bytes of the stream, to show if they make no whole event.
    last_piece: Vec<u8>,
    has_ended: bool,
    /// Any other path speaks no JSON-RPC, whatever its body looks like.
    is_from_endpoint: bool,
}

impl<'a> Stream<'a> {
    pub fn open(server: &'a Server, request: &Request, shown: Line) -> Verdict<Stream<'a>> {
        let exchange = Exchange {
            request: request.value(),
            lines: vec![shown],
            ..Exchange::default()
        };
        let mut deadline = server.listening.program.deadline(TIME_TO_ANSWER);
        let connection = Connection::open(server.port(), &mut deadline)
            .and_then(|mut open| open.send(request, &mut deadline).map(|()| open))
            .map_err(|error| broken(server, &exchange, error))?;
        Ok(Stream {
            exchange,
            server,
            connection,
            events: events::Reader::default(),
            last_piece: Vec::new(),
            has_ended: false,
            is_from_endpoint: request.path() == "/mcp",
        })
    }

    pub fn deadline(&self, time: Duration) -> Deadline {
        self.server.listening.program.deadline(time)
    }

    /// Reads up to the reply, or to the end of a response that has none.
    pub fn finish(mut self) -> Verdict<Exchange> {
        self.read_reply()?;
        Ok(self.exchange)
    }

    pub fn read_reply(&mut self) -> Verdict {
        let mut deadline = self.deadline(TIME_TO_ANSWER);
        while self.exchange.reply.is_null() {
            match self.next(&mut deadline)? {
                Next::Message(_) => {}
                Next::End => break,
                Next::Silence => return Err(broken(self.server, &self.exchange, Error::TimedOut)),
            }
        }
        Ok(())
    }

    /// Returns the next message. A body that is plain JSON counts as one.
    pub fn next(&mut self, deadline: &mut Deadline) -> Verdict<Next> {
        let text = match self.next_text(deadline) {
            Ok(Some(text)) => text,
            Ok(None) => return self.require_whole_events().map(|()| Next::End),
            Err(Error::TimedOut) => return self.require_whole_events().map(|()| Next::Silence),
            Err(error) => return Err(broken(self.server, &self.exchange, error)),
        };
        let exchange = &mut self.exchange;
        let message: Value = text.parse().unwrap_or_default();
        if exchange.head.is_stream() {
            exchange.show(self.server, "event", &text);
            exchange.require(
                message.is_object(),
                "event",
                "each event's data is one JSON-RPC message, and a blank line ends the event",
            )?;
        } else {
            exchange.show(self.server, &summary(&exchange.head), &text);
            // A refusal by HTTP's own rules may have any body, and a document is not a message.
            let has_reply = ["result", "error"].map(|key| message[key].is_object());
            if message.get("jsonrpc").is_none() && !has_reply.contains(&true)
                || [401, 403, 405, 421].contains(&exchange.head.status)
                || !self.is_from_endpoint
            {
                return Ok(Next::End);
            }
        }
        exchange.take(&message)?;
        Ok(Next::Message(message))
    }

    fn next_text(&mut self, deadline: &mut Deadline) -> Result<Option<String>, Error> {
        let exchange = &mut self.exchange;
        if exchange.head.status == 0 {
            exchange.head = self.connection.head(deadline)?.head();
            if exchange.head.is_stream() {
                exchange.show(self.server, &summary(&exchange.head), "");
            }
        }
        loop {
            match self.events.next_event() {
                Some(event) if event.is_message() => {
                    return Ok(Some(String::from_utf8_lossy(&event.data).into()));
                }
                Some(_) => {}
                None if self.has_ended => return Ok(None),
                None if exchange.head.is_stream() => match self.connection.next_piece(deadline)? {
                    Some(bytes) => {
                        self.events.push(&bytes);
                        self.last_piece = bytes;
                    }
                    None => self.has_ended = true,
                },
                None => {
                    exchange.body = self.connection.body(deadline)?;
                    self.has_ended = true;
                    return Ok(Some(exchange.body.clone()));
                }
            }
        }
    }

    /// A stream that has ended, or has never had a whole event, may be missing its blank lines.
    fn require_whole_events(&mut self) -> Verdict {
        let is_suspect = self.has_ended || self.exchange.notifications.is_empty();
        let is_unended = is_suspect && self.events.has_unended_event();
        if is_unended {
            let text = String::from_utf8_lossy(&self.last_piece).replace('\n', "\\n");
            self.exchange
                .show(self.server, "no blank line after", &text);
        }
        self.exchange.require(
            !is_unended,
            "event",
            "each event's data is one JSON-RPC message, and a blank line ends the event",
        )
    }

    /// Requires the headers of an event stream.
    pub fn require_stream(&self) -> Verdict {
        let head = &self.exchange.head;
        self.exchange.require(
            head.status == 200 && head.is_stream(),
            "stream",
            "this request is answered on a stream, with the status 200 and the Content-Type text/event-stream",
        )?;
        self.exchange.require_unbuffered()
    }
}

fn summary(head: &Head) -> String {
    match head.header("WWW-Authenticate") {
        Some(challenge) => format!("{}, WWW-Authenticate: {challenge}", head.status),
        None if head.media_type() == "application/json" => head.status.to_string(),
        None => head.summary(),
    }
}

fn broken(server: &Server, exchange: &Exchange, error: Error) -> Failure {
    let failure = server.listening.failure(error);
    match failure.status {
        Status::NotWritten => failure,
        _ => failure.shown_by(&exchange.lines),
    }
}
