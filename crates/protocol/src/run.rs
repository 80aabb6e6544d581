//! One judgement of one server: what has been found so far, and how much time is left.

use crate::Options;
use crate::link::{Broken, Lost, MAX_MESSAGE_BYTES};
use crate::record::Record;
use std::time::{Duration, Instant};

pub struct Run<'o> {
    pub options: &'o Options<'o>,
    pub record: Record,
    pub revisions: Vec<&'static str>,
    pub server_name: String,
    pub notes: Vec<String>,
    /// Why no judgement can go on.
    pub obstacle: Option<String>,
    /// Why part of what was asked for could not be done.
    pub unfinished: Option<String>,
    pub has_called: bool,
    pub requests_made: u64,
    /// Spent on replies that never came.
    pub wasted: Duration,
    slowest_start: Option<Duration>,
    began: Instant,
}

impl<'o> Run<'o> {
    pub fn new(options: &'o Options) -> Self {
        Run {
            options,
            record: Record::new(),
            revisions: Vec::new(),
            server_name: String::new(),
            notes: Vec::new(),
            obstacle: None,
            unfinished: None,
            has_called: false,
            requests_made: 0,
            wasted: Duration::ZERO,
            slowest_start: None,
            began: Instant::now(),
        }
    }

    /// A server's first start may have to fetch or build it, and gets the whole timeout.
    pub fn time_to_answer(&self, is_running: bool) -> Duration {
        let usual = self.options.timeout * 3 / 10;
        match (is_running, self.slowest_start) {
            (true, _) => usual,
            (false, Some(start)) => (usual + start * 2).min(self.options.timeout),
            (false, None) => self.options.timeout,
        }
    }

    /// A server that is slow to start, as on a busy machine, is as slow to stop.
    pub fn time_to_leave(&self) -> Duration {
        Duration::from_secs(2)
            + self
                .slowest_start
                .unwrap_or_default()
                .min(Duration::from_secs(3))
    }

    pub fn started_in(&mut self, time: Duration) {
        self.slowest_start = self.slowest_start.max(Some(time));
    }

    pub fn has_started(&self) -> bool {
        self.slowest_start.is_some()
    }

    pub fn is_over(&self) -> bool {
        let timeout = self.options.timeout;
        self.obstacle.is_some() || self.wasted > timeout / 2 || self.began.elapsed() > timeout * 9
    }

    pub fn blame(&mut self, rule: &str, lost: Lost, complaint: &str) -> Broken {
        match lost {
            Lost::Silence => self
                .record
                .broke(rule, &format!("no reply came in time{complaint}")),
            Lost::Ended(how) => self.record.broke(rule, &how),
            Lost::TooLong => self.record.broke(
                rule,
                &format!("the reply passed {} MB", MAX_MESSAGE_BYTES >> 20),
            ),
            Lost::Explained => {}
            Lost::Obstacle(why)
                if self.revisions.is_empty() || !why.starts_with("cannot reach") =>
            {
                self.obstacle = Some(why)
            }
            Lost::Obstacle(_) => {
                self.record
                    .broke(rule, "the server no longer takes connections");
                self.wasted = self.options.timeout;
            }
        }
        Broken
    }
}
