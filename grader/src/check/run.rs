//! `check run`: a notebook lesson's cells, from its editor file, in the terminal.

use crate::{files, terminal};
use anyhow::{Context, Result, ensure};
use colored::Colorize;
use grader::compile::toolchain::with_notice;
use grader::editor::{self, Built, Run, Work};
use grader::source::decode;
use grader::{Grader, os};
use std::io::{IsTerminal, stdin, stdout};

/// For output that goes to a file or a pager.
const USUAL_COLUMNS: usize = 100;
const MAX_CODE_LINES: usize = 12;
const NOTICE: &str = "Still working. The first run builds the lesson's servers. Ctrl+C stops it.";

struct Player<'a> {
    grader: &'a Grader,
    path: String,
    /// Before `built`, whose folder it runs in.
    run: Option<Run>,
    built: Option<Built>,
    /// The last cell that `run` has run.
    last: usize,
}

/// In a terminal it asks before each further cell. Elsewhere it runs `first` alone, or else all.
pub fn run(grader: &Grader, id: &str, first: Option<usize>) -> Result<bool> {
    let lesson = grader.kit.course.lesson(id)?;
    let path = lesson.editor_file().with_context(|| {
        let (title, page) = (&lesson.title, &lesson.page);
        format!("{title} has no cells to run. Follow {page}, and grade it with `check {id}`")
    })?;
    let mut player = Player {
        grader,
        path,
        run: None,
        built: None,
        last: 0,
    };
    player.read()?;
    let work = Work::of(&grader.kit, lesson);
    // The starter's last cells would replace their handoff and their ZIP.
    ensure!(
        work.path == player.path
            || work.passed_over.is_some()
            || !work.is_edited(&grader.kit, lesson),
        "your work is in {}, and this runs {}, which is still the starter. To move to an editor, copy your functions and notes into it",
        work.path,
        player.path
    );
    terminal::print(&format!(
        "\n{}\n",
        format!("{}: {}", lesson.title, player.path).bold()
    ))?;
    if let Some(note) = work.note() {
        terminal::print(&format!("note: {note}.\n"))?;
    }
    let is_terminal = stdin().is_terminal() && stdout().is_terminal();
    let (mut wanted, mut runs_on) = (first.unwrap_or(0), !is_terminal && first.is_none());
    loop {
        let is_sound = player.play(wanted)?;
        let next = match player.run.as_ref().and_then(|run| run.next) {
            _ if !is_sound => wanted,
            Some(next) => next,
            None => return Ok(true),
        };
        runs_on &= is_sound;
        let this = if is_sound { player.last } else { wanted };
        wanted = match runs_on {
            true => next,
            false if !is_terminal => return Ok(is_sound),
            false => match ask(is_sound.then_some(next), player.final_cell())? {
                Choice::Next => next,
                Choice::Again => this,
                Choice::Cell(number) => number,
                Choice::Rest => {
                    runs_on = true;
                    next
                }
                Choice::Quit => return Ok(is_sound),
            },
        };
    }
}

enum Choice {
    Next,
    Again,
    Rest,
    Cell(usize),
    Quit,
}

/// `next` is `None` after an error.
fn ask(next: Option<usize>, final_cell: usize) -> Result<Choice> {
    let keys = match next {
        Some(next) => format!("Enter: cell {next}   r: again   a: the rest   NUMBER: that cell"),
        None => "Mend it and save.   Enter: try again   NUMBER: that cell".into(),
    };
    terminal::print("\n")?;
    loop {
        terminal::print(&format!("{} ", format!("{keys}   q: quit >").dimmed()))?;
        let Some(line) = stdin().lines().next().transpose()? else {
            terminal::print("\n")?;
            return Ok(Choice::Quit);
        };
        let choice = match line.trim().to_lowercase().as_str() {
            "" => Choice::Next,
            "r" => Choice::Again,
            "a" => Choice::Rest,
            "q" => Choice::Quit,
            other => match other.parse() {
                Ok(number) if number <= final_cell => Choice::Cell(number),
                _ => {
                    terminal::print(&format!(
                        "Type one of these. The last cell is {final_cell}.\n"
                    ))?;
                    continue;
                }
            },
        };
        // The question has done its job, and would clutter what is scrolled back to.
        terminal::print("\x1b[1A\x1b[2K\x1b[1A")?;
        return Ok(choice);
    }
}

impl Player<'_> {
    fn read(&self) -> Result<String> {
        let path = &self.path;
        let bytes = files::read(&self.grader.kit.work_folder.join(path));
        let code = bytes.map_err(Into::into).and_then(|bytes| decode(&bytes));
        code.map_err(|cause| {
            anyhow::anyhow!("cannot run {path}: {cause:#}. `cargo run --bin check reset {path}` brings back the starter")
        })
    }

    fn final_cell(&self) -> usize {
        final_cell(&self.read().unwrap_or_default())
    }

    /// Shows the first cell from `wanted` on, as the file is now. False after an error.
    fn play(&mut self, wanted: usize) -> Result<bool> {
        let (code, path) = (self.read()?, &self.path);
        let (cells, most) = (editor::cells(&code), final_cell(&code));
        ensure!(
            !cells.is_empty(),
            "{path} has no line `cell(NUMBER)?;` left. `cargo run --bin check reset {path}` brings back the starter, and keeps your file"
        );
        ensure!(wanted <= most, "the last cell of {path} is {most}");
        let built = match self.built.take() {
            Some(built) if built.code == code => built,
            outdated => {
                drop((self.run.take(), outdated));
                match with_notice(NOTICE.into(), || Built::new(self.grader, path, code))? {
                    Ok(built) => built,
                    Err(errors) => {
                        let mark = "✗".red();
                        terminal::print(&format!("\n{mark} {path} has an error:\n\n{errors}"))?;
                        return Ok(false);
                    }
                }
            }
        };
        let built = self.built.insert(built);
        let is_ahead =
            |run: &Run| run.next == Some(wanted) || run.next.is_some() && self.last < wanted;
        let run = match self.run.take().filter(is_ahead) {
            Some(run) => run,
            None => {
                let columns = os::screen_size().map_or(USUAL_COLUMNS, |(_, columns)| columns);
                built.start(&self.grader.kit.work_folder, columns, &mut print_line)?
            }
        };
        let run = self.run.insert(run);
        // The cells before it made the variables that it uses.
        while let Some(number) = run.next {
            self.last = number;
            let heading = heading(number, &cells);
            let mut unseen = String::new();
            let is_sound = if number < wanted {
                let mut keep = |line: &str| unseen += &coloured(line);
                with_notice(NOTICE.into(), || run.step(&mut keep))?
            } else {
                terminal::print(&heading)?;
                with_notice(NOTICE.into(), || run.step(&mut print_line))?
            };
            if !is_sound {
                if number < wanted {
                    terminal::print(&(heading + &unseen))?;
                }
                terminal::print(&format!("{} Cell {number} did not finish.\n", "✗".red()))?;
                return Ok(false);
            } else if number >= wanted {
                return Ok(true);
            }
        }
        terminal::print(&format!("{} It ended before that cell.\n", "✗".red()))?;
        Ok(false)
    }
}

fn final_cell(code: &str) -> usize {
    let numbers = editor::cells(code).into_iter().map(|(number, _)| number);
    numbers.max().unwrap_or(0)
}

/// The cell's number and its code, without what leads up to the next cell or closes `main`.
fn heading(number: usize, cells: &[(usize, String)]) -> String {
    let own = cells.iter().find(|(own, _)| *own == number);
    let lines = own.iter().flat_map(|(_, code)| code.lines());
    let lines = lines.map(|line| line.strip_prefix("    ").unwrap_or(line));
    let mut lines = Vec::from_iter(lines.take_while(|line| *line != "Ok(())"));
    while (lines.pop_if(|line| line.is_empty() || line.starts_with("//"))).is_some() {}
    if lines.len() > MAX_CODE_LINES {
        lines.splice(MAX_CODE_LINES - 1.., ["…"]);
    }
    let code = lines
        .iter()
        .map(|line| format!("{}\n", format!("│ {line}").dimmed()));
    let title = format!("Cell {number}").bold().cyan();
    format!("\n{title}\n{}", String::from_iter(code))
}

fn coloured(line: &str) -> String {
    let line = line.replace('✓', &"✓".green().to_string());
    line.replace('✗', &"✗".red().to_string()) + "\n"
}

fn print_line(line: &str) {
    // A fault of the terminal is reported by whatever prints next.
    let _ = terminal::print(&coloured(line));
}
