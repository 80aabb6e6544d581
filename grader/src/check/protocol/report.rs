//! Turns a judgement into text for people, or JSON for programs. All of the server's text passes
//! through `Secrets` first.

use crate::terminal;
use anyhow::Result;
use colored::Colorize;
use grader::report::WireMessage;
use grader::text::one_line;
use grader::{CheckResult, Status};
use protocol::{Finding, Judgement, Rule};
use serde_json::{Value, json};

const MAX_DETAIL_CHARS: usize = 400;
const MAX_MESSAGE_CHARS: usize = 4_000;

/// The values of the user's headers, which a server may quote back.
pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn of(headers: &[(String, String)]) -> Secrets {
        let mut forms = Vec::new();
        for (_, value) in headers {
            // A token may be quoted without its scheme, and a cookie without its name.
            let parts = value
                .split([' ', ';', ',', '='])
                .filter(|part| part.len() >= 8);
            let token = value.split_once(' ').map(|(_, token)| token);
            for secret in [value.as_str()].into_iter().chain(token).chain(parts) {
                let escaped = json!(secret).to_string();
                let escaped = &escaped[1..escaped.len() - 1];
                forms.extend([secret.into(), escaped.into(), escaped.replace('/', "\\/")]);
            }
        }
        forms.retain(|form: &String| !form.is_empty());
        forms.sort_by_key(|form| std::cmp::Reverse(form.len()));
        Secrets(forms)
    }

    fn without(&self, text: &str) -> String {
        self.0
            .iter()
            .fold(text.into(), |text, secret| text.replace(secret, "•••"))
    }

    /// Hides the secrets, and then shortens the text to one line. In the other order, part of a
    /// secret could be left.
    pub fn hide(&self, text: &str) -> String {
        one_line(&self.without(text), MAX_DETAIL_CHARS)
    }
}

pub struct Verdict {
    pub rule: &'static Rule,
    /// `passed`, `wrong`, `warning` or `skipped`.
    pub status: &'static str,
    pub detail: String,
    /// The revisions in which the rule was broken, or else those in which it held.
    pub revisions: Vec<&'static str>,
    pub section: String,
    pub messages: Vec<WireMessage>,
    /// The rule's usual cause, if it was broken and the evidence points to that.
    pub cause: Option<&'static str>,
}

pub struct Report {
    pub target: String,
    pub server: String,
    pub revisions: Vec<&'static str>,
    pub verdicts: Vec<Verdict>,
    pub notes: Vec<String>,
    /// What could not be judged, and why.
    pub unjudged: Vec<String>,
}

impl Verdict {
    fn new(finding: Finding, secrets: &Secrets) -> Verdict {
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
        let message = |mut line: protocol::Line| {
            line.head = secrets.hide(&line.head);
            line.text = secrets
                .without(&line.text)
                .chars()
                .take(MAX_MESSAGE_CHARS)
                .collect();
            line.into()
        };
        Verdict {
            rule,
            status,
            detail: secrets.hide(&detail),
            section: rule.specification_url(revisions.first().copied().unwrap_or("")),
            revisions,
            messages: lines.into_iter().map(message).collect(),
            cause,
        }
    }

    /// Says whether the rule is a MUST or a SHOULD, and in which revisions it was broken.
    pub fn level_and_revisions(&self) -> String {
        format!("{}, seen in {}", self.rule.level, self.revisions.join(", "))
    }

    fn json(&self) -> Result<Value> {
        let mut check = serde_json::to_value(CheckResult {
            name: self.rule.text.into(),
            exercise: self.rule.group.into(),
            holdout: false,
            status: Status::Passed,
            rule: Some(self.rule.id.into()),
            message: self.detail.clone(),
            place: None,
            example: None,
            printed: String::new(),
            messages: self.messages.clone(),
        })?;
        check["status"] = self.status.into();
        check["level"] = self.rule.level.into();
        check["section"] = self.section.as_str().into();
        check["revisions"] = self.revisions.clone().into();
        check["cause"] = self.cause.into();
        Ok(check)
    }
}

impl Report {
    pub fn new(judgement: Judgement, target: &str, secrets: &Secrets) -> Report {
        let verdicts = judgement.findings.into_iter();
        Report {
            target: secrets.hide(target),
            server: secrets.hide(judgement.server_name.trim()),
            revisions: judgement.revisions,
            verdicts: verdicts
                .map(|finding| Verdict::new(finding, secrets))
                .collect(),
            notes: judgement
                .notes
                .iter()
                .map(|note| secrets.hide(note))
                .collect(),
            unjudged: judgement
                .unjudged
                .iter()
                .map(|why| secrets.hide(why))
                .collect(),
        }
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
            revisions => format!("{name} speaks {revisions}"),
        }
    }

    pub fn summary(&self) -> String {
        let [passed, wrong, warnings, skipped] =
            ["passed", "wrong", "warning", "skipped"].map(|status| self.count(status));
        let plural = if warnings == 1 { "" } else { "s" };
        let counts = format!(
            "{passed} passed, {wrong} failed, {warnings} warning{plural}, {skipped} skipped"
        );
        match wrong == 0 && !self.unjudged.is_empty() {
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
        for group in self.verdicts.chunk_by(|a, b| a.rule.group == b.rule.group) {
            let count = |status| group.iter().filter(|own| own.status == status).count();
            let name = group[0].rule.group;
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
            let Verdict { rule, detail, .. } = verdict;
            let mark = if rule.is_must() {
                "✗".red()
            } else {
                "! warning:".yellow()
            };
            lines.push(format!("\n  {mark} {} ({}): {detail}", rule.id, rule.text));
            lines.extend(verdict.messages.iter().map(terminal::message_line));
            let level_and_revisions = verdict.level_and_revisions();
            let cause = verdict.cause.map(|cause| ("cause: ", cause));
            let rest = [
                ("level: ", level_and_revisions.as_str()),
                ("see:   ", &verdict.section),
            ];
            for (label, text) in cause.into_iter().chain(rest) {
                lines.push(format!("      {} {text}", label.dimmed()));
            }
        }
        // If no rule failed, the unjudged items are printed later, as the command's error.
        let unjudged = self.unjudged.iter().filter(|_| self.count("wrong") > 0);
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
        let notes: Vec<&String> = self.notes.iter().chain(&self.unjudged).collect();
        let lesson = json!({
            "lesson": "protocol", "title": "Protocol", "file": self.target, "passed": passed, "total": total,
            "checks": checks, "errors": [], "notes": notes,
            "server": self.server, "revisions": self.revisions, "warnings": self.count("warning"), "skipped": self.count("skipped"),
            "unjudged": self.unjudged,
        });
        Ok(format!(
            "{:#}\n",
            json!({"version": 1, "passed": passed, "total": total, "lessons": [lesson]})
        ))
    }
}
