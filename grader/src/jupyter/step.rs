//! One long step of the set-up: its output goes to a log, and its progress to the terminal.

use anyhow::{Context, Result, bail};
use std::fs;
use std::io::{BufRead, BufReader, IsTerminal, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

const LOG_LINES_SHOWN: usize = 15;
/// Where a line cannot be redrawn, as in a notebook or a log, only one status in this many is
/// printed.
const STEPS_A_LINE: usize = 25;

/// Runs `command`. `progress` turns a line of its output into a status to show, or returns `None`.
pub(super) fn run(
    log_path: &Path,
    mut command: Command,
    mut progress: impl FnMut(&str) -> Option<String>,
) -> Result<()> {
    let mut log = fs::File::create(log_path)?;
    let (reader, writer) = std::io::pipe()?;
    command
        // On Windows, Python would write to a pipe in the system's code page.
        .env("PYTHONIOENCODING", "utf-8")
        .stdin(Stdio::null())
        .stdout(writer.try_clone()?)
        .stderr(writer);
    let mut child = command
        .spawn()
        .with_context(|| format!("cannot run {:?}", command.get_program()))?;
    // The command holds a copy of the pipe's writing end, which would keep the loop below from
    // ending.
    drop(command);
    let started = Instant::now();
    let on_terminal = std::io::stderr().is_terminal();
    let mut steps = 0;
    for line in BufReader::new(reader).split(b'\n') {
        let line = String::from_utf8_lossy(&line?).into_owned();
        writeln!(log, "{line}")?;
        let Some(status) = progress(&line) else {
            continue;
        };
        let seconds = started.elapsed().as_secs();
        let status = format!("  {}:{:02}  {status:.65}", seconds / 60, seconds % 60);
        steps += 1;
        if on_terminal {
            eprint!("\r\x1b[K{status}");
        } else if steps % STEPS_A_LINE == 0 {
            eprintln!("{status}");
        }
    }
    if on_terminal && steps > 0 {
        eprintln!();
    }
    if !child.wait()?.success() {
        let log = fs::read_to_string(log_path)?;
        let tail: Vec<&str> = log
            .lines()
            .skip(log.lines().count().saturating_sub(LOG_LINES_SHOWN))
            .collect();
        bail!(
            "\n{}\nThe whole log is in {}",
            tail.join("\n"),
            log_path.display()
        );
    }
    Ok(())
}
