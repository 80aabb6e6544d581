//! The grade table, and the help beside it.

use super::Lab;
use super::panel::{Panel, Piece, Tone, sentence};
use crate::ipc::companion::{Check, Counterexample, Grade, Hint, Request};

impl Lab {
    /// Runs the visible checks on the last version of `exercise` that the kernel accepted.
    pub fn grade(&self, exercise: &str) -> Panel {
        let request = Request::Grade(exercise.into());
        self.show(request, |grade| grade_panel(exercise, grade))
    }

    /// Opens hint 1, 2 or 3, and records that. Level 0 opens nothing.
    pub fn hint(&self, exercise: &str, level: usize) -> Panel {
        let request = Request::Hint {
            exercise: exercise.into(),
            level,
        };
        self.show(request, |hint| hint_panel(exercise, level, hint))
    }

    /// Shows the smallest input found on which `exercise` differs from the reference, and records that.
    pub fn counterexample(&self, exercise: &str) -> Panel {
        let request = Request::Counterexample(exercise.into());
        self.show(request, |Counterexample { summary, lines }| {
            let panel = Panel::default().say(&summary);
            if lines.is_empty() {
                panel
            } else {
                panel
                    .listing(&lines.join("\n"))
                    .aside("Your record now says that you saw this.")
            }
        })
    }

    /// Shows the reference answer, and records that. It doesn't replace the learner's function.
    pub fn reveal(&self, exercise: &str) -> Panel {
        self.show(Request::Reveal(exercise.into()), |answer: String| {
            Panel::titled(&format!("One answer for `{exercise}`"))
                .listing(&answer)
                .aside("Your record now says that you saw this. Your own cell is unchanged.")
        })
    }
}

fn grade_panel(exercise: &str, grade: Grade) -> Panel {
    let (passed, total) = grade.score;
    let panel = Panel::titled(&format!("`{exercise}`: {passed}/{total} passed"));
    let Some((message, compiler)) = grade.error else {
        let rows = grade.checks.iter().map(row).collect();
        let panel = panel.table(&["", "check", "what happened"], rows);
        return panel.about_the_kernel(
            "This is the last version that the kernel accepted. \
             If its cell shows an error, it is an older one.",
        );
    };
    let panel = panel.verdict(Tone::Bad, &sentence(&message));
    if compiler.is_empty() {
        panel.about_the_kernel("If you have written it, run its cell, and mend any error there.")
    } else {
        panel.listing(&compiler)
    }
}

fn hint_panel(exercise: &str, level: usize, Hint { text, levels }: Hint) -> Panel {
    let Some(advice) = text else {
        return Panel::default().aside(&format!(
            "Stuck? Change the 0 to 1 and run this cell. There are {levels} hints."
        ));
    };
    let panel = Panel::titled(&format!("Hint {level} of {levels} for `{exercise}`")).say(&advice);
    if level != levels {
        return panel;
    }
    panel.aside(&format!(
        "Still stuck? `lab.reveal(\"{exercise}\")` shows an answer, and is recorded."
    ))
}

fn row(check: &Check) -> Vec<Piece> {
    let (tone, message) = match check {
        Check { passed: true, .. } if check.message.is_empty() => (Tone::Good, "passed"),
        Check { passed: true, .. } => (Tone::Good, &*check.message),
        Check {
            unwritten: true, ..
        } => (Tone::Waiting, &*check.message),
        _ => (Tone::Bad, &*check.message),
    };
    let details = check.details.iter().map(|line| Piece::code(line));
    let explanation = details.fold(Piece::prose(message), Piece::above);
    vec![Piece::mark(tone), Piece::prose(&check.name), explanation]
}
