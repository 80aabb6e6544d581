//! The sandbox for Linux. Each child process confines itself between `fork` and `exec`, so no
//! privilege or helper program is needed.
//!
//! `files` builds the Landlock rules that say what it may open, and `system_calls` builds the seccomp
//! filters that say what else it may do. A `supervisor` decides the calls that a filter can't:
//! `counts` has the limits that need counting, and `network` opens a driver's ports. Memory, processor
//! time and the size of a file are ordinary resource limits, which are set here.

mod counts;
mod files;
pub mod network;
pub mod supervisor;
pub mod system_calls;

use super::program_megabytes;
use crate::interpreters::Runtime;
use anyhow::Result;
use counts::Counts;
use grader::compile::Toolchain;
use grader::compile::launcher::{Launcher, Phase, Ports};
use network::Network;
use seccompiler::BpfProgram;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use supervisor::Supervisor;

const MEGABYTE: u64 = 1 << 20;

struct Limits {
    memory: u64,
    processor_seconds: u64,
    file_size: u64,
    open_files: u64,
}

const COMPILING: Limits = Limits {
    memory: 3072 * MEGABYTE,
    processor_seconds: 20,
    file_size: 128 * MEGABYTE,
    open_files: 1024,
};
const RUNNING: Limits = Limits {
    memory: 1024 * MEGABYTE,
    processor_seconds: 60,
    file_size: 4 * MEGABYTE,
    open_files: 64,
};

pub struct Sandbox {
    compiler_reads: Vec<PathBuf>,
    answer_reads: Vec<PathBuf>,
    compiler_calls: BpfProgram,
    answer_calls: BpfProgram,
    program_calls: BpfProgram,
    calls_with_ports: BpfProgram,
}

impl Sandbox {
    pub fn new(toolchain: &Toolchain) -> Result<Sandbox> {
        files::require_landlock()?;
        Ok(Sandbox {
            compiler_reads: files::needed_by_compiler(toolchain),
            answer_reads: files::needed_by_answers(toolchain),
            compiler_calls: system_calls::for_compiler()?,
            answer_calls: system_calls::for_running(Phase::Run)?,
            program_calls: system_calls::for_running(Phase::RunProgram)?,
            calls_with_ports: system_calls::for_running_with_ports()?,
        })
    }

    /// Whether confined code could read `place`.
    pub fn exposes(&self, place: &Path) -> bool {
        is_among(place, &self.compiler_reads)
    }
}

/// Whether `place` is one of the `open` paths, or is below one.
pub fn is_among<'a>(place: &Path, open: impl IntoIterator<Item = &'a PathBuf>) -> bool {
    let real = |path: &Path| path.canonicalize().unwrap_or(path.into());
    let place = real(place);
    open.into_iter().any(|open| place.starts_with(real(open)))
}

impl Launcher for Sandbox {
    fn command(
        &self,
        phase: Phase,
        program: &Path,
        scratch: &Path,
        ports: &Ports,
    ) -> Result<Command> {
        let mut command = Command::new(program);
        // Each further arena reserves 64 MB of the address space that is being limited.
        command.env_clear().env("MALLOC_ARENA_MAX", "1");
        let (ruleset, calls, limits, supervisor) = match phase {
            Phase::Compile => {
                command.env("PATH", "/usr/bin:/bin");
                let ruleset = files::for_compiler(&self.compiler_reads, scratch)?;
                (ruleset, self.compiler_calls.clone(), COMPILING, None)
            }
            Phase::Run | Phase::RunProgram => {
                let mut calls = &self.answer_calls;
                if phase == Phase::RunProgram {
                    // A runtime would otherwise start a thread for each processor.
                    command.env("TOKIO_WORKER_THREADS", "2");
                    calls = &self.program_calls;
                }
                let mut reads = self.answer_reads.clone();
                let mut limits = RUNNING;
                if let Some((_, interpreter)) = Runtime::of_program(program) {
                    reads.extend(interpreter.reads.iter().cloned());
                    limits.memory = program_megabytes(program) * MEGABYTE;
                    // Node opens all of a package's files at once.
                    limits.open_files = COMPILING.open_files;
                }
                if !ports.is_empty() {
                    command
                        .envs([network::ONE_ADDRESS_FOR_A_NAME])
                        .env("TMPDIR", scratch);
                    calls = &self.calls_with_ports;
                    limits.open_files = COMPILING.open_files;
                }
                let ruleset = files::for_running(reads, scratch, phase, ports)?;
                (
                    ruleset,
                    calls.clone(),
                    limits,
                    Some(supervise(scratch, ports)?),
                )
            }
        };
        let enter = move || {
            drop_privileges()?;
            // SAFETY: the descriptor is a ruleset that this closure owns.
            checked(unsafe {
                libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0)
            })?;
            if let Some(supervisor) = &supervisor {
                supervisor.attach()?;
            }
            // The limits come after the supervisor's listener is made. The grader's open files count
            // until `exec`, and could leave no descriptor free for it.
            limits.apply()?;
            seccompiler::apply_filter(&calls).map_err(|_| io::Error::last_os_error())
        };
        // SAFETY: `enter` makes system calls on data prepared above. It neither allocates nor locks.
        unsafe { command.pre_exec(enter) };
        Ok(command)
    }
}

fn supervise(scratch: &Path, ports: &Ports) -> Result<Supervisor> {
    let mut questions = counts::questions(ports)?;
    if !ports.is_empty() {
        questions.extend(network::questions()?);
    }
    let mut network = Network::new(ports);
    let mut counts = Counts::new(scratch, ports)?;
    Supervisor::start(questions, move |call| {
        network.decide(call).unwrap_or_else(|| counts.decide(call))
    })
}

impl Limits {
    fn apply(&self) -> io::Result<()> {
        for (resource, most) in [
            (libc::RLIMIT_AS, self.memory),
            (libc::RLIMIT_CPU, self.processor_seconds),
            (libc::RLIMIT_FSIZE, self.file_size),
            (libc::RLIMIT_NOFILE, self.open_files),
            (libc::RLIMIT_CORE, 0),
        ] {
            let mut limit = libc::rlimit {
                rlim_cur: 0,
                rlim_max: 0,
            };
            // SAFETY: `limit` is a valid place for both calls.
            unsafe {
                checked(libc::getrlimit(resource, &mut limit).into())?;
                // The hard limit on processor time sends SIGKILL, which would be taken for a
                // fault of the machine. The soft limit has its own signal, so it is set lower.
                let spare = u64::from(resource == libc::RLIMIT_CPU);
                limit.rlim_max = limit.rlim_max.min(most + spare);
                limit.rlim_cur = limit.rlim_max.min(most);
                checked(libc::setrlimit(resource, &limit).into())?;
            }
        }
        Ok(())
    }
}

/// Drops root's capabilities, so that no limit can be raised again. It also has inherited files
/// closed at `exec`, and has the process killed when the grader ends.
fn drop_privileges() -> io::Result<()> {
    const CAPABILITY_VERSION_3: u32 = 0x2008_0522;
    // Root needs this one to reach a kit in another user's folder. Landlock still applies.
    const DAC_OVERRIDE: u32 = 1 << 1;
    let mut header = [CAPABILITY_VERSION_3, 0];
    let mut held = [0_u32; 6];
    // SAFETY: the arrays have the layouts of the kernel's capability header and data.
    unsafe {
        checked(libc::syscall(
            libc::SYS_capget,
            header.as_mut_ptr(),
            held.as_mut_ptr(),
        ))?;
        let kept = [held[0] & DAC_OVERRIDE, held[1] & DAC_OVERRIDE, 0, 0, 0, 0];
        checked(libc::syscall(
            libc::SYS_capset,
            header.as_mut_ptr(),
            kept.as_ptr(),
        ))?;
        checked(libc::syscall(
            libc::SYS_close_range,
            3,
            u32::MAX,
            libc::CLOSE_RANGE_CLOEXEC,
        ))?;
        checked(libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as usize).into())?;
    }
    forbid_new_privileges()
}

/// Stops `exec` from granting privileges. Until then, the kernel accepts no filter from a user.
pub fn forbid_new_privileges() -> io::Result<()> {
    let (on, unused) = (1_usize, 0_usize);
    // SAFETY: this call takes no pointer.
    let returned = unsafe { libc::prctl(libc::PR_SET_NO_NEW_PRIVS, on, unused, unused, unused) };
    checked(returned.into()).map(drop)
}

fn checked(returned: libc::c_long) -> io::Result<libc::c_long> {
    match returned {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(returned),
    }
}
