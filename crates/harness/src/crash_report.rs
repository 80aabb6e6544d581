//! Tells the grader why a function is about to stop, and at which of the learner's lines.
//!
//! A backtrace is not safe to take in a signal handler. The process is ending anyway, so the worst
//! case is a missing line: the cause is sent first, and the grader kills what doesn't finish.

use crate::os::{self, Socket};
use mcp_lab::ipc::harness::{Cause, Report, WITH_LINES};
use std::backtrace::Backtrace;
use std::io::Write;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The grader saves each piece of the learner's code as `learner-N.rs`.
const LEARNER_FILE: &str = "learner-";

pub static GRADER: OnceLock<Socket> = OnceLock::new();
static HAS_LINES: AtomicBool = AtomicBool::new(false);
static BEGUN: AtomicBool = AtomicBool::new(false);

pub fn send(report: &Report) {
    send_line(&mcp_lab::ipc::encode(report));
}

pub fn send_line(line: &str) {
    if let Some(mut grader) = GRADER.get() {
        let _ = grader.write_all(line.as_bytes());
    }
}

pub fn has_begun() -> bool {
    BEGUN.load(Relaxed)
}

pub fn install() {
    HAS_LINES.store(std::env::args_os().any(|word| word == WITH_LINES), Relaxed);
    std::panic::set_hook(Box::new(|panic| {
        let message = panic.payload_as_str().unwrap_or("a panic");
        let place = panic.location().map(ToString::to_string);
        // The learner may catch this panic, so the program goes on.
        send(&Report::Stopping(Cause::Panic(message.into())));
        match place.filter(|place| place.contains(LEARNER_FILE)) {
            Some(place) => send(&Report::At {
                place,
                in_stdin: false,
            }),
            None => send_place_from_backtrace(),
        }
    }));
    os::on_stop(stop);
}

pub fn stop(cause: Cause) -> ! {
    if !BEGUN.swap(true, Relaxed) {
        send(&Report::Stopping(cause));
        send_place_from_backtrace();
    }
    os::exit_now()
}

fn send_place_from_backtrace() {
    if !HAS_LINES.load(Relaxed) {
        return;
    }
    let trace = Backtrace::force_capture().to_string();
    if let Some(start) = trace.find(LEARNER_FILE) {
        let place = trace[start..].lines().next().unwrap_or_default().into();
        send(&Report::At {
            place,
            in_stdin: trace[..start].contains("Stdin"),
        });
    }
}
