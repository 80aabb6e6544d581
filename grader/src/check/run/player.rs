//! Shows one cell of an editor file as the file is now, building and catching up as needed.

use crate::{files, terminal};
use anyhow::{Result, anyhow, ensure};
use colored::Colorize;
use grader::compile::toolchain::with_notice;
use grader::editor::{self, Built, Run};
use grader::source::decode;
use grader::{Grader, os};
use mcp_lab::ipc::editor::FOLDED;

/// For output that goes to a file or a pager.
const USUAL_COLUMNS: usize = 100;
const MAX_CODE_LINES: usize = 12;
/// A cell that prints for ever must not fill the memory.
const MAX_KEPT_BYTES: usize = 1 << 20;

pub struct Player<'a> {
    grader: &'a Grader,
    path: &'a str,
    /// Whether details are hidden until the learner asks for them, which needs a terminal.
    folds: bool,
    /// This field comes before `built`, so that the program ends before its folder is removed.
    run: Option<Run>,
    built: Option<Built>,
    /// The last cell that ran, and what it printed.
    pub last: usize,
    output: String,
}

impl<'a> Player<'a> {
    pub fn new(grader: &'a Grader, path: &'a str, folds: bool) -> Result<Self> {
        let player = Player {
            grader,
            path,
            folds,
            run: None,
            built: None,
            last: 0,
            output: String::new(),
        };
        player.read().map(|_| player)
    }

    fn read(&self) -> Result<String> {
        let path = self.path;
        let read = || {
            let code = decode(&files::read(&self.grader.kit.work_folder.join(path))?)?;
            ensure!(
                !editor::cells(&code).is_empty(),
                "it has no line `cell(NUMBER)?;`"
            );
            Ok(code)
        };
        read().map_err(|cause| {
            anyhow!(
                "cannot run {path}: {cause:#}. `cargo run --bin check reset {path}` brings back \
                 the starter, and keeps any file of yours"
            )
        })
    }

    pub fn next(&self) -> Option<usize> {
        self.run.as_ref()?.next
    }

    pub fn final_cell(&self) -> usize {
        let cells = editor::cells(&self.read().unwrap_or_default());
        cells.iter().map(|(number, _)| *number).max().unwrap_or(0)
    }

    pub fn headings_ahead(&self) -> Vec<String> {
        editor::headings_after(&self.read().unwrap_or_default(), self.last)
    }

    pub fn has_folds(&self) -> bool {
        self.output.contains(FOLDED)
    }

    pub fn show_unfolded(&self) -> Result<()> {
        terminal::print(&format!("\n{}", coloured(&self.output)))
    }

    /// Runs and shows the first cell whose number is `wanted` or more. Returns false after an error.
    pub fn play(&mut self, wanted: usize) -> Result<bool> {
        let code = self.read()?;
        let path = self.path;
        let most = self.final_cell();
        ensure!(
            wanted <= most,
            "there is no cell {wanted}. The last cell of {path} is {most}"
        );
        let cells = editor::cells(&code);
        if wanted > 0 && cells.iter().all(|(number, _)| *number != wanted) {
            terminal::print(&format!(
                "\nCell {wanted} is not in `main`: it is text, or code at the top of the file. \
                 Going to the next cell that is.\n"
            ))?;
        }
        let built = match self.built.take() {
            Some(built) if built.code == code => built,
            outdated => {
                self.run = None;
                drop(outdated);
                let notice = format!("Building {path}. The first time, this takes a minute.");
                match with_notice(notice, || Built::new(self.grader, path, code))? {
                    Ok(built) => built,
                    Err(errors) => return failure(&format!("{path} has an error:\n\n{errors}")),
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
        if run.next.is_some_and(|next| next < wanted) {
            let why =
                "Running the earlier cells first, because this one needs their variables.".dimmed();
            terminal::print(&format!("\n{why}\n"))?;
        }
        while let Some(number) = run.next {
            let is_shown = number >= wanted;
            if is_shown {
                terminal::print(&heading(number, &cells))?;
            }
            self.last = number;
            self.output.clear();
            let mut on_line = |line: &str| {
                if self.output.len() < MAX_KEPT_BYTES {
                    self.output += &format!("{line}\n");
                }
                if is_shown && !(self.folds && line.starts_with(FOLDED)) {
                    print_line(line);
                }
            };
            let notice = format!(
                "Cell {number} is still running. It may be building a server, or waiting for one. Ctrl+C stops it."
            );
            if !with_notice(notice, || run.step(&mut on_line))? {
                if !is_shown {
                    terminal::print(&(heading(number, &cells) + &coloured(&self.output)))?;
                }
                return failure(&format!("Cell {number} did not finish."));
            } else if is_shown {
                return Ok(true);
            }
        }
        failure("`main` ended before that cell.")
    }
}

fn failure(text: &str) -> Result<bool> {
    terminal::print(&format!("\n{} {}\n", "✗".red(), text.trim_end())).map(|()| false)
}

/// The cell's number and its code, without what leads up to the next cell or closes `main`.
fn heading(number: usize, cells: &[(usize, String)]) -> String {
    let own = cells.iter().find(|(own, _)| *own == number);
    let lines = own.iter().flat_map(|(_, code)| code.lines());
    let lines = lines.map(|line| line.strip_prefix("    ").unwrap_or(line));
    let mut lines: Vec<_> = lines.take_while(|line| *line != "Ok(())").collect();
    while (lines.pop_if(|line| line.is_empty() || line.starts_with("//"))).is_some() {}
    if lines.len() > MAX_CODE_LINES {
        lines.splice(MAX_CODE_LINES - 1.., ["…"]);
    }
    let code = lines
        .iter()
        .map(|line| format!("{}\n", format!("│ {line}").dimmed()));
    let title = format!("Cell {number}").bold().cyan();
    format!("\n{title}\n{}", code.collect::<String>())
}

fn coloured(text: &str) -> String {
    let text = text
        .replace(FOLDED, "    ")
        .replace('✓', &"✓".green().to_string());
    text.replace('✗', &"✗".red().to_string())
}

fn print_line(line: &str) {
    // A fault of the terminal is reported by whatever prints next.
    let _ = terminal::print(&(coloured(line.trim_end()) + "\n"));
}
