//! What has been learnt about each rule, and the messages that are its evidence.

use crate::rules::{self, MODERN, RULES, Rule, Symptom};
pub use mcp_lab::driver::Line;
use serde_json::Value;

/// Enough of a message to show, with room for a secret that must be found whole to be hidden.
pub const MAX_KEPT_BYTES: usize = 16_000;
const MAX_LINES: usize = 6;

#[derive(Clone)]
pub struct Breach {
    pub revisions: Vec<&'static str>,
    /// What the server did, the first time.
    pub detail: String,
    pub lines: Vec<Line>,
    /// The rule's usual cause, if the evidence points to it.
    pub cause: Option<&'static str>,
}

#[derive(Clone)]
pub struct Finding {
    pub rule: &'static Rule,
    /// The revisions in which the rule was put to the test and held.
    pub held: Vec<&'static str>,
    pub breach: Option<Breach>,
    /// Why it was never put to the test.
    pub skipped: String,
    /// What kept us from testing it where it applied. This outranks any other reason.
    pub(crate) hindrance: Option<String>,
}

#[derive(Clone)]
pub struct Record {
    pub findings: Vec<Finding>,
    /// The revision that is being judged.
    pub revision: &'static str,
    /// The messages of the present step.
    pub step: Vec<Line>,
    /// The last HTTP request that reached the server.
    pub last_delivered: Option<Line>,
    /// Whether the last message of the step is beside the point, unless it breaks a rule itself.
    last_is_aside: bool,
}

impl Record {
    pub fn new() -> Record {
        let untried = |rule| Finding {
            rule,
            held: Vec::new(),
            breach: None,
            skipped: String::new(),
            hindrance: None,
        };
        Record {
            findings: RULES.iter().map(untried).collect(),
            revision: MODERN,
            step: Vec::new(),
            last_delivered: None,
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

    pub fn applies(&self, id: &str) -> bool {
        RULES[rules::index(id)].is_in(self.revision)
    }

    pub fn is_broken(&self, id: &str) -> bool {
        self.findings[rules::index(id)].breach.is_some()
    }

    /// Whether the rule has been put to the test in the present revision, and was never broken.
    pub fn has_held(&self, id: &str) -> bool {
        let finding = &self.findings[rules::index(id)];
        finding.breach.is_none() && finding.held.contains(&self.revision)
    }

    /// A rule that the present revision lacks is left as it is.
    pub fn judge(&mut self, id: &str, fault: Option<String>) {
        self.enter(id, fault.map(|detail| (Symptom::Message, detail)));
    }

    /// The rule is broken because a reply never came.
    pub fn lost(&mut self, id: &str, symptom: Symptom, detail: &str) {
        self.enter(id, Some((symptom, detail.into())));
    }

    fn enter(&mut self, id: &str, fault: Option<(Symptom, String)>) {
        let finding = &mut self.findings[rules::index(id)];
        if !finding.rule.is_in(self.revision) {
            return;
        }
        let revisions = match fault {
            None => &mut finding.held,
            Some((symptom, mut detail)) => {
                shorten(&mut detail);
                let first = || Breach {
                    revisions: Vec::new(),
                    cause: finding.rule.cause(symptom, &detail),
                    detail,
                    lines: self.step.clone(),
                };
                &mut finding.breach.get_or_insert_with(first).revisions
            }
        };
        if !revisions.contains(&self.revision) {
            revisions.push(self.revision);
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
            self.findings[rules::index(id)].skipped = why.into();
        }
    }
}

pub fn shorten(text: &mut String) {
    text.truncate(text.floor_char_boundary(MAX_KEPT_BYTES));
    text.shrink_to_fit();
}
