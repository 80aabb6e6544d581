//! Three accounts of one session: the client's, the server's own, and a diagram of the wire.

use super::Session;
use crate::client::Step;
use crate::notebook::diagram::{ClientLimits, wire_log_diagram};
use crate::notebook::logs::{cut, in_reading_order, lines};
use crate::notebook::panel::{Panel, Piece, text};
use crate::prelude::{ReplyError, Value};

impl Session {
    /// Shows every message as the client saw it, beside what its functions decided.
    pub fn exchange(&self) -> Panel {
        let steps = self
            .client
            .as_ref()
            .map_or(&[][..], |client| client.trace());
        let row = |step: &Step| match step {
            Step::Sent(message) => vec![
                Piece::prose("sent →"),
                cut(&in_reading_order(message)),
                Piece::default(),
            ],
            Step::Arrived {
                message,
                awaited,
                verdict,
            } => {
                let decision = Piece::prose(&format!("`answer_for`, awaiting {awaited}:"))
                    .above(cut(&describe(verdict)));
                vec![
                    Piece::prose("← arrived"),
                    cut(&in_reading_order(message)),
                    decision,
                ]
            }
            Step::Authorized { name, verdict } => {
                let decision = Piece::prose("`authorize`:").above(cut(&format!("{verdict:?}")));
                vec![
                    Piece::default(),
                    Piece::prose(&format!("The program asks to call `{name}`.")),
                    decision,
                ]
            }
        };
        Panel::titled("The exchange, as the client saw it").table(
            &["", "message", "decision"],
            steps.iter().map(row).collect(),
        )
    }

    /// Shows what the server itself logged: what it was sent, and which tools it ran.
    pub fn server_log(&self) -> Panel {
        let wire = lines(&self.log.with_extension("log.wire"));
        let received = wire
            .iter()
            .filter(|entry| entry["direction"] == "in")
            .map(|entry| {
                let message: Value = serde_json::from_str(text(&entry["text"])).unwrap_or_default();
                format!(
                    "`{}`",
                    message["method"].as_str().unwrap_or("(something else)")
                )
            });
        let received: Vec<String> = received.collect();
        let name = self.log.file_name().unwrap_or_default().to_string_lossy();
        let summary = if received.is_empty() {
            "It received nothing.".into()
        } else {
            format!("It received, in order: {}.", received.join(", "))
        };
        let panel = Panel::titled(&format!("The server's own log, `{name}`")).say(&summary);
        panel.calls_logged_in(&self.log)
    }

    /// Shows the server's log of every message as a sequence diagram.
    pub fn diagram(&self) -> Panel {
        let log = lines(&self.log.with_extension("log.wire"));
        wire_log_diagram(
            "The wire, as the server logged it",
            &log,
            ClientLimits::STRICT,
        )
    }
}

fn describe(verdict: &Result<Option<Value>, ReplyError>) -> String {
    match verdict {
        Ok(Some(_)) => "Ok(Some(result))".into(),
        other => format!("{other:?}"),
    }
}
