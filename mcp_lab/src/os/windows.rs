//! The calls for Windows.

pub mod files;
pub mod group;
pub mod interrupt;
pub mod pipe;
pub mod start;

use std::io;
use std::thread;
use std::time::{Duration, Instant};

/// Turns the `BOOL` that a call returned into a result.
fn os_result(returned: i32) -> io::Result<()> {
    match returned {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// Pauses between two looks at something that has been awaited since `began`. The pause grows with
/// the wait, so a quick reply is seen at once, and a long wait costs almost nothing.
fn pause(began: Instant) {
    match began.elapsed() {
        waited if waited < Duration::from_micros(300) => thread::yield_now(),
        waited => thread::sleep((waited / 8).min(Duration::from_millis(10))),
    }
}
