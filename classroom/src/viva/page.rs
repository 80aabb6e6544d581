//! Lays out the sheets, which the students see, and the key, which only the marker does.

use super::listing::{Row, rows_of};
use super::students::Student;
use super::{Paper, Question};
use crate::pages::{page, prose};
use maud::{Markup, html};

/// A printed sheet has room for this many rows of code and questions, on A4 or on Letter. The sizes
/// under `.sheet` in `style.css` decide it.
const ROWS_ON_A_PAGE: usize = 60;
/// The rows that three short questions leave for the code.
pub const USUAL_ROOM_FOR_CODE: usize = 48;
/// A sentence is printed larger than code, so fewer characters fill a row's worth of the page.
const PROSE_CHARS_IN_A_ROW: usize = 70;
/// No more of a long program than this is put below its sheet, for reading on a screen.
const MAX_ROWS_ON_SCREEN: usize = 3_000;

pub fn sheets(lesson: &str, sheets: &[(Student, Paper)]) -> String {
    let body = html! {
        main.viva { @for (student, paper) in sheets { (sheet(lesson, student, paper)) } }
    };
    page(&format!("{lesson}: oral check"), is_synthetic(sheets), body)
}

fn is_synthetic(sheets: &[(Student, Paper)]) -> bool {
    sheets.iter().any(|(student, _)| student.synthetic)
}

fn sheet(lesson: &str, student: &Student, paper: &Paper) -> Markup {
    let title_rows = 2 * ((lesson.len() + student.name.len()) / 50);
    let taken = title_rows + paper.questions.iter().map(height).sum::<usize>();
    let excerpt = paper.code.excerpt(ROWS_ON_A_PAGE.saturating_sub(taken));
    let shown = excerpt.iter().filter(|row| matches!(row, Row::Code(_)));
    let is_cut = shown.count() < paper.code.lines.len();
    html! {
        article.sheet.card {
            h1 { (lesson) ": oral check for " bdi { (student.name) } }
            p.quiet {
                "These questions are about your own code. Think aloud, and point to the lines. "
                "Say what the code really does, even if it crashes or is not what you meant."
                @if student.synthetic { " (This work is synthetic.)" }
            }
            h2 { "Questions" }
            ol { @for question in &paper.questions { li { (asked(question)) } } }
            h2 { @if is_cut { "The parts of your code that fit on this page" } @else { "Your code" } }
            (code(&excerpt))
            @if is_cut {
                @let all = paper.code.all();
                details { summary { "The rest of your code too" } (code(&all[..all.len().min(MAX_ROWS_ON_SCREEN)])) }
            }
        }
    }
}

/// How many rows of the page a question takes, with the space around it.
fn height(question: &Question) -> usize {
    // An input is broken between words, so a long one may need up to half as many rows again.
    let input: usize = question
        .input
        .iter()
        .map(|line| rows_of(line) * 3 / 2)
        .sum();
    question.asks.len().div_ceil(PROSE_CHARS_IN_A_ROW) + input + 1
}

fn asked(question: &Question) -> Markup {
    html! {
        p { (prose(&question.asks)) }
        @if !question.input.is_empty() { pre { (question.input.join("\n")) } }
    }
}

fn code(rows: &[Row]) -> Markup {
    html! {
        pre.numbered { @for row in rows {
            span { @match row {
                Row::Source(name) => b { (name) },
                Row::Gap => "   …",
                Row::Code(line) => { (format!("{:>4}  ", line.number)) (line.text) }
            } "\n" }
        } }
    }
}

/// `without_sheet` has the name of each other student, with the reason.
pub fn key(
    lesson: &str,
    sheets: &[(Student, Paper)],
    without_sheet: &[(String, String)],
) -> String {
    let title = format!("{lesson}: the marker's key");
    let body = html! {
        main.key {
            h1 { (title) }
            p {
                "Keep this from the students. Each result here comes from running that student's own code, so a good answer "
                "matches “Their code” or “Their program”, even where the lesson asks for something else. "
                "A poor answer is a reason to talk some more, and proves nothing. Nothing here changes a mark."
            }
            p.quiet {
                "For a function, the lines were recorded as a copy of it ran. More than one line can fairly be said to decide, "
                "so accept any that ran if the student explains it. For a mistake, accept any input that shows it. "
                "For a program, no lines were recorded, so follow the student's account in their code."
            }
            @if !without_sheet.is_empty() {
                section.card {
                    h2 { "Students with no sheet" }
                    ul { @for (name, why) in without_sheet { li { bdi { (name) } ": " (why) } } }
                }
            }
            @for ((student, paper), number) in sheets.iter().zip(1..) {
                section.card {
                    h2 { bdi { (student.name) } " " span.quiet { "(sheet " (number) ")" } }
                    @for note in student.note.iter().chain(&paper.notes) { p.flag { (prose(note)) } }
                    ol { @for question in &paper.questions { li {
                        (asked(question))
                        table { @for (heading, answer) in &question.key { tr { th scope="row" { (heading) } td { (answer) } } } }
                    } } }
                }
            }
        }
    };
    page(&title, is_synthetic(sheets), body)
}
