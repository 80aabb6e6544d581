//! The `lingering` mode: a server that refuses to exit, and has a child of its own.

use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, fs, io, process, thread};

use mcp_lab::os;

use crate::wire;

/// How long the server and its child stay. This is longer than any lesson, but not for ever, so
/// that a server which someone started by hand and forgot does end.
const STAY: Duration = Duration::from_secs(24 * 60 * 60);

/// The one argument of the grandchild, which is this same program.
const GRANDCHILD: &str = "--be-the-grandchild";

/// Does not return if this process is the grandchild.
pub fn stay_if_grandchild() {
    if env::args_os().skip(1).eq([GRANDCHILD]) {
        thread::sleep(STAY);
        process::exit(0);
    }
}

/// Ignores SIGTERM from here on, and starts the client's grandchild, which inherits that.
pub fn start(log: &Path) -> io::Result<Child> {
    os::ignore_sigterm();
    os::keep_streams_from_children();
    let mut grandchild = Command::new(env::current_exe()?)
        .arg(GRANDCHILD)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .map_err(|error| io::Error::other(format!("can't start its child: {error}")))?;
    let path = wire::with_suffix(log, ".grandchild");
    if let Err(error) = fs::write(&path, grandchild.id().to_string()) {
        grandchild.kill()?;
        return Err(wire::write_error(&path, &error));
    }
    Ok(grandchild)
}

/// What the server does after the end of its input, in place of exiting.
pub fn stay(mut grandchild: Child) -> io::Result<()> {
    thread::sleep(STAY);
    grandchild.wait().map(drop)
}
