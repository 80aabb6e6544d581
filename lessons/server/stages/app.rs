//! An app on the wire. It holds every message to the rules of the first stages.

use super::inputs::is_hidden;
use mcp_lab::driver::{Failure, Line, Program, Status};
use mcp_lab::prelude::{Value, json};
use mcp_lab::process::PipeError;
use mcp_lab::transport::Transport;
use std::time::{Duration, Instant};

pub const OLD: &str = "2025-11-25";
pub const NEW: &str = "2026-07-28";
pub const ERAS: [&str; 2] = [OLD, NEW];
pub const VERSION: &str = "io.modelcontextprotocol/protocolVersion";
pub const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";

const TIME_TO_START: Duration = Duration::from_secs(10);
const TIME_TO_ANSWER: Duration = Duration::from_secs(4);
const MAX_LINE_BYTES: usize = 1 << 20;
const MAX_NOTIFICATIONS: usize = 1_000;
const CACHED: [&str; 5] = [
    "server/discover",
    "tools/list",
    "resources/list",
    "resources/read",
    "prompts/list",
];

pub type Verdict<T = ()> = Result<T, Failure>;

pub struct App {
    pub era: &'static str,
    pub server: Program,
    /// What a failure is shown with.
    pub lines: Vec<Line>,
    pub notifications: Vec<Value>,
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
        let is_equal = *got == wanted || wanted.is_number() && got.as_f64() == wanted.as_f64();
        let here = if is_hidden() {
            String::new()
        } else {
            format!(". Here that is {wanted}")
        };
        self.require(is_equal, rule, &format!("{hint}{here}"))
    }

    pub fn request(&mut self, method: &str, mut params: Value) -> Value {
        if self.era == NEW {
            params["_meta"][VERSION] = NEW.into();
            params["_meta"][CAPABILITIES] = json!({});
        }
        self.requests += 1;
        let mut request = json!({"jsonrpc": "2.0", "id": self.requests, "method": method});
        // The older era lets a request leave them out, and real apps do.
        if params != json!({}) {
            request["params"] = params;
        }
        request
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
        self.send(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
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
            true => self.failure(Status::TimedOut, "answered", "no reply came. Every message with an id gets one: print it at once, and flush stdout"),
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
        let end = loop {
            if let Some(end) = self.unread.iter().position(|byte| *byte == b'\n') {
                break end;
            }
            self.require(
                self.unread.len() < MAX_LINE_BYTES,
                "newline",
                "a line passed 1 MB with no newline",
            )?;
            match self.server.read(deadline) {
                Ok(bytes) => self.unread.extend(bytes),
                Err(PipeError::Deadline) => return Ok(None),
                Err(_) => return Err(self.stopped()),
            }
        };
        let line = Vec::from_iter(self.unread.drain(..=end));
        self.note(false, "", String::from_utf8_lossy(&line).trim_end());
        self.has_heard = true;
        let message: Value = serde_json::from_slice(&line).unwrap_or_default();
        self.require(
            line.trim_ascii() != b"{",
            "one-line",
            "a message is one line, so don't pretty-print it",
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
                (None, Some(error)) => error["code"].is_i64() && error["message"].is_string(),
                _ => false,
            };
            self.require(is_sound, "reply", "a reply has a `result`, which is an object, or else an `error` with a `code` and a `message`")?;
        }
        Ok(Some(message))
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
