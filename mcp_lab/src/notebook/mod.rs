//! What a notebook's cells call.
//!
//! A notebook's first cell opens a [`Lab`], and the other cells call its methods. Most of them
//! return a [`Panel`], which the cell displays.
//!
//! The lab does little itself, because the kernel has to compile it. It starts a *companion*, the
//! process `check companion`, which grades the learner's functions and keeps their records. The
//! companion also runs those functions for the client, each in a child process. So a crash or an
//! endless loop in one of them does not take the kernel with it.
//!
//! The submodules fall into three groups:
//!
//! - `panel`, `plain`, `diagram` and `logs` draw the output.
//! - `grades`, `examples`, `records`, `trial`, `session` and `scenes` have the calls that any lesson
//!   can use.
//! - `unit_a`, `unit_b`, `every_mode`, [`unit_c`] and `policy` have the experiments of those
//!   lessons. A teacher's own calls go in `custom`.

mod companion;
mod custom;
mod diagram;
pub mod editor;
mod every_mode;
mod examples;
mod grades;
mod learner_functions;
mod logs;
mod panel;
mod plain;
mod policy;
mod records;
mod scenes;
mod session;
mod trial;
mod unit_a;
mod unit_b;
pub mod unit_c;

pub use crate::open_lab;
// This exports nothing until a teacher adds something.
#[allow(unused_imports)]
pub use custom::*;
pub use diagram::failure_diagram;
pub use learner_functions::AnswerFor;
pub use panel::{Panel, escape, sentence};
pub use policy::HostSession;
pub use scenes::Scenes;
pub use session::Session;
pub use unit_a::{arrivals_beside, streams};
pub use unit_c::{Plan, Remote, Track};

use crate::cargo::Build;
use crate::ipc::Message;
use crate::ipc::companion::{Opened, Request};
use companion::Companion;
use panel::Tone;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

const KIT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// Opens a lesson's lab in the kernel: `let lab: Lab = open_lab!("a")?;`.
#[macro_export]
macro_rules! open_lab {
    // This is a macro so that `CARGO_MANIFEST_DIR` names the crate which the kernel builds from the
    // cells. The companion reads the learner's functions from that crate's source.
    ($lesson:expr) => {
        $crate::notebook::Lab::open($lesson, concat!(env!("CARGO_MANIFEST_DIR"), "/src/lib.rs"))
    };
}

/// One run of a notebook: its grader, its servers, and the folder for its evidence.
pub struct Lab {
    companion: Companion,
    server: PathBuf,
    attempt: Opened,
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
    /// Opens the lab. `kernel_source` is the file in which the kernel keeps the cells' code. Use
    /// [`open_lab!`], which fills that in.
    pub fn open(lesson: &str, kernel_source: &str) -> Result<Lab, SetupError> {
        let [check, server] = build_programs(["check", "teaching_server"]).map_err(SetupError)?;
        let mut command = Command::new(check);
        command
            .args(["companion", lesson, kernel_source])
            .current_dir(KIT);
        let companion = Companion::start(command).map_err(SetupError)?;
        let attempt = companion.ask(Request::Open).map_err(SetupError)?;
        Ok(Lab {
            companion,
            server,
            attempt,
            servers_started: AtomicUsize::new(0),
        })
    }

    /// Says that the lab is open, and where its evidence goes.
    pub fn welcome(&self) -> Panel {
        Panel::titled(&format!("{} is ready", self.attempt.title)).say(&format!(
            "This run keeps its evidence in `{}`.",
            self.attempt.shown_as
        ))
    }

    /// Returns the command that starts a teaching server in this mode, with a log of its own.
    pub fn server(&self, mode: &str) -> Command {
        self.companion.ran("lab.server");
        self.server_with_log(mode).0
    }

    fn server_with_log(&self, mode: &str) -> (Command, PathBuf) {
        let number = self.next_server_number();
        let name: String = mode
            .chars()
            .filter(|c| c.is_ascii_alphanumeric() || *c == '-')
            .take(40)
            .collect();
        let log = self.folder().join(format!("server-{number:02}-{name}.log"));
        let mut command = Command::new(&self.server);
        command.args(["--mode", mode, "--log"]).arg(&log);
        (command, log)
    }

    fn next_server_number(&self) -> usize {
        self.servers_started.fetch_add(1, Ordering::Relaxed) + 1
    }

    /// Where this run keeps its evidence.
    fn folder(&self) -> &Path {
        self.attempt.folder.as_ref()
    }

    /// Sends a request to the companion, and shows the answer with `draw`. An error is shown as it
    /// is.
    fn show<T: Message>(&self, request: Request, draw: impl FnOnce(T) -> Panel) -> Panel {
        match self.companion.ask(request) {
            Ok(answer) => draw(answer),
            Err(error) => Panel::default().verdict(Tone::Bad, &sentence(&error)),
        }
    }
}

/// Has cargo bring these programs of the kit up to date, and returns their paths.
fn build_programs<const N: usize>(names: [&str; N]) -> Result<[PathBuf; N], String> {
    let build = Build::run(KIT.as_ref(), &names.map(|name| ["--bin", name]).concat());
    let build = build.map_err(|error| error.to_string())?;
    let mut paths = names.map(|_| PathBuf::new());
    for (path, name) in paths.iter_mut().zip(names) {
        *path = build.program(name).map_err(|error| error.to_string())?;
    }
    Ok(paths)
}
