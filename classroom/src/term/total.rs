//! Adds up a student's marks over the lessons of a term.

use crate::marks::{Mark, MarkSheet, Verdict};
use crate::rubric::rounded;
use crate::store::Store;
use grader::course::Lesson;

/// A lesson that is in the scheme and has been graded, with everyone's marks for it.
pub struct MarkedLesson<'a> {
    pub lesson: &'a Lesson,
    pub store: &'a Store,
    pub marks: MarkSheet,
    /// The assignment's maximum grade in the LMS, if the scheme or the times file gives it.
    pub lms_out_of: Option<f64>,
}

impl MarkedLesson<'_> {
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
