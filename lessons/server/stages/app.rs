//! An app on the wire. It holds every message to the rules of the first stages.

use super::inputs::is_hidden;
use super::schema::is_same;
use mcp_lab::driver::{Failure, Line, Program, Status};
use mcp_lab::prelude::{Value, json};
use mcp_lab::process::PipeError;
use mcp_lab::transport::Transport;
use std::thread::sleep;
use std::time::{Duration, Instant};

pub const OLD: &str = "2025-11-25";
pub const NEW: &str = "2026-07-28";
pub const ERAS: [&str; 2] = [OLD, NEW];
pub const VERSION: &str = "io.modelcontextprotocol/protocolVersion";
pub const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";

/// The rule that two threads break by writing at once, whatever they were asked.
pub const MIXED_LINE: &str = "one-writer";

const TIME_TO_START: Duration = Duration::from_secs(10);
pub const TIME_TO_ANSWER: Duration = Duration::from_secs(4);
/// Rust's SDK gives a call that is still running 5 s to end.
const TIME_TO_EXIT: Duration = Duration::from_secs(8);
const MAX_LINE_BYTES: usize = 1 << 20;
const MAX_NOTIFICATIONS: usize = 1_000;
/// More than this come only from a loop that takes the end of its input for a bad line.
const MAX_LAST_REPLIES: usize = 20;
const CACHED: [&str; 5] = [
    "server/discover",
    "tools/list",
    "resources/list",
    "resources/read",
    "prompts/list",
];

pub type Verdict<T = ()> = Result<T, Failure>;

/// A notification, until it is given an id.
pub fn message(method: &str, params: Value) -> Value {
    let mut message = json!({"jsonrpc": "2.0", "method": method});
    // The older era lets a message leave them out, and real apps do.
    if params != json!({}) {
        message["params"] = params;
    }
    message
}

pub struct App {
    pub era: &'static str,
    pub server: Program,
    /// What a failure is shown with.
    pub lines: Vec<Line>,
    pub notifications: Vec<Value>,
    /// The server's list of tools, once it has been asked for.
    pub tools: Vec<Value>,
    /// Whether a reply with no id may be about a notification of ours.
    has_notified: bool,
    has_heard: bool,
    unread: Vec<u8>,
    requests: u64,
}

impl App {
    /// A new server, to which nothing has been said.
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

    /// A new server, with the reply to the request that its era opens with.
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
        self.ask(
            "initialize",
            json!({"protocolVersion": version, "capabilities": {}, "clientInfo": client}),
        )
    }

    /// A new server that has declared `capability`.
    pub fn with(capability: &str, era: &'static str) -> Verdict<App> {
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
        holds
            .then_some(())
            .ok_or_else(|| self.failure(Status::Wrong, rule, hint))
    }

    /// The same, for a value that is shown unless the check is a holdout.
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
            params["_meta"][VERSION] = NEW.into();
            params["_meta"][CAPABILITIES] = json!({});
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

    /// A request that any server of this era has a result for.
    pub fn simplest_request(&mut self) -> Value {
        let method = if self.era == NEW {
            "server/discover"
        } else {
            "ping"
        };
        self.request(method, json!({}))
    }

    pub fn note(&mut self, from_client: bool, head: &str, text: &str) {
        let text = text.chars().take(2_000).collect();
        self.lines.push(Line {
            from_client,
            head: head.into(),
            text,
        });
        if self.lines.len() > 5 {
            self.lines.remove(1);
        }
    }

    /// A server that has stopped reading shows when its reply doesn't come.
    pub fn write(&mut self, bytes: &[u8]) {
        let _ = self
            .server
            .write_all(bytes, Instant::now() + TIME_TO_ANSWER);
    }

    pub fn send(&mut self, text: &str) {
        self.note(true, "", text);
        self.write(format!("{text}\n").as_bytes());
    }

    /// It stays in the evidence of the next request.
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
                !reply["id"].is_null(),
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
        let request = self.simplest_request();
        self.exchange(&request).map(drop)
    }

    /// The result of a request that must succeed.
    pub fn result(&mut self, method: &str, params: Value) -> Verdict<Value> {
        let reply = self.ask(method, params)?;
        self.result_in(method, &reply)
    }

    pub fn result_in(&self, method: &str, reply: &Value) -> Verdict<Value> {
        if reply["error"]["code"] == -32601 {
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
            result.get("nextCursor").is_none_or(Value::is_string),
            "cursor",
            "`nextCursor` is a string. On the last page, leave it out: null is not the same",
        )?;
        if self.era == NEW {
            self.require(
                result["resultType"] == "complete",
                "result-type",
                "in 2026-07-28 every result has \"resultType\": \"complete\"",
            )?;
            let has_hints = result["ttlMs"].is_u64()
                && (result["cacheScope"] == "public" || result["cacheScope"] == "private");
            let hint = format!(
                "in 2026-07-28 the result of `{method}` has `ttlMs`, a whole number, and `cacheScope`, \"public\" or \"private\""
            );
            self.require(has_hints || !CACHED.contains(&method), "cache-hints", &hint)?;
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

    /// The next reply, if it comes in time. Notifications are kept for later.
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
        self.note(false, "", text.trim_end());
        self.has_heard = true;
        let message: Value = serde_json::from_slice(line).unwrap_or_default();
        self.require(
            line.trim_ascii() != b"{",
            "one-line",
            "a message is one line, so don't pretty-print it",
        )?;
        self.require(
            message.is_object() || text.matches("\"jsonrpc\"").count() < 2,
            MIXED_LINE,
            "two messages are on one line. Let only one thread at a time write to stdout: hold a lock for the whole line, with its newline",
        )?;
        self.require(
            message.is_object(),
            "stdout",
            "stdout is for messages alone, as JSON in UTF-8. Print anything else to stderr",
        )?;
        self.require(
            message["jsonrpc"] == "2.0",
            "jsonrpc",
            "every message has \"jsonrpc\": \"2.0\"",
        )?;
        if message.get("method").is_some() {
            self.require(
                message.get("id").is_none(),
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
            let is_sound = match (message.get("result"), message.get("error")) {
                (Some(result), None) => result.is_object(),
                (None, Some(error)) => {
                    let has_words = error["message"]
                        .as_str()
                        .is_some_and(|text| !text.is_empty());
                    error["code"].is_i64() && has_words
                }
                _ => false,
            };
            self.require(is_sound, "reply", "a reply has a `result`, which is an object, or else an `error` with a whole number as its `code` and a sentence as its `message`. It never has both")?;
        }
        Ok(message)
    }

    /// Says goodbye to a server that owes no reply.
    pub fn finish(mut self) -> Verdict {
        let replies = self.last_replies()?;
        self.require(
            replies.is_empty(),
            "id",
            "each request gets one reply, and nothing else gets any",
        )
    }

    /// Ends the server's input, and returns the replies that it sends before it exits.
    pub fn last_replies(&mut self) -> Verdict<Vec<Value>> {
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
            self.require(replies.len() < MAX_LAST_REPLIES, "exit", hint)?;
        };
        let has_closed = !matches!(end, PipeError::Deadline);
        // A busy machine may have put the deadline off, and a process closes stdout before it ends.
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
