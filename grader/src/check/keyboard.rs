//! Single key presses, without Enter. A terminal crate would be the largest thing that a learner
//! compiles for their first verdict, and this is all that `check watch` needs of one.

use grader::os::SingleKeys;
use std::io::{Read, stdin};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

const CTRL_C: u8 = 3;
const CTRL_D: u8 = 4;

pub fn is_quit(key: u8) -> bool {
    matches!(key, b'q' | b'Q' | CTRL_C | CTRL_D)
}

pub struct Keyboard {
    terminal: Option<SingleKeys>,
    keys: Receiver<u8>,
}

impl Keyboard {
    pub fn open() -> Keyboard {
        let terminal = SingleKeys::begin();
        let (pressed, keys) = mpsc::sync_channel(0);
        thread::spawn(move || {
            for key in stdin().lock().bytes().map_while(Result::ok) {
                // A read that is still waiting when the program ends can take the shell's input.
                if pressed.send(key).is_err() || is_quit(key) {
                    break;
                }
            }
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
