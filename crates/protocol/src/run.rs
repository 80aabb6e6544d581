//! One judgement of one server: what has been found so far, and how much time is left.

use crate::blame::Stop;
use crate::record::Record;
use crate::rules;
use crate::{Options, Server};
use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// A server could give us a new thing to remark on with every reply.
const MAX_REMARKS: usize = 20;

pub struct Run<'o> {
    pub options: &'o Options<'o>,
    pub record: Record,
    pub revisions: Vec<&'static str>,
    pub server_name: String,
    pub notes: Vec<String>,
    /// Why no judgement can go on.
    pub obstacle: Option<String>,
    /// What could not be judged, and why.
    pub unjudged: Vec<String>,
    /// The indexes of the user's calls that have been made in some revision.
    pub calls_made: HashSet<usize>,
    /// Those of them that no further revision may make again.
    pub calls_not_to_repeat: HashSet<usize>,
    pub tools_that_worked: HashSet<String>,
    /// The first few, for a message.
    pub tool_names: BTreeSet<String>,
    pub requests_made: u64,
    /// Spent on replies that never came.
    pub wasted: Duration,
    /// Spent on the user's own calls, which don't count against the run's limit.
    pub excused: Duration,
    /// Whether an HTTP server has stopped for good.
    pub is_down: bool,
    pub schema_check: Option<Result<PathBuf, String>>,
    pub stop: Option<Stop>,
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
            unjudged: Vec::new(),
            calls_made: HashSet::new(),
            calls_not_to_repeat: HashSet::new(),
            tools_that_worked: HashSet::new(),
            tool_names: BTreeSet::new(),
            requests_made: 0,
            wasted: Duration::ZERO,
            excused: Duration::ZERO,
            is_down: false,
            schema_check: None,
            stop: None,
            slowest_start: None,
            began: Instant::now(),
        }
    }

    pub fn is_http(&self) -> bool {
        matches!(self.options.server, Server::Url(_))
    }

    /// A server's first start may have to fetch or build it, and gets the whole timeout. One that
    /// was slow with its first reply gets longer for the others.
    pub fn time_to_answer(&self) -> Duration {
        let timeout = self.options.timeout;
        match self.slowest_start {
            Some(start) => (timeout * 3 / 10 + start * 2).min(timeout),
            None => timeout,
        }
    }

    /// For a call, a list, a resource or a prompt. By default this is the minute that the official
    /// TypeScript client waits.
    pub fn time_to_work(&self) -> Duration {
        self.options.timeout * 3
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

    pub fn is_out_of_time(&self) -> bool {
        let timeout = self.options.timeout;
        self.wasted > timeout / 2 || self.began.elapsed() > timeout * 9 + self.excused
    }

    pub fn is_over(&self) -> bool {
        self.obstacle.is_some() || self.is_down || self.is_out_of_time()
    }

    pub fn note(&mut self, remark: String) {
        add_once(&mut self.notes, remark);
    }

    /// Something that was to be judged was not, so the run can't end in a pass.
    pub fn leave_unjudged(&mut self, why: String) {
        add_once(&mut self.unjudged, why);
    }

    /// The rule applies, and we could not put it to the test.
    pub fn cannot_judge(&mut self, rule: &str, why: &str) {
        self.record.findings[rules::index(rule)].hindrance = Some(why.into());
        let remark = format!("{rule} could not be judged: {why}");
        if rules::RULES[rules::index(rule)].is_must() {
            self.leave_unjudged(remark);
        } else {
            self.note(remark);
        }
    }
}

fn add_once(remarks: &mut Vec<String>, mut remark: String) {
    crate::record::shorten(&mut remark);
    if remarks.len() < MAX_REMARKS && !remarks.contains(&remark) {
        remarks.push(remark);
    }
}
