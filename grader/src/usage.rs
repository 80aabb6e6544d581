//! Measures how long some processes have run, and how long a busy machine has kept them waiting.
//!
//! The time that they lose to other programs is added to their time limit. Without that, right
//! code could time out only because many submissions were being graded at once.

use crate::{machine, os};
use anyhow::Result;
use std::collections::HashMap;
use std::time::{Duration, Instant};

/// How often the processes are sampled during a long wait. A sample costs as much as a quick call.
pub const SAMPLE_EVERY: Duration = Duration::from_millis(100);
/// When this much time has been lost, the wait ends as a fault of the machine, not as a timeout.
const MAX_TIME_LOST: Duration = Duration::from_secs(120);

pub struct Usage {
    last_sample: Instant,
    /// Each thread as it was at the last sample, by its id.
    threads: HashMap<u32, os::Thread>,
    /// The processor time that they have had.
    pub running: Duration,
    /// The time that they have lost to other programs.
    pub time_lost: Duration,
}

impl Usage {
    pub fn start() -> Usage {
        Usage {
            last_sample: Instant::now(),
            threads: HashMap::new(),
            running: Duration::ZERO,
            time_lost: Duration::ZERO,
        }
    }

    /// How long a thread has had to wait for each turn on a processor, on average.
    pub fn average_wait(&self) -> Duration {
        let threads = self.threads.values();
        let queued: Duration = threads.clone().map(|thread| thread.queued).sum();
        let turns: u64 = threads.map(|thread| thread.turns).sum();
        // `queued` leaves out a wait that has not ended yet, and `time_lost` includes it.
        queued.max(self.time_lost).div_f64(turns.max(1) as f64)
    }

    pub fn is_due(&self) -> bool {
        self.last_sample.elapsed() >= SAMPLE_EVERY
    }

    /// Returns the time that these processes and their children have lost since the last sample.
    pub fn sample(&mut self, processes: impl IntoIterator<Item = u32>) -> Duration {
        let now = Instant::now();
        let elapsed = now - std::mem::replace(&mut self.last_sample, now);
        self.count(elapsed, processes.into_iter().flat_map(os::threads_of))
    }

    fn count(&mut self, elapsed: Duration, threads: impl Iterator<Item = os::Thread>) -> Duration {
        let mut running = Duration::ZERO;
        let mut queued = Duration::ZERO;
        for thread in threads {
            let before = self.threads.insert(thread.id, thread).unwrap_or_default();
            running += thread.running.saturating_sub(before.running);
            queued += thread.queued.saturating_sub(before.queued);
            // The system counts a wait in the queue only once it is over.
            if thread.is_ready && thread.running == before.running {
                queued += elapsed;
            }
        }
        // Code that had a whole processor lost no time, even if its own threads waited for each other.
        let time_lost = queued.min(elapsed.saturating_sub(running));
        self.running += running;
        self.time_lost += time_lost;
        time_lost
    }
}

/// A time limit that is extended by the time that the code loses to other programs.
pub struct Deadline {
    began: Instant,
    time: Duration,
    pub excused: Duration,
}

impl Deadline {
    pub fn after(time: Duration) -> Deadline {
        Deadline {
            began: Instant::now(),
            time,
            excused: Duration::ZERO,
        }
    }

    /// The limit of a wait that another process began, and is measuring.
    pub fn resume(time: Duration, waited: Duration, excused: Duration) -> Deadline {
        Deadline {
            began: Instant::now() - waited,
            time,
            excused,
        }
    }

    pub fn left(&self) -> Duration {
        (self.time + self.excused).saturating_sub(self.began.elapsed())
    }

    /// How long to wait before the next sample.
    pub fn next_wait(&self) -> Duration {
        self.left().min(SAMPLE_EVERY)
    }

    pub fn excuse(&mut self, time_lost: Duration) -> Result<()> {
        // A sample may cover some time from before this wait began.
        self.excused = (self.excused + time_lost).min(self.began.elapsed());
        if self.excused > MAX_TIME_LOST {
            return Err(machine::too_busy());
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The milliseconds lost in one second, by threads that ran and queued for these milliseconds.
    fn lost(threads: &[(u64, u64, bool)]) -> u128 {
        let threads = threads.iter().zip(1..);
        let threads = threads.map(|(&(running, queued, is_ready), id)| os::Thread {
            id,
            running: Duration::from_millis(running),
            queued: Duration::from_millis(queued),
            turns: 1,
            is_ready,
        });
        let lost = Usage::start().count(Duration::from_secs(1), threads);
        lost.as_millis()
    }

    #[test]
    fn only_time_that_other_programs_took_is_excused() {
        let asleep = (0, 0, false);
        assert_eq!(lost(&[asleep]), 0);
        assert_eq!(lost(&[asleep, (100, 900, true)]), 900, "a starved thread");
        assert_eq!(lost(&[(0, 0, true)]), 1000, "one that never got a turn");
        assert_eq!(lost(&[(250, 750, true); 8]), 0, "a crowd of its own");
    }

    #[test]
    fn a_wait_that_is_held_up_for_minutes_ends_as_a_fault() {
        let long = MAX_TIME_LOST + Duration::from_secs(1);
        let mut deadline = Deadline::after(Duration::from_secs(2));
        deadline.began -= long;
        let fault = deadline.excuse(long).unwrap_err();
        assert!(machine::is_fault_message(&fault.to_string()));
    }
}
