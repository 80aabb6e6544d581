//! The cell in which a learner writes examples of their own.

use super::Lab;
use super::panel::{Panel, Piece, Tone, sentence};
use crate::ipc::companion::{Examples, Finding, Request};

impl Lab {
    /// Scores the examples in `text`, and runs them on the learner's own functions. Each is a call
    /// and the result that it should give, as in `double(2) => 4`.
    pub fn examples(&self, text: &str) -> Panel {
        self.show(Request::Examples(text.into()), |examples: Examples| {
            let mut panel = with_findings(Panel::default(), &examples.general);
            if examples.general.is_empty() && examples.functions.is_empty() {
                let advice =
                    "No examples yet. Write a call, then `=>`, then the result that you expect.";
                panel = panel.verdict(Tone::Waiting, advice);
            }
            for (name, findings) in &examples.functions {
                let title = Piece::prose(&format!("Your examples for `{name}`"));
                panel = with_findings(panel.block("font-weight:bold", title), findings);
            }
            match examples.note {
                Some(note) => panel.aside(&sentence(&note)),
                None => panel,
            }
        })
    }
}

fn with_findings(mut panel: Panel, findings: &[Finding]) -> Panel {
    for finding in findings {
        let tone = finding.is_good.map_or(Tone::Waiting, Tone::passing);
        panel = panel.verdict(tone, &sentence(&finding.text));
        for line in &finding.details {
            panel = panel.block("margin-left:2em", Piece::code(line));
        }
    }
    panel
}
