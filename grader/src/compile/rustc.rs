//! Runs `rustc` once, and reads its errors.

use super::glue;
use crate::source::Item;
use crate::usage::{Deadline, Usage};
use crate::{machine, os};
use anyhow::{Context, Result, bail};
use serde_json::Value;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

const TIME_LIMIT: Duration = Duration::from_secs(60);
const MAX_OUTPUT_BYTES: u64 = 2 << 20;
pub const PROGRAM: &str = "answer";
/// How rustc, gcc and clang each report that the linker was killed.
const LINKER_WAS_KILLED: [&str; 6] = [
    "(SIGKILL)",
    "(SIGTERM)",
    "with signal 9 ",
    "with signal 15 ",
    "command: Killed",
    "command: Terminated",
];
/// A linker that maps its output into memory learns of a full disk by this signal.
const LINKER_HAD_NO_ROOM: [&str; 2] = ["(SIGBUS)", "Bus error"];

/// Where an error points.
#[derive(Clone, Copy, PartialEq)]
pub enum Site {
    Item {
        index: usize,
        line: usize,
    },
    /// The call of the target with this index.
    Glue(usize),
    Nowhere,
    /// The compiler crashed or ran out of time.
    GaveUp,
}

/// One of the compiler's errors.
pub struct Diagnostic {
    pub site: Site,
    /// Whether it points at a line of any file.
    pub has_line: bool,
    pub message: String,
    pub rendered: String,
}

/// The program that the compiler makes in `folder`.
pub fn program_in(folder: &Path) -> PathBuf {
    os::executable(folder.join(PROGRAM))
}

/// The file that holds the item with this index. Compiler messages, panics and backtraces all name
/// the file, which is how they are traced back to the item.
pub fn file_name(index: usize) -> String {
    format!("learner-{index}.rs")
}

/// The item and line in text such as `./learner-3.rs:12:5`.
pub fn item_and_line(place: &str) -> Option<(usize, usize)> {
    let (index, rest) = place.rsplit_once("learner-")?.1.split_once(".rs:")?;
    Some((index.parse().ok()?, rest.split(':').next()?.parse().ok()?))
}

/// Runs the compiler's `command` in `folder`. An empty list means that the program was built.
pub fn run(command: Command, folder: &Path) -> Result<Vec<Diagnostic>> {
    Rustc::start(command, folder)?.finish()
}

pub struct Rustc {
    process: Child,
    group: os::Group,
    folder: PathBuf,
}

impl Rustc {
    /// Starts the compiler before its sources exist, because it takes 10 ms to load. Returns `None`
    /// on a system where it cannot be made to wait.
    pub fn start_early(mut command: Command, folder: &Path) -> Result<Option<Rustc>> {
        // It reads more arguments from its input, and so waits until that is closed.
        command.arg("@/dev/stdin");
        // Somebody is waiting, and by default the compiler uses only one core for a small program.
        command.arg("-Ccodegen-units=3");
        let can_wait = cfg!(unix) && Path::new("/dev/stdin").exists();
        can_wait.then(|| Rustc::start(command, folder)).transpose()
    }

    fn start(mut command: Command, folder: &Path) -> Result<Rustc> {
        command
            .args(["--crate-name", PROGRAM, "--error-format=json", "-Awarnings"])
            .env("TMPDIR", folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped());
        let (process, group) =
            os::Group::spawn(&mut command).context("cannot start rustc. Run `check doctor`")?;
        Ok(Rustc {
            process,
            group,
            folder: folder.into(),
        })
    }

    /// Gives more arguments to a compiler that was started early, and waits for it to end.
    pub fn finish_with(mut self, arguments: &[&str]) -> Result<Vec<Diagnostic>> {
        if let Some(input) = &mut self.process.stdin {
            // If the compiler has already ended, `finish` reports why.
            let _ = input.write_all(arguments.join("\n").as_bytes());
        }
        self.finish()
    }

    fn finish(mut self) -> Result<Vec<Diagnostic>> {
        let rustc = &mut self.process;
        drop(rustc.stdin.take());
        let stderr = rustc.stderr.take().context("rustc has no stderr")?;
        let (done, finished) = mpsc::channel();
        std::thread::Builder::new().spawn(move || {
            let mut output = Vec::new();
            let _ = stderr.take(MAX_OUTPUT_BYTES).read_to_end(&mut output);
            done.send(output)
        })?;
        let mut deadline = Deadline::after(TIME_LIMIT);
        let mut usage = Usage::start();
        let output = loop {
            match finished.recv_timeout(deadline.next_wait()) {
                Err(RecvTimeoutError::Timeout) => deadline.excuse(usage.sample([rustc.id()]))?,
                output => break output.ok(),
            }
            if deadline.left().is_zero() {
                break None;
            }
        };
        let is_cut_off = output
            .as_ref()
            .is_none_or(|bytes| bytes.len() as u64 == MAX_OUTPUT_BYTES);
        if is_cut_off {
            self.group.kill();
        }
        let status = rustc.wait()?;
        if status.success() {
            return Ok(Vec::new());
        }
        if !is_cut_off && os::was_stopped(status) {
            machine::require_health(&self.folder)?;
            return Err(machine::killed("the compiler"));
        }
        let Some(output) = output else {
            return Ok(vec![gave_up(
                "compiling it took over 60 s. Look for a macro or a constant that never ends",
                "",
            )]);
        };
        let output = String::from_utf8_lossy(&output);
        let mut diagnostics: Vec<Diagnostic> = output.lines().filter_map(parse_line).collect();
        if diagnostics.is_empty() {
            diagnostics.push(gave_up("the compiler gave up on it", &output));
        }
        for diagnostic in &diagnostics {
            diagnostic.require_code_is_at_fault(&self.folder)?;
        }
        Ok(diagnostics)
    }
}

impl Diagnostic {
    /// Fails if the machine or the kit is to blame for this, and not the code.
    pub fn require_code_is_at_fault(&self, folder: &Path) -> Result<()> {
        // Only the grader tells the compiler where a library is.
        if self.message.starts_with("extern location for") {
            bail!("the kit's libraries are out of reach: {}", self.message);
        }
        // An error with a line is about the code. It may quote any words, so they are not searched.
        if self.has_line && !self.message.starts_with("couldn't read") {
            return Ok(());
        }
        let said = if self.has_line {
            &self.message
        } else {
            &self.rendered
        };
        machine::require_program_is_free(said)?;
        let has_any = |signs: &[&str]| signs.iter().any(|sign| said.contains(sign));
        if let Some(sign) = machine::shortage_in(said) {
            return Err(machine::fault(&format!(
                "the compiler said \"{sign}\". Mend that, and try again"
            )));
        } else if has_any(&LINKER_HAD_NO_ROOM) {
            return Err(machine::fault(
                "the linker could not write its file. Free some disk space, and try again",
            ));
        } else if has_any(&LINKER_WAS_KILLED) {
            return Err(machine::killed("the linker"));
        }
        machine::require_health(folder)
    }
}

/// A compiler that was started early is still running if there turned out to be nothing to compile.
impl Drop for Rustc {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn gave_up(message: &str, rendered: &str) -> Diagnostic {
    Diagnostic {
        site: Site::GaveUp,
        has_line: false,
        message: message.into(),
        rendered: rendered.into(),
    }
}

fn parse_line(line: &str) -> Option<Diagnostic> {
    parse_diagnostic(&serde_json::from_str(line).ok()?)
}

pub fn parse_diagnostic(diagnostic: &Value) -> Option<Diagnostic> {
    let message = diagnostic["message"].as_str()?;
    if diagnostic["level"] != "error" || message.starts_with("aborting due to") {
        return None;
    }
    let mut spans: Vec<&Value> = diagnostic["spans"].as_array()?.iter().collect();
    spans.sort_by_key(|span| span["is_primary"] != true);
    Some(Diagnostic {
        has_line: !spans.is_empty(),
        site: spans.into_iter().find_map(site).unwrap_or(Site::Nowhere),
        message: message.into(),
        rendered: diagnostic["rendered"].as_str()?.into(),
    })
}

fn site(span: &Value) -> Option<Site> {
    let file = span["file_name"].as_str()?;
    let line = span["line_start"].as_u64()? as usize;
    // An error inside a macro belongs to the line that used the macro.
    site(&span["expansion"]["span"]).or_else(|| match file {
        glue::FILE => line.checked_sub(glue::FIRST_ENTRY_LINE).map(Site::Glue),
        _ => {
            item_and_line(&format!("{file}:{line}")).map(|(index, line)| Site::Item { index, line })
        }
    })
}

/// Puts the learner's names for their cells and files back into a compiler's message.
pub fn with_labels(rendered: &str, items: &[Item]) -> String {
    let mut pieces = rendered.split("learner-");
    let mut text = pieces.next().unwrap_or("").to_string();
    for piece in pieces {
        let labelled = piece.split_once(".rs").and_then(|(index, rest)| {
            Some(format!(
                "{}{rest}",
                items.get(index.parse::<usize>().ok()?)?.label
            ))
        });
        text += &labelled.unwrap_or_else(|| format!("learner-{piece}"));
    }
    text
}
