//! Single key presses, without Enter. A terminal crate would be the largest thing that a learner
//! compiles for their first verdict, and this is all that `check watch` needs of one.

use grader::os::SingleKeys;
use std::io::{Read, stdin};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

pub const CTRL_C: u8 = 3;
pub const CTRL_D: u8 = 4;

pub struct Keyboard {
    terminal: Option<SingleKeys>,
    keys: Receiver<u8>,
}

impl Keyboard {
    pub fn open() -> Keyboard {
        let terminal = SingleKeys::begin();
        let (pressed, keys) = mpsc::sync_channel(0);
        thread::spawn(move || {
            let mut bytes = stdin().lock().bytes().map_while(Result::ok);
            bytes.try_for_each(|key| pressed.send(key))
        });
        Keyboard { terminal, keys }
    }

    pub fn key_within(&mut self, time: Duration) -> Option<u8> {
        match self.keys.recv_timeout(time) {
            // This is what Enter sends on Windows.
            Ok(b'\r') => Some(b'\n'),
            Ok(key) => Some(key),
            Err(RecvTimeoutError::Timeout) => None,
            // If the terminal has closed, `watch` should quit. If a pipe has ended, it goes on without keys.
            Err(RecvTimeoutError::Disconnected) => {
                thread::sleep(time);
                self.terminal.as_ref().map(|_| CTRL_D)
            }
        }
    }
}
