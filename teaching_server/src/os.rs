//! The one call that this crate makes to the operating system.

/// Makes this process ignore SIGTERM. Every child that it starts afterwards ignores it too.
pub fn ignore_sigterm() {
    // SAFETY: ignoring a signal installs no handler, so no code of ours can be interrupted.
    unsafe { libc::signal(libc::SIGTERM, libc::SIG_IGN) };
}
