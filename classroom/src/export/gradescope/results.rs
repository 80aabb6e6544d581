//! `classroom autograde`, which grades one student's files and writes Gradescope's `results.json`.

use crate::export::feedback::flag_for_student;
use crate::grade::{
    self, Baseline, CheckOptions, Scripts, confined_grader, grade_bundle, proven_exam,
};
use crate::intake::{Download, StudentFiles};
use crate::interpreters;
use crate::marks::earned_share;
use crate::outcome::{Outcome, stored_name};
use crate::rubric::rounded;
use crate::sandbox::{self, Confinement};
use crate::scheme::Rules;
use crate::status::GradeStatus;
use crate::terminal::say;
use anyhow::{Context, Result, ensure};
use grader::{CheckResult, Grader, Kit, LessonReport, Status};
use serde_json::{Value, json};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Request {
    /// The lesson's id in course.toml, such as 20 or a
    lesson: String,
    /// The folder or ZIP that holds one student's files
    #[arg(value_name = "PATH")]
    submission: PathBuf,
    /// Where to write the results
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    checks: CheckOptions,
    /// Take the points from this scheme.toml
    #[arg(long, value_name = "FILE")]
    scheme: Option<PathBuf>,
    /// If there is no sandbox, run the code as a user who cannot read the kit. This needs root and
    /// changes the kit's permissions for good, so use it only in a container
    #[arg(long, conflicts_with = "no_sandbox")]
    or_other_user: bool,
}

/// After a fault, or for work that needs the teacher, this writes no file. Gradescope then reports a
/// failed autograder, instead of giving the student 0.
pub fn write_results(request: &Request) -> Result<()> {
    let (download, entries) = Download::open(&request.submission)?;
    let mut kit = Kit::find()?;
    let checks = &request.checks;
    kit.private_holdouts = checks.holdouts_dir.clone();
    let lesson = kit
        .course
        .lesson(&request.lesson)?
        .or_stretch(checks.stretch)?
        .key();
    let rules = request
        .scheme
        .as_ref()
        .map(|path| super::rules_in(&kit, path, &lesson));
    let rules = rules.transpose()?;
    let (grader, confinement) = if request.or_other_user {
        let mut grader = Grader::new(kit)?;
        let confinement =
            sandbox::confine_in_container(&mut grader, &request.submission, &request.out)?;
        interpreters::use_in(&mut grader);
        (grader, confinement)
    } else {
        let private = [request.submission.as_path()];
        (
            confined_grader(kit, checks.no_sandbox, &private)?,
            Confinement::of(checks.no_sandbox, &private),
        )
    };
    let exam = proven_exam(&grader, &confinement, &lesson, checks.seed.unwrap_or(0))?;
    let scale = match rules {
        Some(rules) => Some((rules, Baseline::of(&grader, &exam)?)),
        None => None,
    };
    let outcome = match grade::read_bundle(&download, &StudentFiles::unnamed(entries))? {
        Ok(bundle) => grade_bundle(&grader, &exam, &Scripts::new(confinement), &bundle)?,
        Err(limit) => Outcome::ungraded(GradeStatus::Refused, format!("{limit:#}")),
    };
    ensure!(!outcome.status.may_be_graded_later(), "{}", outcome.reason);
    // Gradescope keeps what is printed here, and shows it to staff alone.
    for (flag, detail) in &outcome.flags {
        say(&format!("Flagged: {}: {detail}", flag.label()));
    }
    let text = format!("{:#}\n", results(&outcome, scale.as_ref()));
    std::fs::write(&request.out, text)
        .with_context(|| format!("cannot write {}", request.out.display()))
}

/// `scale` has the scheme's points and what the starter passes. Without it, each check is 1 point.
fn results(outcome: &Outcome, scale: Option<&(Rules, Baseline)>) -> Value {
    let Some(report) = &outcome.report else {
        return json!({"score": 0, "output": format!("Nothing could be graded: {}", outcome.reason), "output_format": "text"});
    };
    // Gradescope hides the total while any test is hidden, and always shows this text.
    let (passed, total) = count_passed(report, |check| !check.holdout);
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
            let starter = baseline.starter.get(name).copied().unwrap_or_default();
            let shown = count_passed(report, |check| check.exercise == *name && !check.holdout);
            let points = most * earned_share(report.score(name), starter.all);
            visible += most * earned_share(shown, starter.visible);
            earned += points;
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
        // The flags for staff are not added as hidden tests, because Gradescope would then never
        // show the student's total.
        if let Some(words) = flag_for_student(*flag, detail) {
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
fn count_passed(report: &LessonReport, wanted: impl Fn(&CheckResult) -> bool) -> (usize, usize) {
    let checks = || report.checks.iter().filter(|check| wanted(check));
    let passed = checks().filter(|check| check.status == Status::Passed);
    (passed.count(), checks().count())
}

/// One check as a Gradescope test. A visible check can be shown at once, because the engine ran it
/// before the student's code had seen any hidden input.
fn test(check: &CheckResult, is_worth_a_point: bool) -> Value {
    let passed = check.status == Status::Passed;
    let mut output = check.message.clone();
    if let Some(example) = &check.example {
        output += &format!("\n{example}");
    }
    if let Some(diagram) = check.diagram() {
        output += &format!("\n{diagram}");
    }
    for message in check.last_messages() {
        output += &format!("\n{message}");
    }
    let mut test = json!({
        "name": check.name,
        "status": if passed { "passed" } else { "failed" },
        "output": output,
        "output_format": "text",
        "visibility": if check.holdout { "after_published" } else { "visible" },
    });
    if is_worth_a_point {
        test["score"] = json!(u8::from(passed));
        test["max_score"] = json!(1);
    }
    test
}
