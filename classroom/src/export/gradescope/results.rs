//! `classroom autograde`: one student's files, to Gradescope's `results.json`.

use crate::grade::{Request, assess, confined_grader, proven_exam};
use crate::intake::{Bundle, Download, Pile};
use crate::outcome::{Outcome, code};
use crate::standing::{Flag, Standing};
use anyhow::{Context, Result, ensure};
use grader::{CheckResult, Kit, Status};
use serde_json::{Value, json};

/// A fault of ours writes no file. Gradescope then reports a failed autograder, and gives no 0.
pub fn write_results(request: &Request) -> Result<()> {
    let (download, entries) = Download::open(&request.download)?;
    let (mut kit, checking) = (Kit::find()?, &request.checking);
    kit.private_holdouts = checking.holdouts_dir.clone();
    let lesson = kit
        .course
        .lesson(&request.lesson)?
        .or_stretch(checking.stretch)?
        .key();
    let grader = confined_grader(kit, checking.no_sandbox, &[&request.download])?;
    let exam = proven_exam(&grader, &lesson, checking.seed.unwrap_or(0))?;
    let outcome = match Bundle::gather(&download, &Pile::of_one_student(entries)) {
        Ok(bundle) => assess(&grader, &exam, &bundle),
        Err(limit) => Outcome::ungraded(Standing::Refused, format!("{limit:#}")),
    };
    ensure!(
        outcome.standing != Standing::GraderFault,
        "{}",
        outcome.reason
    );
    std::fs::write(&request.out, format!("{:#}\n", results(&outcome)))
        .with_context(|| format!("cannot write {}", request.out.display()))
}

fn results(outcome: &Outcome) -> Value {
    let Some(report) = &outcome.report else {
        return json!({"score": 0, "output": format!("Nothing could be graded: {}", outcome.reason), "output_format": "text"});
    };
    let mut output = format!(
        "Graded {}. A person still has to read any notes.",
        outcome.file
    );
    let mut tests: Vec<Value> = report.checks.iter().map(test).collect();
    for (flag, detail) in &outcome.flags {
        match flag {
            Flag::SeveralAttempts | Flag::FilesSkipped => output += &format!("\n{}: {detail}.", flag.label()),
            _ => tests.push(json!({"name": flag.label(), "output": detail, "output_format": "text", "visibility": "hidden"})),
        }
    }
    for error in &report.errors {
        output += &format!("\n\n{}", error.compiler);
    }
    let flags: Vec<String> = outcome.flags.iter().map(|(flag, _)| code(flag)).collect();
    json!({
        "score": report.passed,
        "output": output.trim_end(),
        "output_format": "text",
        "tests": tests,
        "extra_data": {"version": 1, "total": report.total, "flags": flags},
    })
}

/// A case's returned value and a panic's message are left out. A student sees these at once, and
/// their code could repeat in either what a holdout had passed to it.
fn test(check: &CheckResult) -> Value {
    let passed = check.status == Status::Passed;
    let mut output = match check.status {
        Status::Crashed if !check.holdout => "crashed. Run the check yourself to see where".into(),
        _ => check.message.clone(),
    };
    if let Some(example) = &check.example {
        output += &format!("\n{}", example.clone().without_result());
    }
    json!({
        "name": check.name,
        "score": u8::from(passed),
        "max_score": 1,
        "status": if passed { "passed" } else { "failed" },
        "output": output,
        "output_format": "text",
        "visibility": if check.holdout { "after_published" } else { "visible" },
    })
}
