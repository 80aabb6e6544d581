//! `--report`: the judgement as one page that needs no other file.

use super::output::Format;
use super::report::{Effect, Report, Verdict};
use grader::report::diagram;
use mcp_lab::notebook::escape;

pub const FORMAT: Format = Format {
    option: "--report",
    start: "<!doctype html><!-- check protocol, page version 1 -->",
};
const HEAD: &str = r#"<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; background: Canvas }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 56em; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }
.failure { margin: 1.6em 0 .2em; font-size: 1.17em } p { margin: .4em 0 }
pre { white-space: pre-wrap; padding: .5em; margin: .3em 0; background: #8882 }
table { border-collapse: collapse; width: 100% }
td, th { text-align: left; vertical-align: top; padding: .25em .6em; border-bottom: 1px solid #8884 }
td:first-child { white-space: nowrap } th { padding-top: 1.2em } summary { line-height: 24px }
.passed { color: light-dark(#1a7f37, #56d364) } .wrong { color: light-dark(#cf222e, #ff7b72) }
.warning { color: light-dark(#9a6700, #e3b341) } .skipped { opacity: .7 }
</style>"#;

pub fn of_report(report: &Report) -> String {
    let target = escape(&report.target);
    let summary = report.summary();
    let mut page = format!(
        "{HEAD}<title>Protocol: {summary}</title><main><h1>{summary}</h1><p><code>{target}</code><p>{}.",
        escape(&report.speaks())
    );
    for why in &report.unjudged {
        page += &format!("<p><b>Not judged:</b> {}", escape(why));
    }
    for verdict in report.having(Effect::Stale) {
        page += &format!(
            "<p><b>Stale:</b> the baseline lists <code>{}</code>, and the server now keeps it. Take the entry out.",
            verdict.id
        );
    }
    for note in &report.notes {
        page += &format!("<p>Note: {}", escape(note));
    }
    for verdict in report.with("wrong").chain(report.with("warning")) {
        page += &failure(verdict);
    }
    page += "<h2>Every rule</h2><table>";
    for group in report.verdicts.chunk_by(|a, b| a.group == b.group) {
        page += &format!("<tr><th colspan=3 scope=colgroup>{}", group[0].group);
        for verdict in group {
            let remark = match verdict.status {
                "skipped" => escape(&verdict.detail),
                "passed" => verdict.revisions.join(", "),
                _ => format!(
                    "<a href=\"#{}\">{}</a>",
                    verdict.id,
                    escape(&verdict.detail)
                ),
            };
            page += &format!(
                "<tr><td>{}<td>{}<br><small>{remark}</small><td><nobr>{}</nobr>",
                mark(verdict),
                escape(&verdict.text),
                linked(verdict, verdict.level)
            );
        }
    }
    page + "</table></main>\n"
}

/// Links the text to the rule's source, if it has one.
fn linked(verdict: &Verdict, text: &str) -> String {
    match &verdict.section {
        Some(section) => format!("<a href=\"{section}\">{text}</a>"),
        None => text.into(),
    }
}

fn mark(Verdict { status, .. }: &Verdict) -> String {
    let words = match *status {
        "passed" => "✓ passed",
        "wrong" => "✗ failed",
        "warning" => "! warning",
        _ => "– skipped",
    };
    format!("<span class={status}>{words}</span>")
}

fn cause_paragraph(cause: &str) -> String {
    let mut html = String::from("<p><b>The usual cause:</b> ");
    // Every second piece is between backticks.
    for (index, piece) in escape(cause).split('`').enumerate() {
        match index % 2 {
            0 => html += piece,
            _ => html += &format!("<code>{piece}</code>"),
        }
    }
    html
}

fn failure(verdict: &Verdict) -> String {
    let Verdict {
        id,
        messages,
        detail,
        ..
    } = verdict;
    let cause = verdict.cause.map_or(String::new(), cause_paragraph);
    let mut html = format!(
        "<h2 class=failure id={0}>{1}: {2}</h2><p><b>What happened:</b> {3}{cause}<p><small>{0}: {4}</small>",
        id,
        mark(verdict),
        escape(&verdict.text),
        escape(detail),
        linked(verdict, &verdict.level_and_revisions())
    );
    if verdict.effect == Effect::Accepted {
        html += "<p>The baseline accepts this.";
    }
    if !messages.is_empty() {
        html += &diagram(messages, detail).html();
        html += "<details><summary>The messages in full</summary>";
        for message in messages {
            html += &format!(
                "<pre><b>{}</b> {} {}</pre>",
                message.from,
                escape(&message.head),
                escape(&message.text)
            );
        }
        html += "</details>";
    }
    html
}
