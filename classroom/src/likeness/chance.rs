//! How often work that nobody copied is flagged, measured on the kit's known right answers.

use super::pairs::Overlap;
use super::{Work, prints};
use crate::grade;
use crate::intake::Bundle;
use grader::compile::needed_items;
use grader::course::Lesson;
use grader::records::attempt::listing;
use grader::solution::SolutionSource;
use grader::{Kit, Submission};

/// The sentence that the report prints.
pub fn measured(kit: &Kit, lesson: &Lesson) -> String {
    let mut own = (0, 0);
    let mut all = (0, 0);
    for one in (kit.course.lessons.iter()).filter(|one| one.package().is_none()) {
        let (flagged, pairs) = flagged(kit, one);
        all = (all.0 + flagged, all.1 + pairs);
        if one.key() == lesson.key() {
            own = (flagged, pairs);
        }
    }
    let here = match own {
        (_, 0) => format!("{} has no such pairs", lesson.title),
        (flagged, pairs) => format!("In {} it is {flagged} of {pairs}", lesson.title),
    };
    format!(
        "By chance: of {} pairs of known right answers to one exercise, none copied from the other, \
         the same test flags {} ({:.0}%). {here}. A model wrote those answers to differ in style, \
         and students who were taught together will be more alike.",
        all.1,
        all.0,
        100.0 * all.0 as f64 / all.1.max(1) as f64
    )
}

/// Of the pairs of answers to each of a lesson's exercises: how many are flagged, and how many there are.
fn flagged(kit: &Kit, lesson: &Lesson) -> (usize, usize) {
    let starter = Work::of(
        "",
        &grade::read_evidence(kit, lesson, &Bundle::of_starter(kit, lesson)),
    );
    let starter = prints::set(&prints::of_code(&starter.code), &[]);
    let mut flagged = 0;
    let mut pairs = 0;
    for exercise in &lesson.exercises {
        let mut files = listing(&kit.known_answers(lesson, &exercise.name, "right"));
        files.push(kit.root.join(&exercise.solution));
        let answers: Vec<_> = files
            .iter()
            .filter_map(|file| {
                let code = SolutionSource::parse(&std::fs::read_to_string(file).ok()?)
                    .ok()?
                    .worked;
                let answer = Submission::from_bytes("answer.rs", code.as_bytes());
                let items = needed_items(&answer, &[&exercise.name]).into_iter();
                let code = items
                    .map(|item| item.code.as_str())
                    .collect::<Vec<_>>()
                    .join("\n");
                Some(prints::set(&prints::of_code(&code), &starter))
            })
            .collect();
        for (at, one) in answers.iter().enumerate() {
            pairs += at;
            let earlier = answers[..at].iter();
            flagged += earlier
                .filter(|other| Overlap::between(one, other).is_flagged())
                .count();
        }
    }
    (flagged, pairs)
}
