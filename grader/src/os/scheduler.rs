//! What Linux says in `/proc` about processors and memory. Other systems have no such files.

use std::fs;
use std::path::Path;
use std::time::Duration;

/// How many processes the system has killed for lack of memory. Zero on systems that don't say.
pub fn kills_for_memory() -> u64 {
    let counts = fs::read_to_string("/proc/vmstat").unwrap_or_default();
    let count = counts
        .lines()
        .find_map(|line| line.strip_prefix("oom_kill "));
    count.and_then(|count| count.parse().ok()).unwrap_or(0)
}

/// What the scheduler knows of one thread.
#[derive(Clone, Copy, Default)]
pub struct Thread {
    pub id: u32,
    pub running: Duration,
    /// How long it has waited for a processor.
    pub queued: Duration,
    /// How many times it has been given a processor.
    pub turns: u64,
    /// Whether it could run now, and waits only for a processor or for the disk.
    pub is_ready: bool,
}

/// The threads of a process and of its descendants. Empty on systems that don't say.
pub fn threads_of(process: u32) -> Vec<Thread> {
    let mut threads = Vec::new();
    // Wine shows Linux's `/proc`, where the same number belongs to another process.
    if cfg!(windows) {
        return threads;
    }
    let tasks = fs::read_dir(format!("/proc/{process}/task"));
    for task in tasks.into_iter().flatten().flatten() {
        threads.extend(thread_at(&task.path()));
        let children = fs::read_to_string(task.path().join("children")).unwrap_or_default();
        let children = children.split_whitespace().flat_map(str::parse);
        threads.extend(children.flat_map(threads_of));
    }
    threads
}

fn thread_at(folder: &Path) -> Option<Thread> {
    // The file reads "id (name) state …", and the name may hold any bytes.
    let stat = fs::read(folder.join("stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    let times = fs::read_to_string(folder.join("schedstat")).unwrap_or_default();
    let mut times = times.split_whitespace().flat_map(str::parse);
    Some(Thread {
        id: stat.split(' ').next()?.parse().ok()?,
        running: Duration::from_nanos(times.next()?),
        queued: Duration::from_nanos(times.next()?),
        turns: times.next()?,
        is_ready: stat.rsplit_once(") ")?.1.starts_with(['R', 'D']),
    })
}

/// How long the calling thread has waited for a processor. Zero on systems that don't say.
pub fn own_time_queued() -> Duration {
    if cfg!(windows) {
        return Duration::ZERO;
    }
    let times = fs::read_to_string("/proc/thread-self/schedstat").unwrap_or_default();
    let queued = times.split(' ').nth(1).and_then(|time| time.parse().ok());
    Duration::from_nanos(queued.unwrap_or(0))
}
