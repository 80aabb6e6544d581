//! Makes the page that a student gets back. It is one file that needs no other, and it never shows
//! the input or the expected value of a holdout.

use crate::marks::{Mark, Verdict};
use crate::pages::{page, results, unknown, working};
use crate::private_file;
use crate::status::{Flag, GradeStatus};
use crate::store::Row;
use anyhow::{Context, Result};
use grader::course::Lesson;
use maud::{Markup, html};
use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

/// The name of a student's page. `key` is a hexadecimal digest, which keeps namesakes apart.
pub fn file_name(name: &str, lms_id: Option<&str>, key: &str) -> String {
    let safe = |text: &str, max_chars| {
        let letters = text.chars().take(max_chars);
        letters
            .map(|c| if c.is_alphanumeric() { c } else { '-' })
            .collect::<String>()
    };
    let name = safe(name, 40);
    let name = Some(name.trim_matches('-'))
        .filter(|name| !name.is_empty())
        .unwrap_or("student");
    match lms_id {
        Some(id) => format!("{name}_{}_{key:.8}.html", safe(id, 20)),
        None => format!("{name}_{key:.8}.html"),
    }
}

/// Writes each page under its name, and returns how many there were. The pages are drafted
/// elsewhere first, so that an interruption leaves none empty or cut short.
pub fn write_all(
    folder: &Path,
    pages: impl Iterator<Item = Result<(String, String)>>,
) -> Result<usize> {
    let cannot_write = || format!("cannot write to {}", folder.display());
    private_file::create_folder(folder).with_context(cannot_write)?;
    let drafts = tempfile::tempdir_in(folder.join("..")).with_context(cannot_write)?;
    let mut names = BTreeSet::new();
    for page in pages {
        let (name, page) = page?;
        private_file::create(&drafts.path().join(&name))
            .and_then(|mut draft| draft.write_all(page.as_bytes()))
            .with_context(cannot_write)?;
        names.insert(name);
    }
    let mut written = BTreeSet::<PathBuf>::new();
    for name in names {
        let path = folder.join(&name);
        fs::rename(drafts.path().join(name), &path).with_context(cannot_write)?;
        written.insert(path);
    }
    // A student who was renamed would have two pages, and one would have an old mark.
    for page in fs::read_dir(folder)? {
        let path = page?.path();
        if !written.contains(&path) && is_page(&path) {
            fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
        }
    }
    Ok(written.len())
}

/// Whether this is a page that we made for one student, under a name from `file_name`.
fn is_page(path: &Path) -> bool {
    let id = path
        .to_str()
        .and_then(|name| Some(name.strip_suffix(".html")?.rsplit_once('_')?.1));
    id.is_some_and(|id| id.len() == 8 && id.bytes().all(|byte| byte.is_ascii_hexdigit()))
        && fs::read_to_string(path).is_ok_and(|page| page.contains(" for <bdi>"))
}

/// Wraps `body` in a whole page, under a heading with the student's name.
pub fn student_page(title: &str, name: &str, synthetic: bool, body: Markup) -> String {
    let body = html! { main { h1 { (title) ": feedback for " bdi { (name) } } (body) } };
    page(&format!("{title}: feedback"), synthetic, body)
}

/// The whole page about one submission. `is_by_checks` says that `export` has `--grade checks`.
/// The page is headed with the name of the `group` that shares the work, if there is one.
pub fn submission_page(
    row: &Row,
    group: Option<&str>,
    lesson: &Lesson,
    mark: &Mark,
    under_scheme: bool,
    is_by_checks: bool,
) -> String {
    let body = html! {
        @if is_by_checks { (grade_from_checks(row, mark)) }
        (work_sections(row, lesson, mark, under_scheme))
    };
    student_page(
        &lesson.title,
        group.unwrap_or(&row.student.name),
        row.outcome.evidence.synthetic,
        body,
    )
}

/// The sections of a page that are about one submission. With no scheme, the mark is shown only if
/// it was overridden, since otherwise it is just the rubric's total.
pub fn work_sections(row: &Row, lesson: &Lesson, mark: &Mark, under_scheme: bool) -> Markup {
    let outcome = &row.outcome;
    let has_mark =
        (under_scheme || mark.is_overridden()) && !matches!(mark.verdict, Verdict::Waiting(_));
    html! {
        @if !outcome.file.is_empty() { p.quiet { "We read your " code { (outcome.file) } "." } }
        @for (flag, detail) in &outcome.flags {
            @if let Some(words) = flag_for_student(*flag, detail) { p.flag { (words) } }
        }
        div.figures {
            @if has_mark { div.card { b { (mark.summary()) } "your mark" } }
            @if let Some(report) = &outcome.report {
                div.card { b { (report.passed) " of " (report.total) } "checks passed" }
            }
            @if let Some(total) = row.total() {
                div.card { b { (total) " of " (row.rubric.max_points()) } "on the rubric" }
            }
        }
        (comment(&row.comment))
        @if has_mark { section.card { h2 { "How your mark was worked out" } (working::table(mark, false)) } }
        @if row.scores.iter().any(Option::is_some) { (rubric(row)) }
        (checks(row, lesson))
        (crate::pages::examples::section(outcome))
        @if !outcome.evidence.code.is_empty() {
            section.card { details { summary { "Your code, as we read it" } pre { (outcome.evidence.code) } } }
        }
    }
}

pub fn comment(text: &str) -> Markup {
    html! {
        @if !text.trim().is_empty() {
            section.card { h2 { "From your marker" } blockquote dir="auto" { (text.trim()) } }
        }
    }
}

/// Tells the student which figure is their grade, when `export` is given `--grade checks`.
fn grade_from_checks(row: &Row, mark: &Mark) -> Markup {
    let is_graded_so = !mark.is_overridden() && !row.has(Flag::WorkedExample);
    html! {
        @if let Some(report) = row.outcome.report.as_ref().filter(|_| is_graded_so) {
            p.flag {
                "Your grade for this lesson comes only from the checks, of which you passed "
                (report.passed) " of " (report.total) ". No other figure on this page counts towards it."
            }
        }
    }
}

/// What to tell the student about a flag. Most flags give `None`, because they are only questions
/// for the staff to look into.
pub fn flag_for_student(flag: Flag, detail: &str) -> Option<String> {
    Some(match flag {
        Flag::SeveralAttempts => format!("You sent more than one attempt: {detail}."),
        Flag::FilesSkipped => format!("We could not grade all that you sent: {detail}."),
        Flag::FileNotSent => format!("You did not send {detail}, so we used the starter's."),
        Flag::MissingImport => {
            format!("An import of your program is not installed here, so {detail}.")
        }
        Flag::DoesNotBuild => {
            format!(
                "Your file doesn't build as a whole, so we checked each function that does. The error: {detail}."
            )
        }
        _ => return None,
    })
}

fn rubric(row: &Row) -> Markup {
    html! {
        section.card {
            h2 { "What your marker saw" }
            @if row.has(Flag::ScoredEarlierWork) { p.flag { "Some of these scores were given to your earlier submission." } }
            table { @for (dimension, score) in row.rubric.dimensions.iter().zip(row.scores.iter().copied()) {
                tr {
                    th style="width:28%" { (dimension.name) }
                    @if let Some((points, level)) = score.zip(score.and_then(|points| dimension.level(points))) {
                        td.number { b { (points) } " of " (dimension.best()) }
                        td {
                            (dimension.to_student[level])
                            @if let [_, .., best] = &dimension.to_student[level..] { br; span.quiet { "If you had earned full marks here, this would say: “" (best) "”" } }
                        }
                    } @else { td colspan="2" { span.unknown { "not scored" } } }
                }
            } }
        }
    }
}

fn checks(row: &Row, lesson: &Lesson) -> Markup {
    let outcome = &row.outcome;
    let stretch = if lesson.is_stretch { " --stretch" } else { "" };
    html! {
        section.card {
            h2 { "What your code does" }
            @if let Some(report) = &outcome.report {
                @for exercise in &lesson.exercises { (results::exercise(report, &exercise.name)) }
                p.quiet {
                    "A hidden check tries the same rules on inputs that you haven't seen. "
                    "To run the others yourself: " code { "cargo run --bin check " (lesson.id) (stretch) }
                    @if !lesson.languages.is_empty() { ", or with no Rust, " code { "mcp-lab " (lesson.id) (stretch) } }
                }
            } @else if outcome.reason.is_empty() {
                (unknown("We have not checked this work yet."))
            } @else if outcome.status == GradeStatus::NeedsTeacher {
                p { "We have not checked this work yet, because it needs a package or a decision from your teacher." }
            } @else {
                p { "We could not check what you sent: " (outcome.reason) }
                p { "Ask your teacher how to hand it in again." }
            }
        }
    }
}
