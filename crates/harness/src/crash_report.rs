//! Tells the grader why a function is about to stop, and at which of the learner's lines.
//!
//! A backtrace is not safe to take in a signal handler. The process is ending anyway, so the worst
//! case is a missing line: the cause is sent first, and the grader kills what doesn't finish.

use crate::os::{self, Channel};
use mcp_lab::ipc::harness::{Cause, Report, WITH_LINES};
use std::backtrace::Backtrace;
use std::io::Write;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// The grader saves each piece of the learner's code as `learner-N.rs`.
const LEARNER_FILE: &str = "learner-";
/// How a backtrace starts the names of the learner's functions, whose crate is called `answer`.
const LEARNER_FRAMES: [&str; 2] = [": answer::", ": <answer::"];
/// How many times a loop is interrupted, at most, to find its line.
const MAX_SAMPLES: usize = 40;

pub static GRADER: OnceLock<Channel> = OnceLock::new();
static HAS_LINES: AtomicBool = AtomicBool::new(false);
static BEGUN: AtomicBool = AtomicBool::new(false);
static SAMPLES: AtomicUsize = AtomicUsize::new(0);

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
    os::on_stop(|cause| match cause {
        Cause::Time if HAS_LINES.load(Relaxed) => sample_running_line(),
        _ => stop(cause),
    });
}

/// Reports the line of code that has run out of time.
///
/// The compiler gives some of a loop's instructions no line, or that of the function's heading.
/// If one of those was interrupted, the code runs on for a moment and is interrupted again.
fn sample_running_line() {
    if BEGUN.swap(true, Relaxed) {
        os::exit_now();
    }
    let earlier_samples = SAMPLES.fetch_add(1, Relaxed);
    if earlier_samples == 0 {
        send(&Report::Stopping(Cause::Time));
    }
    let trace = Backtrace::force_capture().to_string();
    if let Some((inner_frames, place)) = learners_place(&trace) {
        // After the handler's frame come one of the system's, and then the interrupted one.
        let after_handler = inner_frames.rsplit("on_signal").next().unwrap_or_default();
        let lines = after_handler.lines().skip(1);
        let mut frames = lines.filter(|line| !line.trim().starts_with("at "));
        let interrupted = frames.nth(1).unwrap_or_default();
        let is_callers_place = frames.next().is_some();
        let is_learners = LEARNER_FRAMES.iter().any(|name| interrupted.contains(name));
        // A function's heading has no column.
        let has_column = place.split(':').nth(2).is_some_and(|column| column != "0");
        send_place(inner_frames, place);
        // Going on from inside a library is unsafe, because it may be the allocator.
        if !is_learners || has_column && !is_callers_place {
            os::exit_now();
        }
    }
    if earlier_samples == MAX_SAMPLES {
        os::exit_now();
    }
    drop(trace);
    BEGUN.store(false, Relaxed);
    os::interrupt_again_soon();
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
    if let Some((inner_frames, place)) = learners_place(&trace) {
        send_place(inner_frames, place);
    }
}

/// Finds the first place in the learner's code. Returns the text before it, and the place.
fn learners_place(trace: &str) -> Option<(&str, &str)> {
    let (inner_frames, rest) = trace.split_at(trace.find(LEARNER_FILE)?);
    Some((inner_frames, rest.lines().next()?))
}

fn send_place(inner_frames: &str, place: &str) {
    send(&Report::At {
        place: place.into(),
        in_stdin: inner_frames.contains("Stdin"),
    });
}
