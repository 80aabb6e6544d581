//! The app's end of the connection to the learner's server. Every message that it receives must
//! keep the rules of the first two stages.

use super::inputs::is_hidden;
use mcp_lab::driver::{Failure, Line, Program, Status, require};
use mcp_lab::prelude::{Value, json};
use mcp_lab::process::PipeError;
use mcp_lab::transport::Transport;
use mcp_lab_protocol::wire::envelope::{self, BadLine};
use mcp_lab_protocol::wire::reply::is_complete;
use mcp_lab_protocol::wire::request::{self, LEGACY, MODERN};
use mcp_lab_protocol::wire::{errors, is_same, results};
use std::thread::sleep;
use std::time::{Duration, Instant};

/// Abacus speaks the newest revision of each era.
pub const OLD: &str = LEGACY[0];
pub const NEW: &str = MODERN;
pub const ERAS: [&str; 2] = [OLD, NEW];

/// The rule that is broken when two threads write at once. It can be broken during any request.
pub const MIXED_LINE: &str = "one-writer";

const TIME_TO_START: Duration = Duration::from_secs(10);
pub const TIME_TO_ANSWER: Duration = Duration::from_secs(4);
/// Rust's SDK gives a call that is still running 5 s to end.
const TIME_TO_EXIT: Duration = Duration::from_secs(8);
const MAX_LINE_BYTES: usize = 1 << 20;
const MAX_NOTIFICATIONS: usize = 1_000;
/// A server sends more than this after its input ends only if it takes that end for a bad line, in
/// a loop.
const MAX_REPLIES_AFTER_CLOSE: usize = 20;

pub type Verdict<T = ()> = Result<T, Failure>;

/// Builds a notification. The caller adds an id to make it a request.
fn message(method: &str, params: Value) -> Value {
    let mut message = json!({"jsonrpc": "2.0", "method": method});
    // The older era lets a message leave them out, and real apps do.
    if params != json!({}) {
        message["params"] = params;
    }
    message
}

/// Returns the lesson's rule and hint for a line that is not one message.
fn hint_for(bad_line: BadLine, line: &str) -> (&'static str, &'static str) {
    match bad_line {
        BadLine::OpeningBrace => (
            "one-line",
            "a message is one line, so don't pretty-print it",
        ),
        BadLine::SeveralMessages => (
            MIXED_LINE,
            "two messages are on one line. Let only one thread at a time write to stdout: hold a lock for the whole line, with its newline",
        ),
        BadLine::Other if line.starts_with('{') && line.contains("'2.0'") => (
            "stdout",
            "this is how your language prints an object, and it is not JSON, which has double quotes. Print what `json.dumps` returns in Python, or `JSON.stringify` in TypeScript",
        ),
        BadLine::Other => (
            "stdout",
            "stdout is for messages alone, as JSON in UTF-8. Print anything else to stderr",
        ),
    }
}

pub struct App {
    pub era: &'static str,
    pub server: Program,
    /// The recent messages, which are shown with a failure.
    pub lines: Vec<Line>,
    pub notifications: Vec<Value>,
    /// The server's list of tools, once it has been asked for.
    pub tools: Vec<Value>,
    /// Whether we have just sent a notification, which a reply with no id would then be about.
    has_notified: bool,
    has_heard: bool,
    unread: Vec<u8>,
    requests: u64,
}

impl App {
    /// Starts the server, and sends it nothing.
    pub fn start(era: &'static str) -> Verdict<App> {
        Ok(App {
            era,
            server: Program::start(&[], &[])?,
            lines: Vec::new(),
            notifications: Vec::new(),
            tools: Vec::new(),
            has_notified: false,
            has_heard: false,
            unread: Vec::new(),
            requests: 0,
        })
    }

    /// Starts the server and opens the connection. Returns the reply to `initialize` or
    /// `server/discover` too.
    pub fn open(era: &'static str) -> Verdict<(App, Value)> {
        let mut app = App::start(era)?;
        if era == NEW {
            let reply = app.ask("server/discover", json!({}))?;
            return Ok((app, reply));
        }
        let reply = app.initialize(OLD)?;
        let opening = app.lines.clone();
        app.notify("notifications/initialized", json!({}));
        app.ask("ping", json!({}))?;
        app.lines = opening;
        Ok((app, reply))
    }

    pub fn initialize(&mut self, version: &str) -> Verdict<Value> {
        let client = json!({"name": "check", "version": "1"});
        self.ask("initialize", request::initialize_params(version, client))
    }

    /// Starts the server, opens the connection, and requires that it declares `capability`.
    pub fn with_capability(capability: &str, era: &'static str) -> Verdict<App> {
        let (app, reply) = App::open(era)?;
        if !reply["result"]["capabilities"][capability].is_object() {
            let hint = format!(
                "no app asks for {capability} until the capabilities have \"{capability}\": {{}}"
            );
            return Err(app.failure(Status::NotWritten, "declared", &hint));
        }
        Ok(app)
    }

    pub fn failure(&self, status: Status, rule: &str, hint: &str) -> Failure {
        Failure::new(status, rule, hint).shown_by(&self.lines)
    }

    pub fn require(&self, holds: bool, rule: &str, hint: &str) -> Verdict {
        require(holds, rule, hint).map_err(|failure| failure.shown_by(&self.lines))
    }

    /// Requires this value. The hint says what it should be, unless the check is a holdout.
    pub fn require_equal(&self, got: &Value, wanted: Value, rule: &str, hint: &str) -> Verdict {
        let here = if is_hidden() {
            String::new()
        } else {
            format!(". Here that is {wanted}")
        };
        self.require(is_same(got, &wanted), rule, &format!("{hint}{here}"))
    }

    pub fn request(&mut self, method: &str, mut params: Value) -> Value {
        if self.era == NEW {
            request::add_required_meta(&mut params);
        }
        self.requests += 1;
        // Every part of a server must cope with both types of id.
        let id = match self.requests % 3 {
            0 => json!(self.requests.to_string()),
            _ => json!(self.requests),
        };
        let mut request = message(method, params);
        request["id"] = id;
        request
    }

    /// Builds a request that every server of this era must give a result for.
    pub fn harmless_request(&mut self) -> Value {
        self.request(request::harmless_method(self.era), json!({}))
    }

    pub fn add_evidence(&mut self, from_client: bool, head: &str, text: &str) {
        let text: String = text.chars().take(2_000).collect();
        self.lines.push(Line::new(from_client, head, text));
        if self.lines.len() > 5 {
            self.lines.remove(1);
        }
    }

    /// A failed write is ignored here, because it shows later as a missing reply.
    pub fn write(&mut self, bytes: &[u8]) {
        let _ = self
            .server
            .write_all(bytes, Instant::now() + TIME_TO_ANSWER);
    }

    pub fn send(&mut self, text: &str) {
        self.add_evidence(true, "", text);
        self.write(format!("{text}\n").as_bytes());
    }

    /// Sends a notification. If the next request fails, the notification is shown with it.
    pub fn notify(&mut self, method: &str, params: Value) {
        self.lines.clear();
        self.send(&message(method, params).to_string());
        self.has_notified = true;
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Verdict<Value> {
        let request = self.request(method, params);
        self.exchange(&request)
    }

    pub fn exchange(&mut self, request: &Value) -> Verdict<Value> {
        if !self.has_notified {
            self.lines.clear();
        }
        self.send(&request.to_string());
        self.reply_to(&request["id"])
    }

    pub fn reply_to(&mut self, id: &Value) -> Verdict<Value> {
        let reply = self.next_reply()?;
        if std::mem::take(&mut self.has_notified) {
            self.require(
                envelope::notification_silence(&reply).holds(),
                "notification",
                "a message with no id is a notification, and gets no reply at all",
            )?;
        }
        self.require(
            reply["id"] == *id,
            "id",
            "a reply has the very id of its request, of the same type, and comes once",
        )?;
        Ok(reply)
    }

    /// Sends a notification, which must get no reply.
    pub fn ignores(&mut self, method: &str, params: Value) -> Verdict {
        self.notify(method, params);
        let request = self.harmless_request();
        self.exchange(&request).map(drop)
    }

    /// Sends a request that must succeed, and returns its result.
    pub fn result(&mut self, method: &str, params: Value) -> Verdict<Value> {
        let reply = self.ask(method, params)?;
        self.result_in(method, &reply)
    }

    pub fn result_in(&self, method: &str, reply: &Value) -> Verdict<Value> {
        if errors::UNKNOWN_METHOD.matches(reply) {
            return Err(self.failure(
                Status::NotWritten,
                "method",
                &format!("`{method}` is not written yet"),
            ));
        }
        let result = &reply["result"];
        self.require(
            result.is_object(),
            "result",
            &format!("this `{method}` is a sound request, and must get a result"),
        )?;
        self.require(
            results::NEXT_CURSOR.judge(result, self.era).holds(),
            "cursor",
            "`nextCursor` is a string. On the last page, leave it out: null is not the same",
        )?;
        if self.era == NEW {
            self.require(
                is_complete(result),
                "result-type",
                "in 2026-07-28 every result has \"resultType\": \"complete\"",
            )?;
        }
        if self.era == NEW
            && let Some(hints) = results::cache_hints(method, result)
        {
            let hint = format!(
                "in 2026-07-28 the result of `{method}` has `ttlMs`, a whole number, and `cacheScope`, \"public\" or \"private\""
            );
            self.require(
                hints.holds() && result["ttlMs"].is_u64(),
                "cache-hints",
                &hint,
            )?;
        }
        Ok(result.clone())
    }

    pub fn next_reply(&mut self) -> Verdict<Value> {
        let time = if self.has_heard {
            TIME_TO_ANSWER
        } else {
            TIME_TO_START
        };
        self.reply_by(Instant::now() + time)?.ok_or_else(|| match self.unread.is_empty() {
            true => self.failure(Status::TimedOut, "answered", "no reply came. Every message with an id gets one, whatever its method, and even if the id is 0 or \"\". Print it at once, and flush stdout"),
            false => self.failure(Status::Wrong, "newline", "the reply has no newline after it, so the app is still waiting for its end"),
        })
    }

    /// Returns the next reply, if it comes in time. Notifications are kept in `notifications`.
    pub fn reply_by(&mut self, deadline: Instant) -> Verdict<Option<Value>> {
        while let Some(message) = self.message_by(deadline)? {
            if message.get("method").is_none() {
                return Ok(Some(message));
            }
            self.lines.pop();
        }
        Ok(None)
    }

    pub fn message_by(&mut self, deadline: Instant) -> Verdict<Option<Value>> {
        match self.line_by(deadline)? {
            Ok(line) => self.message_in(&line).map(Some),
            Err(PipeError::Deadline) => Ok(None),
            Err(_) => Err(self.stopped()),
        }
    }

    fn line_by(&mut self, deadline: Instant) -> Verdict<Result<Vec<u8>, PipeError>> {
        loop {
            if let Some(end) = self.unread.iter().position(|byte| *byte == b'\n') {
                return Ok(Ok(self.unread.drain(..=end).collect()));
            }
            self.require(
                self.unread.len() < MAX_LINE_BYTES,
                "newline",
                "a line passed 1 MB with no newline",
            )?;
            match self.server.read(deadline) {
                Ok(bytes) => self.unread.extend(bytes),
                Err(error) => return Ok(Err(error)),
            }
        }
    }

    fn message_in(&mut self, line: &[u8]) -> Verdict<Value> {
        let text = String::from_utf8_lossy(line);
        self.add_evidence(false, "", text.trim_end());
        self.has_heard = true;
        let message = envelope::read_line(line).map_err(|bad_line| {
            let (rule, hint) = hint_for(bad_line, &text);
            self.failure(Status::Wrong, rule, hint)
        })?;
        self.require(
            envelope::jsonrpc(&message).holds(),
            "jsonrpc",
            "every message has \"jsonrpc\": \"2.0\"",
        )?;
        if message.get("method").is_some() {
            self.require(
                envelope::notification_no_id(&message).holds(),
                "no-id",
                "a reply has no method, and a notification has no id",
            )?;
            self.require(
                self.notifications.len() < MAX_NOTIFICATIONS,
                "flood",
                "the server sent over 1,000 notifications",
            )?;
            self.notifications.push(message.clone());
        } else {
            let is_well_formed =
                envelope::is_well_formed_reply(&message) && message["error"]["message"] != "";
            self.require(is_well_formed, "reply", "a reply has a `result`, which is an object, or else an `error` with a whole number as its `code` and a sentence as its `message`. It never has both")?;
        }
        Ok(message)
    }

    /// Ends the input of a server that has answered every request. It must exit with no further
    /// reply.
    pub fn finish(mut self) -> Verdict {
        let replies = self.close_and_read_replies()?;
        self.require(
            replies.is_empty(),
            "id",
            "each request gets one reply, and nothing else gets any",
        )
    }

    /// Ends the server's input, and returns the replies that it sends before it exits.
    pub fn close_and_read_replies(&mut self) -> Verdict<Vec<Value>> {
        self.server.close_input();
        let hint = "when stdin ends, the app has gone. Leave the loop and exit, even if a call is still running";
        let deadline = Instant::now() + TIME_TO_EXIT;
        let mut replies = Vec::new();
        let end = loop {
            let line = match self.line_by(deadline)? {
                Ok(line) => line,
                Err(end) => break end,
            };
            let message = self.message_in(&line)?;
            if message.get("method").is_none() {
                replies.push(message);
            }
            self.require(replies.len() < MAX_REPLIES_AFTER_CLOSE, "exit", hint)?;
        };
        let has_closed = !matches!(end, PipeError::Deadline);
        // A process closes stdout a moment before it exits, and a busy machine may have used up the
        // first deadline. So the wait for the exit gets a new one.
        let deadline = Instant::now() + TIME_TO_ANSWER;
        while self.server.exit_status().is_none() {
            self.require(has_closed && Instant::now() < deadline, "exit", hint)?;
            sleep(Duration::from_millis(2));
        }
        if !self.unread.is_empty() {
            let rest = std::mem::take(&mut self.unread);
            self.message_in(&rest)?;
        }
        Ok(replies)
    }

    fn stopped(&self) -> Failure {
        let failure = self
            .server
            .crash("the server stopped, and must run until its input ends");
        match failure.status {
            Status::NotWritten => failure,
            _ => failure.shown_by(&self.lines),
        }
    }
}
