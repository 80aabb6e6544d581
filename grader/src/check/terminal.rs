//! A report as a terminal shows it.

use anyhow::Result;
use colored::Colorize;
use grader::course::Lesson;
use grader::examples::Finding;
use grader::report::WireMessage;
use grader::text::one_line;
use grader::{CheckResult, LessonReport, Status};
use std::fmt;
use std::io::{ErrorKind, Write};

/// Prints a message, with its commands as this user types them.
pub fn print(text: &str) -> Result<()> {
    print_verbatim(&grader::standalone::as_typed(text))
}

/// Unlike `print!`, this doesn't panic when the output goes to `head`.
pub fn print_verbatim(text: &str) -> Result<()> {
    let mut stdout = std::io::stdout();
    match stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
    {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// The name of this program, which begins each of its errors.
pub fn own_name() -> &'static str {
    grader::standalone::installation().map_or("check", |_| grader::standalone::COMMAND)
}

/// A report's lines, in the parts that a small screen treats differently.
pub struct Listing {
    pub heading: String,
    /// The checks before the first failure.
    pub passes: Vec<String>,
    /// From the first failure on.
    pub rest: Vec<String>,
    pub count: String,
}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "\n{}", self.heading)?;
        let mut lines = self.passes.iter().chain(&self.rest).chain([&self.count]);
        lines.try_for_each(|line| writeln!(f, "{line}"))
    }
}

pub fn report(lesson: &Lesson, report: &LessonReport, show_output: bool) -> Listing {
    let heading = format!("{}: {}", report.title, one_line(&report.file, 300));
    let mut passes = Vec::new();
    let mut lines = Vec::new();
    let mut errors: Vec<_> = report.errors.iter().collect();
    for check in &report.checks {
        if check.status == Status::Passed && lines.is_empty() {
            passes.extend(check_lines(check, lesson.show_cases, show_output));
        } else if lesson.staged && !lines.is_empty() {
            continue;
        } else if check.status != Status::DoesNotCompile {
            lines.extend(check_lines(check, lesson.show_cases, show_output));
        } else if let Some(index) = errors
            .iter()
            .position(|e| e.exercises.contains(&check.exercise))
        {
            let error = errors.remove(index);
            let subject = match error.exercises.len() == lesson.exercises.len() {
                _ if lesson.package().is_some() => "the program has an error".into(),
                true => "the file has an error".into(),
                false => format!("{} cannot run", error.exercises.join(" and ")),
            };
            lines.push(format!("  {} {subject}: {}", "✗".red(), error.message));
            lines.extend(
                error
                    .compiler
                    .lines()
                    .map(|line| format!("      {line}").trim_end().into()),
            );
        }
    }
    if let Some(unmet) = report
        .first_failure()
        .filter(|unmet| lesson.staged && unmet.status != Status::DoesNotCompile)
    {
        let id = &lesson.id;
        let stage = &unmet.exercise;
        lines.push(format!(
            "  This stage has three hints: cargo run --bin check hint {id} {stage}"
        ));
    }
    let findings = report.examples.findings();
    if !findings.is_empty() {
        lines.push("  Your own examples, which are not counted as checks:".into());
        lines.extend(
            finding_lines(&findings)
                .iter()
                .map(|line| format!("  {line}")),
        );
    }
    lines.extend(report.notes.iter().map(|note| format!("  note: {note}.")));
    if !show_output && report.checks.iter().any(|check| !check.printed.is_empty()) {
        lines.push("  note: add --show-output to see what your code printed.".into());
    }
    let mut count = format!("  {}/{} passed", report.passed, report.total);
    if report.complete() {
        count += "  🎉 lesson complete!";
    }
    Listing {
        heading: heading.bold().to_string(),
        passes,
        rest: lines,
        count,
    }
}

fn check_lines(check: &CheckResult, show_cases: bool, show_output: bool) -> Vec<String> {
    let CheckResult { name, message, .. } = check;
    let mut lines = vec![match check.status {
        Status::Passed => format!("  {} {name}", "✓".green()),
        Status::NotWritten => format!("  {}", format!("… {name}: {message}").yellow()),
        _ => format!("  {} {name}: {message}", "✗".red()),
    }];
    if let Some(example) = check.example.as_ref().filter(|_| show_cases) {
        for (label, text) in example.lines() {
            lines.push(format!("      {} {text}", label.dimmed()));
        }
    }
    if let Some(diagram) = check.diagram() {
        let drawn = diagram.to_string();
        lines.extend(
            drawn
                .lines()
                .map(|line| format!("  {}", one_line(line, 100))),
        );
        lines.extend(check.last_messages().iter().map(message_line));
    }
    for line in check.printed.lines().filter(|_| show_output) {
        lines.push(format!(
            "      {} {}",
            "printed: ".dimmed(),
            one_line(line, 200)
        ));
    }
    lines
}

pub fn finding_lines(findings: &[Finding]) -> Vec<String> {
    let mut lines = Vec::new();
    for Finding {
        is_good,
        text,
        details,
    } in findings
    {
        let mark = match is_good {
            Some(true) => "✓".green(),
            Some(false) => "✗".red(),
            None => "…".yellow(),
        };
        lines.push(format!("  {mark} {text}"));
        lines.extend(details.iter().map(|line| format!("      {line}")));
    }
    lines
}

pub fn message_line(message: &WireMessage) -> String {
    format!("      {} {}", message.parties().dimmed(), message.content())
}
