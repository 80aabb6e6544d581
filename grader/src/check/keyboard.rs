//! Single key presses, without Enter. A terminal crate would be the largest thing that a learner
//! compiles for their first verdict, and this is all that `check watch` needs of one.

use grader::os::{self, SingleKeys};
use std::time::Duration;

pub const CTRL_C: u8 = 3;
pub const CTRL_D: u8 = 4;

pub struct Keyboard {
    terminal: Option<SingleKeys>,
    ended: bool,
}

impl Keyboard {
    pub fn open() -> Keyboard {
        Keyboard {
            terminal: SingleKeys::begin(),
            ended: false,
        }
    }

    pub fn key_within(&mut self, time: Duration) -> Option<u8> {
        if self.ended {
            std::thread::sleep(time);
            return None;
        }
        os::byte_within(time).unwrap_or_else(|_| {
            self.ended = true;
            // If the terminal has closed, `watch` should quit. If a pipe has ended, it goes on without keys.
            self.terminal.as_ref().map(|_| CTRL_D)
        })
    }
}
