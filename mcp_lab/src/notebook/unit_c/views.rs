//! What a connection looks like: its era and tools, its diagram, and the server's log.

use super::Remote;
use super::remote::error_piece;
use crate::client::{Client, ClientError, LARGE_FRAME_BYTES, MAX_MESSAGES};
use crate::notebook::Lab;
use crate::notebook::diagram::{ClientLimits, wire_log_diagram};
use crate::notebook::logs::{cut, lines};
use crate::notebook::panel::{Panel, Piece, Tone, sentence, text};
use crate::prelude::{Era, Value};

const LIMITS: ClientLimits = ClientLimits {
    line_bytes: LARGE_FRAME_BYTES,
    notifications: MAX_MESSAGES,
    only_version: None,
};

/// A mode of the server, how it reacts to the probe, and what a correct client then does.
const SERVERS: [(&str, &str, &str); 6] = [
    ("modern", "answers it", "modern, 2026-07-28"),
    (
        "both-eras",
        "answers it, and would shake hands too",
        "modern, 2026-07-28",
    ),
    ("normal", "error -32600", "legacy, 2025-06-18"),
    ("probe-silent", "says nothing", "legacy, 2025-06-18"),
    ("probe-dies", "exits", "legacy, 2025-06-18"),
    (
        "future-version",
        "error -32022, supporting only 2099-01-01",
        REFUSES,
    ),
];
const REFUSES: &str = "refuses, and sends no `initialize`";

impl Lab {
    /// Tries the learner's `choose_era` on every kind of server, and shows the results in a table.
    pub fn every_era(&self) -> Panel {
        self.companion.ran("lab.every_era");
        let mut rows = Vec::new();
        let mut right = 0;
        let mut authors = None;
        for (mode, meets_probe, correct) in SERVERS {
            let remote = self.scripted(mode).only_my(&["choose_era"]).connect();
            let (is_right, did) = match &remote.failure {
                None => (remote.era() == correct, Piece::prose(&remote.era())),
                Some(error) => (
                    correct == REFUSES && matches!(error, ClientError::Declined { .. }),
                    error_piece(error),
                ),
            };
            right += usize::from(is_right);
            let mark = Piece::mark(Tone::passing(is_right));
            let server = Piece::code(mode).above(Piece::prose(meets_probe));
            rows.push(vec![mark, server, Piece::prose(correct), did]);
            authors = remote.plan.decisions.authors(&remote.plan.settings).ok();
        }
        let panel = Panel::titled(&format!(
            "The client chose well for {right} of {} servers",
            SERVERS.len()
        ))
        .table(
            &[
                "",
                "the server, when probed",
                "a correct client",
                "this client",
            ],
            rows,
        );
        panel.credit(authors.as_ref())
    }

    /// Shows any `.wire` file as a sequence diagram. A relative path starts in this attempt's
    /// folder.
    pub fn diagram_of(&self, wire_log: &str) -> Panel {
        let log = lines(&self.folder().join(wire_log));
        if log.iter().any(|entry| entry["direction"].is_string()) {
            wire_log_diagram(&format!("`{wire_log}`"), &log, LIMITS)
        } else {
            Panel::default().verdict(
                Tone::Bad,
                &format!("`{wire_log}` is missing, empty or not a wire log. Name a `.wire` file."),
            )
        }
    }
}

impl Remote {
    /// Shows the era and the server's tools, and whether the operator allows each tool.
    pub fn menu(&self) -> Panel {
        let row = |tool: &Value| {
            let allowed = self
                .plan
                .settings
                .allowed
                .iter()
                .any(|name| tool["name"] == *name);
            vec![
                Piece::code(text(&tool["name"])),
                Piece::prose(if allowed { "yes" } else { "no" }),
                cut(&tool["inputSchema"]["properties"].to_string()),
            ]
        };
        let tools = self.client.as_ref().map_or(&[][..], Client::tools);
        self.credited(match &self.failure {
            Some(error) => Panel::titled(&format!("Not connected to {}", self.plan.title))
                .block("", error_piece(error)),
            None => Panel::titled(&format!("Connected to {}", self.plan.title))
                .say(&format!("Era: {}. Tools: {}.", self.era(), tools.len()))
                .table(
                    &["it advertises", "on your allowlist", "its arguments"],
                    tools.iter().map(row).collect(),
                ),
        })
    }

    /// Shows every line that the client has written or read, as a sequence diagram.
    pub fn diagram(&self) -> Panel {
        let log = self.client.as_ref().map_or(&[][..], Client::wire_log);
        let panel = wire_log_diagram(&format!("The wire to {}", self.plan.title), log, LIMITS);
        self.credited(match &self.failure {
            Some(error) => panel.block("", error_piece(error)),
            None => panel,
        })
    }

    /// Shows the tool calls in a scripted server's own log.
    pub fn server_log(&self) -> Panel {
        if !self.plan.is_scripted {
            return Panel::default()
                .say("Only the scripted server keeps a log for you. Try `diagram()`.");
        }
        Panel::titled(&format!("The server's own log, `{}`", self.log_name()))
            .calls_logged_in(&self.plan.log)
    }

    /// Ends the server, and whatever it started.
    pub fn close(&mut self) -> Panel {
        let steps = self
            .client
            .as_mut()
            .map_or(Vec::new(), |client| client.close().steps);
        steps.iter().fold(Panel::titled("Closed"), |panel, step| {
            panel.say(&sentence(step))
        })
    }

    fn era(&self) -> String {
        match self.client.as_ref().and_then(Client::era) {
            Some((Era::Modern(_), version)) => format!("modern, {version}"),
            Some((Era::Legacy, version)) => format!("legacy, {version}"),
            None => "none".into(),
        }
    }

    fn credited(&self, panel: Panel) -> Panel {
        let authors = self.plan.decisions.authors(&self.plan.settings);
        panel.credit(authors.ok().as_ref())
    }
}
