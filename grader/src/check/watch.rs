//! `check watch`: a fresh verdict each time a lesson's file is saved.
//!
//! It looks at the files by name fifty times a second. That sees an editor which saves by renaming,
//! and works on shared folders and under WSL, where the system's notifications don't.

use crate::grade::own_work;
use crate::keyboard::{CTRL_C, CTRL_D, Keyboard};
use crate::progress;
use crate::screen::Screen;
use crate::terminal::{self, Listing};
use anyhow::Result;
use colored::Colorize;
use grader::Grader;
use grader::course::Lesson;
use std::io::IsTerminal;
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

const PAUSE: Duration = Duration::from_millis(20);

enum View {
    Results,
    /// Under the results.
    Hint(String),
    List(String),
}

pub fn run(grader: &Grader, only: Option<&str>) -> Result<()> {
    let course = &grader.kit.course;
    let (watched, mut current): (Vec<&Lesson>, _) = match only {
        Some(id) => (vec![course.lesson(id)?], course.lesson(id)?),
        None => (
            course.lessons.iter().collect(),
            progress::current(grader)?.unwrap_or(&course.lessons[0]),
        ),
    };
    let look = || -> Vec<_> {
        let about = |lesson: &&Lesson| std::fs::metadata(grader.kit.desk.join(&lesson.work)).ok();
        watched
            .iter()
            .map(|l| about(l).map(|file| (file.ino(), file.len(), file.ctime(), file.ctime_nsec())))
            .collect()
    };
    let verdict =
        |lesson| own_work(grader, lesson).map(|report| terminal::report(lesson, &report, true));
    let mut keyboard = Keyboard::open();
    let (mut graded, mut last_seen) = (look(), look());
    let mut report = verdict(current);
    let mut view = View::Results;
    let mut drawn_for = None;
    loop {
        let screen = Screen::measure();
        if drawn_for.replace(screen) != Some(screen) {
            draw(screen, current, &report, &view)?;
        }
        let key = keyboard.key_within(PAUSE);
        let chosen = match key.map(|key| key.to_ascii_lowercase()) {
            Some(b'q' | CTRL_C | CTRL_D) => return Ok(()),
            Some(b'h') => {
                let hint = progress::hint(grader, std::slice::from_ref(&current.id));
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
            (view, drawn_for) = (chosen, None);
        }
        let seen = look();
        // A file that is still being written is left until it holds still.
        if seen == last_seen
            && let Some(saved) = (0..seen.len()).find(|&index| seen[index] != graded[index])
        {
            (current, graded[saved]) = (watched[saved], seen[saved]);
            (report, view, drawn_for) = (verdict(current), View::Results, None);
        }
        last_seen = seen;
    }
}

/// A passing fault, such as a file that can't be read yet, is no reason to stop watching.
fn fault(error: &anyhow::Error) -> String {
    format!("\ncheck: {error:#}\n")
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
        (_, Ok(listing), Some(screen)) => screen.fit(listing, &lesson.id, &below),
        (_, Ok(listing), None) => listing.to_string(),
    };
    let is_terminal = std::io::stdout().is_terminal();
    let clear = if is_terminal { "\x1b[H\x1b[2J" } else { "" };
    terminal::print(&format!("{clear}{above}{below}"))
}
