//! The limits on a submission as a whole, whatever its lesson's checks allow it one by one.

use crate::compile::Program;
use crate::os;
use crate::report::Status;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// For all of a submission's checks. A right function needs a second, and a right program about 30.
const TIME: Duration = Duration::from_secs(150);
/// Past this, a program's remaining stages are tried side by side.
const TIME_IN_TURN: Duration = Duration::from_secs(60);
/// A check that took this long to fail was waiting for something, and the next ones may wait too.
const SLOW_FAILURE: Duration = Duration::from_secs(3);
/// For each further check of a program that has failed slowly and has passed nothing.
const SECOND_PROCESSOR_TIME: Duration = Duration::from_secs(2);
const MAX_WRITTEN_MEGABYTES: u64 = 32;

/// What a submission has used. A clone shares its count of bytes, and has a clock of its own.
#[derive(Clone, Default)]
pub(crate) struct Allowance {
    /// A command that the learner names may be slow to start, and is theirs to interrupt.
    is_unlimited: bool,
    spent: Duration,
    has_passed: bool,
    has_stalled: bool,
    written: Arc<AtomicU64>,
}

/// The limit that ended a check.
#[derive(Clone, Copy)]
pub(crate) enum Overrun {
    Time,
    Processor,
    Disk,
}

/// Measures one check.
pub(crate) struct Meter {
    allowance: Allowance,
    began: Instant,
    /// How long the grader's own thread had queued for a processor by then.
    queued: Duration,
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
    /// Leaves out what is in the folder already, such as a driver's files.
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

    pub fn meter(&self) -> Meter {
        Meter {
            allowance: self.clone(),
            began: Instant::now(),
            queued: os::own_time_queued(),
            excused: Duration::ZERO,
            running: Duration::ZERO,
        }
    }

    pub fn charge(&mut self, meter: &Meter, has_passed: bool) {
        let spent = meter.spent();
        self.spent += spent;
        self.has_passed |= has_passed;
        // On a busy machine, most of the time of a driver that polls is excused.
        let is_slow = spent > SLOW_FAILURE || meter.elapsed() > SLOW_FAILURE * 4;
        self.has_stalled |= is_slow && !has_passed;
    }

    /// Takes in a clone whose checks ran at the same time as those of other clones.
    pub fn join(&mut self, other: &Allowance) {
        self.spent = self.spent.max(other.spent);
        self.has_passed |= other.has_passed;
    }

    /// Whether the checks are taking so long that their waits should overlap.
    pub fn is_running_low(&self) -> bool {
        !self.is_unlimited && (self.has_stalled || self.spent > TIME_IN_TURN)
    }
}

impl Meter {
    /// Leaves out time that was lost to other programs.
    pub fn excuse(&mut self, held_up: Duration) {
        self.excused += held_up;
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
        // Half of what is left, so that one endless check leaves time for the others.
        let time = TIME.saturating_sub(allowance.spent) / 2;
        let is_hopeless = allowance.has_stalled && !allowance.has_passed;
        if allowance.is_unlimited {
            None
        } else if allowance.written.load(Relaxed) > MAX_WRITTEN_MEGABYTES << 20 {
            Some(Overrun::Disk)
        } else if is_hopeless && self.running > SECOND_PROCESSOR_TIME {
            Some(Overrun::Processor)
        } else if self.elapsed() > time && self.spent() > time {
            Some(Overrun::Time)
        } else {
            None
        }
    }
}

impl Overrun {
    pub fn status(self) -> Status {
        match self {
            Overrun::Time | Overrun::Processor => Status::TimedOut,
            Overrun::Disk => Status::Crashed,
        }
    }

    pub fn rule(self) -> &'static str {
        match self {
            Overrun::Time | Overrun::Processor => "time-limit",
            Overrun::Disk => "disk-limit",
        }
    }

    pub fn hint(self) -> String {
        match self {
            Overrun::Time => format!(
                "timed out: all the checks share {} s, and this one used half of what was left. \
                 Look for what makes the code slow",
                TIME.as_secs()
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
        assert!(matches!(endless.overrun(), Some(Overrun::Time)));
        allowance.charge(&endless, false);
        assert!(meter_after(&allowance, 5).overrun().is_none());
        assert!(meter_after(&allowance, 50).overrun().is_some());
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
