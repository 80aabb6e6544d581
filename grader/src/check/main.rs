//! `check`: the one command that a learner runs.
//!
//! It grades lessons, and it also opens hints, packs work, restores starters and updates the course.
//! `arguments` turns the command line into an [`Action`], and each action has a module of its own.
//! Those modules only choose files and word the results. All grading is done by the `grader` library,
//! so `check`, a notebook and `classroom` give the same verdicts.

mod arguments;
mod doctor;
mod examples;
mod files;
mod grade;
mod hand_in;
mod hints;
mod init;
mod keyboard;
mod language;
mod notebook;
mod program_files;
mod progress;
mod protocol;
mod reset;
mod run;
mod screen;
mod terminal;
mod update;
mod watch;

use arguments::Action;
use colored::Colorize;
use grader::{Grader, Kit, companion, standalone};
use std::io::{self, IsTerminal};
use std::process::ExitCode;

fn main() -> ExitCode {
    if !grader::os::enable_colours() {
        colored::control::set_override(false);
    }
    match grader::os::with_usual_stack(run) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => {
            forestall_cargos_error();
            ExitCode::from(1)
        }
        Err(error) => {
            let name = format!("{}:", terminal::own_name()).bold();
            eprintln!("{name} {}", standalone::as_typed(&format!("{error:#}")));
            ExitCode::from(2)
        }
    }
}

/// On Windows, `cargo run` follows any other status than 0 with a red error, which a beginner takes
/// for a broken set-up.
fn forestall_cargos_error() {
    if cfg!(windows) && std::env::var_os("CARGO").is_some() && io::stderr().is_terminal() {
        let note = "Cargo may now report `exit code: 1`. That only means that there is more to do.";
        eprintln!("\n{}", note.dimmed());
    }
}

/// `Ok(false)` means that the command worked and found something unfinished or wrong.
fn run() -> anyhow::Result<bool> {
    update::undo_interrupted()?;
    let grader = || Grader::new(Kit::find()?);
    let action = arguments::parse()?;
    if matches!(
        action,
        Action::Watch { .. } | Action::Run { .. } | Action::Notebook(_) | Action::Companion(..)
    ) {
        // These stay open while the learner runs other commands, and updates the course.
        grader::os::allow_rebuild();
    }
    match action {
        Action::Grade(request) => {
            let kit = Kit::find()?;
            if let Some(word) = &request.lesson {
                kit.course
                    .lesson(word)
                    .map_err(|error| arguments::suggest_command(word, error))?;
            }
            return grade::run(kit, &request);
        }
        Action::Protocol(request) => return protocol::run(request),
        Action::Run { lesson, cell } => return run::run(&grader()?, &lesson, cell),
        Action::Examples {
            lesson,
            exercise,
            request,
        } => return examples::run(&grader()?, &lesson, exercise.as_deref(), &request),
        Action::Doctor => return doctor::run(),
        Action::Nothing => {
            terminal::print(arguments::USAGE)?;
            std::process::exit(2)
        }
        Action::Help => terminal::print(arguments::USAGE),
        Action::Version => terminal::print(&version()?),
        Action::Watch { lesson, stretch } => watch::run(&grader()?, lesson.as_deref(), stretch),
        Action::Language(words) => terminal::print(&language::run(&Kit::find()?, &words)?),
        Action::List => {
            let grader = grader()?;
            terminal::print(&(progress::list(&grader)? + &grader.kit.course.rust_note()))
        }
        Action::Hint { words, stretch } => {
            terminal::print(&hints::hint(&grader()?, &words, stretch)?)
        }
        Action::Counterexample(words) => {
            terminal::print(&hints::counterexample(&grader()?, &words)?)
        }
        Action::HandIn { lesson, stretch } => {
            terminal::print(&hand_in::run(&grader()?, &lesson, stretch)?)
        }
        Action::Update(bundle) => terminal::print(&update::run(&Kit::find_root()?, &bundle)?),
        Action::Reset(lesson) => terminal::print(&reset::run(&Kit::find()?, &lesson)?),
        Action::Init(request) => terminal::print(&init::run(&request)?),
        Action::Notebook(request) => notebook::run(&request),
        Action::Companion(lesson, source) => {
            companion::serve(&lesson, &source, io::stdin().lock(), io::stdout())
        }
    }
    .map(|()| true)
}

fn version() -> anyhow::Result<String> {
    let release = match standalone::installation() {
        Some(installation) => &installation.index()?.release,
        None => env!("CARGO_PKG_VERSION"),
    };
    Ok(format!("{} {release}\n", terminal::own_name()))
}
