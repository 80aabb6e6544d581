//! Says when the machine has room to grade one more program.
//!
//! Most of a program's checks are spent waiting, for a timeout or a slow reply, so one submission for
//! each core leaves the cores idle. But a program on an SDK can keep a core busy, and too many of
//! those at once would slow each other past a driver's deadlines. So the room is measured.

use std::fs;
use std::time::{Duration, Instant};

/// How often to ask [`Pace::has_room`].
pub const EVERY: Duration = Duration::from_millis(500);
/// Submissions that are all waiting now may all need a processor in a moment, so this is the most.
pub const MAX_JOBS_PER_CORE: usize = 4;
const MAX_BUSY_SHARE: f64 = 0.7;
const MIN_FREE_KILOBYTES: f64 = 2e6;
/// Linux gives processor time in these units, whatever its own clock does.
const TICKS_PER_SECOND: f64 = 100.0;

pub struct Pace {
    cores: usize,
    last: (Instant, Option<Ticks>),
    /// The share of the processors that was in use, with the last two seconds weighing most.
    busy: f64,
}

#[derive(Clone, Copy)]
struct Ticks {
    /// Those of this process and its children. A container may have only a share of an idle machine.
    own: f64,
    idle: f64,
    all: f64,
}

impl Pace {
    pub fn new(cores: usize) -> Pace {
        Pace {
            cores,
            last: (Instant::now(), Ticks::now()),
            busy: 1.0,
        }
    }

    /// This is never true on a system that does not say how busy it is.
    pub fn has_room(&mut self) -> bool {
        let (then, before) = std::mem::replace(&mut self.last, (Instant::now(), Ticks::now()));
        let Some((before, after)) = before.zip(self.last.1) else {
            return false;
        };
        self.record(before, after, then.elapsed());
        let free = numbers_after("/proc/meminfo", "MemAvailable:");
        self.busy < MAX_BUSY_SHARE && free.first().is_some_and(|free| *free > MIN_FREE_KILOBYTES)
    }

    fn record(&mut self, before: Ticks, after: Ticks, time: Duration) {
        let available = time.as_secs_f64() * TICKS_PER_SECOND * self.cores as f64;
        let by_us = (after.own - before.own) / available;
        let by_anyone = 1.0 - (after.idle - before.idle) / (after.all - before.all).max(1.0);
        self.busy += (by_us.max(by_anyone) - self.busy) / 4.0;
    }
}

/// Runs `work`, and also returns whether other programs kept the processors from us meanwhile.
pub fn noting_crowding<T>(work: impl FnOnce() -> T) -> (T, bool) {
    let began = Instant::now();
    let before = Ticks::now();
    let done = work();
    let ticks = before.zip(Ticks::now());
    (
        done,
        ticks.is_some_and(|(before, after)| was_crowded(before, after, began.elapsed())),
    )
}

/// No processor was idle, and yet we had under half of one.
fn was_crowded(before: Ticks, after: Ticks, time: Duration) -> bool {
    let is_full = (after.idle - before.idle) * 20.0 < after.all - before.all;
    is_full && after.own - before.own < time.as_secs_f64() * TICKS_PER_SECOND / 2.0
}

impl Ticks {
    fn now() -> Option<Ticks> {
        let machine = numbers_after("/proc/stat", "cpu ");
        // The process's name and state come first. Its times are the 11th to the 14th numbers after.
        let own = numbers_after("/proc/self/stat", ") ");
        Some(Ticks {
            own: own.get(10..14)?.iter().sum(),
            idle: *machine.get(3)?,
            all: machine.get(..8)?.iter().sum(),
        })
    }
}

/// The numbers that follow `label` on its line of a file.
fn numbers_after(file: &str, label: &str) -> Vec<f64> {
    let text = fs::read_to_string(file).unwrap_or_default();
    let rest = text
        .lines()
        .find_map(|line| Some(line.rsplit_once(label)?.1));
    rest.unwrap_or_default()
        .split_whitespace()
        .flat_map(str::parse)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether two cores have room after five seconds in each of which these ticks were counted.
    fn has_room_after(own: f64, idle: f64, all: f64) -> bool {
        let mut pace = Pace::new(2);
        let zero = Ticks {
            own: 0.0,
            idle: 0.0,
            all: 0.0,
        };
        for _ in 0..5 {
            pace.record(zero, Ticks { own, idle, all }, Duration::from_secs(1));
        }
        pace.busy < MAX_BUSY_SHARE
    }

    #[test]
    fn we_are_crowded_out_only_by_other_programs() {
        let ticks = |own, idle, all| Ticks { own, idle, all };
        let is_crowded = |own, idle| {
            was_crowded(
                ticks(0.0, 0.0, 0.0),
                ticks(own, idle, 200.0),
                Duration::from_secs(1),
            )
        };
        assert!(is_crowded(25.0, 0.0));
        assert!(!is_crowded(190.0, 0.0), "an endless loop of the student's");
        assert!(!is_crowded(5.0, 150.0), "a program that sleeps");
    }

    #[test]
    fn there_is_room_only_if_both_our_share_and_the_machine_are_idle() {
        assert!(has_room_after(40.0, 160.0, 200.0));
        assert!(
            !has_room_after(40.0, 10.0, 200.0),
            "another program is busy"
        );
        assert!(
            !has_room_after(190.0, 6_000.0, 6_400.0),
            "a container's share is used up"
        );
    }
}
