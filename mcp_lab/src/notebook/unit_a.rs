//! Unit A's experiments, which need no connection.

use super::Lab;
use super::logs::{cut, in_reading_order};
use super::panel::{Panel, Piece};
use crate::prelude::{Value, json};
use std::process::Output;

/// Shows the id of each message that arrived, beside the id that the client is waiting for.
pub fn arrivals_beside(arrivals: &[Value], awaited: u64) -> Panel {
    let row = |(message, position): (&Value, usize)| {
        let (id, relation) = match message.get("id") {
            None => ("none".into(), "no id, so it answers nobody"),
            Some(id) if id.as_u64() == Some(awaited) => (id.to_string(), "the same id"),
            Some(id) => (id.to_string(), "a different id"),
        };
        vec![
            Piece::prose(&position.to_string()),
            cut(&in_reading_order(message)),
            Piece::code(&id),
            Piece::code(&awaited.to_string()),
            Piece::prose(relation),
        ]
    };
    Panel::default().table(
        &["arrived", "message", "its id", "awaited", ""],
        arrivals.iter().zip(1..).map(row).collect(),
    )
}

/// Shows what a finished child process wrote to stdout and to stderr.
pub fn streams(output: &Output) -> Panel {
    let row = |name, bytes: &[u8]| {
        vec![
            Piece::prose(name),
            Piece::code(&String::from_utf8_lossy(bytes).replace('\n', "\\n\n")),
        ]
    };
    Panel::default().table(
        &["stream", "what the child wrote"],
        vec![row("stdout", &output.stdout), row("stderr", &output.stderr)],
    )
}

impl Lab {
    /// Runs the learner's `offer`, and records the case as evidence.
    pub fn offer(&self, tools: &[Value], allowed: &[&str]) -> Panel {
        self.companion.ran("lab.offer");
        let heading = format!(
            "`offer`, given {} tools and the allowlist `{allowed:?}`",
            tools.len()
        );
        self.trial_shown_as(&heading, "offer", json!([tools, allowed]), |menu| {
            format!("{menu:#}")
        })
    }
}
