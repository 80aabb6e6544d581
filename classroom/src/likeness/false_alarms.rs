//! Measures how often work that nobody copied is flagged, using the kit's known right answers. Each
//! report quotes the result, so that its reader knows how much a flag means.

use super::overlap::Overlap;
use super::{Work, runs};
use crate::grade;
use crate::intake::Bundle;
use grader::compile::needed_items;
use grader::course::Lesson;
use grader::records::attempt::listing;
use grader::solution::SolutionSource;
use grader::{Kit, Submission};
use std::path::Path;

#[derive(Clone, Copy, Default)]
struct PairCounts {
    flagged: usize,
    all: usize,
}

/// The sentences for the report, about the whole course and about this lesson.
pub fn describe(kit: &Kit, lesson: &Lesson) -> String {
    let mut in_lesson = PairCounts::default();
    let mut in_course = PairCounts::default();
    let lessons = kit.course.lessons.iter();
    for other in lessons.filter(|other| other.package().is_none()) {
        let counts = count_flagged(kit, other);
        in_course.flagged += counts.flagged;
        in_course.all += counts.all;
        if other.key() == lesson.key() {
            in_lesson = counts;
        }
    }
    let here = match in_lesson {
        PairCounts { all: 0, .. } => format!("{} has no such pairs", lesson.title),
        PairCounts { flagged, all } => format!("In {}, it flags {flagged} of {all}", lesson.title),
    };
    format!(
        "Honest work can be flagged too. The kit has {} pairs of known right answers to the same \
         exercise, none of them copied, and this test flags {} of those pairs ({:.0}%). {here}. A \
         model wrote those answers to differ in style, so students who were taught together will \
         be more alike.",
        in_course.all,
        in_course.flagged,
        100.0 * in_course.flagged as f64 / in_course.all.max(1) as f64
    )
}

/// Compares every two right answers to each of the lesson's exercises.
fn count_flagged(kit: &Kit, lesson: &Lesson) -> PairCounts {
    let starter = grade::read_evidence(kit, lesson, &Bundle::of_starter(kit, lesson));
    let starter = runs::distinct(&runs::in_code(&Work::new("", &starter).code), &[]);
    let mut counts = PairCounts::default();
    for exercise in &lesson.exercises {
        let mut files = listing(&kit.known_answers(lesson, &exercise.name, "right"));
        files.push(kit.root.join(&exercise.solution));
        let answers: Vec<Vec<u64>> = files
            .iter()
            .filter_map(|file| code_of_exercise(file, &exercise.name))
            .map(|code| runs::distinct(&runs::in_code(&code), &starter))
            .collect();
        for (index, answer) in answers.iter().enumerate() {
            for earlier in &answers[..index] {
                counts.all += 1;
                counts.flagged += usize::from(Overlap::between(answer, earlier).is_flagged());
            }
        }
    }
    counts
}

/// The exercise's function in `file`, with the helpers that it uses.
fn code_of_exercise(file: &Path, exercise: &str) -> Option<String> {
    let text = std::fs::read_to_string(file).ok()?;
    let code = SolutionSource::parse(&text).ok()?.worked;
    let answer = Submission::from_bytes("answer.rs", code.as_bytes());
    let items = needed_items(&answer, &[exercise]);
    let items: Vec<&str> = items.iter().map(|item| item.code.as_str()).collect();
    Some(items.join("\n"))
}
