//! Rover, the agent of the `rover` lesson, apart from the four functions that the learner writes.
//!
//! An agent repeats one step: it sends a model the conversation and a menu of tools, runs the tools
//! that the model asks for, and adds their results to the conversation. Start with `supplied_loop`,
//! which does that. It works with two things:
//!
//! - A `Model` gives the next reply. It is either a real one behind an HTTP API (`endpoint`), or a
//!   script (`scripted`).
//! - A `Toolbox` holds the menu and runs calls. Rover's own tools run in this process. A call to a
//!   server goes through the `host` crate, which applies the policy and writes the audit log.
//!
//! `setup` builds the toolbox from the command line. The learner's [`Functions`] run on a helper
//! thread, so that a panic or an endless loop in one becomes an error that names it.

mod endpoint;
mod endpoint_errors;
mod functions;
mod http;
mod learner_loop;
mod model;
mod options;
mod remote;
mod schema;
mod scripted;
mod setup;
mod supplied_loop;
mod toolbox;

pub use functions::Functions;
pub use learner_loop::{Loop, World};

use anyhow::Result;
use mcp_lab::log;
use model::Model;
use options::Options;
use std::path::Path;
use std::process::ExitCode;
use supplied_loop::Ending;
use toolbox::Toolbox;

/// Runs Rover's command line. `desk` is where its files, notes and audit log go by default.
pub fn run(functions: Functions, desk: &str) -> ExitCode {
    exit_code(run_command(functions, Path::new(desk), None))
}

/// Like [`run`], but uses `own_loop` in place of the supplied loop.
pub fn run_with(functions: Functions, desk: &str, own_loop: Loop) -> ExitCode {
    exit_code(run_command(functions, Path::new(desk), Some(own_loop)))
}

fn exit_code(outcome: Result<bool>) -> ExitCode {
    match outcome {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(error) => {
            log!("rover: {}", printable(&format!("{error:#}")));
            ExitCode::from(2)
        }
    }
}

/// Does what the command line asks. Returns false if a task was left unfinished.
fn run_command(functions: Functions, desk: &Path, own_loop: Option<Loop>) -> Result<bool> {
    let run_task = |task: &str, model: &mut dyn Model, toolbox: &mut Toolbox| match own_loop {
        Some(own_loop) => learner_loop::run_task(own_loop, task, model, toolbox),
        None => supplied_loop::run_task(task, model, toolbox),
    };
    let options = Options::read(std::env::args_os(), desk);
    if let Some(task) = &options.task {
        anyhow::ensure!(
            !task.trim().is_empty(),
            "the task is empty. Say what Rover should do"
        );
        let mut model = endpoint::Endpoint::new(&options)?;
        let mut toolbox = setup::toolbox(&options, functions)?;
        return Ok(run_task(task, &mut model, &mut toolbox)? == Ending::Answered);
    } else if options.scripted {
        return scripted::run_both_tasks(functions, &run_task);
    } else if options.be_checked {
        learner_loop::run_for_checker(own_loop);
    } else if let Some(file) = &options.serve_notes {
        servers::notes::server(file)?.serve()?;
    } else if options.menu {
        setup::show_menu(&options, functions)?;
    }
    Ok(true)
}

/// Escapes control characters, because text from a model or a server could otherwise send commands
/// to the user's terminal.
fn printable(text: &str) -> String {
    let mut shown = String::new();
    for letter in text.chars() {
        if letter.is_control() && letter != '\n' {
            shown.extend(letter.escape_default());
        } else {
            shown.push(letter);
        }
    }
    shown
}

/// The start of `text`, on one line.
fn excerpt(text: &str) -> String {
    const SHOWN: usize = 200;
    let start: String = text.chars().take(SHOWN).collect();
    let more = if start.len() < text.len() { "…" } else { "" };
    printable(&start).replace('\n', "\\n") + more
}
