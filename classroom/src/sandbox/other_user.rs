//! The fallback for a container that has no Landlock. Root makes the kit unreadable to other users,
//! and submitted code runs as a user who owns nothing.
//!
//! This changes the kit's permissions for good, and grades only one submission at a time.

use super::linux::forbid_new_privileges;
use super::linux::network::{self, Network};
use super::linux::supervisor::{Decision, Supervisor};
use super::linux::system_calls::{REFUSE, filter, with_any_arguments};
use super::self_test::{breaches, can_list_any};
use super::{leftovers, program_megabytes};
use anyhow::{Context, Result, ensure};
use grader::Grader;
use grader::compile::launcher::{Launcher, Phase, Ports};
use grader::records::attempt::listing;
use seccompiler::{BpfProgram, SeccompAction};
use std::fs::{self, File, Permissions};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, lchown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

/// No distribution gives this number to an account.
const USER: u32 = 65_123;
/// The actions of the self-test that only the real sandbox is sure to stop. None of them reaches a
/// holdout or a result.
const TOLERATED: [&str; 6] = [
    "change a file's time",
    "start a process",
    "start 10 processes",
    "start 100 threads",
    "create 100 files",
    "create 1000 files",
];
/// These are tolerated too, but not in a program that has ports.
const TOLERATED_WITHOUT_PORTS: [&str; 4] = [
    "connect by TCP",
    "send by UDP",
    "connect to a Unix socket",
    "send to a Unix socket",
];

/// These system calls would let code use the network, outlive its process group, or leave data in
/// the kernel for the next submission to find.
const REFUSED_CALLS: [libc::c_long; 12] = [
    libc::SYS_socket,
    libc::SYS_io_uring_setup,
    libc::SYS_setsid,
    libc::SYS_setpgid,
    libc::SYS_shmget,
    libc::SYS_msgget,
    libc::SYS_semget,
    libc::SYS_mq_open,
    libc::SYS_add_key,
    libc::SYS_request_key,
    libc::SYS_keyctl,
    libc::SYS_unshare,
];

struct OtherUser {
    libraries: PathBuf,
    calls: BpfProgram,
    calls_with_ports: BpfProgram,
    /// This lock keeps other graders waiting. Two submissions that ran at once as one user could
    /// read each other's hidden inputs.
    _lock: File,
}

pub(super) fn tolerates(action: &str, has_ports: bool) -> bool {
    TOLERATED.contains(&action) || !has_ports && TOLERATED_WITHOUT_PORTS.contains(&action)
}

/// `results` is a file that will be written, in a folder of its own.
pub fn confine(grader: &mut Grader, submission: &Path, results: &Path) -> Result<()> {
    // SAFETY: this call takes no pointer.
    ensure!(unsafe { libc::geteuid() } == 0, "only root can do that");
    // SAFETY: the record that this returns is never read.
    let has_account = unsafe { !libc::getpwuid(USER).is_null() };
    ensure!(!has_account, "user {USER} is somebody's account here");
    // SAFETY: this call takes no pointer.
    unsafe { libc::umask(0o077) };
    // The root folder is the one file that every copy of the kit on this machine can lock.
    let lock = File::open("/")?;
    lock.lock()?;
    leftovers::remove(Path::new("/"), USER)?;
    let kit = &grader.kit;
    let results = std::path::absolute(results)?.with_file_name("");
    ensure!(
        fs::metadata(&results)?.permissions().mode() & 0o1000 == 0,
        "{} is shared by all users. Give --out a file in a folder of its own",
        results.display()
    );
    let libraries = grader.toolchain.libraries.clone();
    let scratch = kit.build_folder("scratch")?;
    hide_all_but(&kit.root, &[&libraries, &scratch])?;
    let mut private = vec![submission.to_path_buf(), results];
    private.extend(kit.private_holdouts.clone());
    for folder in &private {
        set_mode(folder, 0o700)?;
    }
    private.extend(["holdouts", "solutions"].map(|name| kit.root.join(name)));

    let mut refused = with_any_arguments(&REFUSED_CALLS);
    let calls = filter(refused.clone(), SeccompAction::Allow, REFUSE)?;
    // The supervisor decides about sockets, and the program must not appoint another in its place.
    refused.remove(&libc::SYS_socket);
    refused.insert(libc::SYS_seccomp, Vec::new());
    let calls_with_ports = filter(refused, SeccompAction::Allow, REFUSE)?;
    grader.toolchain.launcher = Arc::new(OtherUser {
        libraries,
        calls,
        calls_with_ports,
        _lock: lock,
    });
    let unreachable =
        "that user must be able to reach `rustc --print sysroot` and the kit's folder";
    let mut found = breaches(grader).context(unreachable)?;
    if found.contains(&"connect by TCP") {
        eprintln!("Warning: with no seccomp here, submitted code can use the network.");
    }
    found.retain(|action| !tolerates(action, false));
    if can_list_any(grader, &private)? {
        found.push("list the holdouts or the results");
    }
    ensure!(found.is_empty(), "test code could {}", found.join(", "));
    Ok(())
}

/// Lets other users pass through `folder` to each of the `open` folders, and reach nothing else.
fn hide_all_but(folder: &Path, open: &[&Path]) -> Result<()> {
    set_mode(folder, 0o711)?;
    for path in listing(folder).iter().filter(|path| !path.is_symlink()) {
        match open.iter().find(|open| open.starts_with(path)) {
            Some(_) => hide_all_but(path, open)?,
            None => set_mode(path, path.metadata()?.permissions().mode() & 0o700)?,
        }
    }
    Ok(())
}

fn set_mode(path: &Path, mode: u32) -> Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
        .with_context(|| format!("cannot set the permissions of {}", path.display()))
}

/// Applies `change` to `path` and to everything below it. Links are not followed.
fn for_tree(path: &Path, change: &dyn Fn(&Path) -> Result<()>) -> Result<()> {
    if path.is_symlink() {
        return Ok(());
    }
    listing(path)
        .iter()
        .try_for_each(|own| for_tree(own, change))?;
    change(path)
}

/// Gives the user a file, a folder or a pipe that a driver has made for it. Submitted code has run in that
/// folder, so links are skipped: a symbolic or hard link there could lead to
/// one of root's own files.
fn hand_over(path: &Path) -> io::Result<()> {
    let file = File::options()
        .read(true)
        .custom_flags(libc::O_PATH | libc::O_NOFOLLOW)
        .open(path)?;
    let about = file.metadata()?;
    let has_one_name = about.nlink() == 1 || about.is_dir();
    if about.uid() != USER && has_one_name && !about.is_symlink() {
        let flags = libc::AT_EMPTY_PATH;
        // SAFETY: the descriptor is open, and the path is an empty C string.
        unsafe { libc::fchownat(file.as_raw_fd(), c"".as_ptr(), USER, USER, flags) };
    }
    Ok(())
}

fn supervise(ports: &Ports) -> Result<Supervisor> {
    let mut network = Network::new(ports);
    Supervisor::start(network::questions()?, move |call| {
        // In a container, even root may read a process's memory only as that process's user.
        // SAFETY: these calls take no pointer, and they change only the supervisor's own thread.
        unsafe {
            libc::setfsgid(USER);
            libc::setfsuid(USER);
        }
        network.decide(call).unwrap_or(Decision::Fail(libc::ENOSYS))
    })
}

impl Launcher for OtherUser {
    fn command(
        &self,
        phase: Phase,
        program: &Path,
        scratch: &Path,
        ports: &Ports,
    ) -> Result<Command> {
        let mut command = Command::new(program);
        command.env_clear().env("MALLOC_ARENA_MAX", "1");
        command.uid(USER).gid(USER);
        let (megabytes, file_megabytes, tasks) = match phase {
            Phase::Compile => {
                command.env("PATH", "/usr/bin:/bin");
                for_tree(&self.libraries, &|path| {
                    let mode = path.metadata()?.permissions().mode();
                    set_mode(path, mode | if path.is_dir() { 0o055 } else { 0o044 })
                })?;
                // No submitted code has run in the folder yet, so it has no link to a file of root's.
                for_tree(scratch, &|path| Ok(lchown(path, Some(USER), Some(USER))?))?;
                (3072, 128, 1024)
            }
            Phase::Run => (1024, 4, 64),
            Phase::RunProgram => {
                // A runtime would otherwise start a thread for each processor.
                command.env("TOKIO_WORKER_THREADS", "2");
                // An interpreted program is not compiled, so the folder is root's until its first start.
                if scratch.metadata()?.uid() != USER {
                    for_tree(scratch, &|path| Ok(lchown(path, Some(USER), Some(USER))?))?;
                }
                for file in listing(scratch) {
                    // A file may have gone again, since earlier processes are still running.
                    let _ = hand_over(&file);
                }
                // The limit is on all the user's threads, and ten stages may run side by side.
                (program_megabytes(program), 4, 1024)
            }
        };
        let (calls, supervisor) = if ports.is_empty() {
            (self.calls.clone(), None)
        } else {
            command.envs([network::ONE_ADDRESS_FOR_A_NAME]);
            (self.calls_with_ports.clone(), Some(supervise(ports)?))
        };
        let enter = move || {
            for (resource, value) in [
                (libc::RLIMIT_AS, megabytes << 20),
                (libc::RLIMIT_FSIZE, file_megabytes << 20),
                (libc::RLIMIT_CPU, 60),
                (libc::RLIMIT_NPROC, tasks),
                (libc::RLIMIT_CORE, 0),
            ] {
                // As in the sandbox, the soft limit on processor time comes before SIGKILL.
                let limit = libc::rlimit {
                    rlim_cur: value,
                    rlim_max: value + u64::from(resource == libc::RLIMIT_CPU),
                };
                // SAFETY: `limit` is valid for the call. The self-test shows what came of it.
                unsafe { libc::setrlimit(resource, &limit) };
            }
            if let Some(supervisor) = &supervisor {
                forbid_new_privileges()?;
                supervisor.attach()?;
                return seccompiler::apply_filter(&calls).map_err(|_| io::Error::last_os_error());
            }
            // A container may refuse the filter, and the self-test then warns of the network.
            let _ = seccompiler::apply_filter(&calls);
            io::Result::Ok(())
        };
        // SAFETY: `enter` makes system calls on data prepared above. It neither allocates nor locks.
        unsafe { command.pre_exec(enter) };
        Ok(command)
    }
}
