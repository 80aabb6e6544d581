//! The scripted server's end of the wire: how it hears and speaks, and its log of what happened.

use super::relay::{STDERR, STDOUT, write_packet};
use super::script::{Habit, Script, Words};
use mcp_lab::driver::{Failure, Line};
use mcp_lab::prelude::{Value, json};
use std::fs::File;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard};
use std::thread::sleep;
use std::time::{Duration, Instant};

/// One run of the client, in which the server may be started more than once.
pub struct Scene {
    pub script: Script,
    pub words: Words,
    pub log: Mutex<Log>,
}

#[derive(Default)]
pub struct Log {
    pub lines: Vec<Line>,
    pub fault: Option<Failure>,
    pub first_start: Option<Instant>,
    pub has_heard: bool,
    pub has_asked_for_list: bool,
    pub has_listed_tool: bool,
    pub calls: usize,
    pub is_new_era: bool,
    /// Set by the trial, to let a lingering server go.
    pub is_over: bool,
}

impl Scene {
    pub fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().expect("no panic")
    }
}

#[derive(PartialEq)]
pub enum Stage {
    New,
    Initializing,
    Initialized,
}

/// Wherever a method returns `None`, the server ends.
pub struct Peer<'a> {
    pub scene: &'a Scene,
    pub input: Receiver<Vec<u8>>,
    pub output: File,
    pub unread: Vec<u8>,
    pub stage: Stage,
    pub ids: Vec<Value>,
    /// What came while the server waited for a reply of its own, the oldest last.
    pub held: Vec<Value>,
}

impl Peer<'_> {
    pub fn note(&self, from_client: bool, head: &str, text: &str) {
        let lines = &mut self.scene.log().lines;
        lines.push(Line {
            from_client,
            head: head.into(),
            text: text.chars().take(2_000).collect(),
        });
        lines.drain(..lines.len().saturating_sub(4));
    }

    pub fn require(&self, holds: bool, rule: &str, hint: &str) -> Option<()> {
        let mut log = self.scene.log();
        if !holds && log.fault.is_none() {
            log.fault = Some(Failure::wrong(rule, hint).shown_by(&log.lines));
        }
        holds.then_some(())
    }

    pub fn packet(&mut self, kind: u8, bytes: &[u8]) {
        let _ = write_packet(&mut self.output, kind, bytes);
    }

    pub fn say(&mut self, text: &str) {
        self.note(false, "", text);
        self.packet(STDOUT, format!("{text}\n").as_bytes());
    }

    pub fn receive(&mut self) -> Option<Value> {
        let end = loop {
            if let Some(end) = self.unread.iter().position(|byte| *byte == b'\n') {
                break end;
            }
            match self.input.recv_timeout(Duration::from_secs(2)) {
                Ok(bytes) => self.unread.extend(bytes),
                Err(RecvTimeoutError::Disconnected) if self.unread.is_empty() => return None,
                Err(_) if self.unread.is_empty() => {}
                Err(_) => {
                    self.note(true, "", &String::from_utf8_lossy(&self.unread));
                    return self
                        .require(
                            false,
                            "newline",
                            "end each message with a newline, or the server waits for the rest",
                        )
                        .map(|()| Value::Null);
                }
            }
        };
        self.scene.log().has_heard = true;
        let line = Vec::from_iter(self.unread.drain(..=end));
        self.note(true, "", String::from_utf8_lossy(&line).trim_end());
        let message: Value = serde_json::from_slice(&line).unwrap_or_default();
        self.require(
            message["jsonrpc"] == "2.0",
            "json-rpc",
            "each line to the server is one whole JSON object, with \"jsonrpc\": \"2.0\"",
        )?;
        Some(message)
    }

    /// False once the client has closed its end.
    pub fn pause(&mut self, time: Duration) -> bool {
        sleep(time);
        self.unread.extend(self.input.try_iter().flatten());
        let next = self.input.recv_timeout(Duration::ZERO);
        self.unread.extend(next.iter().flatten());
        next != Err(RecvTimeoutError::Disconnected)
    }

    pub fn refuse(&mut self, id: &Value, error: Value) -> Option<()> {
        self.say(&json!({"jsonrpc": "2.0", "id": id, "error": error}).to_string());
        Some(())
    }

    pub fn result(&self, id: &Value, mut result: Value) -> String {
        if self.scene.log().is_new_era && result.get("resultType").is_none() {
            result["resultType"] = "complete".into();
        }
        json!({"jsonrpc": "2.0", "id": id, "result": result}).to_string()
    }

    pub fn log_message(&self) -> String {
        let params = json!({"level": "info", "data": self.scene.words.decoy});
        json!({"jsonrpc": "2.0", "method": "notifications/message", "params": params}).to_string()
    }

    /// A result, sent in the way of the script's habit.
    pub fn reply(&mut self, id: &Value, result: Value) -> Option<()> {
        let reply = self.result(id, result);
        let may_ask = self.stage == Stage::Initialized;
        match self.scene.script.habit {
            Habit::Dribbles => {
                self.note(false, "a few bytes at a time", &reply);
                // Once inside each character of several bytes.
                for piece in format!("{reply}\n")
                    .as_bytes()
                    .split_inclusive(|byte| *byte >= 0xC0 || *byte == b'}')
                {
                    self.packet(STDOUT, piece);
                    sleep(Duration::from_millis(5));
                }
                return Some(());
            }
            Habit::Notifies(count) if self.stage != Stage::Initializing => {
                let notice = self.log_message();
                self.note(
                    false,
                    &if count > 1 {
                        format!("{count} of these")
                    } else {
                        String::new()
                    },
                    &notice,
                );
                self.note(false, "in the same write", &reply);
                self.packet(
                    STDOUT,
                    format!("{}{reply}\n", format!("{notice}\n").repeat(count)).as_bytes(),
                );
                return Some(());
            }
            Habit::Pings if may_ask => {
                self.ask(id, "ping")?;
                // 0 is false in some languages, and an id all the same.
                let own = if self.ids.len() == 2 && *id != 0 {
                    json!(0)
                } else {
                    json!(format!("own-{id}"))
                };
                self.ask(&own, "ping")?;
            }
            Habit::AsksTheUnknown if may_ask => {
                self.ask(&json!(self.ids.len() + 700), "example/unheard_of")?
            }
            Habit::FillsStderr => {
                self.note(false, "on stderr", "400 KB of log lines");
                self.packet(
                    STDERR,
                    "warning: this is only a log line\n"
                        .repeat(12_500)
                        .as_bytes(),
                );
            }
            _ => {}
        }
        self.say(&reply);
        Some(())
    }

    /// A request of the server's own, whose reply it waits for.
    pub fn ask(&mut self, id: &Value, method: &str) -> Option<()> {
        self.say(&json!({"jsonrpc": "2.0", "id": id, "method": method}).to_string());
        let mut reply = self.receive()?;
        while reply.get("method").is_some() {
            self.held.insert(0, reply);
            reply = self.receive()?;
        }
        self.require(
            reply["id"] == *id,
            "reply-id",
            "your reply has the very id of the server's request, of the same type",
        )?;
        match method {
            "ping" => self.require(reply["result"].is_object(), "ping", "answer a ping with an empty result: \"result\": {}"),
            _ => self.require(reply["error"]["code"].is_i64() && reply["error"]["message"].is_string(), "unknown-request", "answer a method that you don't have with an `error`: the code -32601, and a message"),
        }
    }
}
