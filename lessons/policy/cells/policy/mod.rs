//! The displays of the `policy` lesson: a real host and its two servers, for the length of a cell.

mod host_process;

use super::Lab;
use super::learner_functions::Authors;
use super::panel::{Panel, Piece, Tone, sentence};
use crate::ipc::host::{Outcome, Reply, Request};
use crate::message::excerpt;
use crate::prelude::{Value, json};
use host_process::HostProcess;

const AUDIT_KEYS: [&str; 7] = [
    "user",
    "server",
    "tool",
    "arguments",
    "policy_version",
    "outcome",
    "result_bytes",
];

/// Each step adds to one panel, which [`HostSession::close`] returns.
pub struct HostSession<'a> {
    lab: &'a Lab,
    /// With the standing of the two functions that it runs.
    host: Option<(HostProcess, Authors)>,
    panel: Panel,
}

impl Lab {
    /// Starts a host under `policy`, with `files` and `tickets`. `flags` are for `tickets`.
    pub fn host(&self, policy: &Value, flags: &[&str]) -> HostSession<'_> {
        self.companion.ran("lab.host");
        let authors = self.functions().authors(&["visible_tools", "permit"]);
        let host =
            authors.and_then(|authors| Ok((HostProcess::start(self, policy, flags)?, authors)));
        let panel = match &host {
            Ok(_) => Panel::default(),
            Err(why) => Panel::default().verdict(Tone::Bad, &sentence(why)),
        };
        HostSession {
            lab: self,
            host: host.ok(),
            panel,
        }
    }
}

impl HostSession<'_> {
    /// What the servers list, beside what the model is shown.
    pub fn menu(&mut self) {
        self.step(Request::Menu, "");
    }

    /// Calls the tool named `server.tool`.
    pub fn call(&mut self, name: &str, arguments: Value) {
        let (server, tool) = name.split_once('.').unwrap_or(("", name));
        let title = format!("{name} {}", excerpt(&arguments.to_string()));
        let params = json!({"name": tool, "arguments": arguments});
        let outcome = match self.send(&title, server, "tools/call", params) {
            Some(Reply::Sent(Outcome::Answered, text)) => json!({"text": text}),
            Some(Reply::Sent(_, text)) => json!({"error": text}),
            _ => json!({"error": null}),
        };
        let pass = self
            .host
            .as_ref()
            .is_some_and(|(_, authors)| authors.failing.is_empty());
        // The arguments are in the audit log, where their secrets are redacted.
        let event =
            json!({"kind": "call", "tool": name, "outcome": outcome, "functions_pass": pass});
        self.lab.companion.record(event);
    }

    /// Reads one of a server's resources.
    pub fn read(&mut self, server: &str, uri: &str) {
        self.send(
            &format!("read {uri}"),
            server,
            "resources/read",
            json!({"uri": uri}),
        );
    }

    /// Fetches one of a server's prompts.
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
        self.step(Request::Conversation, "");
    }

    /// Each server's own account of what reached it.
    pub fn server_logs(&mut self) {
        self.step(Request::Servers, "");
    }

    /// The host's audit log, as it is on disk.
    pub fn audit(&mut self) {
        self.step(Request::Audit, "");
    }

    /// Ends the host and its servers, and shows what happened.
    pub fn close(self) -> Panel {
        match &self.host {
            Some((_, authors)) => self.panel.caution(authors),
            None => self.panel,
        }
    }

    fn send(&mut self, title: &str, server: &str, method: &str, params: Value) -> Option<Reply> {
        self.step(
            Request::Send {
                server: server.into(),
                method: method.into(),
                params,
            },
            title,
        )
    }

    fn step(&mut self, request: Request, title: &str) -> Option<Reply> {
        let reply = self.host.as_mut()?.0.ask(self.lab, &request);
        let panel = std::mem::take(&mut self.panel);
        self.panel = match &reply {
            Ok(reply) => draw(panel, title, reply),
            Err(why) => panel.verdict(Tone::Bad, &sentence(why)),
        };
        reply.ok()
    }
}

fn draw(panel: Panel, title: &str, reply: &Reply) -> Panel {
    let listing = |lines: &[String]| Piece::code(&lines.join("\n"));
    match reply {
        Reply::Menu { listed, visible } => panel.table(
            &["the servers list", "the model is shown"],
            vec![vec![listing(listed), listing(visible)]],
        ),
        Reply::Conversation(messages) => {
            let rows = messages
                .iter()
                .map(|(role, content)| vec![Piece::code(role), Piece::code(content)]);
            panel.table(&["role", "what the model would read"], rows.collect())
        }
        Reply::Servers(servers) => {
            let rows = servers.iter().map(|(name, log)| {
                let account = match log {
                    Err(why) => Piece::code(why),
                    Ok(lines) if lines.is_empty() => Piece::prose("no call"),
                    Ok(lines) => listing(lines),
                };
                vec![Piece::code(name), account]
            });
            panel.table(&["server", "its own log"], rows.collect())
        }
        Reply::Audit(entries) => {
            let cell = |value: &Value| {
                Piece::code(&value.as_str().map_or(value.to_string(), String::from))
            };
            let row = |entry: &Value| AUDIT_KEYS.map(|key| cell(&entry[key])).into();
            panel.table(&AUDIT_KEYS, entries.iter().map(row).collect())
        }
        Reply::Sent(outcome, text) => {
            let label = Piece::prose(match outcome {
                Outcome::Answered => "Result:",
                Outcome::Failed => "The server reports an error:",
                Outcome::Lost => "No answer:",
                Outcome::NotSent => "Not sent:",
            });
            panel
                .block("font-weight:bold", Piece::code(title))
                .block("margin-left:2em", label.then(Piece::code(text)))
        }
        Reply::Decide { .. } | Reply::Error(_) | Reply::Started => panel,
    }
}
