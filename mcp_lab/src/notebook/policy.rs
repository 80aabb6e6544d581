//! The displays of the `policy` lesson: a real host and its two servers, for the length of a cell.

mod host_process;

use super::panel::{Panel, Piece, Tone};
use super::{Lab, list, sentence, text};
use crate::message::excerpt;
use crate::prelude::{Value, json};
use host_process::HostProcess;

/// Each step adds to one panel, which [`HostSession::close`] returns.
pub struct HostSession<'a> {
    lab: &'a Lab,
    host: Option<HostProcess>,
    panel: Panel,
    /// Those of the host's two functions that fail some of their checks.
    failing: Vec<String>,
}

impl Lab {
    /// Starts a host under `policy`, with `files` and `tickets`. `flags` are for `tickets`.
    pub fn host(&self, policy: &Value, flags: &[&str]) -> HostSession<'_> {
        self.companion.ran("lab.host");
        let mut session = HostSession {
            lab: self,
            host: None,
            panel: Panel::default(),
            failing: Vec::new(),
        };
        let authors = self
            .companion
            .ask(json!({"ask": "authors", "functions": ["visible_tools", "permit"]}));
        match authors.and_then(|authors| Ok((HostProcess::start(self, policy, flags)?, authors))) {
            Ok((host, authors)) => {
                session.host = Some(host);
                let failing = list(&authors)
                    .iter()
                    .filter(|entry| entry["score"][0] != entry["score"][1]);
                session.failing = failing
                    .map(|entry| format!("`{}`", text(&entry["function"])))
                    .collect();
            }
            Err(why) => session.panel = Panel::default().verdict(Tone::Bad, &sentence(&why)),
        }
        session
    }
}

impl HostSession<'_> {
    /// What the servers list, beside what the model is shown.
    pub fn menu(&mut self) {
        self.step(json!({"ask": "menu"}), |panel, menu| {
            let names = |names: Vec<&str>| Piece::code(&names.join("\n"));
            let listed = list(&menu["listed"]).iter().map(|tool| text(&tool["name"]));
            let visible = list(&menu["visible"]).iter().map(text);
            panel.table(
                &["the servers list", "the model is shown"],
                vec![vec![names(listed.collect()), names(visible.collect())]],
            )
        });
    }

    /// Calls the tool named `server.tool`.
    pub fn call(&mut self, name: &str, arguments: Value) {
        let (server, tool) = name.split_once('.').unwrap_or(("", name));
        let title = format!("{name} {}", excerpt(&arguments.to_string()));
        let reply = self.send(
            &title,
            server,
            "tools/call",
            json!({"name": tool, "arguments": arguments}),
        );
        let key = if reply["outcome"] == "ok" {
            "text"
        } else {
            "error"
        };
        // The arguments are in the audit log, where their secrets are redacted.
        self.lab.companion.record(json!({
            "kind": "call", "tool": name, "outcome": {key: reply["text"]}, "functions_pass": self.failing.is_empty(),
        }));
    }

    pub fn read(&mut self, server: &str, uri: &str) {
        self.send(
            &format!("read {uri}"),
            server,
            "resources/read",
            json!({"uri": uri}),
        );
    }

    pub fn prompt(&mut self, server: &str, name: &str) {
        self.send(
            &format!("prompt {server}.{name}"),
            server,
            "prompts/get",
            json!({"name": name}),
        );
    }

    /// The messages that a model would be sent.
    pub fn conversation(&mut self) {
        self.step(json!({"ask": "conversation"}), |panel, messages| {
            let row = |message: &Value| {
                ["role", "content"]
                    .map(|key| Piece::code(text(&message[key])))
                    .into()
            };
            panel.table(
                &["role", "what the model would read"],
                list(messages).iter().map(row).collect(),
            )
        });
    }

    /// Each server's own account of what reached it.
    pub fn server_logs(&mut self) {
        self.step(json!({"ask": "servers"}), |panel, servers| {
            let row = |server: &Value| {
                let lines: Vec<&str> = list(&server["log"]).iter().map(text).collect();
                let account = match server["failure"].as_str() {
                    Some(why) => Piece::code(why),
                    None if lines.is_empty() => Piece::prose("no call"),
                    None => Piece::code(&lines.join("\n")),
                };
                vec![Piece::code(text(&server["name"])), account]
            };
            panel.table(
                &["server", "its own log"],
                list(servers).iter().map(row).collect(),
            )
        });
    }

    /// The host's audit log, as it is on disk.
    pub fn audit(&mut self) {
        self.step(json!({"ask": "audit"}), |panel, entries| {
            let keys = [
                "user",
                "server",
                "tool",
                "arguments",
                "policy_version",
                "outcome",
                "result_bytes",
            ];
            let cell = |value: &Value| {
                Piece::code(&value.as_str().map_or(value.to_string(), String::from))
            };
            let row = |entry: &Value| keys.map(|key| cell(&entry[key])).into();
            panel.table(&keys, list(entries).iter().map(row).collect())
        });
    }

    /// Ends the host and its servers, and shows what happened.
    pub fn close(self) -> Panel {
        match self.failing.join(" and ").as_str() {
            "" => self.panel,
            failing => self.panel.verdict(
                Tone::Waiting,
                &format!(
                    "Unfinished: this ran with {failing} failing checks, so don't trust it yet."
                ),
            ),
        }
    }

    fn send(&mut self, title: &str, server: &str, method: &str, params: Value) -> Value {
        self.step(
            json!({"ask": "send", "server": server, "method": method, "params": params}),
            |panel, reply| {
                let label = Piece::prose(match text(&reply["outcome"]) {
                    "ok" => "Result:",
                    "error" => "The server reports an error:",
                    "no_answer" => "No answer:",
                    _ => "Not sent:",
                });
                panel.block("font-weight:bold", Piece::code(title)).block(
                    "margin-left:2em",
                    label.then(Piece::code(text(&reply["text"]))),
                )
            },
        )
    }

    fn step(&mut self, request: Value, draw: impl FnOnce(Panel, &Value) -> Panel) -> Value {
        let Some(host) = &mut self.host else {
            return Value::Null;
        };
        let answer = host.ask(self.lab, request);
        let panel = std::mem::take(&mut self.panel);
        self.panel = match &answer {
            Ok(answer) => draw(panel, answer),
            Err(why) => panel.verdict(Tone::Bad, &sentence(why)),
        };
        answer.unwrap_or_default()
    }
}
