//! `--report`: the judgement as one page that needs no other file.

use super::report::{Report, Verdict};
use anyhow::{Context, Result, ensure};
use grader::report::diagram;
use mcp_lab::notebook::escape;
use std::fs;
use std::path::Path;

const START: &str = "<!doctype html><!-- check protocol, page version 1 -->";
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

pub fn write(report: &Report, path: &Path) -> Result<()> {
    let name = path.display();
    let old = if path.is_file() {
        fs::read(path)?
    } else {
        Vec::new()
    };
    ensure!(
        old.is_empty() || old.starts_with(START.as_bytes()),
        "{name} is not an earlier report, and was left as it is. Give --report another name"
    );
    fs::write(path, page(report)).with_context(|| {
        format!("cannot write {name}. Give --report a file in a folder that exists")
    })
}

fn page(report: &Report) -> String {
    let target = escape(&report.target);
    let summary = report.summary();
    let mut page = format!(
        "{START}{HEAD}<title>Protocol: {summary}</title><main><h1>{summary}</h1><p><code>{target}</code><p>{}.",
        escape(&report.speaks())
    );
    for why in &report.unjudged {
        page += &format!("<p><b>Not judged:</b> {}", escape(why));
    }
    for note in &report.notes {
        page += &format!("<p>Note: {}", escape(note));
    }
    for verdict in report.with("wrong").chain(report.with("warning")) {
        page += &failure(verdict);
    }
    page += "<h2>Every rule</h2><table>";
    for group in report
        .verdicts
        .chunk_by(|a, b| a.rule.group == b.rule.group)
    {
        page += &format!("<tr><th colspan=3 scope=colgroup>{}", group[0].rule.group);
        for verdict in group {
            let Verdict { rule, section, .. } = verdict;
            let remark = match verdict.status {
                "skipped" => escape(&verdict.detail),
                "passed" => verdict.revisions.join(", "),
                _ => format!("<a href=\"#{}\">{}</a>", rule.id, escape(&verdict.detail)),
            };
            page += &format!(
                "<tr><td>{}<td>{}<br><small>{remark}</small><td><a href=\"{section}\"><nobr>{}</nobr></a>",
                mark(verdict),
                escape(rule.text),
                rule.level
            );
        }
    }
    page + "</table></main>\n"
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
        rule,
        section,
        messages,
        detail,
        ..
    } = verdict;
    let cause = verdict.cause.map_or(String::new(), cause_paragraph);
    let mut html = format!(
        "<h2 class=failure id={0}>{1}: {2}</h2><p><b>What happened:</b> {3}{cause}<p><small>{0}: <a href=\"{section}\">{4}</a></small>",
        rule.id,
        mark(verdict),
        escape(rule.text),
        escape(detail),
        verdict.level_and_revisions()
    );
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
