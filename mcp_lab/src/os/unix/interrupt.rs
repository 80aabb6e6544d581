//! What happens on Ctrl+C, on SIGTERM, and when the terminal closes.

use std::io::{self, Read};
use std::os::fd::IntoRawFd;
use std::sync::RwLock;
use std::sync::atomic::{AtomicI32, Ordering};

/// The thread that handles an interrupt locks this for writing, and never unlocks it.
pub(super) static INTERRUPTED: RwLock<()> = RwLock::new(());

/// Runs `work`. From now on, Ctrl+C, SIGTERM and a closed terminal call `clean_up` before they end
/// this process. After such a signal this function does not return, so that nobody acts on work
/// that was cut short.
pub fn with_clean_up_on_interrupt<T>(clean_up: fn(), work: impl FnOnce() -> T) -> io::Result<T> {
    static SIGNAL_PIPE: AtomicI32 = AtomicI32::new(-1);
    // A handler may do very little, so it only passes the signal's number on to a thread.
    extern "C" fn pass_on(signal: libc::c_int) {
        let pipe = SIGNAL_PIPE.load(Ordering::SeqCst);
        let number = [signal as u8];
        // SAFETY: write is allowed in a handler, and the pipe is never closed.
        unsafe { libc::write(pipe, number.as_ptr().cast(), 1) };
    }

    let (mut signals, writer) = io::pipe()?;
    SIGNAL_PIPE.store(writer.into_raw_fd(), Ordering::SeqCst);
    std::thread::Builder::new().spawn(move || {
        let mut number = [0];
        if signals.read_exact(&mut number).is_ok() {
            let _interrupted = INTERRUPTED.write();
            clean_up();
            // SAFETY: these take integers. With its default action back, the signal ends us.
            unsafe {
                libc::signal(number[0].into(), libc::SIG_DFL);
                libc::raise(number[0].into());
            }
        }
    })?;
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        // SAFETY: the handler does only what a handler may. A signal that was ignored, as under
        // `nohup`, stays ignored.
        unsafe {
            if libc::signal(signal, libc::SIG_IGN) != libc::SIG_IGN {
                libc::signal(signal, pass_on as *const () as libc::sighandler_t);
            }
        }
    }
    let outcome = work();
    drop(INTERRUPTED.read());
    Ok(outcome)
}

/// Postpones Ctrl+C, SIGTERM and a closed terminal until this value is dropped, so that a short
/// piece of work always finishes. It covers the calling thread only, so no other may be running.
///
/// To let an interrupt end long work at once, and tidy up after it, use
/// [`with_clean_up_on_interrupt`].
pub struct HeldInterrupts(libc::sigset_t);

/// Begins to postpone interrupts.
pub fn hold_interrupts() -> HeldInterrupts {
    // SAFETY: both sets are plain data that these calls fill in.
    unsafe {
        let mut held = std::mem::zeroed();
        let mut before = std::mem::zeroed();
        libc::sigemptyset(&mut held);
        for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
            libc::sigaddset(&mut held, signal);
        }
        libc::pthread_sigmask(libc::SIG_BLOCK, &held, &mut before);
        HeldInterrupts(before)
    }
}

impl Drop for HeldInterrupts {
    fn drop(&mut self) {
        // SAFETY: the set is the one that `hold_interrupts` was given by the system.
        unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &self.0, std::ptr::null_mut()) };
    }
}

/// Makes this process ignore SIGTERM. Every child that it starts afterwards ignores it too.
pub fn ignore_sigterm() {
    // SAFETY: ignoring a signal installs no handler, so no code of ours can be interrupted.
    unsafe { libc::signal(libc::SIGTERM, libc::SIG_IGN) };
}
