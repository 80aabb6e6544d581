//! Reads the child's stderr. If nobody read it, the pipe would fill up and the child would freeze.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use crate::os::{self, Pipe};

/// How much of stderr is kept. The oldest bytes are dropped, because a program that dies usually
/// gives the reason last.
pub const MAX_STDERR_BYTES: usize = 65_536;

#[derive(Debug)]
pub(super) struct StderrTail(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    pipe: Pipe,
    kept: Mutex<Vec<u8>>,
}

impl StderrTail {
    /// Reads `pipe` on a thread, until it closes or the tail is dropped.
    pub(super) fn drain(pipe: Pipe) -> io::Result<Self> {
        let shared = Arc::new(Shared {
            pipe,
            kept: Mutex::default(),
        });
        let weak = Arc::downgrade(&shared);
        thread::Builder::new().spawn(move || {
            while let Some(shared) = weak.upgrade() {
                let _ = os::wait_for(&[&shared.pipe], None, Duration::from_secs(1));
                if matches!(shared.pull(), Ok(0)) {
                    break;
                }
            }
        })?;
        Ok(Self(shared))
    }

    pub(super) fn text(&self) -> String {
        // The thread may be behind. An error here only means that nothing was waiting.
        let _ = self.0.pull();
        String::from_utf8_lossy(&self.0.kept()).into_owned()
    }
}

impl Shared {
    /// Moves what is in the pipe to `kept`. Reading under the lock keeps the bytes in order.
    fn pull(&self) -> io::Result<usize> {
        let mut kept = self.kept();
        let mut bytes = [0; MAX_STDERR_BYTES];
        let count = self.pipe.read(&mut bytes)?;
        kept.extend_from_slice(&bytes[..count]);
        let excess = kept.len().saturating_sub(MAX_STDERR_BYTES);
        kept.drain(..excess);
        Ok(count)
    }

    fn kept(&self) -> MutexGuard<'_, Vec<u8>> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
