//! A server of both eras that follows its script, and notes each rule that the client breaks.

use super::relay::{IGNORE_SIGTERM, STDERR, STDOUT, write_packet};
use super::script::{Ending, Habit, List, Script, Words};
use mcp_lab::driver::{Failure, Line};
use mcp_lab::prelude::{Value, json};
use std::fs::File;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard};
use std::thread::sleep;
use std::time::Duration;

const OLD: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
const NEW: &str = "2026-07-28";
const VERSION: &str = "io.modelcontextprotocol/protocolVersion";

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
    pub starts: usize,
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

    pub fn serve(&self, input: Receiver<Vec<u8>>, output: File) {
        self.log().starts += 1;
        let mut server = Server {
            scene: self,
            input,
            output,
            unread: Vec::new(),
            stage: Stage::New,
            ids: Vec::new(),
            held: Vec::new(),
        };
        match self.script.habit {
            Habit::Lingers => server.packet(IGNORE_SIGTERM, &[]),
            Habit::PrintsBanner => {
                server.say(&format!("Listening on stdio ({})", self.words.decoy))
            }
            _ => {}
        }
        while let Some(message) = server.held.pop().or_else(|| server.receive()) {
            if self.script.habit != Habit::NeverSpeaks && server.handle(&message).is_none() {
                break;
            }
        }
        while self.script.habit == Habit::Lingers && !self.log().is_over {
            sleep(Duration::from_millis(10));
        }
    }
}

#[derive(PartialEq)]
enum Stage {
    New,
    Initializing,
    Initialized,
}

/// Wherever a method returns `None`, the server ends.
struct Server<'a> {
    scene: &'a Scene,
    input: Receiver<Vec<u8>>,
    output: File,
    unread: Vec<u8>,
    stage: Stage,
    ids: Vec<Value>,
    /// What came while the server waited for a reply of its own, the oldest last.
    held: Vec<Value>,
}

impl Server<'_> {
    fn note(&self, from_client: bool, head: &str, text: &str) {
        let lines = &mut self.scene.log().lines;
        lines.push(Line {
            from_client,
            head: head.into(),
            text: text.chars().take(2_000).collect(),
        });
        lines.drain(..lines.len().saturating_sub(4));
    }

    fn require(&self, holds: bool, rule: &str, hint: &str) -> Option<()> {
        let mut log = self.scene.log();
        if !holds && log.fault.is_none() {
            log.fault = Some(Failure::wrong(rule, hint).shown_by(&log.lines));
        }
        holds.then_some(())
    }

    fn packet(&mut self, kind: u8, bytes: &[u8]) {
        let _ = write_packet(&mut self.output, kind, bytes);
    }

    fn say(&mut self, text: &str) {
        self.note(false, "", text);
        self.packet(STDOUT, format!("{text}\n").as_bytes());
    }

    fn receive(&mut self) -> Option<Value> {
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
    fn pause(&mut self, time: Duration) -> bool {
        sleep(time);
        self.unread.extend(self.input.try_iter().flatten());
        let next = self.input.recv_timeout(Duration::ZERO);
        self.unread.extend(next.iter().flatten());
        next != Err(RecvTimeoutError::Disconnected)
    }

    fn handle(&mut self, message: &Value) -> Option<()> {
        let (params, method) = (&message["params"], message["method"].as_str());
        self.require(
            method.is_some(),
            "stray-reply",
            "reply to the server's requests, and to nothing else. A notification gets no reply",
        )?;
        let method = method?;
        let Some(id) = message.get("id") else {
            if method == "notifications/initialized" && self.stage == Stage::Initializing {
                self.stage = Stage::Initialized;
            }
            return self.require(
                method.starts_with("notifications/"),
                "id",
                "a request has an `id`, or it gets no reply",
            );
        };
        self.require(
            !method.starts_with("notifications/"),
            "no-id",
            "a notification has no `id`",
        )?;
        let version = params["_meta"].get(VERSION);
        let is_new = (id.is_string() || id.is_i64() || id.is_u64())
            && (version.is_some() || !self.ids.contains(id));
        self.require(
            is_new,
            "id",
            "give each request an id of its own, a text or a whole number",
        )?;
        self.ids.push(id.clone());
        self.scene.log().is_new_era = version.is_some() && self.stage == Stage::New;
        let about = json!({"name": "scripted", "version": "1"});
        let capabilities = json!({"tools": {"listChanged": true}, "logging": {}});
        match (method, version) {
            ("initialize", _) => {
                let (info, asked) = (&params["clientInfo"], &params["protocolVersion"]);
                let is_whole = asked.is_string() && params["capabilities"].is_object() && info["name"].is_string() && info["version"].is_string();
                self.require(is_whole, "initialize", "`initialize` gives `protocolVersion`, `capabilities`, and `clientInfo` with a `name` and a `version`")?;
                (self.stage, self.scene.log().is_new_era) = (Stage::Initializing, false);
                let agreed = OLD.into_iter().find(|known| asked == known).unwrap_or(OLD[0]);
                return self.reply(id, json!({"protocolVersion": agreed, "capabilities": capabilities, "serverInfo": about}));
            }
            ("ping", None) => return self.reply(id, json!({})),
            _ if self.stage != Stage::New => {
                self.require(self.stage == Stage::Initialized, "initialized", "after the reply to `initialize`, send the notification `notifications/initialized`")?;
            }
            (_, None) => self.require(false, "opening", "open with `initialize`, or else put the version and your capabilities in the `_meta` of every request")?,
            (_, Some(version)) if version != NEW => {
                return self.refuse(id, json!({"code": -32022, "message": "unsupported version", "data": {"supported": [NEW], "requested": version}}));
            }
            _ => {
                let has_both = params["_meta"]["io.modelcontextprotocol/clientCapabilities"].is_object();
                self.require(has_both, "meta", "`_meta` also has `io.modelcontextprotocol/clientCapabilities`, an object")?;
            }
        }
        match method {
            "server/discover" => {
                let meta = json!({"io.modelcontextprotocol/serverInfo": about});
                self.reply(id, json!({"supportedVersions": [NEW], "capabilities": capabilities, "_meta": meta, "ttlMs": 0, "cacheScope": "private"}))
            }
            "tools/list" => self.list(id, &params["cursor"]),
            "tools/call" => self.call(id, params),
            "logging/setLevel" => self.reply(id, json!({})),
            _ => self.refuse(id, json!({"code": -32601, "message": "no such method"})),
        }
    }

    fn refuse(&mut self, id: &Value, error: Value) -> Option<()> {
        self.say(&json!({"jsonrpc": "2.0", "id": id, "error": error}).to_string());
        Some(())
    }

    fn result(&self, id: &Value, mut result: Value) -> String {
        if self.scene.log().is_new_era && result.get("resultType").is_none() {
            result["resultType"] = "complete".into();
        }
        json!({"jsonrpc": "2.0", "id": id, "result": result}).to_string()
    }

    fn log_message(&self) -> String {
        let params = json!({"level": "info", "data": self.scene.words.decoy});
        json!({"jsonrpc": "2.0", "method": "notifications/message", "params": params}).to_string()
    }

    /// A result, sent in the way of the script's habit.
    fn reply(&mut self, id: &Value, result: Value) -> Option<()> {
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
                self.ask(&json!(format!("own-{id}")), "ping")?;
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
    fn ask(&mut self, id: &Value, method: &str) -> Option<()> {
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

    fn list(&mut self, id: &Value, cursor: &Value) -> Option<()> {
        let Scene { script, words, .. } = self.scene;
        self.scene.log().has_asked_for_list = true;
        let page = words
            .cursors
            .iter()
            .position(|own| cursor == own)
            .map(|place| place + 1);
        let is_ours = cursor.is_null()
            || page.is_some() && matches!(script.list, List::Paged | List::Endless);
        self.require(
            is_ours,
            "cursor",
            "send `nextCursor` back as `cursor`, exactly as it came",
        )?;
        let (page, name) = (page.unwrap_or(0), &words.tool);
        let near_misses = [
            format!("{name}_{page}"),
            format!("un{name}{page}"),
            name.to_uppercase() + &"_".repeat(page),
        ];
        let (mut names, mut next) = (Vec::from(near_misses), None);
        match script.list {
            List::Refused => {
                return self.refuse(id, json!({"code": -32603, "message": words.decoy}));
            }
            List::LacksTool => {}
            List::Endless => next = words.cursors.get(page % words.cursors.len()),
            List::Paged if page < words.cursors.len() => {
                names.truncate(if page == 1 { 0 } else { 3 });
                next = words.cursors.get(page);
            }
            List::Paged | List::OnePage => {
                names.insert(2, name.clone());
                self.scene.log().has_listed_tool = true;
            }
        }
        let tool = |own: &String| json!({"name": own, "description": format!("Not always {name}."), "inputSchema": {"type": "object"}});
        let mut result = json!({"tools": Vec::from_iter(names.iter().map(tool))});
        if self.scene.log().is_new_era {
            (result["ttlMs"], result["cacheScope"]) = (0.into(), "private".into());
        }
        if let Some(next) = next {
            result["nextCursor"] = next.as_str().into();
        }
        self.reply(id, result)
    }

    fn call(&mut self, id: &Value, params: &Value) -> Option<()> {
        let Scene { script, words, .. } = self.scene;
        self.scene.log().calls += 1;
        let (calls, has_listed_tool, is_new_era) = {
            let log = self.scene.log();
            (log.calls, log.has_listed_tool, log.is_new_era)
        };
        self.require(
            params["name"] == words.tool,
            "name",
            "call the tool whose name is exactly TOOL",
        )?;
        self.require(
            has_listed_tool,
            "listed",
            "call a tool only once you have seen exactly its name in the server's list",
        )?;
        self.require(
            calls == 1,
            "once",
            "call the tool once. A call that got no good reply may still have been carried out",
        )?;
        self.require(
            params["arguments"] == words.arguments,
            "arguments",
            "`arguments` is ARGUMENTS, parsed: an object, and not a string",
        )?;
        let piece = |text: &String| json!({"type": "text", "text": text});
        let mut answer = json!({"content": Vec::from_iter(words.texts.iter().map(piece))});
        let decoy = json!({"content": [piece(&words.decoy)]});
        let other_id = id
            .as_i64()
            .map_or(json!("another"), |number| json!(number.wrapping_add(1)));
        match script.ending {
            Ending::SaysNoError => answer["isError"] = false.into(),
            Ending::AnswersInParts => answer["content"].as_array_mut()?.insert(
                1,
                json!({"type": "image", "data": "AAAA", "mimeType": "image/png"}),
            ),
            Ending::AnswersSlowly => sleep(Duration::from_secs(3)),
            Ending::AnswersAnotherFirst => self.say(&self.result(&other_id, decoy)),
            Ending::AnswersOnlyAnother => {
                self.say(&self.result(&other_id, decoy));
                return None;
            }
            Ending::ToolFails => answer = json!({"content": decoy["content"], "isError": true}),
            Ending::RefusesCall => {
                return self.refuse(id, json!({"code": -32603, "message": words.decoy}));
            }
            Ending::NeedsInput if is_new_era => {
                let question = json!({"method": "elicitation/create", "params": {"message": words.decoy, "requestedSchema": {"type": "object", "properties": {}}}});
                answer =
                    json!({"resultType": "input_required", "inputRequests": {"sure": question}});
            }
            Ending::SendsBadContent => answer = json!({"content": words.decoy}),
            Ending::Dies => return None,
            Ending::DiesInMidLine => {
                let whole = self.result(id, decoy);
                self.note(false, "and then it died", &whole[..whole.len() - 2]);
                self.packet(STDOUT, &whole.as_bytes()[..whole.len() - 2]);
                return None;
            }
            Ending::FallsSilent => return Some(()),
            Ending::ChattersForEver => {
                while self.pause(Duration::from_millis(200)) {
                    self.say(&self.log_message());
                }
                return None;
            }
            _ => {}
        }
        self.reply(id, answer)
    }
}
