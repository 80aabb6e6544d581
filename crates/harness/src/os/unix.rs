//! The calls for Linux and macOS, where a signal says that the code must stop.

use mcp_lab::ipc::harness::Cause;
use std::os::fd::{AsFd, AsRawFd};
pub use std::os::unix::net::UnixStream as Channel;
use std::sync::OnceLock;
use std::time::Duration;

const STACK_BYTES: libc::rlim_t = 8 << 20;
const HANDLER_STACK_BYTES: usize = 1 << 20;

static ON_STOP: OnceLock<fn(Cause)> = OnceLock::new();

/// Arranges for `report` to be called on an exit, an abort, a stack overflow or the grader's signal.
pub fn on_stop(report: fn(Cause)) {
    ON_STOP.get_or_init(|| report);
    lower_limit(libc::RLIMIT_STACK as _, STACK_BYTES);
    lower_limit(libc::RLIMIT_CORE as _, 0);
    // The handlers get a stack of their own, since there is no room left after a stack overflow.
    let spare = Vec::<u8>::with_capacity(HANDLER_STACK_BYTES).leak();
    // SAFETY: the structures are fully set, the spare stack is never freed, and the handlers
    // have the signatures that the system calls them with.
    unsafe {
        let stack = libc::stack_t {
            ss_sp: spare.as_mut_ptr().cast(),
            ss_size: HANDLER_STACK_BYTES,
            ss_flags: 0,
        };
        libc::sigaltstack(&stack, std::ptr::null_mut());
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = on_signal as *const () as usize;
        action.sa_flags = libc::SA_ONSTACK | libc::SA_SIGINFO;
        for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGABRT, libc::SIGUSR1] {
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
        libc::atexit(on_exit);
    }
}

/// Repeats the grader's signal after a millisecond.
pub fn interrupt_again_soon() {
    // SAFETY: both structures are fully set before they are read.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGUSR1, std::ptr::null(), &mut action);
        libc::sigaction(libc::SIGALRM, &action, std::ptr::null_mut());
        let mut timer: libc::itimerval = std::mem::zeroed();
        timer.it_value.tv_usec = 1_000;
        libc::setitimer(libc::ITIMER_REAL, &timer, std::ptr::null_mut());
    }
}

fn lower_limit(resource: libc::c_int, most: libc::rlim_t) {
    // SAFETY: `limit` is a valid place for both calls.
    unsafe {
        let mut limit: libc::rlimit = std::mem::zeroed();
        libc::getrlimit(resource as _, &mut limit);
        limit.rlim_cur = limit.rlim_cur.min(most);
        libc::setrlimit(resource as _, &limit);
    }
}

extern "C" fn on_signal(signal: libc::c_int, _: *mut libc::siginfo_t, context: *mut libc::c_void) {
    let cause = match signal {
        libc::SIGUSR1 | libc::SIGALRM => Cause::Time,
        libc::SIGABRT => Cause::Abort,
        _ => Cause::Stack,
    };
    // A backtrace looks up the byte before each address, which is right for a return address. For
    // the interrupted one, that byte is in another instruction, and may be on another line.
    let address = interrupted_address(context).filter(|_| cause == Cause::Time);
    // SAFETY: the address is saved in `context`, and points at code. It is restored before use.
    let address = address.filter(|&saved| unsafe { !moves_stack_in_one_byte(*saved as *const u8) });
    if let Some(saved) = address {
        unsafe { *saved += 1 };
    }
    stop(cause);
    if let Some(saved) = address {
        unsafe { *saved -= 1 };
    }
}

/// Whether this is x86's `push`, `pop` or `ret`. One byte on, the stack would be read wrongly.
unsafe fn moves_stack_in_one_byte(instruction: *const u8) -> bool {
    // SAFETY: the caller gives the address of code.
    matches!(unsafe { *instruction }, 0x50..=0x5f | 0xc3)
}

/// Where the system has saved the address of the instruction that a signal interrupted.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn interrupted_address(context: *mut libc::c_void) -> Option<*mut i64> {
    let context = context.cast::<libc::ucontext_t>();
    // SAFETY: this is what the system passes to a handler that has `SA_SIGINFO`.
    Some(unsafe { &raw mut (*context).uc_mcontext.gregs[libc::REG_RIP as usize] })
}

#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
fn interrupted_address(_: *mut libc::c_void) -> Option<*mut i64> {
    None
}

extern "C" fn on_exit() {
    stop(Cause::Exit);
}

fn stop(cause: Cause) {
    if let Some(report) = ON_STOP.get() {
        report(cause);
    }
}

/// Ends the process without running `on_exit`.
pub fn exit_now() -> ! {
    // SAFETY: `_exit` may be called from anywhere.
    unsafe { libc::_exit(0) }
}

/// Takes the grader's socket from standard input, and puts a pipe there that nobody writes to. Code
/// that reads the keyboard then waits, and the grader can report that as the cause.
pub fn take_channel_from_stdin() -> Channel {
    let socket = std::io::stdin().as_fd().try_clone_to_owned();
    let (silent, never_written) = std::io::pipe().expect("a pipe for standard input");
    // SAFETY: both descriptors are open, and nothing has read from standard input yet.
    unsafe { libc::dup2(silent.as_raw_fd(), libc::STDIN_FILENO) };
    std::mem::forget(never_written);
    socket.expect("the grader's socket").into()
}

/// Sleeps until the socket has something to read. A plain `read` would wait too, but Linux also
/// wakes it each time the grader takes a reply, which doubles the switches between processes.
pub fn wait_for_input(socket: &Channel) {
    let mut watched = libc::pollfd {
        fd: socket.as_raw_fd(),
        events: libc::POLLIN,
        revents: 0,
    };
    // SAFETY: the pointer is to one live `pollfd`, and the count is one.
    unsafe { libc::poll(&mut watched, 1, -1) };
}

/// Ends this process group soon after the grader ends, so that no endless loop is left running.
pub fn end_with_parent() {
    let parent = std::os::unix::process::parent_id();
    std::thread::spawn(move || {
        while std::os::unix::process::parent_id() == parent {
            std::thread::sleep(Duration::from_millis(200));
        }
        // SAFETY: the grader made this process the leader of a group of its own.
        unsafe { libc::killpg(libc::getpid(), libc::SIGKILL) };
    });
}
