//! What a server says on stderr.

use std::io::{self, PipeWriter, Read};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

const KEPT_BYTES: usize = 8 * 1024;
const KEPT_LINES: usize = 20;

/// Reads stderr as it comes, since a full pipe would freeze the server, and keeps the end.
pub struct StderrTail {
    kept: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
}

impl StderrTail {
    pub fn new() -> io::Result<(StderrTail, PipeWriter)> {
        let (mut pipe, writer) = io::pipe()?;
        let kept = Arc::<Mutex<Vec<u8>>>::default();
        let shared = kept.clone();
        let reader = thread::spawn(move || {
            let mut bytes = [0; KEPT_BYTES];
            while let Ok(count @ 1..) = pipe.read(&mut bytes) {
                let mut kept = shared.lock().unwrap_or_else(PoisonError::into_inner);
                kept.extend(&bytes[..count]);
                let excess = kept.len().saturating_sub(KEPT_BYTES);
                kept.drain(..excess);
            }
        });
        Ok((StderrTail { kept, reader }, writer))
    }

    /// The last lines on stderr. It waits a moment first, so that the reading thread can catch up
    /// with the server's last reply.
    pub fn lines(&self) -> Vec<String> {
        thread::sleep(Duration::from_millis(50));
        let kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        let text = String::from_utf8_lossy(&kept);
        let surplus = text.lines().count().saturating_sub(KEPT_LINES);
        text.lines().skip(surplus).map(String::from).collect()
    }

    /// The last lines on stderr, in a form to append to an error message. It waits up to two
    /// seconds for a dying server to finish writing.
    pub fn for_error_message(&self) -> String {
        let patience = Instant::now() + Duration::from_secs(2);
        while !self.reader.is_finished() && Instant::now() < patience {
            thread::sleep(Duration::from_millis(10));
        }
        match self.lines().as_slice() {
            [] => String::new(),
            lines => format!("\nIts last lines on stderr:\n  {}", lines.join("\n  ")),
        }
    }
}
