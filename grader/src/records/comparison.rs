//! Compares a hand-in with an earlier one, so that worse work never replaces better work unnoticed.

use super::submission::Record;
use crate::course::Lesson;

#[derive(Default)]
pub struct Comparison {
    /// What the earlier work has and the new work lacks, a clause each.
    pub losses: Vec<String>,
    /// Whether the new work has anything that the earlier work lacks.
    pub has_gains: bool,
}

impl Comparison {
    pub fn of(lesson: &Lesson, earlier: &Record, new: &Record) -> Comparison {
        let mut comparison = Comparison::default();
        let mut is_same_task = false;
        for exercise in &lesson.exercises {
            let name = &exercise.name;
            let before = earlier.results.score(name);
            let now = new.results.score(name);
            is_same_task |= before.1 > 0;
            comparison.has_gains |= is_worse(before, now);
            if is_worse(now, before) {
                comparison.losses.push(format!(
                    "`{name}` passed {} checks, and now passes {}",
                    before.0, now.0
                ));
            }
        }
        for note in &new.notes {
            let mut earlier_notes = earlier.notes.iter();
            let was_written =
                earlier_notes.any(|old| old.name == note.name && !old.text.is_empty());
            comparison.has_gains |= !was_written && !note.text.is_empty();
            if was_written && note.text.is_empty() {
                let loss = format!("the note `{}` is now empty", note.name);
                comparison.losses.push(loss);
            }
        }
        let examples = new.results.examples.count();
        let earlier_examples = earlier.results.examples.count();
        comparison.has_gains |= examples > earlier_examples;
        // Removing an invalid example is no loss, but a file without any may be an old one.
        if examples == 0 && earlier_examples > 0 {
            comparison.losses.push("your examples are gone".into());
        }
        // An update can add a check or a note, which the earlier work would not have met either.
        let asks_the_same =
            earlier.results.total == new.results.total && earlier.notes.len() == new.notes.len();
        let was_finished = is_same_task && asks_the_same && earlier.unfinished.is_empty();
        if was_finished && !new.unfinished.is_empty() && comparison.losses.is_empty() {
            let loss = "the work was finished, and now is not";
            comparison.losses.push(loss.into());
        }
        comparison
    }

    pub fn is_only_worse(&self) -> bool {
        !self.losses.is_empty() && !self.has_gains
    }
}

/// Each score is how many checks passed, and of how many. An update may add or remove a check, so
/// passing fewer is worse only if more fail too, or if none could be run.
fn is_worse(score: (usize, usize), other: (usize, usize)) -> bool {
    let failed = |(passed, total): (usize, usize)| total - passed;
    score.0 < other.0 && (failed(score) > failed(other) || score.1 == 0)
}
