//! `classroom autograde`: one student's files, to Gradescope's `results.json`.

use crate::export::feedback::to_student;
use crate::grade::{self, Baseline, assess, confined_grader, proven_exam};
use crate::intake::{Download, StudentFiles};
use crate::marks::earned_share;
use crate::outcome::{Outcome, stored_name};
use crate::rubric::rounded;
use crate::sandbox;
use crate::scheme::Rules;
use crate::status::GradeStatus;
use crate::terminal::say;
use anyhow::{Context, Result, ensure};
use grader::{CheckResult, Grader, Kit, LessonReport, Status};
use serde_json::{Value, json};
use std::path::PathBuf;

#[derive(clap::Args)]
#[group(id = "autograde")]
pub struct Request {
    #[command(flatten)]
    grading: grade::Request,
    /// Take the points from this scheme.toml
    #[arg(long, value_name = "FILE")]
    scheme: Option<PathBuf>,
    /// With no sandbox, close the kit to other users and run the code as one. For root, in a container
    #[arg(long, conflicts_with = "no_sandbox")]
    or_other_user: bool,
}

/// A fault of ours writes no file. Gradescope then reports a failed autograder, and gives no 0.
pub fn write_results(whole: &Request) -> Result<()> {
    let request = &whole.grading;
    let (download, entries) = Download::open(&request.download)?;
    let mut kit = Kit::find()?;
    let checking = &request.checking;
    kit.private_holdouts = checking.holdouts_dir.clone();
    let lesson = kit
        .course
        .lesson(&request.lesson)?
        .or_stretch(checking.stretch)?
        .key();
    let rules = whole
        .scheme
        .as_ref()
        .map(|path| super::rules_in(&kit, path, &lesson));
    let rules = rules.transpose()?;
    let grader = match whole.or_other_user {
        false => confined_grader(kit, checking.no_sandbox, &[&request.download])?,
        true => {
            let mut grader = Grader::new(kit)?;
            sandbox::confine_in_container(&mut grader, &request.download, &request.out)?;
            grader
        }
    };
    let exam = proven_exam(&grader, &lesson, checking.seed.unwrap_or(0))?;
    let scale = match rules {
        Some(rules) => Some((rules, Baseline::of(&grader, &exam)?)),
        None => None,
    };
    let outcome = match grade::gather(&download, &StudentFiles::unnamed(entries))? {
        Ok(bundle) => assess(&grader, &exam, &bundle)?,
        Err(limit) => Outcome::ungraded(GradeStatus::Refused, format!("{limit:#}")),
    };
    ensure!(
        outcome.status != GradeStatus::GraderFault,
        "{}",
        outcome.reason
    );
    // Gradescope keeps what is printed here, and shows it to staff alone.
    for (flag, detail) in &outcome.flags {
        say(&format!("Flagged: {}: {detail}", flag.label()));
    }
    let text = format!("{:#}\n", results(&outcome, scale.as_ref()));
    std::fs::write(&request.out, text)
        .with_context(|| format!("cannot write {}", request.out.display()))
}

fn results(outcome: &Outcome, scale: Option<&(Rules, Baseline)>) -> Value {
    let Some(report) = &outcome.report else {
        return json!({"score": 0, "output": format!("Nothing could be graded: {}", outcome.reason), "output_format": "text"});
    };
    // Gradescope hides the total while any test is hidden, and always shows this text.
    let (passed, total) = counted(report, |check| !check.holdout);
    let mut output = format!("Visible checks: {passed} of {total} passed.");
    let mut tests: Vec<_> = report
        .checks
        .iter()
        .map(|check| test(check, scale.is_none()))
        .collect();
    let mut score = json!(report.passed);
    if let Some((rules, baseline)) = scale {
        let mut visible = 0.0;
        let mut earned = 0.0;
        for (name, most) in &rules.points {
            let free = baseline.starter.get(name).copied().unwrap_or_default();
            let shown = counted(report, |check| check.exercise == *name && !check.holdout);
            let points = most * earned_share(report.score(name), free.all);
            (visible, earned) = (
                visible + most * earned_share(shown, free.visible),
                earned + points,
            );
            let [points, most] = [points, *most].map(|points| rounded(rules.checks_part(points)));
            tests.push(json!({"name": format!("Points for {name}"), "score": points, "max_score": most, "visibility": "after_published"}));
        }
        score = json!(rounded(rules.checks_part(earned)));
        output += &format!(
            " On those alone, that is {} of {} points.",
            rounded(rules.checks_part(visible)),
            rounded(rules.checks_out_of)
        );
    }
    output += &format!(
        "\nHidden checks count too, and show once grades are published.\nGraded {}. A person still has to read any notes.",
        outcome.file
    );
    for (flag, detail) in &outcome.flags {
        // The others are for staff. As a `hidden` test, one would hide the student's total for good.
        if let Some(words) = to_student(*flag, detail) {
            output += &format!("\n{words}");
        }
    }
    for error in &report.errors {
        output += &format!("\n\n{}", error.compiler);
    }
    let flags: Vec<String> = outcome
        .flags
        .iter()
        .map(|(flag, _)| stored_name(flag))
        .collect();
    json!({
        "score": score,
        "output": output.trim_end(),
        "output_format": "text",
        "stdout_visibility": "hidden",
        "tests": tests,
        "extra_data": {"version": 1, "total": report.total, "flags": flags},
    })
}

/// How many of the `wanted` checks passed, and how many there are.
fn counted(report: &LessonReport, wanted: impl Fn(&CheckResult) -> bool) -> (usize, usize) {
    let checks = || report.checks.iter().filter(|check| wanted(check));
    let passed = checks().filter(|check| check.status == Status::Passed);
    (passed.count(), checks().count())
}

/// A student sees a visible check at once. The engine ran it before any hidden input.
fn test(check: &CheckResult, is_a_point: bool) -> Value {
    let passed = check.status == Status::Passed;
    let mut output = check.message.clone();
    if let Some(example) = &check.example {
        output += &format!("\n{example}");
    }
    let mut test = json!({
        "name": check.name,
        "status": if passed { "passed" } else { "failed" },
        "output": output,
        "output_format": "text",
        "visibility": if check.holdout { "after_published" } else { "visible" },
    });
    if is_a_point {
        (test["score"], test["max_score"]) = (json!(u8::from(passed)), json!(1));
    }
    test
}
