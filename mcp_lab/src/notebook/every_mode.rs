//! Unit B's last experiment: it runs the client against every mode of the teaching server.

use super::Lab;
use super::logs::{cut, lines};
use super::panel::{Panel, Piece, Tone};
use crate::client::ClientError::{self, *};
use crate::prelude::json;

type Outcome = Result<String, ClientError>;

/// A mode, what the server does in it, what a correct client does, and a test for that.
type Expectation = (
    &'static str,
    &'static str,
    &'static str,
    fn(&Outcome) -> bool,
);

fn counts(outcome: &Outcome) -> bool {
    outcome.as_deref() == Ok("3")
}

#[rustfmt::skip]
const MODES: [Expectation; 15] = [
    ("normal", "behaves", "counts", counts),
    ("stderr-log", "writes diagnostics to stderr", "counts", counts),
    ("notify", "sends 2 notifications first", "counts", counts),
    ("lingering", "won't leave when asked", "counts", counts),
    ("wrong-id", "replies with another id", "refuses", |o| matches!(o, Err(Refused(_)))),
    ("stale", "replays an earlier reply", "refuses", |o| matches!(o, Err(Refused(_)))),
    ("stdout-log", "prints plain text to stdout", "refuses", |o| matches!(o, Err(NotJson(_)))),
    ("oversized", "replies with 200,000 bytes", "refuses before parsing", |o| matches!(o, Err(Frame(_)))),
    ("endless", "never sends a newline", "refuses at the limit", |o| matches!(o, Err(Frame(_)))),
    ("notify-flood", "sends 17 notifications", "refuses", |o| matches!(o, Err(TooManyNotifications))),
    ("old-version", "speaks 2024-11-05", "refuses, with no call", |o| matches!(o, Err(Version(_)))),
    ("hang", "never answers", "stops at the deadline", |o| matches!(o, Err(Deadline(_)))),
    ("disconnect", "exits in mid-call", "says so", |o| matches!(o, Err(Disconnected(_)))),
    ("rpc-error", "sends a JSON-RPC error", "reports the server's error", |o| matches!(o, Err(Server { .. }))),
    ("tool-error", "sets isError", "reports the tool's error", |o| matches!(o, Err(Tool(_)))),
];

impl Lab {
    /// Asks a fresh server in each mode to count the words in `one two three`.
    pub fn every_mode(&self) -> Panel {
        self.companion.ran("lab.every_mode");
        let mut rows = Vec::new();
        let mut right = 0;
        let mut authors = None;
        for (mode, server_does, client_should, is_right) in MODES {
            let mut session = self.connect(mode, &["word_count"]);
            let (outcome, whose) = session.attempt("word_count", json!({"text": "one two three"}));
            authors = whose;
            let log = session.log.clone();
            drop(session);
            right += usize::from(is_right(&outcome));
            rows.push(vec![
                Piece::mark(Tone::passing(is_right(&outcome))),
                Piece::prose(&format!("`{mode}`")).above(Piece::prose(server_does)),
                Piece::prose(client_should),
                match &outcome {
                    Ok(result) => Piece::prose("Result:").then(cut(result)),
                    Err(error) => Piece::prose(&error.to_string()),
                },
                Piece::prose(&lines(&log).len().to_string()),
            ]);
            // The learner's function is broken, and every further mode could wait for the same
            // endless loop.
            if matches!(outcome, Err(NoAnswer(_) | Unusable(_))) {
                break;
            }
        }
        let skipped = MODES.len() - rows.len();
        let mut panel = Panel::titled(&format!(
            "The client did the right thing in {right} of {} modes",
            MODES.len()
        ))
        .table(
            &[
                "",
                "the server",
                "a correct client",
                "this client",
                "calls logged",
            ],
            rows,
        );
        if skipped > 0 {
            panel = panel.say(&format!(
                "The other {skipped} modes were not tried. Mend the problem in the last row, and run this cell again."
            ));
        }
        panel.credit(authors.as_ref())
    }
}
