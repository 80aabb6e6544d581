//! The calls for Windows. `unix.rs` says what each one is for.

use mcp_lab::ipc::harness::{Cause, interrupt_event};
use std::fs;
use std::io::{self, stdin, stdout};
use std::os::windows::ffi::OsStrExt;
use std::os::windows::fs::MetadataExt;
use std::os::windows::io::AsRawHandle;
use std::path::Path;
use std::process::{self, Child, Command, ExitStatus};
use std::ptr::null_mut;
use windows_sys::Win32::Foundation::{
    CloseHandle, STATUS_COMMITMENT_LIMIT, STATUS_FATAL_APP_EXIT, STATUS_IN_PAGE_ERROR,
    STATUS_NO_MEMORY, STATUS_STACK_BUFFER_OVERRUN, STATUS_STACK_OVERFLOW,
};
use windows_sys::Win32::Storage::FileSystem::GetDiskFreeSpaceExW;
use windows_sys::Win32::System::Console::{
    CONSOLE_SCREEN_BUFFER_INFO, ENABLE_ECHO_INPUT, ENABLE_LINE_INPUT, ENABLE_PROCESSED_INPUT,
    GetConsoleMode, GetConsoleScreenBufferInfo, SetConsoleCtrlHandler, SetConsoleMode,
};
use windows_sys::Win32::System::Threading::{
    EVENT_MODIFY_STATE, OpenEventW, SetEvent, WaitForSingleObject,
};

/// No process can leave its job, so there are no orphans to adopt or to end.
pub fn adopt_orphans() {}

pub fn end_children() {}

pub fn interrupt(harness: &Child) {
    let name = interrupt_event(harness.id());
    // SAFETY: the name ends with a zero, and the handle is used only while it is open.
    unsafe {
        let event = OpenEventW(EVENT_MODIFY_STATE, 0, name.as_ptr());
        if !event.is_null() {
            SetEvent(event);
            CloseHandle(event);
        }
    }
}

/// A process that was ended from Task Manager looks like one that exited with 1. So only a lack of
/// memory can be recognised.
pub fn was_killed(status: ExitStatus) -> bool {
    matches!(
        status.code(),
        Some(STATUS_NO_MEMORY | STATUS_COMMITMENT_LIMIT)
    )
}

pub fn was_stopped(status: ExitStatus) -> bool {
    was_killed(status) || status.code() == Some(STATUS_IN_PAGE_ERROR)
}

pub fn unreported_cause(status: ExitStatus) -> Option<Cause> {
    match status.code()? {
        // Despite its name, the first is the status of every abort.
        STATUS_STACK_BUFFER_OVERRUN | STATUS_FATAL_APP_EXIT => Some(Cause::Abort),
        STATUS_STACK_OVERFLOW => Some(Cause::Stack),
        _ => None,
    }
}

pub fn last_status(child: &mut Child) -> Option<ExitStatus> {
    // SAFETY: the handle is open.
    unsafe { WaitForSingleObject(child.as_raw_handle(), 1_000) };
    child.try_wait().ok()?
}

pub fn allow_more_open_files() {}

pub fn copy_owner(_: &Path, _: &Path) -> io::Result<()> {
    Ok(())
}

/// Windows cannot replace a process. So this one waits for `command`, and then exits as that did.
pub fn exec(command: &mut Command) -> io::Error {
    // The command gets Ctrl+C too, and may need time to act on it.
    extern "system" fn leave_to_command(_: u32) -> i32 {
        1
    }
    // SAFETY: the handler has the signature that the system calls it with.
    unsafe { SetConsoleCtrlHandler(Some(leave_to_command), 1) };
    match command.status() {
        Ok(status) => process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}

pub fn is_root() -> bool {
    false
}

/// Only an administrator may make one, so nothing that runs on Windows relies on this.
pub fn symlink(original: &Path, link: &Path) -> io::Result<()> {
    std::os::windows::fs::symlink_file(original, link)
}

pub fn make_executable(_: &Path) -> io::Result<()> {
    Ok(())
}

pub fn file_version(file: &Path) -> Option<(u64, u64, i64, i64)> {
    let file = fs::metadata(file).ok()?;
    let written = file.last_write_time().cast_signed();
    Some((file.creation_time(), file.len(), written, 0))
}

pub fn free_bytes(folder: &Path) -> Option<u64> {
    let name: Vec<u16> = folder.as_os_str().encode_wide().chain([0]).collect();
    let mut free = 0;
    // SAFETY: the name ends with a zero, and the one other pointer is to a live number.
    let found = unsafe { GetDiskFreeSpaceExW(name.as_ptr(), &mut free, null_mut(), null_mut()) };
    (found != 0).then_some(free)
}

pub fn screen_size() -> Option<(usize, usize)> {
    let mut screen = CONSOLE_SCREEN_BUFFER_INFO::default();
    // SAFETY: the pointer is to a live structure of the right type.
    let found = unsafe { GetConsoleScreenBufferInfo(stdout().as_raw_handle(), &mut screen) };
    let window = screen.srWindow;
    let rows = usize::try_from(window.Bottom - window.Top).ok()? + 1;
    let columns = usize::try_from(window.Right - window.Left).ok()? + 1;
    (found != 0).then_some((rows, columns))
}

pub struct SingleKeys(u32);

impl SingleKeys {
    pub fn begin() -> Option<SingleKeys> {
        let input = stdin().as_raw_handle();
        let by_line = ENABLE_LINE_INPUT | ENABLE_ECHO_INPUT | ENABLE_PROCESSED_INPUT;
        let mut original = 0;
        // SAFETY: these take our standard input, and a pointer to a live number.
        let is_console = unsafe {
            GetConsoleMode(input, &mut original) != 0
                && SetConsoleMode(input, original & !by_line) != 0
        };
        is_console.then(|| SingleKeys(original))
    }
}

impl Drop for SingleKeys {
    fn drop(&mut self) {
        // SAFETY: this takes our standard input and a number.
        unsafe { SetConsoleMode(stdin().as_raw_handle(), self.0) };
    }
}

pub(crate) fn release_freed_memory() {}
