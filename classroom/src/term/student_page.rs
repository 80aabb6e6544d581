//! Makes one student's feedback page for the whole term: their total, and then each lesson.

use super::total::{MarkedLesson, Total};
use crate::export::feedback;
use crate::identity::Roster;
use crate::marks::{Entry, Verdict};
use crate::pages::{unknown, working};
use crate::scheme::Scheme;
use anyhow::Result;
use grader::text::checksum;
use maud::{Markup, html};

/// Returns the name of the file, and its contents.
pub fn render(
    scheme: &Scheme,
    marked_lessons: &[MarkedLesson],
    roster: &Roster,
    person: usize,
) -> Result<(String, String)> {
    let mut lessons = Vec::new();
    let mut synthetic = false;
    for marked in marked_lessons {
        let entry = &marked.marks.entries[&person];
        let row = entry.work.as_ref().map(|id| marked.store.row(id));
        let row = row.transpose()?;
        synthetic |= row
            .as_ref()
            .is_some_and(|row| row.outcome.evidence.synthetic);
        lessons.push((marked, entry, row));
    }
    let name = roster.name(person);
    let total = Total::of(marked_lessons, person);
    let body = html! {
        section.card {
            table.working {
                @for (marked, Entry { mark, .. }, _) in &lessons {
                    tr {
                        th { a href={ "#" (marked.id()) } { (marked.title()) } }
                        td.number { (mark.summary()) }
                        td.quiet { @if let Some(lesson) = marked.lesson { (lesson.topic) } }
                    }
                }
                tr {
                    th { @if lessons.len() < scheme.lessons.len() { "Your total so far" } @else { "Your total" } }
                    @match total {
                        Some(total) => {
                            td.number { b { (total.points) " of " (total.out_of) } }
                            td { @if let Some(percent) = total.percent() { b { (percent) "%" } } }
                        }
                        None => td.unknown colspan="2" { "You will have a total once everything above has a mark." },
                    }
                }
            }
        }
        @for (marked, entry, row) in &lessons {
            @let mark = &entry.mark;
            h2.lesson id=(marked.id()) { (marked.title()) ": " (mark.summary()) }
            @match row.as_ref().zip(marked.lesson) {
                Some((row, lesson)) => (feedback::work_sections(row, lesson, mark, true)),
                None if marked.lesson.is_none() => (assessment_sections(entry)),
                None if mark.verdict == Verdict::Excused => p { "You are excused from this lesson, so it is left out of your total." },
                None if mark.is_for_work_set_aside() => (unknown("What you handed in was set aside, and doesn't count. Ask your teacher why.")),
                None if mark.is_for_several_submissions() => (unknown("We have more than one submission for you or your group. Your teacher will choose which counts.")),
                None => (unknown("We have no work of yours for this lesson. If you handed some in, tell your teacher.")),
            }
        }
    };
    Ok((
        file_name(roster, person),
        feedback::student_page(&scheme.title, &name, synthetic, body),
    ))
}

pub fn file_name(roster: &Roster, person: usize) -> String {
    let key = match roster.person_key(person) {
        Ok(key) => checksum(key.id_or_name()),
        Err(_) => checksum(person.to_string()),
    };
    feedback::file_name(&roster.name(person), roster.lasting_id(person), &key)
}

fn assessment_sections(Entry { mark, comment, .. }: &Entry) -> Markup {
    html! {
        (feedback::comment(comment))
        @match mark.verdict {
            // The heading has the mark, so the working is shown only if it has more to say.
            Verdict::Points(_) if mark.lines.iter().all(|line| line.explanation.is_empty()) => {},
            Verdict::Points(_) => section.card { (working::table(mark, false)) },
            Verdict::Excused => p { "You are excused from this assessment, so it is left out of your total." },
            Verdict::Waiting(_) => (unknown("We have no mark of yours for this assessment yet. If you expected one, tell your teacher.")),
        }
    }
}
