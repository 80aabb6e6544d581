//! What a notebook's cells call. Every call returns a [`Panel`] for the cell to display.

mod companion;
mod diagram;
mod experiments;
mod grades;
mod learner_rules;
mod logs;
mod modes;
mod panel;
mod policy;
mod records;
mod session;
pub mod unit_c;

pub use crate::open_lab;
pub use experiments::{arrivals_beside, streams};
pub use learner_rules::AnswerFor;
pub use panel::Panel;
pub use session::Session;

use crate::prelude::{Value, json};
use companion::Companion;
use panel::Tone;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Opens a lesson's lab in the kernel: `let lab: Lab = open_lab!("a")?;`.
#[macro_export]
macro_rules! open_lab {
    // A macro, so that the path is that of the crate which the kernel builds from the cells.
    ($lesson:expr) => {
        $crate::notebook::Lab::open($lesson, concat!(env!("CARGO_MANIFEST_DIR"), "/src/lib.rs"))
    };
}

/// One run of a notebook: its grader, its servers, and the folder for its evidence.
pub struct Lab {
    companion: Companion,
    server: PathBuf,
    /// The companion's answer to `open`.
    attempt: Value,
    servers_started: AtomicUsize,
}

/// The lab could not be opened.
pub struct SetupError(String);

impl std::fmt::Display for SetupError {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "The lab did not open: {}", self.0)?;
        write!(
            f,
            "\nRun `cargo run --bin check doctor` in the kit's folder, then this cell again."
        )
    }
}

impl std::fmt::Debug for SetupError {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for SetupError {}

impl Lab {
    /// Use [`open_lab!`], which knows `kernel_source`.
    pub fn open(lesson: &str, kernel_source: &str) -> Result<Lab, SetupError> {
        let kit = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
        let [check, server] =
            companion::build_programs(&kit).map_err(|error| SetupError(error.to_string()))?;
        let mut command = Command::new(check);
        command
            .args(["companion", lesson, kernel_source])
            .current_dir(kit);
        let companion = Companion::start(command).map_err(SetupError)?;
        let attempt = companion.ask(json!({"ask": "open"})).map_err(SetupError)?;
        Ok(Lab {
            companion,
            server,
            attempt,
            servers_started: AtomicUsize::new(0),
        })
    }

    pub fn welcome(&self) -> Panel {
        Panel::titled(&format!("{} is ready", text(&self.attempt["title"]))).say(&format!(
            "This run keeps its evidence in `{}`.",
            text(&self.attempt["shown_as"])
        ))
    }

    /// The command for a teaching server in this mode, with a log of its own.
    pub fn server(&self, mode: &str) -> Command {
        self.companion.ran("lab.server");
        self.server_with_log(mode).0
    }

    fn server_with_log(&self, mode: &str) -> (Command, PathBuf) {
        let number = self.servers_started.fetch_add(1, Ordering::Relaxed) + 1;
        let name: String = mode
            .chars()
            .filter(|c| c.is_ascii_alphanumeric() || *c == '-')
            .take(40)
            .collect();
        let log =
            Path::new(text(&self.attempt["folder"])).join(format!("server-{number:02}-{name}.log"));
        let mut command = Command::new(&self.server);
        command.args(["--mode", mode, "--log"]).arg(&log);
        (command, log)
    }

    /// Shows the companion's answer, or its error.
    fn show(&self, request: Value, draw: impl FnOnce(&Value) -> Panel) -> Panel {
        match self.companion.ask(request) {
            Ok(answer) => draw(&answer),
            Err(error) => Panel::default().verdict(Tone::Bad, &sentence(&error)),
        }
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or("")
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The grader's messages are written to follow a colon.
fn sentence(clause: &str) -> String {
    let mut letters = clause.chars();
    let first: String = letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .collect();
    let stop = if clause.ends_with(['.', '?', '!']) {
        ""
    } else {
        "."
    };
    format!("{first}{}{stop}", letters.as_str())
}
