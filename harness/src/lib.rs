//! The thin main that the grader links to a learner's functions.
//!
//! The program only computes. It reads `[function, [arguments]]` lines from a private socket and
//! answers each with what the function returned, or with why and where it stopped. It never
//! learns what was expected, so nothing it prints or exits with can make a pass.

mod last_words;
mod memory;

use mcp_lab::prelude::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::net::UnixStream;
use std::sync::OnceLock;
use std::time::Duration;

pub use mcp_lab::values::{FromJson, ToJson};

/// Calls one function. `None` means that the arguments don't fit its signature.
pub type Entry = fn(&[Value]) -> Option<Value>;

static GRADER: OnceLock<UnixStream> = OnceLock::new();

/// Answers the grader's calls until it hangs up.
pub fn serve(entries: &[(&str, Entry)]) {
    let grader = GRADER.get_or_init(take_socket_from_stdin);
    end_with_parent();
    last_words::install();
    send(&json!("ready"));
    for line in BufReader::new(grader).lines().map_while(Result::ok) {
        let request: Value = line.parse().unwrap_or_default();
        let entry = entries.iter().find(|(name, _)| request[0] == *name);
        let call = || entry?.1(request[1].as_array()?);
        // The panic hook has already told the grader.
        let Ok(returned) = std::panic::catch_unwind(call) else {
            break;
        };
        // An unfinished `print!` line belongs to this call, not the next.
        let _ = std::io::stdout().flush();
        send(&match returned {
            Some(value) => Value::from_iter([("returned", value)]),
            None => json!("misfit"),
        });
    }
    last_words::leave();
}

fn send(message: &Value) {
    if let Some(mut grader) = GRADER.get() {
        let _ = grader.write_all(format!("{message}\n").as_bytes());
    }
}

/// Leaves a silent pipe as standard input, so that code which reads it is found waiting there.
fn take_socket_from_stdin() -> UnixStream {
    let socket = std::io::stdin().as_fd().try_clone_to_owned();
    let (silent, never_written) = std::io::pipe().expect("a pipe for standard input");
    // SAFETY: both descriptors are open, and nothing has read from standard input yet.
    unsafe { libc::dup2(silent.as_raw_fd(), libc::STDIN_FILENO) };
    std::mem::forget(never_written);
    socket.expect("the grader's socket").into()
}

/// An endless loop must not outlive a grader that was killed.
fn end_with_parent() {
    let parent = std::os::unix::process::parent_id();
    std::thread::spawn(move || {
        while std::os::unix::process::parent_id() == parent {
            std::thread::sleep(Duration::from_millis(200));
        }
        // SAFETY: the grader made this process the leader of a group of its own.
        unsafe { libc::killpg(libc::getpid(), libc::SIGKILL) };
    });
}
