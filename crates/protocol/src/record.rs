//! What has been learnt about each rule, and the messages that are its evidence.

use crate::rules::{self, RULES, Rule, Symptom};
use crate::wire::RuleResult;
use crate::wire::http::Head;
use crate::wire::request::MODERN;
use crate::wire::results::ShapeRule;
pub use mcp_lab::driver::Line;
use serde_json::Value;

/// How much of a message is kept. This is more than a report shows, because a secret can be hidden
/// only if the whole of it is there to be found.
pub const MAX_KEPT_BYTES: usize = 16_000;
const MAX_LINES: usize = 6;

#[derive(Clone)]
pub struct Violation {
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
    pub violation: Option<Violation>,
    /// Why it was never put to the test.
    pub skipped: String,
    /// What stopped us from testing the rule where it applied. If this is set, it is reported in
    /// place of `skipped`.
    pub(crate) blocked_by: Option<String>,
}

#[derive(Clone)]
pub struct Record {
    pub findings: Vec<Finding>,
    /// The revision that is being judged.
    pub revision: &'static str,
    /// The messages of the current probe. If a rule is broken now, they are shown with the failure.
    pub evidence: Vec<Line>,
    /// The last HTTP request that reached the server.
    pub last_delivered: Option<Line>,
    /// The first response that asked for a token, and its evidence.
    pub first_refusal: Option<(Head, Vec<Line>)>,
    /// If true, the last message is dropped from the evidence when the next one comes. Until then
    /// it can still be the evidence of a rule that it breaks itself.
    last_is_excluded: bool,
}

impl Record {
    pub fn new() -> Record {
        let untried = |rule| Finding {
            rule,
            held: Vec::new(),
            violation: None,
            skipped: String::new(),
            blocked_by: None,
        };
        Record {
            findings: RULES.iter().map(untried).collect(),
            revision: MODERN,
            evidence: Vec::new(),
            last_delivered: None,
            first_refusal: None,
            last_is_excluded: false,
        }
    }

    pub fn sent(&mut self, head: &str, text: &[u8]) {
        self.push(true, head, text);
    }

    pub fn received(&mut self, head: &str, text: &[u8]) {
        self.push(false, head, text);
    }

    /// Leaves the last message out of any later evidence.
    pub fn exclude_last_message(&mut self) {
        self.last_is_excluded = true;
    }

    /// Drops the last message from the evidence, if it was excluded.
    pub fn drop_excluded_message(&mut self) {
        if std::mem::take(&mut self.last_is_excluded) {
            self.evidence.pop();
        }
    }

    fn push(&mut self, from_client: bool, head: &str, text: &[u8]) {
        self.drop_excluded_message();
        if self.evidence.len() >= MAX_LINES {
            self.evidence.remove(1);
        }
        let text = String::from_utf8_lossy(&text[..text.len().min(MAX_KEPT_BYTES)]);
        self.evidence.push(Line::new(from_client, head, text));
    }

    pub fn applies(&self, id: &str) -> bool {
        rules::find(id).is_in(self.revision)
    }

    pub fn is_broken(&self, id: &str) -> bool {
        self.findings[rules::index(id)].violation.is_some()
    }

    pub fn has_been_tested(&self, id: &str) -> bool {
        let finding = &self.findings[rules::index(id)];
        finding.violation.is_some() || !finding.held.is_empty()
    }

    /// Whether the rule has been put to the test in the present revision, and was never broken.
    pub fn has_held(&self, id: &str) -> bool {
        let finding = &self.findings[rules::index(id)];
        finding.violation.is_none() && finding.held.contains(&self.revision)
    }

    /// Records that the rule held, or that it was broken in the way that `fault` describes. This
    /// does nothing if the current revision does not have the rule.
    pub fn judge(&mut self, id: &str, fault: Option<String>) {
        self.enter(id, fault.map(|detail| (Symptom::Message, detail)));
    }

    /// Records the result of one of the rules in `wire`.
    pub fn add(&mut self, judged: RuleResult) {
        self.judge(judged.rule, judged.fault);
    }

    /// Records several results, and returns whether all of their rules held.
    pub fn add_all(&mut self, results: Vec<RuleResult>) -> bool {
        let all_hold = results.iter().all(RuleResult::holds);
        results.into_iter().for_each(|judged| self.add(judged));
        all_hold
    }

    pub fn judge_shape(&mut self, rule: &ShapeRule, result: &Value) {
        self.add(rule.judge(result, self.revision));
    }

    /// Records that the rule was broken because a reply never came.
    pub fn fail_for_no_reply(&mut self, id: &str, symptom: Symptom, detail: &str) {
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
                let first = || Violation {
                    revisions: Vec::new(),
                    cause: finding.rule.cause(symptom, &detail),
                    detail,
                    lines: self.evidence.clone(),
                };
                &mut finding.violation.get_or_insert_with(first).revisions
            }
        };
        if !revisions.contains(&self.revision) {
            revisions.push(self.revision);
        }
    }

    pub fn require(&mut self, id: &str, holds: bool, otherwise: &str) {
        self.judge(id, (!holds).then(|| otherwise.into()));
    }

    pub fn fail(&mut self, id: &str, detail: &str) {
        self.require(id, false, detail);
    }

    /// Records that the rule was broken by a reply whose id matches no request. That is decided
    /// some time after the reply came, so the evidence is cut back to end with the reply.
    pub fn fail_for_unmatched_reply(&mut self, id: &str, unmatched_reply: &Value) {
        let whole = self.evidence.clone();
        let is_it = |line: &Line| {
            line.text
                .parse()
                .is_ok_and(|own: Value| own == *unmatched_reply)
        };
        if let Some(place) = whole.iter().rposition(is_it) {
            self.evidence.truncate(place + 1);
        }
        self.fail(
            id,
            &format!("a reply came with the id {}", unmatched_reply["id"]),
        );
        self.evidence = whole;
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
