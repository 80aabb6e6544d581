//! Starts and ends a tree of processes, as a job object. No process can leave its job.

use std::io;
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};
use std::ptr::{null, null_mut};

use windows_sys::Win32::Foundation::{HANDLE, WAIT_TIMEOUT};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_BASIC_ACCOUNTING_INFORMATION,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectBasicAccountingInformation,
    JobObjectExtendedLimitInformation, QueryInformationJobObject, SetInformationJobObject,
    TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED, OpenProcess, PROCESS_SYNCHRONIZE,
    WaitForSingleObject,
};

use super::os_result;

// `std` does not give out the handle of a child's thread, so the whole process is resumed.
#[link(name = "ntdll")]
unsafe extern "system" {
    fn NtResumeProcess(process: HANDLE) -> i32;
}

/// A way to end a group, and the words that tell of it.
pub(crate) type Ending = (fn(&Group), &'static str);

/// The ways to end a group. Windows has nothing like SIGTERM, which only asks.
pub(crate) const ENDINGS: &[Ending] = &[(
    Group::kill,
    "killed it and all that it started, since Windows has no signals",
)];

/// A child, and every process that it starts. Dropping this value leaves them running.
#[derive(Debug)]
pub struct Group(OwnedHandle);

impl Group {
    /// Starts `command` as the leader of a new group.
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Group)> {
        // SAFETY: a job needs no name or settings, and nothing else owns the new handle.
        let job = owned(unsafe { CreateJobObjectW(null(), null()) })?;
        let group = Group(job);
        // If we are killed, the system closes our handle. A crash must not wait at a dialog box.
        group.set_limits(
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
        )?;
        // The child does not run until it is in the job, so it can start nothing outside it.
        let flags = CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP;
        let mut child = command.creation_flags(flags).spawn()?;
        if let Err(error) = group.admit(&child) {
            let _ = child.kill();
            return Err(error);
        }
        Ok((child, group))
    }

    /// Like [`Group::spawn`], but the group is sure to end if our own process is killed. On Windows
    /// every group is.
    pub fn spawn_watched(mut command: Command) -> io::Result<(Child, Group)> {
        Group::spawn(&mut command)
    }

    fn admit(&self, suspended: &Child) -> io::Result<()> {
        let process = suspended.as_raw_handle();
        // SAFETY: both handles are open.
        os_result(unsafe { AssignProcessToJobObject(self.0.as_raw_handle(), process) })?;
        // SAFETY: the handle is open.
        match unsafe { NtResumeProcess(process) } {
            0.. => Ok(()),
            _ => Err(io::Error::other("Windows did not let the program run")),
        }
    }

    /// Ends every member.
    pub fn kill(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }

    /// Whether any member has not yet ended.
    pub fn has_running_member(&self) -> bool {
        let mut counts = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        // SAFETY: the structure is the one for this class of information, and its size is given.
        unsafe {
            QueryInformationJobObject(
                self.0.as_raw_handle(),
                JobObjectBasicAccountingInformation,
                (&raw mut counts).cast(),
                size_of_val(&counts) as u32,
                null_mut(),
            )
        };
        counts.ActiveProcesses > 0
    }

    fn set_limits(&self, flags: u32) -> io::Result<()> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = flags;
        // SAFETY: the structure is the one for this class of information, and its size is given.
        os_result(unsafe {
            SetInformationJobObject(
                self.0.as_raw_handle(),
                JobObjectExtendedLimitInformation,
                (&raw const limits).cast(),
                size_of_val(&limits) as u32,
            )
        })
    }
}

/// Microsoft's linker leaves a helper running, which the linkers of other compilers may be using.
impl Drop for Group {
    fn drop(&mut self) {
        let _ = self.set_limits(0);
    }
}

/// Whether a process exists and has not ended.
pub fn is_running(pid: u32) -> bool {
    // SAFETY: these take integers, and a handle that stays open until they return.
    unsafe {
        owned(OpenProcess(PROCESS_SYNCHRONIZE, 0, pid))
            .is_ok_and(|process| WaitForSingleObject(process.as_raw_handle(), 0) == WAIT_TIMEOUT)
    }
}

/// Takes over the handle that a call has just returned, which is null if the call failed.
fn owned(handle: HANDLE) -> io::Result<OwnedHandle> {
    // SAFETY: the callers pass a new handle, which nothing else closes.
    let handle = unsafe { HandleOrNull::from_raw_handle(handle) };
    handle.try_into().map_err(|_| io::Error::last_os_error())
}
