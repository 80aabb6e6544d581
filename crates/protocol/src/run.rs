//! One judgement of one server: what has been found so far, and how much time is left.

use crate::missing_reply::UnexplainedStop;
use crate::record::Record;
use crate::rules;
use crate::{CallRecord, Options, Server};
use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// A server could cause a new note with every reply, so only this many are kept.
const MAX_REMARKS: usize = 20;

pub struct Run<'o> {
    pub options: &'o Options<'o>,
    pub record: Record,
    /// The revisions that have been judged.
    pub revisions: Vec<&'static str>,
    /// Those that the server is known to speak, and that the user did not ask to have judged.
    pub other_revisions: Vec<&'static str>,
    pub server_name: String,
    pub notes: Vec<String>,
    /// Why the run had to end, if it did.
    pub fatal_error: Option<String>,
    /// What could not be judged, and why.
    pub unjudged: Vec<String>,
    /// The user's calls that have been made.
    pub calls: Vec<CallRecord>,
    /// The indexes of the calls that must not be made again in another revision.
    pub calls_not_to_repeat: HashSet<usize>,
    pub tools_that_worked: HashSet<String>,
    /// The first few of the server's tools, to show if the user names one that is not listed.
    pub tool_names: BTreeSet<String>,
    pub requests_made: u64,
    /// The time spent waiting for replies that never came.
    pub time_without_replies: Duration,
    /// The time spent on the user's own calls, which does not count against the run's limit.
    pub time_in_user_calls: Duration,
    /// Whether an HTTP server has stopped for good.
    pub is_down: bool,
    pub schema_check: Option<Result<PathBuf, String>>,
    pub unexplained_stop: Option<UnexplainedStop>,
    slowest_start: Option<Duration>,
    began: Instant,
}

impl<'o> Run<'o> {
    pub fn new(options: &'o Options) -> Self {
        Run {
            options,
            record: Record::new(),
            revisions: Vec::new(),
            other_revisions: Vec::new(),
            server_name: String::new(),
            notes: Vec::new(),
            fatal_error: None,
            unjudged: Vec::new(),
            calls: Vec::new(),
            calls_not_to_repeat: HashSet::new(),
            tools_that_worked: HashSet::new(),
            tool_names: BTreeSet::new(),
            requests_made: 0,
            time_without_replies: Duration::ZERO,
            time_in_user_calls: Duration::ZERO,
            is_down: false,
            schema_check: None,
            unexplained_stop: None,
            slowest_start: None,
            began: Instant::now(),
        }
    }

    pub fn is_http(&self) -> bool {
        matches!(self.options.server, Server::Url(_))
    }

    /// Returns every revision that the server is known to speak.
    pub fn spoken(&self) -> impl Iterator<Item = &'static str> {
        self.revisions.iter().chain(&self.other_revisions).copied()
    }

    /// Returns how long to wait for an ordinary reply. The first reply gets the whole timeout,
    /// because the command may have to fetch or build the server. If that reply was slow, the later
    /// ones get longer too.
    pub fn time_to_answer(&self) -> Duration {
        let timeout = self.options.timeout;
        match self.slowest_start {
            Some(start) => (timeout * 3 / 10 + start * 2).min(timeout),
            None => timeout,
        }
    }

    /// Returns how long to wait for a call, a list, a resource or a prompt. By default this is the
    /// minute that the official TypeScript client waits.
    pub fn time_to_work(&self) -> Duration {
        self.options.timeout * 3
    }

    /// Returns how long to wait for the server to exit. A server that was slow to start, as on a
    /// busy machine, is given longer.
    pub fn time_to_exit(&self) -> Duration {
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
        self.time_without_replies > timeout / 2
            || self.began.elapsed() > timeout * 9 + self.time_in_user_calls
    }

    pub fn is_over(&self) -> bool {
        self.fatal_error.is_some() || self.is_down || self.is_out_of_time()
    }

    pub fn note(&mut self, remark: String) {
        add_once(&mut self.notes, remark);
    }

    /// Skips a rule for a reason that the user should see without asking for the full report.
    pub fn skip_with_note(&mut self, rule: &str, why: &str) {
        self.record.skip(&[rule], why);
        self.note(format!("{rule} was skipped: {why}"));
    }

    /// Records that something could not be judged, so that the run cannot end in a pass.
    pub fn leave_unjudged(&mut self, why: String) {
        add_once(&mut self.unjudged, why);
    }

    /// Records that a rule applies, but that we could not put it to the test.
    pub fn cannot_judge(&mut self, rule: &str, why: &str) {
        self.record.findings[rules::index(rule)].blocked_by = Some(why.into());
        let remark = format!("{rule} could not be judged: {why}");
        if rules::find(rule).is_must() {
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
