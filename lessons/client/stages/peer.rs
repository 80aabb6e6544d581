//! The scripted server's end of the connection. It reads and writes messages, and keeps a log of
//! what happened.

use super::inputs::Inputs;
use super::relay::{STDERR, STDOUT, write_packet};
use super::script::{Behaviour, Script};
use mcp_lab::driver::{Failure, Line};
use mcp_lab::prelude::{Value, json};
use mcp_lab_protocol::wire::{envelope, errors};
use std::collections::HashSet;
use std::fs::File;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard};
use std::thread::sleep;
use std::time::{Duration, Instant};

const MAX_LINE_BYTES: usize = 1 << 20;

/// One run of the client, in which the server may be started more than once.
pub struct Scenario {
    pub script: Script,
    pub inputs: Inputs,
    pub log: Mutex<Log>,
}

#[derive(Default)]
pub struct Log {
    pub lines: Vec<Line>,
    pub fault: Option<Failure>,
    pub first_start: Option<Instant>,
    /// The time just before the server last wrote anything.
    pub last_write: Option<Instant>,
    pub first_read: Option<Instant>,
    pub has_asked_for_list: bool,
    pub has_listed_tool: bool,
    pub calls: usize,
    pub is_new_era: bool,
    /// The trial sets this when it ends, so that a server which ignores shutdown can end too.
    pub is_over: bool,
}

impl Scenario {
    pub fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().expect("no panic")
    }
}

#[derive(PartialEq)]
pub enum Handshake {
    NotStarted,
    Initializing,
    Initialized,
}

/// One start of the scripted server. When a method returns `None`, the server ends.
pub struct Peer<'a> {
    pub scenario: &'a Scenario,
    pub input: Receiver<Vec<u8>>,
    pub output: File,
    pub unread: Vec<u8>,
    pub handshake: Handshake,
    /// The ids that the client has used.
    pub ids: HashSet<Value>,
    /// The rest of a message whose start has been sent.
    pub unsent: String,
    /// How many times it has pinged the client.
    pub pings: usize,
    /// The client's requests that came while the server was waiting for a reply of its own. The
    /// oldest is last.
    pub postponed: Vec<Value>,
}

pub fn request(id: &Value, method: &str) -> String {
    json!({"jsonrpc": "2.0", "id": id, "method": method}).to_string()
}

impl Peer<'_> {
    pub fn add_evidence(&self, from_client: bool, head: &str, text: &str) {
        let lines = &mut self.scenario.log().lines;
        let text: String = text.chars().take(2_000).collect();
        lines.push(Line::new(from_client, head, text));
        lines.drain(..lines.len().saturating_sub(4));
    }

    pub fn require(&self, holds: bool, rule: &str, hint: &str) -> Option<()> {
        let mut log = self.scenario.log();
        if !holds && log.fault.is_none() {
            log.fault = Some(Failure::wrong(rule, hint).shown_by(&log.lines));
        }
        holds.then_some(())
    }

    pub fn packet(&mut self, kind: u8, bytes: &[u8]) {
        self.scenario.log().last_write = Some(Instant::now());
        let _ = write_packet(&mut self.output, kind, bytes);
    }

    pub fn send_line(&mut self, text: &str) {
        self.add_evidence(false, "", text);
        self.packet(STDOUT, format!("{text}\n").as_bytes());
    }

    pub fn receive(&mut self) -> Option<Value> {
        let end = loop {
            if let Some(end) = self.unread.iter().position(|byte| *byte == b'\n') {
                break end;
            }
            match self.input.recv_timeout(Duration::from_secs(2)) {
                Ok(bytes) if self.unread.len() < MAX_LINE_BYTES => self.unread.extend(bytes),
                Err(RecvTimeoutError::Disconnected) if self.unread.is_empty() => return None,
                Err(_) if self.unread.is_empty() => {}
                _ => {
                    self.add_evidence(true, "", &String::from_utf8_lossy(&self.unread));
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
        self.scenario
            .log()
            .first_read
            .get_or_insert_with(Instant::now);
        let line: Vec<u8> = self.unread.drain(..=end).collect();
        self.add_evidence(true, "", String::from_utf8_lossy(&line).trim_end());
        let message: Value = envelope::read_line(&line).unwrap_or_default();
        self.require(
            envelope::jsonrpc(&message).holds(),
            "json-rpc",
            "each line to the server is one whole JSON object, with \"jsonrpc\": \"2.0\"",
        )?;
        Some(message)
    }

    /// Waits, and keeps any input that comes. Returns false once the client has closed its end.
    pub fn pause(&mut self, time: Duration) -> bool {
        sleep(time);
        self.unread.extend(self.input.try_iter().flatten());
        let next = self.input.recv_timeout(Duration::ZERO);
        self.unread.extend(next.iter().flatten());
        next != Err(RecvTimeoutError::Disconnected)
    }

    pub fn refuse(&mut self, id: &Value, error: Value) -> Option<()> {
        self.send_line(&json!({"jsonrpc": "2.0", "id": id, "error": error}).to_string());
        Some(())
    }

    pub fn result(&self, id: &Value, mut result: Value) -> String {
        if self.scenario.log().is_new_era && result.get("resultType").is_none() {
            result["resultType"] = "complete".into();
        }
        json!({"jsonrpc": "2.0", "id": id, "result": result}).to_string()
    }

    pub fn log_message(&self) -> String {
        let params = json!({"level": "info", "data": self.scenario.inputs.decoy});
        json!({"jsonrpc": "2.0", "method": "notifications/message", "params": params}).to_string()
    }

    /// Returns one notification of each kind. A client that searches the text, and does not parse
    /// it, takes the last for the reply to `id`.
    fn notifications(&self, id: &Value) -> [String; 4] {
        let decoy = &self.scenario.inputs.decoy;
        let progress = json!({"progressToken": decoy, "progress": 1, "message": decoy});
        let like_a_reply = json!({"id": id, "result": {}, "error": decoy});
        [
            self.log_message(),
            json!({"jsonrpc": "2.0", "method": "notifications/progress", "params": progress})
                .to_string(),
            json!({"jsonrpc": "2.0", "method": "notifications/tools/list_changed"}).to_string(),
            json!({"jsonrpc": "2.0", "method": "notifications/unheard_of", "params": like_a_reply})
                .to_string(),
        ]
    }

    /// Sends a result, in the way that the script's behaviour says.
    pub fn reply(&mut self, id: &Value, result: Value) -> Option<()> {
        let reply = self.result(id, result);
        let may_ask = self.handshake == Handshake::Initialized;
        match self.scenario.script.behaviour {
            Behaviour::WritesInPieces => {
                self.add_evidence(false, "a few bytes at a time", &reply);
                // The reply is split inside each character that has several bytes, and after each
                // closing brace.
                for piece in format!("{reply}\n")
                    .as_bytes()
                    .split_inclusive(|byte| *byte >= 0xC0 || *byte == b'}')
                {
                    self.packet(STDOUT, piece);
                    sleep(Duration::from_millis(5));
                }
                return Some(());
            }
            Behaviour::Notifies(count) => {
                let kinds = self.notifications(id);
                // Logs are all that a server may send during the handshake.
                let kinds = if self.handshake == Handshake::Initializing {
                    &kinds[..1]
                } else {
                    &kinds
                };
                let head = match count {
                    1 => String::new(),
                    _ => format!("the first of {count} notifications"),
                };
                self.add_evidence(false, &head, &kinds[0]);
                self.add_evidence(false, "in the same write", &reply);
                let lines = kinds.iter().cycle().take(count).chain([&reply]);
                let lines: String = lines.map(|line| format!("{line}\n")).collect();
                self.packet(STDOUT, lines.as_bytes());
                return Some(());
            }
            Behaviour::NotifiesAfterwards => {
                self.finish_line();
                self.send_with_half_of(&reply, self.log_message());
                return Some(());
            }
            Behaviour::PingsAfterwards if may_ask => {
                let own = json!("afterwards");
                if !self.unsent.is_empty() {
                    self.finish_line();
                    self.wait_for_reply(&own, "ping")?;
                } else if self.scenario.log().has_listed_tool && self.pings == 0 {
                    self.send_with_half_of(&reply, request(&own, "ping"));
                    return Some(());
                }
            }
            Behaviour::Pings if self.handshake == Handshake::Initializing => {
                self.ask(&json!("early"), "ping")?
            }
            Behaviour::Pings if may_ask => {
                self.ask(id, "ping")?;
                // 0 and "" are false in some languages, and "900" looks like a number.
                let odd = [json!(0), json!(""), json!("900"), json!(-1)];
                if self.pings < odd.len() {
                    for own in odd.iter().filter(|own| *own != id) {
                        self.ask(own, "ping")?;
                    }
                }
            }
            Behaviour::AsksTheUnknown if may_ask => {
                self.ask(id, "example/unheard_of")?;
                // Every JavaScript object has this key, so a table of handlers seems to have it too.
                self.ask(&json!(format!("own-{}", self.ids.len())), "constructor")?;
            }
            Behaviour::FillsStderr => {
                self.add_evidence(false, "on stderr", "400 KB of log lines");
                self.packet(
                    STDERR,
                    "warning: this is only a log line\n"
                        .repeat(12_500)
                        .as_bytes(),
                );
                let content = json!([{"type": "text", "text": self.scenario.inputs.decoy}]);
                let logged = self.result(id, json!({"content": content}));
                self.add_evidence(false, "on stderr", &logged);
                self.packet(STDERR, format!("{logged}\n").as_bytes());
            }
            _ => {}
        }
        self.send_line(&reply);
        Some(())
    }

    /// Sends `reply` and the first half of `next` in one write.
    fn send_with_half_of(&mut self, reply: &str, mut next: String) {
        self.unsent = next.split_off(next.len() / 2);
        self.add_evidence(false, "", reply);
        self.add_evidence(false, "in the same write", &next);
        self.packet(STDOUT, format!("{reply}\n{next}").as_bytes());
    }

    fn finish_line(&mut self) {
        let rest = std::mem::take(&mut self.unsent);
        if !rest.is_empty() {
            self.add_evidence(false, "the rest of that line", &rest);
            self.packet(STDOUT, format!("{rest}\n").as_bytes());
        }
    }

    /// Sends a request of the server's own, and judges the client's reply.
    pub fn ask(&mut self, id: &Value, method: &str) -> Option<()> {
        self.send_line(&request(id, method));
        self.wait_for_reply(id, method)
    }

    fn wait_for_reply(&mut self, id: &Value, method: &str) -> Option<()> {
        self.pings += usize::from(method == "ping");
        let mut reply = self.receive()?;
        while reply.get("method").is_some() {
            self.require(
                reply.get("result").or(reply.get("error")).is_none(),
                "reply",
                "a reply has no `method`",
            )?;
            self.postponed.insert(0, reply);
            reply = self.receive()?;
        }
        self.require(
            reply["id"] == *id,
            "reply-id",
            "your reply has the very id of the server's request, of the same type",
        )?;
        self.require(
            !envelope::has_result_and_error(&reply),
            "reply",
            "a reply has a `result` or an `error`. Leave the other key out: null is not the same",
        )?;
        if method == "ping" {
            let result = reply["result"].as_object();
            let is_empty = result.is_some_and(|result| result.keys().all(|key| key == "_meta"));
            return self.require(
                is_empty,
                "ping",
                "answer a ping with an empty result: \"result\": {}",
            );
        }
        self.require(
            errors::UNKNOWN_METHOD.matches(&reply)
                && envelope::error_shape(&reply["error"]).holds(),
            "unknown-request",
            "answer a method that you don't have with an `error`: the code -32601, and a message",
        )
    }
}
