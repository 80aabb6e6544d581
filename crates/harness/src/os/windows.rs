//! The calls for Windows, where an exception takes the place of a signal.
//!
//! An abort cannot be caught here. The grader learns of it from the exit status.

use mcp_lab::ipc::harness::{Cause, interrupt_event};
use std::ffi::c_void;
pub use std::fs::File as Channel;
use std::os::windows::io::{AsRawHandle, FromRawHandle, IntoRawHandle};
use std::ptr::null;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering::SeqCst};
use std::time::Duration;
use std::{process, thread};
use windows_sys::Win32::Foundation::{
    EXCEPTION_ACCESS_VIOLATION, EXCEPTION_SINGLE_STEP, EXCEPTION_STACK_OVERFLOW, HANDLE,
};
use windows_sys::Win32::System::Console::{STD_INPUT_HANDLE, SetStdHandle};
use windows_sys::Win32::System::Diagnostics::Debug::{
    AddVectoredExceptionHandler, EXCEPTION_CONTINUE_EXECUTION, EXCEPTION_CONTINUE_SEARCH,
    EXCEPTION_POINTERS,
};
use windows_sys::Win32::System::IO::CancelSynchronousIo;
use windows_sys::Win32::System::Threading::{
    CreateEventW, FlsAlloc, FlsSetValue, GetCurrentProcess, GetCurrentThreadId,
    GetCurrentThreadStackLimits, INFINITE, OpenThread, ResumeThread, SetEvent,
    SetThreadStackGuarantee, SuspendThread, THREAD_ALL_ACCESS, TerminateProcess,
    WaitForSingleObject,
};

/// This much of the stack is kept for the handler, which needs room after a stack overflow.
const HANDLER_STACK_BYTES: u32 = 256 << 10;
/// A thread that has not reached the handler by now is asleep, or is waiting for a lock.
const TIME_TO_TRAP: Duration = Duration::from_millis(300);

static ON_STOP: OnceLock<fn(Cause)> = OnceLock::new();
static INTERRUPT: AtomicPtr<c_void> = AtomicPtr::new(std::ptr::null_mut());
static HAS_TRAPPED: AtomicBool = AtomicBool::new(false);

/// Arranges for `report` to be called on an exit, a stack overflow or the grader's interrupt.
pub fn on_stop(report: fn(Cause)) {
    ON_STOP.get_or_init(|| report);
    let name = interrupt_event(process::id());
    let mut spare = HANDLER_STACK_BYTES;
    // SAFETY: the name ends with a zero, and the handlers have the signatures that the system calls
    // them with.
    let caller = unsafe {
        INTERRUPT.store(CreateEventW(null(), 0, 0, name.as_ptr()), SeqCst);
        SetThreadStackGuarantee(&mut spare);
        AddVectoredExceptionHandler(1, Some(on_exception));
        // `process::exit` skips `atexit` here, but it does destroy this thread's local values.
        FlsSetValue(FlsAlloc(Some(on_exit)), std::ptr::dangling());
        GetCurrentThreadId()
    };
    thread::spawn(move || interrupt_when_asked(caller));
}

/// Each time that the event is set, makes the thread with this id call `on_exception`.
fn interrupt_when_asked(id: u32) {
    // SAFETY: the handles stay open, and nothing is allocated while the thread is suspended.
    unsafe {
        let caller = OpenThread(THREAD_ALL_ACCESS, 0, id);
        while WaitForSingleObject(INTERRUPT.load(SeqCst), INFINITE) == 0 {
            HAS_TRAPPED.store(false, SeqCst);
            SuspendThread(caller);
            trap_at_next_instruction(caller);
            ResumeThread(caller);
            // Code that waits for the keyboard gets to its next instruction only if the read ends.
            CancelSynchronousIo(caller);
            thread::sleep(TIME_TO_TRAP);
            if !HAS_TRAPPED.load(SeqCst) {
                exit_now();
            }
        }
    }
}

/// Sets the flag with which a debugger steps through a suspended thread.
#[cfg(target_arch = "x86_64")]
fn trap_at_next_instruction(thread: HANDLE) {
    use windows_sys::Win32::System::Diagnostics::Debug::{
        CONTEXT, CONTEXT_CONTROL_AMD64, GetThreadContext, SetThreadContext,
    };
    const TRAP_FLAG: u32 = 0x100;
    #[repr(align(16))]
    struct Aligned(CONTEXT);
    let Aligned(context) = &mut Aligned(CONTEXT::default());
    context.ContextFlags = CONTEXT_CONTROL_AMD64;
    // SAFETY: the context is aligned as the system requires, and only that one flag is changed.
    unsafe {
        if GetThreadContext(thread, context) != 0 {
            context.EFlags |= TRAP_FLAG;
            SetThreadContext(thread, context);
        }
    }
}

/// On other processors, a timeout names the function and not the line.
#[cfg(not(target_arch = "x86_64"))]
fn trap_at_next_instruction(_: HANDLE) {}

/// Repeats the grader's interrupt.
pub fn interrupt_again_soon() {
    // SAFETY: the event is never closed.
    unsafe { SetEvent(INTERRUPT.load(SeqCst)) };
}

unsafe extern "system" fn on_exception(exception: *mut EXCEPTION_POINTERS) -> i32 {
    // SAFETY: the system passes a valid record.
    let cause = match unsafe { (*(*exception).ExceptionRecord).ExceptionCode } {
        EXCEPTION_SINGLE_STEP => Cause::Time,
        // The learner's own threads keep no room for a report, so the exit status tells the grader.
        EXCEPTION_STACK_OVERFLOW if stack_left() < HANDLER_STACK_BYTES as usize / 2 => {
            exit_with(EXCEPTION_STACK_OVERFLOW)
        }
        EXCEPTION_STACK_OVERFLOW | EXCEPTION_ACCESS_VIOLATION => Cause::Stack,
        // A panic is an exception too.
        _ => return EXCEPTION_CONTINUE_SEARCH,
    };
    HAS_TRAPPED.store(true, SeqCst);
    stop(cause);
    EXCEPTION_CONTINUE_EXECUTION
}

fn stack_left() -> usize {
    let mut lowest = 0;
    let mut highest = 0;
    // SAFETY: both pointers are to live numbers.
    unsafe { GetCurrentThreadStackLimits(&mut lowest, &mut highest) };
    (&raw const highest).addr().saturating_sub(lowest)
}

extern "system" fn on_exit(_: *const c_void) {
    stop(Cause::Exit);
}

fn stop(cause: Cause) {
    if let Some(report) = ON_STOP.get() {
        report(cause);
    }
}

/// Ends the process without running `on_exit`.
pub fn exit_now() -> ! {
    exit_with(0)
}

fn exit_with(status: i32) -> ! {
    // SAFETY: a process may end itself from anywhere.
    unsafe { TerminateProcess(GetCurrentProcess(), status.cast_unsigned()) };
    process::abort()
}

/// Takes the grader's pipe from standard input, and puts one there that nobody writes to. Code that
/// reads the keyboard then waits, and the grader can report that as the cause.
pub fn take_channel_from_stdin() -> Channel {
    mcp_lab::os::keep_streams_from_children();
    let channel = std::io::stdin().as_raw_handle();
    let (silent, never_written) = std::io::pipe().expect("a pipe for standard input");
    std::mem::forget(never_written);
    // SAFETY: once standard input is the new pipe, nothing else has the old handle.
    unsafe {
        SetStdHandle(STD_INPUT_HANDLE, silent.into_raw_handle());
        Channel::from_raw_handle(channel)
    }
}

/// Does nothing, since the read that follows waits just as well.
pub fn wait_for_input(_: &Channel) {}

/// Does nothing, since this process is in a job that ends with the grader.
pub fn end_with_parent() {}
