//! `--junit`: the report as JUnit XML, for a CI service to show.
//!
//! The file has a failure if and only if the exit status is 1. With status 2 it has an error, and
//! with status 0 it has neither.

use super::output::Format;
use super::report::{Effect, Report, Verdict};
use mcp_lab::notebook::escape;
use std::time::Duration;

pub const FORMAT: Format = Format {
    option: "--junit",
    start: "<?xml version=\"1.0\" encoding=\"UTF-8\"?><!-- check protocol, JUnit version 1 -->",
};

struct TestCase {
    group: &'static str,
    name: String,
    /// `failure`, `error` or `skipped`, or nothing for a test that passed.
    element: Option<&'static str>,
    message: String,
    /// What follows the message in the element's text.
    evidence: String,
}

pub fn of_report(report: &Report, time: Duration) -> String {
    let cases = report.verdicts.iter().map(test_case);
    let no_verdict = (!report.unjudged.is_empty()).then(|| no_verdict(report.unjudged.join("\n")));
    let cases: Vec<TestCase> = cases.chain(no_verdict).collect();
    document(&format!("Protocol: {}", report.target), &cases, time)
}

/// The report of a run that judged nothing. Without it, a CI service could show an earlier run's.
pub fn of_error(why: String, time: Duration) -> String {
    document("Protocol", &[no_verdict(why)], time)
}

fn no_verdict(why: String) -> TestCase {
    TestCase {
        group: "Verdict",
        name: "the server can be judged".into(),
        element: Some("error"),
        message: why,
        evidence: String::new(),
    }
}

fn test_case(verdict: &Verdict) -> TestCase {
    let detail = &verdict.detail;
    let (element, message) = match (verdict.effect, verdict.status) {
        (Effect::Fails, _) => (Some("failure"), detail.clone()),
        (Effect::Stale, _) => (
            Some("failure"),
            "The baseline lists this rule, and the server now keeps it. Take the entry out.".into(),
        ),
        (Effect::Accepted, _) => (
            Some("skipped"),
            format!("Accepted by the baseline: {detail}"),
        ),
        (_, "passed") => (None, String::new()),
        (_, "skipped") => (Some("skipped"), detail.clone()),
        _ => (Some("skipped"), format!("Warning: {detail}")),
    };
    let mut evidence = String::new();
    if verdict.is_broken() {
        for message in &verdict.messages {
            let line = format!("{} {}", message.head, message.text);
            evidence += &format!("\n{}: {}", message.from, line.trim().replace('\n', "\\n"));
        }
        for (label, text) in verdict.remarks() {
            evidence += &format!("\n{label} {text}");
        }
    }
    TestCase {
        group: verdict.group,
        name: format!("{}: {}", verdict.id, verdict.text),
        element,
        message,
        evidence,
    }
}

fn document(title: &str, cases: &[TestCase], time: Duration) -> String {
    let count = |element| {
        cases
            .iter()
            .filter(|case| case.element == Some(element))
            .count()
    };
    let totals = format!(
        r#"name="{}" tests="{}" failures="{}" errors="{}" time="{:.3}""#,
        as_xml(title),
        cases.len(),
        count("failure"),
        count("error"),
        time.as_secs_f64()
    );
    // Jenkins's schema allows `skipped` only on the inner element.
    let mut xml = format!(
        "\n<testsuites {totals}>\n  <testsuite {totals} skipped=\"{}\">\n",
        count("skipped")
    );
    for case in cases {
        xml += &format!(
            r#"    <testcase classname="protocol.{}" name="{}" time="0">"#,
            as_xml(case.group),
            as_xml(&case.name)
        );
        if let Some(element) = case.element {
            // GitLab shows only the element's text, so that repeats the message.
            let message = as_xml(&case.message);
            let evidence = as_xml(&case.evidence);
            xml += &format!(r#"<{element} message="{message}">{message}{evidence}</{element}>"#);
        }
        xml += "</testcase>\n";
    }
    xml + "  </testsuite>\n</testsuites>\n"
}

/// XML has no way to hold most control characters, or U+FFFE and U+FFFF, so they are spelt out.
fn as_xml(text: &str) -> String {
    let mut lawful = String::new();
    for character in text.chars() {
        match character {
            '\n' => lawful.push(character),
            '\u{fffe}' | '\u{ffff}' => lawful.extend(character.escape_default()),
            _ if character.is_control() => lawful.extend(character.escape_default()),
            _ => lawful.push(character),
        }
    }
    escape(&lawful)
}
