//! What has been learnt about each rule, and the messages that are its evidence.

use crate::rules::{MODERN, RULES, Rule};
pub use mcp_lab::driver::Line;
use serde_json::Value;

/// Enough of a message to show, with room for a secret that must be found whole to be hidden.
const MAX_KEPT_BYTES: usize = 16_000;
const MAX_LINES: usize = 6;

#[derive(Clone)]
pub struct Breach {
    pub revisions: Vec<&'static str>,
    /// What the server did, the first time.
    pub detail: String,
    pub lines: Vec<Line>,
}

#[derive(Clone)]
pub struct Finding {
    pub rule: &'static Rule,
    /// The revisions in which the rule was put to the test and held.
    pub held: Vec<&'static str>,
    pub breach: Option<Breach>,
    /// Why it was never put to the test.
    pub skipped: String,
}

#[derive(Clone)]
pub struct Record {
    pub findings: Vec<Finding>,
    /// The revision that is being judged.
    pub revision: &'static str,
    /// The messages of the present step.
    pub step: Vec<Line>,
    /// Whether the last of them is beside the point, unless it breaks a rule itself.
    last_is_aside: bool,
}

impl Record {
    pub fn new() -> Record {
        let untried = |rule| Finding {
            rule,
            held: Vec::new(),
            breach: None,
            skipped: String::new(),
        };
        Record {
            findings: RULES.iter().map(untried).collect(),
            revision: MODERN,
            step: Vec::new(),
            last_is_aside: false,
        }
    }

    pub fn sent(&mut self, head: &str, text: &[u8]) {
        self.push(true, head, text);
    }

    pub fn heard(&mut self, head: &str, text: &[u8]) {
        self.push(false, head, text);
    }

    /// Leaves the last message out of any later evidence.
    pub fn set_aside(&mut self) {
        self.last_is_aside = true;
    }

    /// Drops a message that was set aside.
    pub fn tidy(&mut self) {
        if std::mem::take(&mut self.last_is_aside) {
            self.step.pop();
        }
    }

    fn push(&mut self, from_client: bool, head: &str, text: &[u8]) {
        self.tidy();
        if self.step.len() >= MAX_LINES {
            self.step.remove(1);
        }
        let text = String::from_utf8_lossy(&text[..text.len().min(MAX_KEPT_BYTES)]).into();
        self.step.push(Line {
            from_client,
            head: head.into(),
            text,
        });
    }

    fn finding(&mut self, id: &str) -> &mut Finding {
        let found = self
            .findings
            .iter_mut()
            .find(|finding| finding.rule.id == id);
        found.unwrap_or_else(|| panic!("rules.md has no rule `{id}`"))
    }

    pub fn applies(&mut self, id: &str) -> bool {
        let revision = self.revision;
        self.finding(id).rule.is_in(revision)
    }

    pub fn is_broken(&mut self, id: &str) -> bool {
        self.finding(id).breach.is_some()
    }

    /// A rule that the present revision lacks is left as it is.
    pub fn judge(&mut self, id: &str, fault: Option<String>) {
        if !self.applies(id) {
            return;
        }
        let revision = self.revision;
        let lines = if fault.is_some() {
            self.step.clone()
        } else {
            Vec::new()
        };
        let finding = self.finding(id);
        let revisions = match fault {
            None => &mut finding.held,
            Some(mut detail) => {
                detail.truncate(detail.floor_char_boundary(MAX_KEPT_BYTES));
                let first = Breach {
                    revisions: Vec::new(),
                    detail,
                    lines,
                };
                &mut finding.breach.get_or_insert(first).revisions
            }
        };
        if !revisions.contains(&revision) {
            revisions.push(revision);
        }
    }

    pub fn require(&mut self, id: &str, holds: bool, otherwise: &str) {
        self.judge(id, (!holds).then(|| otherwise.into()));
    }

    pub fn broke(&mut self, id: &str, detail: &str) {
        self.require(id, false, detail);
    }

    /// A reply that fits no request is judged later, so its evidence is cut back to end with it.
    pub fn broke_by_stray(&mut self, id: &str, stray: &Value) {
        let whole = self.step.clone();
        let is_it = |line: &Line| line.text.parse().is_ok_and(|own: Value| own == *stray);
        if let Some(place) = whole.iter().rposition(is_it) {
            self.step.truncate(place + 1);
        }
        self.broke(id, &format!("a reply came with the id {}", stray["id"]));
        self.step = whole;
    }

    pub fn skip(&mut self, ids: &[&str], why: &str) {
        for id in ids {
            self.finding(id).skipped = why.into();
        }
    }
}
