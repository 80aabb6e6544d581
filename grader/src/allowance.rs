//! The limits on the total time and disk space that one submission may use.
//!
//! Each check also has a time limit of its own. These totals stop a submission from being just
//! inside that limit in every check, and so holding up a whole class.

use crate::compile::Program;
use crate::os;
use crate::report::Status;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// The time for all of a submission's checks. Right functions need one second, and a right
/// program needs about 30.
const TOTAL_TIME: Duration = Duration::from_secs(150);
/// An interpreter may take seconds at each start, so it has this much instead.
const TOTAL_TIME_IF_INTERPRETED: Duration = Duration::from_secs(300);
/// If all of its stages loaded an SDK at once, they would slow each other past a driver's deadlines.
const PARALLEL_STAGES_IF_INTERPRETED: usize = 3;
/// When a program has used this much time, its remaining stages are run in parallel.
const MAX_SEQUENTIAL_TIME: Duration = Duration::from_secs(60);
/// A check that took this long to fail was waiting for something, and the next ones may wait too.
const SLOW_FAILURE: Duration = Duration::from_secs(3);
/// The processor time for each later check of a program that has failed slowly and passed nothing.
const PROCESSOR_TIME_AFTER_STALL: Duration = Duration::from_secs(2);
const MAX_WRITTEN_MEGABYTES: u64 = 32;

/// What a submission has used so far. Clones share the count of bytes, but each counts its own time.
#[derive(Clone, Default)]
pub(crate) struct Allowance {
    /// A command that the learner typed has no limit. It may be slow to start, and they can stop it.
    is_unlimited: bool,
    /// An interpreter can need seconds of processor time only to load an SDK.
    is_interpreted: bool,
    spent: Duration,
    has_passed: bool,
    /// Whether any check has failed slowly.
    has_stalled: bool,
    written: Arc<AtomicU64>,
}

/// The limit that ended a check.
#[derive(Clone, Copy)]
pub(crate) enum Overrun {
    /// This holds the time that all the checks share.
    Time(Duration),
    Processor,
    Disk,
}

/// Measures what one check uses, and says when it has gone over a limit.
pub(crate) struct Meter {
    allowance: Allowance,
    began: Instant,
    /// How long the grader's own thread had waited for a processor when the check began.
    queued: Duration,
    /// The time that is not charged, because a busy machine took it.
    excused: Duration,
    /// The processor time of the learner's programs.
    pub running: Duration,
}

/// What running code has added to its folder.
#[derive(Default)]
pub(crate) struct Writes {
    sizes_before: HashMap<PathBuf, u64>,
    counted: u64,
}

impl Writes {
    /// Starts counting. Files that are in the folder already, such as a driver's, are not counted.
    pub fn from_now(program: &Program) -> Writes {
        Writes {
            sizes_before: program.file_sizes(),
            counted: 0,
        }
    }
}

impl Allowance {
    pub fn unlimited() -> Allowance {
        Allowance {
            is_unlimited: true,
            ..Allowance::default()
        }
    }

    pub fn for_interpreter() -> Allowance {
        Allowance {
            is_interpreted: true,
            ..Allowance::default()
        }
    }

    /// How many stages may run at the same time.
    pub fn parallel_stages(&self) -> usize {
        match self.is_interpreted {
            true => PARALLEL_STAGES_IF_INTERPRETED,
            false => usize::MAX,
        }
    }

    fn total_time(&self) -> Duration {
        match self.is_interpreted {
            true => TOTAL_TIME_IF_INTERPRETED,
            false => TOTAL_TIME,
        }
    }

    pub fn meter(&self) -> Meter {
        Meter {
            allowance: self.clone(),
            began: Instant::now(),
            queued: os::own_time_queued(),
            excused: Duration::ZERO,
            running: Duration::ZERO,
        }
    }

    /// Adds a finished check to the totals.
    pub fn charge(&mut self, meter: &Meter, has_passed: bool) {
        let spent = meter.spent();
        self.spent += spent;
        self.has_passed |= has_passed;
        // The wall clock counts too, since on a busy machine a polling driver is hardly charged.
        let is_slow = spent > SLOW_FAILURE || meter.elapsed() > SLOW_FAILURE * 4;
        self.has_stalled |= is_slow && !has_passed;
    }

    /// Merges a clone back in. Clones run in parallel, so only the longest time counts.
    pub fn join(&mut self, other: &Allowance) {
        self.spent = self.spent.max(other.spent);
        self.has_passed |= other.has_passed;
    }

    /// Whether the checks are taking so long that the rest should be run in parallel.
    pub fn is_running_low(&self) -> bool {
        !self.is_unlimited && (self.has_stalled || self.spent > MAX_SEQUENTIAL_TIME)
    }
}

impl Meter {
    /// Does not charge the check for this time, which was lost to other programs.
    pub fn excuse(&mut self, time_lost: Duration) {
        self.excused += time_lost;
    }

    /// Charges for what the code has added to its folder since that was last counted.
    pub fn count_writes(&self, writes: &mut Writes, program: &Program) {
        let sizes = program.file_sizes();
        let growth = sizes.iter().map(|(file, size)| {
            let before = writes.sizes_before.get(file).copied();
            size.saturating_sub(before.unwrap_or(0))
        });
        let new = growth.sum::<u64>().saturating_sub(writes.counted);
        writes.counted += new;
        self.allowance.written.fetch_add(new, Relaxed);
    }

    pub fn elapsed(&self) -> Duration {
        self.began.elapsed()
    }

    fn spent(&self) -> Duration {
        let queued = os::own_time_queued().saturating_sub(self.queued);
        self.elapsed().saturating_sub(self.excused + queued)
    }

    pub fn overrun(&self) -> Option<Overrun> {
        let allowance = &self.allowance;
        // A check may use half of what is left, so an endless one leaves time for the others.
        let time = allowance.total_time().saturating_sub(allowance.spent) / 2;
        let only_stalls =
            allowance.has_stalled && !allowance.has_passed && !allowance.is_interpreted;
        if allowance.is_unlimited {
            None
        } else if allowance.written.load(Relaxed) > MAX_WRITTEN_MEGABYTES << 20 {
            Some(Overrun::Disk)
        } else if only_stalls && self.running > PROCESSOR_TIME_AFTER_STALL {
            Some(Overrun::Processor)
        } else if self.elapsed() > time && self.spent() > time {
            Some(Overrun::Time(allowance.total_time()))
        } else {
            None
        }
    }
}

impl Overrun {
    pub fn status(self) -> Status {
        match self {
            Overrun::Time(_) | Overrun::Processor => Status::TimedOut,
            Overrun::Disk => Status::Crashed,
        }
    }

    pub fn rule(self) -> &'static str {
        match self {
            Overrun::Time(_) | Overrun::Processor => "time-limit",
            Overrun::Disk => "disk-limit",
        }
    }

    pub fn hint(self) -> String {
        match self {
            Overrun::Time(total) => format!(
                "timed out: all the checks share {} s, and this one used half of what was left. \
                 Look for what makes the code slow",
                total.as_secs()
            ),
            Overrun::Processor => {
                "timed out while it kept a processor busy. Is there a loop that never ends?".into()
            }
            Overrun::Disk => format!(
                "stopped, because the code has written over {MAX_WRITTEN_MEGABYTES} MB of files \
                 in all. Write less"
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn meter_after(allowance: &Allowance, seconds: u64) -> Meter {
        let mut meter = allowance.meter();
        meter.began -= Duration::from_secs(seconds);
        meter
    }

    #[test]
    fn a_check_may_use_half_of_the_time_that_is_left() {
        let mut allowance = Allowance::default();
        assert!(meter_after(&allowance, 50).overrun().is_none());
        let endless = meter_after(&allowance, 100);
        assert!(matches!(endless.overrun(), Some(Overrun::Time(_))));
        allowance.charge(&endless, false);
        assert!(meter_after(&allowance, 5).overrun().is_none());
        assert!(meter_after(&allowance, 50).overrun().is_some());
    }

    #[test]
    fn an_interpreter_that_is_slow_to_start_is_not_taken_for_an_endless_loop() {
        for (mut allowance, is_stopped) in [
            (Allowance::default(), true),
            (Allowance::for_interpreter(), false),
        ] {
            allowance.charge(&meter_after(&allowance, 4), false);
            let mut next = allowance.meter();
            next.running = Duration::from_secs(4);
            assert_eq!(next.overrun().is_some(), is_stopped);
        }
    }

    #[test]
    fn time_lost_to_a_busy_machine_is_not_charged() {
        let mut allowance = Allowance::default();
        let mut slow = meter_after(&allowance, 100);
        slow.excuse(Duration::from_secs(99));
        assert!(slow.overrun().is_none());
        allowance.charge(&slow, true);
        assert!(!allowance.is_running_low());
    }
}
