//! What happens on Ctrl+C, and when the console closes.

use std::io;
use std::sync::{Mutex, PoisonError, RwLock, RwLockReadGuard};

use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;

use super::os_result;

/// The thread that handles an interrupt locks this for writing, and never unlocks it.
static INTERRUPTED: RwLock<()> = RwLock::new(());
static CLEAN_UP: Mutex<Option<fn()>> = Mutex::new(None);

/// Windows calls this on a thread of its own. It ends the process when the last handler returns 0.
extern "system" fn on_interrupt(_: u32) -> i32 {
    std::mem::forget(INTERRUPTED.write());
    if let Some(clean_up) = *CLEAN_UP.lock().unwrap_or_else(PoisonError::into_inner) {
        clean_up();
    }
    0
}

fn install_handler() -> io::Result<()> {
    // SAFETY: the handler has the signature that the system calls it with. It is taken out first,
    // because it would wait for ever if it ran twice.
    unsafe {
        SetConsoleCtrlHandler(Some(on_interrupt), 0);
        os_result(SetConsoleCtrlHandler(Some(on_interrupt), 1))
    }
}

/// Runs `work`. From now on, Ctrl+C and a closed console call `clean_up` before they end this
/// process. After either, this function does not return, so that nobody acts on work that was cut
/// short.
pub fn with_clean_up_on_interrupt<T>(clean_up: fn(), work: impl FnOnce() -> T) -> io::Result<T> {
    *CLEAN_UP.lock().unwrap_or_else(PoisonError::into_inner) = Some(clean_up);
    install_handler()?;
    let outcome = work();
    drop(INTERRUPTED.read());
    Ok(outcome)
}

/// Postpones Ctrl+C until this value is dropped, so that a short piece of work always finishes. A
/// closed console is postponed too, for the few seconds that Windows allows.
pub struct HeldInterrupts {
    _not_interrupted: RwLockReadGuard<'static, ()>,
}

/// Begins to postpone interrupts.
pub fn hold_interrupts() -> HeldInterrupts {
    let _ = install_handler();
    HeldInterrupts {
        _not_interrupted: INTERRUPTED.read().unwrap_or_else(PoisonError::into_inner),
    }
}

/// Does nothing, since Windows has no SIGTERM to ignore.
pub fn ignore_sigterm() {}
