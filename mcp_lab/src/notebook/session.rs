//! A strict client that is connected to a teaching server. It shows what it does, and records that
//! as evidence. Units A and B use it.

mod views;

use super::Lab;
use super::learner_functions::{AnswerFor, Authors, LearnerFunctions, STAND_IN};
use super::panel::{Panel, Piece, Tone, sentence, text};
use crate::client::{Client, ClientError};
use crate::message::excerpt;
use crate::prelude::{Value, json};
use crate::process::is_running;
use std::path::PathBuf;

const FUNCTIONS: [&str; 3] = ["split_frames", "answer_for", "authorize"];

/// A strict client that runs the learner's functions, and the teaching server at its other end.
pub struct Session {
    /// This is `None` if the server was never started.
    pub(super) client: Option<Client>,
    pub(super) log: PathBuf,
    /// Why the handshake did not finish.
    failure: Option<ClientError>,
    functions: LearnerFunctions,
    mode: String,
    allowed: Vec<String>,
}

impl Lab {
    /// Starts a teaching server in `mode`, and makes the handshake. `allowed` lists the tools that
    /// the operator permits.
    pub fn connect(&self, mode: &str, allowed: &[&str]) -> Session {
        self.companion.ran("lab.connect");
        self.open_session(mode, &[], allowed, self.functions())
    }

    /// Connects as [`Lab::connect`] does, to a server that also has the tool `record_delivery`.
    pub fn connect_with_delivery(&self, allowed: &[&str]) -> Session {
        self.open_session("normal", &["--with-delivery"], allowed, self.functions())
    }

    /// Connects as [`Lab::connect`] does, but runs the supplied `split_frames`. If `stand_in` is
    /// given, it runs in place of `answer_for`.
    pub fn demonstrate(
        &self,
        mode: &str,
        allowed: &[&str],
        stand_in: Option<AnswerFor>,
    ) -> Session {
        self.companion.ran("lab.demonstrate");
        let mut functions = self.functions();
        functions
            .replaced
            .push(("split_frames", "supplied, for this demonstration"));
        functions
            .replaced
            .extend(stand_in.map(|_| ("answer_for", STAND_IN)));
        functions.answer_for = stand_in;
        self.open_session(mode, &[], allowed, functions)
    }

    pub(super) fn functions(&self) -> LearnerFunctions {
        LearnerFunctions::new(&self.companion)
    }

    fn open_session(
        &self,
        mode: &str,
        flags: &[&str],
        allowed: &[&str],
        functions: LearnerFunctions,
    ) -> Session {
        let (mut command, log) = self.server_with_log(mode);
        command.args(flags);

        let started = match functions.authors(&FUNCTIONS) {
            Ok(_) => Client::start(command, Box::new(functions.clone()), allowed),
            Err(why) => Err(ClientError::Unusable(why)),
        };
        let (client, failure) = match started {
            Ok(mut client) => {
                let failure = client.initialize().err().map(|error| match error {
                    // The server exited before the handshake, as it does when it is given an
                    // unknown mode.
                    ClientError::Disconnected(_) => {
                        ClientError::Unusable(client.stderr().trim().into())
                    }
                    other => other,
                });
                (Some(client), failure)
            }
            Err(error) => (None, Some(error)),
        };
        let allowed = allowed.iter().map(|name| name.to_string()).collect();
        Session {
            client,
            log,
            failure,
            functions,
            mode: mode.into(),
            allowed,
        }
    }
}

impl Session {
    /// The tools that the server advertises. The list is empty if the handshake failed.
    pub fn tools(&self) -> Vec<Value> {
        self.client
            .as_ref()
            .map_or(Vec::new(), |client| client.tools().into())
    }

    /// A tool's `inputSchema`, or null if the server lists no such tool.
    pub fn schema(&self, tool: &str) -> Value {
        let found = self
            .tools()
            .into_iter()
            .find(|listed| listed["name"] == tool);
        found.map_or(Value::Null, |mut listed| listed["inputSchema"].take())
    }

    /// Shows the server's tools, and whether the operator allows each one.
    pub fn menu(&self) -> Panel {
        if let Some(failure) = &self.failure {
            return Panel::titled("The handshake did not finish")
                .verdict(Tone::Bad, &failure.to_string());
        }
        let row = |tool: &Value| {
            let allowed = self.allowed.iter().any(|name| tool["name"] == *name);
            vec![
                Piece::code(text(&tool["name"])),
                Piece::prose(if allowed { "yes" } else { "no" }),
                Piece::prose(text(&tool["description"])),
            ]
        };
        Panel::titled(&format!(
            "Connected to the scripted server, in mode `{}`",
            self.mode
        ))
        .table(
            &["it advertises", "on your allowlist", "its own description"],
            self.tools().iter().map(row).collect(),
        )
    }

    /// Calls a tool, and shows what came back.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Panel {
        let mut panel = Panel::default().block(
            "font-weight:bold",
            Piece::code(&format!("{tool} {}", excerpt(&arguments.to_string()))),
        );

        let (outcome, authors) = self.attempt(tool, arguments);
        // There is no tick or cross, because the learner is to decide whether a result or a refusal
        // is right here.
        panel = match outcome {
            Ok(result) => panel.block(
                "",
                Piece::prose("Result:").then(Piece::code(&excerpt(&result))),
            ),
            Err(ClientError::NoAnswer(none)) => panel.verdict(Tone::of(&none), &none.detail),
            Err(error) => panel.say(&format!("No result. {error}")),
        };
        panel.credit(authors.as_ref())
    }

    /// Calls a tool, and records the call as evidence. It also returns whose functions ran.
    pub(super) fn attempt(
        &mut self,
        tool: &str,
        arguments: Value,
    ) -> (Result<String, ClientError>, Option<Authors>) {
        let outcome = match (&self.failure, &mut self.client) {
            (None, Some(client)) => client.call_tool(tool, arguments.clone()),
            (failure, _) => Err(failure
                .clone()
                .unwrap_or(ClientError::Unusable("it never started".into()))),
        };
        let authors = self.functions.authors(&FUNCTIONS).ok();
        let event = json!({
            "kind": "call",
            "log": self.log.file_name().map(|name| name.to_string_lossy()),
            "mode": self.mode,
            "allowed": self.allowed,
            "tool": tool,
            "arguments": arguments,
            "outcome": match &outcome {
                Ok(result) => json!({"text": excerpt(result)}),
                Err(error) => json!({"error": error.to_string()}),
            },
            "functions": authors.as_ref().map(|authors| &authors.entries),
            "functions_pass": self.functions.replaced.is_empty() && authors.as_ref().is_some_and(|a| a.failing.is_empty()),
        });
        self.functions.companion.record(event);
        (outcome, authors)
    }

    /// Ends the server, and shows which of its processes were running before and after.
    pub fn close(&mut self) -> Panel {
        let Some(client) = &mut self.client else {
            return Panel::default().say("No server was started.");
        };
        let grandchild = std::fs::read_to_string(self.log.with_extension("log.grandchild"));
        let mut processes = vec![("the server", client.server_id())];
        processes.extend(
            grandchild
                .ok()
                .and_then(|id| Some(("its child", id.trim().parse().ok()?))),
        );
        let state = |id| Piece::prose(if is_running(id) { "running" } else { "ended" });
        let row = |&(name, id): &(&str, u32)| {
            vec![Piece::prose(name), Piece::code(&id.to_string()), state(id)]
        };
        let mut rows: Vec<Vec<Piece>> = processes.iter().map(row).collect();
        let mut panel = Panel::titled("Closing");
        for (step, number) in client.close().steps.iter().zip(1..) {
            panel = panel.say(&format!("{number}. {}", sentence(step)));
        }
        for (row, (_, id)) in rows.iter_mut().zip(processes) {
            row.push(state(id));
        }
        panel.table(&["process", "id", "before", "after"], rows)
    }
}
