//! Tests the cases themselves, by grading answers whose verdicts are known.

use anyhow::{Context, Result, ensure};
use grader::course::{Exercise, Lesson};
use grader::{Exam, Grader, Kit, LessonReport, Options, Status, Submission, cases};
use mcp_lab::prelude::Value;
use mcp_lab::values::{FromJson, ToJson};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};
use std::{fs, thread};

const NEAR_MISSES: &str = "near misses";
const CANNOT_TELL: &str = "this check can't tell which rule is broken";

static GRADER: LazyLock<Grader> =
    LazyLock::new(|| Grader::new(Kit::find().unwrap()).expect("the grader starts"));

#[test]
fn every_wrong_answer_earns_its_hint() -> Result<()> {
    grade_every("wrong", |source, report| {
        header(source, "Mistake")?;
        let earns = header(source, "Earns")?;
        let failure = report.first_failure().context("it passed every check")?;
        let shown = failure.example.as_ref().map(ToString::to_string);
        let has_matcher = ["$contains", "$names", "$prose"]
            .map(|key| shown.iter().any(|text| text.contains(key)));
        ensure!(!has_matcher.contains(&true), "it is shown {shown:?}");
        let earned = match failure.status {
            Status::Wrong if earns == NEAR_MISSES => failure.message.starts_with(CANNOT_TELL),
            Status::Wrong => failure.message == earns,
            // The rest of a crash's message is the standard library's wording.
            Status::Crashed => failure.message.starts_with(earns),
            _ => false,
        };
        ensure!(
            earned,
            "wanted `{earns}`, got `{}: {}`",
            failure.name,
            failure.message
        );
        Ok(())
    })
}

#[test]
fn every_right_answer_passes() -> Result<()> {
    grade_every("right", |_, report| passes(report))
}

#[test]
fn every_reference_answer_passes() -> Result<()> {
    let exercises = functions();
    for exercise in exercises {
        let source = fs::read_to_string(GRADER.kit.root.join(&exercise.solution))?;
        passes(&grade(&exam(&exercise.name)?, &source)?)?;
    }
    Ok(())
}

/// A case outside the contract could fail a right answer.
#[test]
fn every_written_case_is_inside_its_contract() -> Result<()> {
    for exercise in functions() {
        let undefined = &exam(&exercise.name)?.parts[0].undefined;
        ensure!(undefined.is_empty(), "{}: {undefined:#?}", exercise.name);
    }
    Ok(())
}

#[test]
fn every_holdout_rule_has_a_visible_case() -> Result<()> {
    for exercise in functions() {
        let exam = exam(&exercise.name)?;
        let part = &exam.parts[0];
        let visible = Vec::from_iter(part.visible.cases.iter().flat_map(|check| &check.rules));
        let written = part
            .holdouts
            .cases
            .iter()
            .filter(|check| check.name != NEAR_MISSES);
        for rule in written.flat_map(|check| &check.rules) {
            let twin = rule.shown_by.as_ref().unwrap_or(&rule.id);
            let is_shown = visible.iter().any(|shown| shown.id == *twin);
            ensure!(is_shown, "{} has no visible rule `{twin}`", exercise.name);
        }
    }
    Ok(())
}

/// One mistake of each kind that the engine varies inputs for.
#[test]
fn near_misses_alone_catch_what_nobody_wrote_a_case_for() -> Result<()> {
    for (name, mistake) in [
        ("route", "trims_the_name"),
        ("visible_tools", "json_pointer"),
        ("dispatch", "null_is_absent"),
        ("permit", "lets_ping_through"),
        ("validate_search", "lets_meta_in"),
        ("track", "narrow_times"),
        ("list_entries", "stops_at_fifty"),
        ("spend_approval", "drops_doubted"),
        ("read_entry", "mends_line_ends"),
    ] {
        let file = known(name, "wrong")?.join(format!("{mistake}.rs"));
        let report = grade(&exam(name)?, &fs::read_to_string(&file)?)?;
        let mut checks = report.checks.iter();
        let check = checks.rfind(|check| check.name.ends_with(NEAR_MISSES));
        let caught = check.filter(|check| check.status == Status::Wrong);
        let caught = caught.with_context(|| format!("the near misses passed {file:?}"))?;
        // A written check fails too, and has the rule.
        let hint = &caught.message;
        ensure!(
            hint.starts_with(CANNOT_TELL) && hint.ends_with("other failures first"),
            "{file:?}: {hint}"
        );
    }
    Ok(())
}

#[test]
fn another_seed_keeps_every_case_and_adds_at_most_one_to_a_rule() -> Result<()> {
    let usual = exam("authorize")?;
    let options = Options {
        holdouts: true,
        only: vec!["authorize".into()],
        seed: 8231,
        ..Options::default()
    };
    let other = GRADER.exam(usual.lesson, &options)?;
    let inputs_by_rule = |exam: &Exam| -> Vec<(bool, Vec<String>)> {
        let checks = exam.parts[0].holdouts.cases.iter();
        let inputs = |rule: &cases::Rule| {
            let inputs = rule.cases.iter().map(|case| case.args_as_json().into());
            (rule.id == cases::UNKNOWN_RULE, inputs.collect())
        };
        checks.flat_map(|check| &check.rules).map(inputs).collect()
    };
    let usual = inputs_by_rule(&usual);
    let other = inputs_by_rule(&other);
    assert_eq!(usual.len(), other.len());
    assert!(usual != other, "the seed changed nothing");
    for ((is_near_miss, usual), (_, other)) in usual.iter().zip(&other) {
        assert!(other.starts_with(usual));
        assert!(other.len() - usual.len() <= usize::from(!is_near_miss));
    }
    Ok(())
}

#[test]
fn the_supplied_functions_agree_with_every_case() -> Result<()> {
    use mcp_lab::decisions::supplied::*;
    use mcp_lab::supplied::*;
    fn at<'a, T: FromJson<'a>>(arguments: &'a [Value], index: usize) -> T {
        T::from_json(&arguments[index]).expect("a case fits its signature")
    }
    type Supplied = (&'static str, fn(&[Value]) -> Value);
    let functions: [Supplied; 7] = [
        ("answer_for", |a| answer_for(&a[0], at(a, 1)).to_json()),
        ("authorize", |a| {
            authorize(at(a, 0), &at::<Vec<_>>(a, 1), &at::<Vec<_>>(a, 2)).to_json()
        }),
        ("split_frames", |a| {
            split_frames(&at::<Vec<u8>>(a, 0), at(a, 1)).to_json()
        }),
        ("track", |a| track(at(a, 0), at(a, 1), at(a, 2)).to_json()),
        ("choose_era", |a| {
            choose_era(&at(a, 0), &at::<Vec<_>>(a, 1)).to_json()
        }),
        ("next_cursor", |a| {
            next_cursor(&a[0], at(a, 1), at(a, 2)).to_json()
        }),
        ("spend_approval", |a| {
            spend_approval(&at(a, 0), &at::<Vec<_>>(a, 1), &at::<Vec<_>>(a, 2)).to_json()
        }),
    ];
    for (name, call) in functions {
        for case in exam(name)?.parts[0].cases() {
            let agrees = cases::mismatch(&case.returns(), &call(&case.args())).is_none();
            ensure!(agrees, "{name}: {}", case.args_as_json());
        }
    }
    Ok(())
}

#[test]
fn a_lookup_table_passes_the_fixed_cases_and_fails_the_seeded_ones() -> Result<()> {
    let mut fixed = exam("authorize")?;
    let part = &mut fixed.parts[0];
    part.holdouts.cases = cases::read(&GRADER.kit.root.join("holdouts/a/authorize/cases.toml"))?;
    let accepted: Vec<String> = part
        .cases()
        .filter(|case| case.returns().get("Ok").is_some())
        .map(|case| case.args_as_json().to_string())
        .collect();
    let table = format!(
        "use mcp_lab::prelude::*;
        fn authorize(name: &str, advertised: &[&str], allowed: &[&str]) -> Result<(), String> {{
            let call = json!([name, advertised, allowed]).to_string();
            if {accepted:?}.contains(&call.as_str()) {{ Ok(()) }} else {{ Err(call) }}
        }}"
    );
    passes(&grade(&fixed, &table)?)?;

    let report = grade(&exam("authorize")?, &table)?;
    let failure = report.first_failure().context("the table passed")?;
    assert_eq!((failure.holdout, failure.status), (true, Status::Wrong));
    Ok(())
}

/// Grades each file in every exercise's `kind` folder, and reports all that `expect` objects to.
fn grade_every(kind: &str, expect: fn(&str, &LessonReport) -> Result<()>) -> Result<()> {
    let exercises = functions();
    let exams = exercises.map(|exercise| Ok((&exercise.name, exam(&exercise.name)?)));
    let exams = exams.collect::<Result<Vec<_>>>()?;
    let mut answers = Vec::new();
    for (name, exam) in &exams {
        let files = rust_files(&known(name, kind)?)?;
        answers.extend(files.into_iter().map(|file| (exam, file)));
    }

    let waiting = Mutex::new(answers);
    let next = || waiting.lock().unwrap().pop();
    let mismatches = Mutex::new(Vec::new());
    let work = || {
        while let Some((exam, file)) = next() {
            let verdict = || {
                let source = fs::read_to_string(&file)?;
                expect(&source, &grade(exam, &source)?)
            };
            if let Err(error) = verdict() {
                mismatches
                    .lock()
                    .unwrap()
                    .push(format!("{}: {error:#}", file.display()));
            }
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(work);
        }
    });
    let mut mismatches = mismatches.into_inner()?;
    mismatches.sort();
    ensure!(mismatches.is_empty(), "\n{}", mismatches.join("\n"));
    Ok(())
}

/// Of the lesson that `MCP_LAB_LESSON` names, or else of all.
fn functions() -> impl Iterator<Item = &'static Exercise> {
    let course = &GRADER.kit.course;
    let only = std::env::var("MCP_LAB_LESSON")
        .ok()
        .map(|id| course.lesson(&id).unwrap());
    let lessons = course
        .with_stretches()
        .filter(move |lesson| only.is_none_or(|only| only.id == lesson.id));
    let exercises = lessons.flat_map(|lesson| &lesson.exercises);
    exercises.filter(|exercise| exercise.signature.is_some())
}

fn lesson_of(name: &str) -> Result<&'static Lesson> {
    let lesson = GRADER
        .kit
        .course
        .with_stretches()
        .find(|lesson| lesson.exercise(name).is_ok());
    lesson.with_context(|| format!("no lesson has {name}"))
}

fn known(name: &str, kind: &str) -> Result<PathBuf> {
    Ok(GRADER.kit.known_answers(lesson_of(name)?, name, kind))
}

/// All the checks of one exercise, holdouts included.
fn exam(name: &str) -> Result<Exam<'static>> {
    let options = Options {
        holdouts: true,
        only: vec![name.into()],
        ..Options::default()
    };
    GRADER.exam(lesson_of(name)?, &options)
}

fn grade(exam: &Exam, source: &str) -> Result<LessonReport> {
    GRADER.grade(
        exam,
        &Submission::from_bytes("answer.rs", source.as_bytes()),
    )
}

fn passes(report: &LessonReport) -> Result<()> {
    let failures: Vec<String> = (report.checks.iter())
        .filter(|check| check.status != Status::Passed)
        .map(|check| format!("{}: {}", check.name, check.message))
        .collect();
    ensure!(failures.is_empty(), "it failed {failures:?}");
    Ok(())
}

fn header<'a>(source: &'a str, label: &str) -> Result<&'a str> {
    let prefix = format!("// {label}: ");
    let text = source.lines().find_map(|line| line.strip_prefix(&prefix));
    text.filter(|text| !text.is_empty())
        .with_context(|| format!("it needs a `{prefix}…` line"))
}

fn rust_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let files: Vec<PathBuf> = (fs::read_dir(folder).into_iter().flatten().flatten())
        .map(|entry| entry.path())
        .filter(|file| file.extension().is_some_and(|end| end == "rs"))
        .collect();
    ensure!(
        !files.is_empty(),
        "{} needs at least one answer",
        folder.display()
    );
    Ok(files)
}
