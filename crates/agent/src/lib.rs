//! Everything in Rover but the learner's four functions.
//!
//! A `Toolbox` holds the two menus, behind the `policy` lesson's host. A `Model` is an endpoint or
//! a script. `turns` is the loop between them.

mod advice;
mod endpoint;
mod functions;
mod http;
mod model;
mod options;
mod own_loop;
mod remote;
mod schema;
mod scripted;
mod setup;
mod toolbox;
mod turns;

pub use functions::Functions;
pub use own_loop::{Loop, World};

use anyhow::Result;
use mcp_lab::log;
use model::Model;
use options::Options;
use std::path::Path;
use std::process::ExitCode;
use toolbox::Toolbox;
use turns::Ending;

/// Runs Rover's command line. `desk` is where its files, notes and audit log go by default.
pub fn run(functions: Functions, desk: &str) -> ExitCode {
    exit_code(work(functions, Path::new(desk), None))
}

/// The same, with a loop of your own.
pub fn run_with(functions: Functions, desk: &str, own_loop: Loop) -> ExitCode {
    exit_code(work(functions, Path::new(desk), Some(own_loop)))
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

fn work(functions: Functions, desk: &Path, own: Option<Loop>) -> Result<bool> {
    let converse = |task: &str, model: &mut dyn Model, toolbox: &mut Toolbox| match own {
        Some(own) => own_loop::converse(own, task, model, toolbox),
        None => turns::converse(task, model, toolbox),
    };
    let options = Options::read(std::env::args_os(), desk);
    if let Some(task) = &options.task {
        anyhow::ensure!(
            !task.trim().is_empty(),
            "the task is empty. Say what Rover should do"
        );
        let mut model = endpoint::Endpoint::new(&options)?;
        let mut toolbox = setup::toolbox(&options, functions)?;
        return Ok(converse(task, &mut model, &mut toolbox)? == Ending::Answered);
    } else if options.scripted {
        return scripted::both_tasks(functions, &converse);
    } else if options.be_checked {
        own_loop::be_checked(own);
    } else if let Some(file) = &options.serve_notes {
        servers::notes::server(file)?.serve()?;
    } else if options.menu {
        setup::show_menu(&options, functions)?;
    }
    Ok(true)
}

/// A model's or a server's text can hold codes that a terminal would obey.
fn printable(text: &str) -> String {
    let mut shown = String::new();
    for letter in text.chars() {
        match letter.is_control() && letter != '\n' {
            true => shown.extend(letter.escape_default()),
            false => shown.push(letter),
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
