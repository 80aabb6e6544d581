//! Turns a judgement into text for people, or JSON for programs. All of the server's text passes
//! through `Secrets` first.

use super::expect::{Expectation, Outcome};
use super::secrets::Secrets;
use crate::terminal;
use anyhow::Result;
use colored::Colorize;
use grader::report::WireMessage;
use grader::{CheckResult, Status};
use protocol::wire::request::MODERN;
use protocol::{CallRecord, Finding, Judgement, Line};
use serde_json::{Value, json};

const MAX_MESSAGE_CHARS: usize = 4_000;
const EXPECTED_CALLS: &str = "Expected calls";

/// What became of one rule, or of one call of `--expect`.
pub struct Verdict {
    pub id: String,
    pub text: String,
    pub group: &'static str,
    pub level: &'static str,
    /// `passed`, `wrong`, `warning` or `skipped`.
    pub status: &'static str,
    pub effect: Effect,
    pub detail: String,
    /// The revisions in which the rule was broken, or else those in which it held.
    pub revisions: Vec<&'static str>,
    /// The address of the rule's source. An expected call has none.
    pub section: Option<String>,
    pub messages: Vec<WireMessage>,
    /// The rule's usual cause, if it was broken and the evidence points to that.
    pub cause: Option<&'static str>,
}

/// What a verdict means for the exit status. `gate` decides it.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    None,
    Fails,
    /// The rule is broken, and the baseline lists it.
    Accepted,
    /// The baseline lists the rule, and the fault has been mended. This fails the run.
    Stale,
    /// The baseline lists the rule, and this run could not tell whether the fault is still there.
    Untested,
}

pub struct Report {
    pub target: String,
    pub server: String,
    pub revisions: Vec<&'static str>,
    /// The revision that the user chose with `--revision`.
    pub only_revision: Option<&'static str>,
    pub verdicts: Vec<Verdict>,
    pub notes: Vec<String>,
    /// What could not be judged, and why.
    pub unjudged: Vec<String>,
}

impl Verdict {
    fn of_rule(finding: Finding, secrets: &Secrets) -> Verdict {
        let Finding {
            rule,
            held,
            violation,
            skipped,
            ..
        } = finding;
        let cause = violation.as_ref().and_then(|violation| violation.cause);
        let (status, detail, revisions, lines) = match violation {
            Some(violation) => (
                if rule.is_must() { "wrong" } else { "warning" },
                violation.detail,
                violation.revisions,
                violation.lines,
            ),
            None if held.is_empty() => ("skipped", skipped, held, Vec::new()),
            None => ("passed", String::new(), held, Vec::new()),
        };
        Verdict {
            id: rule.id.into(),
            text: rule.text.into(),
            group: rule.group,
            level: rule.level,
            status,
            effect: Effect::None,
            detail: secrets.hide(&detail),
            section: Some(rule.specification_url(revisions.first().copied().unwrap_or(MODERN))),
            revisions,
            messages: shown_messages(lines, secrets),
            cause,
        }
    }

    /// `records` has the call once for each revision in which it was made. The worst of them counts.
    fn of_call(
        number: usize,
        expected: &Expectation,
        records: &[&CallRecord],
        secrets: &Secrets,
    ) -> Verdict {
        let outcomes = records.iter().map(|record| match expected.compare(record) {
            Outcome::Unmet(how) => ("wrong", how, record),
            Outcome::NoReply => ("skipped", "the call got no final reply".into(), record),
            Outcome::Met => ("passed", String::new(), record),
        });
        let mut outcomes: Vec<(&str, String, &&CallRecord)> = outcomes.collect();
        let mut statuses = ["wrong", "skipped", "passed"].into_iter();
        let worst = statuses.find(|status| outcomes.iter().any(|(own, ..)| own == status));
        outcomes.retain(|(own, ..)| Some(*own) == worst);
        let (detail, lines) = match outcomes.first() {
            Some((_, detail, record)) => (detail.as_str(), record.lines.clone()),
            None => ("the call was not made", Vec::new()),
        };
        Verdict {
            id: format!("expect-{number}"),
            text: secrets.hide(&expected.name),
            group: EXPECTED_CALLS,
            level: "EXPECTED",
            status: worst.unwrap_or("skipped"),
            effect: Effect::None,
            detail: secrets.hide(detail),
            revisions: outcomes
                .iter()
                .map(|(.., record)| record.revision)
                .collect(),
            section: None,
            messages: shown_messages(lines, secrets),
            cause: None,
        }
    }

    pub fn is_rule(&self) -> bool {
        self.group != EXPECTED_CALLS
    }

    pub fn is_broken(&self) -> bool {
        matches!(self.status, "wrong" | "warning")
    }

    /// Says whether the rule is a MUST or a SHOULD, and in which revisions it was broken.
    pub fn level_and_revisions(&self) -> String {
        format!("{}, seen in {}", self.level, self.revisions.join(", "))
    }

    /// The labelled lines that follow a failure's messages.
    pub fn remarks(&self) -> Vec<(&'static str, String)> {
        let is_accepted = self.effect == Effect::Accepted;
        let remarks = [
            ("cause: ", self.cause.map(String::from)),
            ("level: ", Some(self.level_and_revisions())),
            ("see:   ", self.section.clone()),
            (
                "known: ",
                is_accepted.then(|| "the baseline accepts this".into()),
            ),
        ];
        let given = remarks
            .into_iter()
            .filter_map(|(label, text)| Some((label, text?)));
        given.collect()
    }

    fn json(&self) -> Result<Value> {
        let mut check = serde_json::to_value(CheckResult {
            name: self.text.clone(),
            exercise: self.group.into(),
            holdout: false,
            status: Status::Passed,
            rule: Some(self.id.clone()),
            message: self.detail.clone(),
            place: None,
            example: None,
            printed: String::new(),
            messages: self.messages.clone(),
        })?;
        check["status"] = self.status.into();
        check["level"] = self.level.into();
        check["section"] = self.section.clone().into();
        check["revisions"] = self.revisions.clone().into();
        check["cause"] = self.cause.into();
        check["baseline"] = match self.effect {
            Effect::None | Effect::Fails => Value::Null,
            Effect::Accepted => "accepted".into(),
            Effect::Stale => "stale".into(),
            Effect::Untested => "untested".into(),
        };
        Ok(check)
    }
}

fn shown_messages(lines: Vec<Line>, secrets: &Secrets) -> Vec<WireMessage> {
    let message = |mut line: Line| {
        line.head = secrets.hide(&line.head);
        line.text = secrets
            .without(&line.text)
            .chars()
            .take(MAX_MESSAGE_CHARS)
            .collect();
        line.into()
    };
    lines.into_iter().map(message).collect()
}

impl Report {
    /// The calls of `expectations` must have been the first of the run's calls.
    pub fn new(
        judgement: Judgement,
        expectations: &[Expectation],
        target: &str,
        only_revision: Option<&'static str>,
        secrets: &Secrets,
    ) -> Report {
        let hide_all = |texts: &[String]| -> Vec<String> {
            texts.iter().map(|text| secrets.hide(text)).collect()
        };
        let mut unjudged = hide_all(&judgement.unjudged);
        let findings = judgement.findings.into_iter();
        let mut verdicts: Vec<Verdict> = findings
            .map(|finding| Verdict::of_rule(finding, secrets))
            .collect();
        for (index, expected) in expectations.iter().enumerate() {
            let records: Vec<&CallRecord> = judgement
                .calls
                .iter()
                .filter(|record| record.call == index)
                .collect();
            let verdict = Verdict::of_call(index + 1, expected, &records, secrets);
            if verdict.status == "skipped" {
                unjudged.push(format!(
                    "{} ({}) could not be judged: {}",
                    verdict.id, verdict.text, verdict.detail
                ));
            }
            verdicts.push(verdict);
        }
        Report {
            target: secrets.hide(target),
            server: secrets.hide(judgement.server_name.trim()),
            revisions: judgement.revisions,
            only_revision,
            verdicts,
            notes: hide_all(&judgement.notes),
            unjudged,
        }
    }

    pub fn having(&self, effect: Effect) -> impl Iterator<Item = &Verdict> {
        self.verdicts
            .iter()
            .filter(move |verdict| verdict.effect == effect)
    }

    /// Whether the exit status is 1.
    pub fn fails(&self) -> bool {
        self.having(Effect::Fails)
            .chain(self.having(Effect::Stale))
            .count()
            > 0
    }

    /// Whether the exit status is 2.
    pub fn has_no_verdict(&self) -> bool {
        !self.fails() && !self.unjudged.is_empty()
    }

    pub fn ended_early(&self) -> bool {
        self.revisions.is_empty()
            || self
                .with("skipped")
                .any(|verdict| verdict.detail == protocol::CUT_SHORT)
    }

    pub fn with(&self, status: &str) -> impl Iterator<Item = &Verdict> {
        self.verdicts
            .iter()
            .filter(move |verdict| verdict.status == status)
    }

    pub fn count(&self, status: &str) -> usize {
        self.with(status).count()
    }

    pub fn speaks(&self) -> String {
        let name = if self.server.is_empty() {
            "The server"
        } else {
            &self.server
        };
        match self.revisions.join(", ") {
            revisions if revisions.is_empty() => format!("{name} opened in no revision"),
            revision if self.only_revision.is_some() => {
                format!("{name} was judged in {revision} only")
            }
            revisions => format!("{name} speaks {revisions}"),
        }
    }

    pub fn summary(&self) -> String {
        let [passed, wrong, warnings, skipped] =
            ["passed", "wrong", "warning", "skipped"].map(|status| self.count(status));
        let plural = if warnings == 1 { "" } else { "s" };
        let mut counts = format!(
            "{passed} passed, {wrong} failed, {warnings} warning{plural}, {skipped} skipped"
        );
        let [accepted, stale] =
            [Effect::Accepted, Effect::Stale].map(|effect| self.having(effect).count());
        if accepted + stale > 0 {
            counts += &format!(". Baseline: {accepted} accepted, {stale} stale");
        }
        match self.has_no_verdict() {
            true => format!("No verdict: {counts}"),
            false => counts,
        }
    }

    fn skipped_line(&self) -> Option<String> {
        let rules = match self.count("skipped") {
            0 => return None,
            1 => "1 rule".into(),
            count => format!("{count} rules"),
        };
        let needs_call = |verdict: &Verdict| verdict.detail == protocol::NEEDS_CALL;
        let hint = match self.with("skipped").filter(|own| needs_call(own)).count() {
            0 => String::new(),
            count => format!(", {count} of them because no --call was given"),
        };
        Some(format!(
            "  - skipped {rules}{hint}. --report and --json give each reason"
        ))
    }

    /// Returns the report for a terminal. The failures come last, so that they are on the screen
    /// when the command ends.
    pub fn text(&self) -> String {
        let mut lines = vec![
            format!("\n{}", format!("Protocol: {}", self.target).bold()),
            format!("  {}", self.speaks()),
        ];
        for group in self.verdicts.chunk_by(|a, b| a.group == b.group) {
            let count = |status| group.iter().filter(|own| own.status == status).count();
            let name = group[0].group;
            match (count("passed"), count("wrong")) {
                (0, 0) => {}
                (passed, 0) => lines.push(format!("  {} {name}: {passed} passed", "✓".green())),
                (passed, failed) => {
                    let counts = format!("{passed} passed, {failed} failed");
                    lines.push(format!("  {} {name}: {counts}", "✗".red()));
                }
            }
        }
        lines.extend(self.skipped_line().map(|line| line.dimmed().to_string()));
        for verdict in self.with("warning").chain(self.with("wrong")) {
            let Verdict {
                id, text, detail, ..
            } = verdict;
            let mark = if verdict.status == "wrong" {
                "✗".red()
            } else {
                "! warning:".yellow()
            };
            lines.push(format!("\n  {mark} {id} ({text}): {detail}"));
            lines.extend(verdict.messages.iter().map(terminal::message_line));
            for (label, text) in verdict.remarks() {
                lines.push(format!("      {} {text}", label.dimmed()));
            }
        }
        // If nothing failed, the unjudged items are printed later, as the command's error.
        let unjudged = self.unjudged.iter().filter(|_| self.fails());
        lines.extend(
            self.notes
                .iter()
                .chain(unjudged)
                .map(|note| format!("  note: {note}")),
        );
        format!("{}\n\n  {}\n", lines.join("\n"), self.summary())
    }

    /// A warning and a skip count in neither `passed` nor `total`, so the two agree when no MUST is broken.
    pub fn json(&self) -> Result<String> {
        let passed = self.count("passed");
        let total = passed + self.count("wrong");
        let checks = self
            .verdicts
            .iter()
            .map(Verdict::json)
            .collect::<Result<Vec<_>>>()?;
        let exit_status = if self.has_no_verdict() {
            2
        } else {
            u8::from(self.fails())
        };
        let notes: Vec<&String> = self.notes.iter().chain(&self.unjudged).collect();
        let lesson = json!({
            "lesson": "protocol", "title": "Protocol", "file": self.target, "passed": passed, "total": total,
            "checks": checks, "errors": [], "notes": notes,
            "server": self.server, "revisions": self.revisions, "warnings": self.count("warning"), "skipped": self.count("skipped"),
            "unjudged": self.unjudged, "exit_status": exit_status,
        });
        Ok(format!(
            "{:#}\n",
            json!({"version": 1, "passed": passed, "total": total, "lessons": [lesson]})
        ))
    }
}
