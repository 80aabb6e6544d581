//! Adds up a student's marks over the lessons of a term.

use crate::marks::{Mark, MarkSheet, Marking, Verdict};
use crate::rubric::rounded;
use crate::store::Store;
use grader::course::Lesson;

/// A lesson that has been graded, or an assessment that has its file, with everyone's marks for it.
pub struct MarkedLesson<'a> {
    /// This is `None` for an assessment.
    pub lesson: Option<&'a Lesson>,
    pub store: &'a Store,
    pub marks: MarkSheet,
    pub marking: Marking,
}

impl MarkedLesson<'_> {
    pub fn id(&self) -> &String {
        &self.store.rules.lesson
    }

    pub fn title(&self) -> &str {
        match (self.lesson, &self.store.rules.assessment) {
            (Some(lesson), _) => &lesson.title,
            (None, Some(assessment)) => &assessment.title,
            (None, None) => self.id(),
        }
    }

    pub fn mark_of(&self, person: usize) -> &Mark {
        &self.marks.entries[&person].mark
    }
}

#[derive(Clone, Copy)]
pub struct Total {
    pub points: f64,
    /// The full marks of the lessons that the student is not excused from.
    pub out_of: f64,
}

impl Total {
    /// Returns `None` if the student has no mark yet for one of the lessons.
    pub fn of(lessons: &[MarkedLesson], person: usize) -> Option<Total> {
        let mut points = 0.0;
        let mut out_of = 0.0;
        for lesson in lessons {
            let mark = lesson.mark_of(person);
            match mark.verdict {
                Verdict::Points(earned) => {
                    points += rounded(earned);
                    out_of += mark.out_of;
                }
                Verdict::Excused => {}
                Verdict::Waiting(_) => return None,
            }
        }
        Some(Total {
            points: rounded(points),
            out_of: rounded(out_of),
        })
    }

    /// Returns `None` for a student who is excused from every lesson.
    pub fn percent(self) -> Option<f64> {
        (self.out_of > 0.0).then(|| rounded(100.0 * self.points / self.out_of))
    }
}
