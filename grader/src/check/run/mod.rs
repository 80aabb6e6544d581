//! `check run`: a notebook lesson's cells, from its editor file, in the terminal.
//!
//! This module asks the learner which cell to run next. `player` builds the file, brings the running
//! program to that cell, and shows its output.

mod player;

use crate::terminal;
use anyhow::{Context, Result, ensure};
use colored::Colorize;
use grader::Grader;
use grader::editor::Work;
use player::Player;
use std::io::{IsTerminal, stdin, stdout};

enum Choice {
    Cell(usize),
    Rest,
    Quit,
}

/// In a terminal, this asks before each further cell. Elsewhere it runs the cell `first` alone, or
/// every cell if none is given.
pub fn run(grader: &Grader, id: &str, first: Option<usize>) -> Result<bool> {
    let lesson = grader.kit.course.lesson(id)?;
    let title = &lesson.title;
    let page = &lesson.page;
    let path = lesson.editor_file().with_context(|| {
        format!("{title} has no cells to run. Follow {page}, and grade it with `check {id}`")
    })?;
    let is_terminal = stdin().is_terminal() && stdout().is_terminal();
    let mut player = Player::new(grader, &path, is_terminal)?;
    let work = Work::of(&grader.kit, lesson);
    // An editor file that doesn't count must not run, because its last cells would replace the
    // notebook's handoff and ZIP. Copying is advised only if this file has no answers to overwrite.
    ensure!(
        work.path == path || !work.both_have_answers,
        "you have answers in both {path} and {}, and the notebook counts because it was saved \
         last. To go on in the editor, save {path} again. Neither file will be changed",
        work.path
    );
    ensure!(
        work.path == path || !work.is_edited(&grader.kit, lesson),
        "your work is in {}, and this runs {path}, which doesn't count. To move to an \
         editor, copy your functions and notes into it, and save it",
        work.path
    );
    let heading = format!("{title}: {path}").bold();
    terminal::print(&format!("\n{heading}\nRead {page} as you go.\n"))?;
    if let Some(note) = work.note() {
        terminal::print(&format!("note: {note}.\n"))?;
    }
    let mut wanted = first.unwrap_or(0);
    let mut runs_to_end = !is_terminal && first.is_none();
    loop {
        let succeeded = player.play(wanted)?;
        let next = player.next().filter(|_| succeeded);
        runs_to_end &= succeeded;
        if succeeded && next.is_none() || !is_terminal && !runs_to_end {
            return Ok(succeeded);
        }
        wanted = next.unwrap_or(wanted);
        if !runs_to_end {
            match ask(&player, next, wanted)? {
                Choice::Cell(number) => wanted = number,
                Choice::Rest => runs_to_end = true,
                Choice::Quit => return Ok(succeeded),
            }
        }
    }
}

/// `next` is `None` after an error. Enter chooses `usual`.
fn ask(player: &Player, next: Option<usize>, usual: usize) -> Result<Choice> {
    let keys = match next {
        Some(next) => format!("Enter: cell {next}  r: again  a: the rest  NUMBER: go there"),
        None => "Fix it, and save.  Enter: try again  NUMBER: go there".into(),
    };
    let open = if player.has_folds() {
        "  o: open ▸"
    } else {
        ""
    };
    let question = format!("{keys}{open}  q: quit >").dimmed();
    if next.is_some() {
        for heading in player.headings_ahead() {
            terminal::print(&format!("\nNext on the page: {}\n", heading.bold()))?;
        }
    }
    loop {
        terminal::print(&format!("\n{question} "))?;
        let Some(line) = stdin().lines().next().transpose()? else {
            terminal::print("\n")?;
            return Ok(Choice::Quit);
        };
        // The question is erased, so that it doesn't clutter the output when the learner scrolls back.
        terminal::print("\x1b[1A\x1b[2K\x1b[1A")?;
        let typed = line.trim().to_lowercase();
        let most = player.final_cell();
        match (typed.as_str(), typed.parse()) {
            ("r", _) if next.is_some() => return Ok(Choice::Cell(player.last)),
            ("" | "r", _) => return Ok(Choice::Cell(usual)),
            ("a", _) => return Ok(Choice::Rest),
            ("q", _) => return Ok(Choice::Quit),
            ("o", _) => player.show_unfolded()?,
            (_, Ok(number)) if number <= most => return Ok(Choice::Cell(number)),
            (_, Ok(number)) => terminal::print(&format!(
                "\nThere is no cell {number}. The last cell is {most}.\n"
            ))?,
            _ => terminal::print("\nType one of these.\n")?,
        }
    }
}
