//! `check watch`: a fresh verdict each time a lesson's file is saved.
//!
//! It looks at the files by name fifty times a second. That sees an editor which saves by renaming,
//! and works on shared folders and under WSL, where the system's notifications don't.

use crate::grade::own_work;
use crate::keyboard::{Keyboard, is_quit};
use crate::screen::Screen;
use crate::terminal::{self, Listing};
use crate::{hints, progress};
use anyhow::{Context, Result};
use colored::Colorize;
use grader::course::Lesson;
use grader::language::is_source;
use grader::{Grader, Kit, os};
use std::collections::BTreeMap;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Duration;

const PAUSE: Duration = Duration::from_millis(20);

enum View {
    Results,
    /// A hint is shown under the results.
    Hint(String),
    List(String),
}

pub fn run(grader: &Grader, only: Option<&str>, stretch: bool) -> Result<()> {
    let course = &grader.kit.course;
    let watched = match only {
        Some(id) => vec![course.lesson(id)?.or_stretch(stretch)?],
        None => course
            .with_stretches()
            .filter(|lesson| lesson.is_stretch == stretch)
            .collect(),
    };
    let mut current = *watched.first().context("no lesson has a stretch task")?;
    if only.is_none() && !stretch {
        current = progress::current(grader)?.unwrap_or(current);
    }
    let look = || {
        watched
            .iter()
            .map(|lesson| file_versions(&grader.kit, lesson))
            .collect::<Vec<_>>()
    };
    let verdict = |lesson| {
        // An endless loop or a first build can take a while. The next drawing clears this.
        if std::io::stdout().is_terminal() {
            terminal::print(&"Checking…".dimmed().to_string())?;
        }
        own_work(grader, lesson).map(|report| terminal::report(lesson, &report, true))
    };
    let mut keyboard = Keyboard::open();
    let mut graded = look();
    let mut last_seen = look();
    let mut report = verdict(current);
    for (graded, now) in graded.iter_mut().zip(look()) {
        pass_over_output(graded, now);
    }
    let mut view = View::Results;
    // The size of the screen at the last drawing, or `None` if it must be drawn again.
    let mut drawn_for = None;
    loop {
        let screen = Screen::measure();
        if drawn_for.replace(screen) != Some(screen) {
            draw(screen, current, &report, &view)?;
        }
        let key = keyboard.key_within(PAUSE);
        let chosen = match key.map(|key| key.to_ascii_lowercase()) {
            Some(key) if is_quit(key) => return Ok(()),
            Some(b'h') => {
                let hint = hints::hint(grader, &[current.key()], false);
                Some(View::Hint(hint.unwrap_or_else(|error| fault(&error))))
            }
            Some(b'l') => {
                let list = progress::list(grader);
                Some(View::List(list.unwrap_or_else(|error| fault(&error))))
            }
            Some(b'\n') => Some(View::Results),
            _ => None,
        };
        if let Some(chosen) = chosen {
            view = chosen;
            drawn_for = None;
        }
        let seen = look();
        // A file that is still being written is not graded until two looks find it the same.
        if seen == last_seen
            && let Some(saved) = (0..seen.len()).find(|&index| seen[index] != graded[index])
        {
            current = watched[saved];
            graded[saved] = seen[saved].clone();
            report = verdict(current);
            pass_over_output(&mut graded[saved], file_versions(&grader.kit, current));
            view = View::Results;
            drawn_for = None;
        }
        last_seen = seen;
    }
}

/// A value for each file that may be graded, which changes whenever that file is saved.
type Versions = BTreeMap<PathBuf, Option<(u64, u64, i64, i64)>>;

/// Takes each data file that changed during a verdict as graded. The program may have written it,
/// as it would a log, and then every verdict would set off another.
fn pass_over_output(graded: &mut Versions, mut now: Versions) {
    let is_code = |path: &PathBuf| {
        is_source(path)
            || path
                .extension()
                .is_some_and(|end| end == "toml" || end == "ipynb")
    };
    graded.retain(|path, _| is_code(path));
    now.retain(|path, _| !is_code(path));
    graded.append(&mut now);
}

fn file_versions(kit: &Kit, lesson: &Lesson) -> Versions {
    let mut files = vec![kit.work_folder.join(&lesson.work)];
    files.extend(lesson.editor_file().map(|file| kit.work_folder.join(file)));
    if !lesson.is_notebook() {
        files.push(files[0].with_file_name(grader::examples::FILE));
    }
    if lesson.package().is_some() {
        let folder = kit.work_folder.join(lesson.folder());
        let paths = grader::source::folder::listing(&folder)
            .unwrap_or_default()
            .into_iter();
        let sources = paths.filter(|path| {
            lesson.has_manifest()
                || path
                    .extension()
                    .is_some_and(|end| end == "rs" || end == "toml")
        });
        files = sources.map(|path| folder.join(path)).collect();
    }
    let with_version = |file: PathBuf| (file.clone(), os::file_version(&file));
    files.into_iter().map(with_version).collect()
}

/// An error is shown and watching goes on, because its cause may pass, as when a file is being saved.
fn fault(error: &anyhow::Error) -> String {
    format!("\n{}: {error:#}\n", terminal::own_name())
}

fn draw(
    screen: Option<Screen>,
    lesson: &Lesson,
    report: &Result<Listing>,
    view: &View,
) -> Result<()> {
    let keys = "Save to check again.   h: hint   l: list   Enter: results   q: quit".dimmed();
    let below = match view {
        View::Results => format!("\n{keys}\n"),
        View::Hint(text) | View::List(text) => format!("{text}\n{keys}\n"),
    };
    let above = match (view, report, screen) {
        (View::List(_), ..) => String::new(),
        (_, Err(error), _) => fault(error),
        (_, Ok(listing), Some(screen)) => screen.fit(listing, &lesson.key(), &below),
        (_, Ok(listing), None) => listing.to_string(),
    };
    let is_terminal = std::io::stdout().is_terminal();
    let clear = if is_terminal { "\x1b[H\x1b[2J" } else { "" };
    let mut text = above + &below;
    if let Some(screen) = screen {
        text = screen.wrap(&text);
    }
    terminal::print(&format!("{clear}{text}"))
}
