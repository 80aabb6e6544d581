//! The live view: the server writes it to a file, and `--watch` draws it in another terminal.

use crate::kit;
use crate::kit::log;
use crate::robot::Room;
use anyhow::{Context, Result};
use colored::{ColoredString, Colorize};
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::Once;
use std::time::Duration;
use std::{fs, thread};

const POLL_INTERVAL: Duration = Duration::from_millis(50);
const CLEAR_SCREEN: &str = "\x1b[H\x1b[J";
const KEY: &str = "R robot   r b g blocks   B bin   X cat   # wall   (Ctrl+C stops watching)";
const WAITING: &str = "Waiting for the server. Connect an app, or run this in another terminal:
  cargo run --bin robo-helper -- --playground\n";

/// Writes the live view to its file. The server works without it, so a failure only prints a
/// warning, and only the first time.
pub fn publish(view: &str) {
    static WARNING: Once = Once::new();
    // The stretch task's grader makes thousands of calls, and the disk would be most of their cost.
    if std::env::var_os("MCP_LAB_NO_LIVE_VIEW").is_some() {
        return;
    }
    let path = kit::live_file();
    if let Err(error) = replace(&path, view) {
        let path = path.display();
        WARNING.call_once(|| log(&format!("--watch won't work: cannot write {path}: {error}")));
    }
}

/// Renaming is one step, so the watcher sees the old view or the new one, and never half of each.
fn replace(path: &Path, view: &str) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    // Every server writes to the same draft file, under a lock. So servers that are killed leave at
    // most one draft behind.
    let _lock = mcp_lab::os::lock_folder(folder);
    let draft = path.with_extension("draft");
    let outcome =
        fs::write(&draft, format!("{view}\n")).and_then(|()| mcp_lab::os::rename(&draft, path));
    if outcome.is_err() {
        let _ = fs::remove_file(&draft);
    }
    outcome
}

pub fn watch() -> Result<()> {
    let path = kit::live_file();
    let mut stdout = io::stdout();
    let clear = if stdout.is_terminal() {
        CLEAR_SCREEN
    } else {
        ""
    };
    let mut shown = String::new();
    loop {
        let frame = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => WAITING.into(),
            read => {
                let bytes = read.with_context(|| format!("cannot read {}", path.display()))?;
                draw(&String::from_utf8_lossy(&bytes))
            }
        };
        if frame != shown {
            stdout.write_all(format!("{clear}{frame}\n").as_bytes())?;
            shown = frame;
        }
        thread::sleep(POLL_INTERVAL);
    }
}

fn draw(view: &str) -> String {
    let mut frame = String::new();
    for (row, line) in view.lines().enumerate() {
        let line: String = line.chars().filter(|c| !c.is_control()).collect();
        if row < Room::HEIGHT {
            frame.extend(line.chars().map(|symbol| coloured(symbol).to_string()));
        } else if line.contains("-> REFUSED/FAILED: ") {
            frame += &line.red().to_string();
        } else {
            frame += &line;
        }
        frame.push('\n');
    }
    format!("{frame}\n{}\n", KEY.dimmed())
}

fn coloured(symbol: char) -> ColoredString {
    let text = symbol.to_string();
    match symbol {
        'r' => text.red().bold(),
        'b' => text.blue().bold(),
        'g' => text.green().bold(),
        'R' => text.reversed().bold(),
        'B' | 'X' => text.bold(),
        _ => text.dimmed(),
    }
}
