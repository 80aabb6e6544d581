//! Tests the cases themselves, by grading answers whose verdicts are known.
//!
//! `MCP_LAB_LESSON=ID` limits the tests to one lesson. The tests that name particular exercises of
//! the kit take no notice of it, and so they are marked as slow.

mod examples;

use anyhow::{Context, Result, anyhow, ensure};
use grader::course::{Exercise, Lesson};
use grader::parallel::parallel_map;
use grader::records::attempt::listing;
use grader::wrong_answers::WrongAnswer;
use grader::{CheckResult, Exam, Grader, Kit, LessonReport, Options, Status, Submission, cases};
use mcp_lab::prelude::Value;
use mcp_lab::values::{FromJson, ToJson};
use std::collections::HashMap;
use std::fs;
use std::sync::{LazyLock, OnceLock};

const NEAR_MISSES: &str = "near misses";
const CANNOT_TELL: &str = "this check can't tell which rule is broken";

static GRADER: LazyLock<Grader> =
    LazyLock::new(|| Grader::new(Kit::find().unwrap()).expect("the grader starts"));

/// This compiles nothing, so it is the quick test to run after changing a reference answer.
#[test]
fn every_edit_matches_its_base() -> Result<()> {
    let mut answers = Vec::new();
    for lesson in lessons()? {
        let own = GRADER.kit.wrong_answers(lesson)?;
        answers.extend(own.into_iter().map(|answer| (lesson, answer)));
    }
    try_all(answers, |(lesson, answer)| {
        answer.submission(&GRADER, lesson).map(drop)
    })
}

#[test]
fn every_wrong_answer_earns_its_hint() -> Result<()> {
    let mut answers = Vec::new();
    for (lesson, exercise) in functions()? {
        let mut own = GRADER.kit.wrong_answers(lesson)?;
        own.retain(|answer| answer.exercise == exercise.name);
        ensure!(
            !own.is_empty(),
            "`{}` needs at least one wrong answer. Add one to holdouts/{}/mistakes.toml",
            exercise.name,
            lesson.id
        );
        answers.extend(own.into_iter().map(|answer| (lesson, answer)));
    }
    try_all(answers, |(lesson, answer)| {
        let submission = answer.submission(&GRADER, lesson)?;
        let failure = first_failure(&answer.exercise, &submission);
        let verdict = failure.and_then(|failure| earns_its_hint(&answer, &failure));
        verdict.with_context(|| answer.place())
    })
}

/// Runs the holdouts only if the visible checks pass, since most mistakes fail a visible check.
fn first_failure(name: &str, submission: &Submission) -> Result<CheckResult> {
    let visible = exam_of(name, false);
    let program = GRADER.compile(visible, submission)?;
    let mut report = visible.judge(&program, &submission.name)?;
    if report.complete() {
        report = exam(name).judge(&program, &submission.name)?;
    }
    let failure = report.first_failure().cloned();
    failure.context("it passed every check")
}

fn earns_its_hint(answer: &WrongAnswer, failure: &CheckResult) -> Result<()> {
    ensure!(
        failure.status != Status::DoesNotCompile,
        "it does not compile, so mend its code or its `edits`: {}",
        failure.message
    );
    let shown = failure.example.as_ref().map(ToString::to_string);
    let shown = shown.unwrap_or_default();
    for shorthand in ["$contains", "$names", "$prose"] {
        ensure!(!shown.contains(shorthand), "it is shown {shown:?}");
    }
    let earns = &answer.earns;
    let earned = match failure.status {
        Status::Wrong if earns == NEAR_MISSES => failure.message.starts_with(CANNOT_TELL),
        Status::Wrong => failure.message == *earns || failure.rule.as_ref() == Some(earns),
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
}

#[test]
fn every_right_answer_and_every_reference_passes() -> Result<()> {
    let mut answers = Vec::new();
    for (lesson, exercise) in functions()? {
        let folder = GRADER.kit.known_answers(lesson, &exercise.name, "right");
        let mut files = listing(&folder);
        files.retain(|file| file.extension().is_some_and(|ending| ending == "rs"));
        let folder = folder.display();
        ensure!(!files.is_empty(), "{folder} needs at least one answer");
        files.push(GRADER.kit.root.join(&exercise.solution));
        answers.extend(files.into_iter().map(|file| (&exercise.name, file)));
    }
    try_all(answers, |(name, file)| {
        let answer = Submission::from_bytes("answer.rs", &fs::read(&file)?);
        let report = GRADER.grade(exam(name), &answer)?;
        let cases = GRADER.reveal_failed_holdouts(lesson_of(name), &answer, &report, 0)?;
        let cases: String = cases.iter().flat_map(|case| ["\n  ", case]).collect();
        passes(&report).map_err(|error| anyhow!("{}: {error}{cases}", file.display()))
    })
}

/// A case outside the contract could fail a right answer.
#[test]
fn every_written_case_is_inside_its_contract() -> Result<()> {
    for (_, exercise) in functions()? {
        let undefined = &exam(&exercise.name).parts[0].undefined;
        ensure!(undefined.is_empty(), "{}: {undefined:#?}", exercise.name);
    }
    Ok(())
}

#[test]
fn every_holdout_rule_has_a_visible_case() -> Result<()> {
    for (_, exercise) in functions()? {
        let part = &exam(&exercise.name).parts[0];
        cases::require_visible_rules(&part.visible.cases, &part.holdouts.cases)?;
    }
    Ok(())
}

/// The judge stops at a failing case that does not fit its signature, so no generated case may be one.
#[test]
#[ignore = "slow"]
fn every_generated_case_fits_its_signature() -> Result<()> {
    for (_, exercise) in functions()? {
        let part = &exam(&exercise.name).parts[0];
        let target = part.target.as_ref().context("it is not a function")?;
        cases::require_types(target, &part.holdouts.cases)?;
    }
    Ok(())
}

/// One mistake of each kind that the engine varies inputs for.
#[test]
#[ignore = "slow"]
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
        let lesson = lesson_of(name);
        let answer = GRADER
            .kit
            .wrong_answer(lesson, &format!("{name}.{mistake}"))?;
        let report = grade(exam(name), &answer.code(&GRADER.kit, lesson)?)?;
        let mut checks = report.checks.iter();
        let check = checks.rfind(|check| check.name.ends_with(NEAR_MISSES));
        let caught = check.filter(|check| check.status == Status::Wrong);
        let caught = caught.with_context(|| format!("the near misses passed {name}.{mistake}"))?;
        // A written check fails too, and has the rule.
        let hint = &caught.message;
        ensure!(
            hint.starts_with(CANNOT_TELL) && hint.ends_with("other failures first"),
            "{name}.{mistake}: {hint}"
        );
    }
    Ok(())
}

#[test]
#[ignore = "slow"]
fn another_seed_keeps_every_case_and_adds_at_most_one_to_a_rule() -> Result<()> {
    let usual = exam("authorize");
    let other = new_exam("authorize", true, 8231)?;
    let inputs_by_rule = |exam: &Exam| -> Vec<(bool, Vec<String>)> {
        let checks = exam.parts[0].holdouts.cases.iter();
        let inputs = |rule: &cases::Rule| {
            let inputs = rule.cases.iter().map(|case| case.args_as_json().into());
            (rule.id == cases::UNKNOWN_RULE, inputs.collect())
        };
        checks.flat_map(|check| &check.rules).map(inputs).collect()
    };
    let usual = inputs_by_rule(usual);
    let other = inputs_by_rule(&other);
    assert_eq!(usual.len(), other.len());
    assert!(usual != other, "the seed changed nothing");
    for ((is_near_miss, usual), (_, other)) in usual.iter().zip(&other) {
        assert!(other.starts_with(usual));
        assert!(other.len() - usual.len() <= usize::from(!is_near_miss));
    }
    Ok(())
}

/// No lesson of the kit has a `seeded.rs`, so this writes the kind that the manual shows.
#[test]
#[ignore = "slow"]
fn a_teachers_generator_adds_its_cases_and_one_more_for_another_seed() -> Result<()> {
    let mut kit = Kit::at(&GRADER.kit.root)?;
    let private = kit.scratch()?;
    let folder = private.path().join("a/authorize");
    fs::create_dir_all(&folder)?;
    let written = kit.root.join("holdouts/a/authorize/cases.toml");
    fs::copy(written, folder.join("cases.toml"))?;
    let generator = r#"use mcp_lab::prelude::*;
        pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut name = || format!("made_{}", random.u32(1000..10_000));
            (0..4).map(|_| ("not-advertised", json!([name(), [], []]))).collect()
        }"#;
    fs::write(folder.join("seeded.rs"), generator)?;
    kit.private_holdouts = Some(private.path().into());
    let grader = Grader::new(kit)?;
    for (seed, expected) in [(0, 4), (8231, 5)] {
        let options = Options {
            holdouts: true,
            seed,
            only: vec!["authorize".into()],
            ..Options::default()
        };
        let exam = grader.exam(lesson_of("authorize"), &options)?;
        let is_generated = |case: &&cases::Case| case.args_as_json().contains("made_");
        let generated: Vec<_> = exam.parts[0].cases().filter(is_generated).collect();
        assert_eq!(generated.len(), expected);
        assert!(
            generated
                .iter()
                .all(|case| case.returns()["Err"].is_object())
        );
    }
    Ok(())
}

#[test]
#[ignore = "slow"]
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
        for case in exam(name).parts[0].cases() {
            let agrees = cases::mismatch(&case.returns(), &call(&case.args())).is_none();
            ensure!(agrees, "{name}: {}", case.args_as_json());
        }
    }
    Ok(())
}

#[test]
#[ignore = "slow"]
fn a_table_of_all_the_public_cases_fails_with_another_seed() -> Result<()> {
    let public = exam("authorize");
    let accepted: Vec<String> = public.parts[0]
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
    passes(&grade(public, &table)?)?;

    let report = grade(&new_exam("authorize", true, 8231)?, &table)?;
    let failure = report.first_failure().context("the table passed")?;
    assert_eq!((failure.holdout, failure.status), (true, Status::Wrong));
    Ok(())
}

/// Runs `test` on all the items, on every core, and reports all the failures together.
fn try_all<T: Send>(items: Vec<T>, test: impl Fn(T) -> Result<()> + Sync) -> Result<()> {
    let mut failures: Vec<_> = parallel_map(items, test)
        .into_iter()
        .filter_map(Result::err)
        .map(|error| format!("{error:#}"))
        .collect();
    failures.sort();
    ensure!(failures.is_empty(), "\n{}", failures.join("\n"));
    Ok(())
}

/// The lesson that `MCP_LAB_LESSON` names, or else all of them, with their stretch tasks.
fn lessons() -> Result<impl Iterator<Item = &'static Lesson>> {
    let course = &GRADER.kit.course;
    let only = std::env::var("MCP_LAB_LESSON").ok();
    let only = only.map(|id| course.lesson(&id)).transpose();
    let only = only.map_err(|error| anyhow!("MCP_LAB_LESSON is wrong: {error}"))?;
    Ok(course
        .with_stretches()
        .filter(move |lesson| only.is_none_or(|only| only.id == lesson.id)))
}

/// The function exercises of those lessons.
fn functions() -> Result<impl Iterator<Item = (&'static Lesson, &'static Exercise)>> {
    Ok(lessons()?
        .flat_map(|lesson| lesson.exercises.iter().map(move |own| (lesson, own)))
        .filter(|(_, exercise)| exercise.signature.is_some()))
}

fn lesson_of(name: &str) -> &'static Lesson {
    let mut lessons = GRADER.kit.course.with_stretches();
    let lesson = lessons.find(|lesson| lesson.exercise(name).is_ok());
    lesson.unwrap_or_else(|| panic!("no lesson has {name}"))
}

/// All the checks of one exercise, holdouts included.
fn exam(name: &str) -> &'static Exam<'static> {
    exam_of(name, true)
}

/// The tests share each exam, so that its holdouts are generated and read only once.
fn exam_of(name: &str, holdouts: bool) -> &'static Exam<'static> {
    type Exams = HashMap<&'static str, [OnceLock<Exam<'static>>; 2]>;
    static EXAMS: LazyLock<Exams> = LazyLock::new(|| {
        let lessons = GRADER.kit.course.with_stretches();
        lessons
            .flat_map(|lesson| &lesson.exercises)
            .map(|exercise| (exercise.name.as_str(), Default::default()))
            .collect()
    });
    let [visible, whole] = &EXAMS[name];
    let slot = if holdouts { whole } else { visible };
    slot.get_or_init(|| new_exam(name, holdouts, 0).unwrap_or_else(|error| panic!("{error:#}")))
}

fn new_exam(name: &str, holdouts: bool, seed: u64) -> Result<Exam<'static>> {
    let options = Options {
        holdouts,
        seed,
        only: vec![name.into()],
        ..Options::default()
    };
    GRADER.exam(lesson_of(name), &options)
}

fn grade(exam: &Exam, source: &str) -> Result<LessonReport> {
    GRADER.grade(
        exam,
        &Submission::from_bytes("answer.rs", source.as_bytes()),
    )
}

fn passes(report: &LessonReport) -> Result<()> {
    let failures: Vec<String> = report
        .checks
        .iter()
        .filter(|check| check.status != Status::Passed)
        .map(|check| format!("{}: {}", check.name, check.message))
        .collect();
    ensure!(failures.is_empty(), "it failed {failures:?}");
    Ok(())
}
