//! A tolerant client that is connected to a server. It shows what it does, and records that as
//! evidence.

use super::Plan;
use crate::client::{Client, ClientError};
use crate::message::excerpt;
use crate::notebook::companion::Companion;
use crate::notebook::logs::cut;
use crate::notebook::panel::{Panel, Piece, Tone};
use crate::prelude::{Value, json};

type Outcome = Result<String, ClientError>;

/// A tolerant client that runs the learner's functions, and the server at its other end.
pub struct Remote {
    pub(super) plan: Plan,
    /// This is `None` if the server was never started.
    pub(super) client: Option<Client>,
    /// Why the connection did not open.
    pub(super) failure: Option<ClientError>,
}

impl Remote {
    pub(super) fn open(plan: Plan, launched: Result<Client, ClientError>) -> Remote {
        let (failure, client) = match launched {
            Ok(mut client) => (client.initialize().err(), Some(client)),
            Err(error) => (Some(error), None),
        };
        Remote {
            plan,
            client,
            failure,
        }
    }

    /// Calls a tool, and shows what came back.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Panel {
        let outcome = self.with_client(|client| client.call_tool(tool, arguments.clone()));
        self.report(tool, vec![(arguments, outcome)])
    }

    /// Sends a `word_count` for every text, and only then waits for the replies.
    pub fn count_together(&mut self, texts: &[&str]) -> Panel {
        self.companion().ran("count_together");
        let mut sent = Vec::new();
        for text in texts {
            let arguments = json!({"text": text});
            let id = self.with_client(|client| client.send_call("word_count", arguments.clone()));
            sent.push((arguments, id));
        }
        let mut calls = Vec::new();
        for (arguments, id) in sent {
            calls.push((arguments, self.with_client(|client| client.wait(id?))));
        }
        self.report("word_count", calls)
    }

    /// Sends a call, and cancels it at once.
    pub fn call_and_cancel(&mut self, tool: &str, arguments: Value) -> Panel {
        let outcome = self.with_client(|client| {
            let id = client.send_call(tool, arguments.clone())?;
            client.cancel(id)?;
            client.wait(id)
        });
        self.report(tool, vec![(arguments, outcome)])
    }

    /// You, as the person in charge, approve one call with exactly these arguments.
    pub fn approve(&mut self, tool: &str, arguments: Value) -> Panel {
        self.companion().ran("approve");
        if let Err(error) = self.with_client(|client| client.approve(tool, arguments.clone())) {
            return Panel::default().block("", error_piece(&error));
        }
        let event = json!({"kind": "approval", "log": self.log_name(), "tool": tool, "arguments": arguments});
        self.companion().record(event);
        Panel::default().block(
            "",
            Piece::prose("You approved, once:").then(cut(&format!("{tool} {arguments}"))),
        )
    }

    /// You have found out what became of the call with this id, so it is no longer in doubt.
    pub fn clear_doubt(&mut self, id: u64) -> Panel {
        let cleared = self
            .client
            .as_mut()
            .and_then(|client| client.clear_doubt(id));
        Panel::default().say(&match cleared {
            Some(_) => format!("Call {id} is no longer in doubt."),
            None => format!("No call with id {id} is in doubt. The server's log has the ids."),
        })
    }

    fn companion(&self) -> &Companion {
        &self.plan.decisions.functions.companion
    }

    /// Runs `action` on the client, or returns the reason why the connection did not open.
    fn with_client<T>(
        &mut self,
        action: impl FnOnce(&mut Client) -> Result<T, ClientError>,
    ) -> Result<T, ClientError> {
        match (&self.failure, &mut self.client) {
            (None, Some(client)) => action(client),
            (failure, _) => Err(failure
                .clone()
                .unwrap_or(ClientError::Unusable("it never started".into()))),
        }
    }

    fn report(&self, tool: &str, calls: Vec<(Value, Outcome)>) -> Panel {
        let Plan {
            decisions,
            settings,
            ..
        } = &self.plan;
        let authors = decisions.authors(settings).ok();
        let mut panel = Panel::default();
        for (arguments, outcome) in calls {
            let heading = Piece::code(&format!("{tool} {}", excerpt(&arguments.to_string())));
            // There is no tick or cross, because the learner is to decide whether a result or a
            // refusal is right here.
            let (shown, recorded) = match &outcome {
                Ok(result) => (
                    Piece::prose("Result:").then(cut(result)),
                    json!({"text": excerpt(result)}),
                ),
                Err(error) => (error_piece(error), json!({"error": error.to_string()})),
            };
            panel = panel.block("font-weight:bold", heading).block("", shown);
            self.companion().record(json!({
                "kind": "call",
                "log": self.log_name(),
                "server": self.plan.title,
                "allowed": settings.allowed,
                "tool": tool,
                "arguments": arguments,
                "outcome": recorded,
                "functions": authors.as_ref().map(|authors| &authors.entries),
                "functions_pass": decisions.only.is_none() && authors.as_ref().is_some_and(|a| a.failing.is_empty()),
            }));
        }
        panel.credit(authors.as_ref())
    }

    pub(super) fn log_name(&self) -> String {
        self.plan
            .log
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into()
    }
}

pub(super) fn error_piece(error: &ClientError) -> Piece {
    match error {
        ClientError::NoAnswer(none) => Piece::mark(Tone::of(none)).then(Piece::prose(&none.detail)),
        _ => Piece::prose(&format!("No result. {error}")),
    }
}
