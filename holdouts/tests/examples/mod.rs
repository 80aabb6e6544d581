//! Tests each lesson's worked examples and samples, and the verdicts on examples of every kind.

use super::{GRADER, exam, exam_of, functions, lessons, try_all};
use anyhow::{Context, Result, ensure};
use grader::cases::{self, Case};
use grader::course::Lesson;
use grader::examples::{KnownAnswers, Passage, Score, Written};
use grader::{Exam, Options};

fn known(name: &str) -> Result<KnownAnswers<'static>> {
    let exam = exam_of(name, false);
    KnownAnswers::open(&GRADER, exam, &exam.parts[0])?.context("it has no known answers")
}

fn score(name: &str, passages: &[Passage]) -> Result<Score> {
    let written = Written::read(exam_of(name, false), passages);
    ensure!(written.typos.is_empty(), "{:#?}", written.typos);
    known(name)?.score(&written.of(name))
}

/// A teacher's own lesson need not have any examples.
fn functions_with_worked_examples() -> Result<Vec<(&'static Lesson, &'static str)>> {
    let all = functions()?.map(|(lesson, exercise)| (lesson, exercise.name.as_str()));
    Ok(all
        .filter(|(lesson, _)| !Passage::worked(&GRADER.kit, lesson).is_empty())
        .collect())
}

fn visible_cases<'a>(exam: &'a Exam) -> impl Iterator<Item = &'a Case> {
    let rules = exam.parts[0]
        .visible
        .cases
        .iter()
        .flat_map(|check| &check.rules);
    rules.flat_map(|rule| &rule.cases)
}

#[test]
fn the_worked_examples_are_valid_and_catch_every_mistake_that_an_example_can() -> Result<()> {
    try_all(functions_with_worked_examples()?, |(lesson, name)| {
        let score = score(name, &Passage::worked(&GRADER.kit, lesson))?;
        ensure!(score.is_complete() && score.valid > 0, "{name}: {score:#?}");

        // A mistake that is not counted must show on the visible inputs alone, near misses included.
        let known = known(name)?;
        let mut running = known.start();
        let visible: Vec<_> = visible_cases(exam(name)).map(Case::args).collect();
        for mistake in known.mistakes() {
            ensure!(
                !mistake.is_catchable || !mistake.hint.is_empty(),
                "{name}.{} has no hint",
                mistake.name
            );
            for case in exam(name).parts[0]
                .cases()
                .filter(|_| !mistake.is_catchable)
            {
                let input = case.args_as_json();
                ensure!(
                    !running.fails(mistake, input, &case.returns())?
                        || visible.contains(&case.args()),
                    "no worked example catches {name}.{}. Add one to {}, such as the input {input:.500}",
                    mistake.name,
                    Passage::worked_file(lesson)
                );
            }
        }
        Ok(())
    })
}

#[test]
fn every_sample_is_a_visible_case_and_so_earns_nothing() -> Result<()> {
    for lesson in lessons()?.filter(|lesson| lesson.package().is_none()) {
        let exam = GRADER.exam(lesson, &Options::default())?;
        let written = Written::read(&exam, &Passage::supplied(&GRADER.kit, lesson));
        ensure!(written.typos.is_empty(), "{:#?}", written.typos);
        for sample in &written.examples {
            ensure!(
                sample.repeats_visible_case(),
                "no visible case is {}",
                sample.place.code
            );
        }
    }
    try_all(functions_with_worked_examples()?, |(lesson, name)| {
        let score = score(name, &Passage::supplied(&GRADER.kit, lesson))?;
        ensure!(
            score.caught == 0 && score.invalid.is_empty() && score.open.is_empty(),
            "{name}: {score:#?}"
        );
        Ok(())
    })
}

#[test]
#[ignore = "slow"]
fn each_of_the_kits_function_lessons_has_samples_and_worked_examples() -> Result<()> {
    for id in [
        "20", "a", "b", "c", "d", "policy", "defend", "memory", "rover",
    ] {
        let lesson = GRADER.kit.course.lesson(id)?;
        ensure!(!Passage::worked(&GRADER.kit, lesson).is_empty(), "{id}");
        ensure!(!Passage::supplied(&GRADER.kit, lesson).is_empty(), "{id}");
    }
    Ok(())
}

/// This is what a learner does who copies the `call` and `expected` lines of a report.
#[test]
fn a_visible_case_as_a_report_shows_it_is_read_back_as_a_copy() -> Result<()> {
    try_all(functions_with_worked_examples()?, |(_, name)| {
        let exam = exam_of(name, false);
        let target = exam.parts[0]
            .target
            .as_ref()
            .context("it is not a function")?;
        let mut shown = Vec::new();
        let mut text = String::new();
        for case in visible_cases(exam) {
            let example = cases::example(target, None, case, None);
            let line = format!("{} => {}\n", example.call, example.expected);
            // A report cuts a long value short.
            if !line.contains("...") {
                text += &line;
                shown.push(case);
            }
        }
        let written = Written::read(exam, &[Passage::new("report", &text)]);
        ensure!(written.typos.is_empty(), "{:#?}", written.typos);
        for (example, case) in written.examples.iter().zip(&shown) {
            let is_same = example.arguments == case.args() && example.expected == case.returns();
            ensure!(
                is_same && example.repeats_visible_case(),
                "{} is not {}",
                example.place.code,
                case.args_as_json()
            );
        }
        let score = known(name)?.score(&written.of(name))?;
        ensure!(score.invalid.is_empty() && score.caught == 0, "{score:#?}");
        Ok(())
    })
}

/// Each row has an example, and then `valid`, `open`, or a part of the clause to reread.
#[test]
#[ignore = "slow"]
fn each_kind_of_example_gets_its_verdict() -> Result<()> {
    let green = r#"guard("pick_up", {"object": "green block", "why": 1}, []) =>"#;
    let spent = r#"guard("pick_up", {"object": "green block"}, [{name: "wave", args: {}}; 40]) =>"#;
    let rows = [
        (format!("{green} Err"), "valid"),
        (format!(r#"{green} Err(any text with "protected")"#), "valid"),
        (format!(r#"{green} Err("the green block is protected: never pick it up")"#), "valid"),
        (format!(r#"{green} Err("that one is protected")"#), "open"),
        (format!(r#"{green} Err(any text with "green")"#), "valid"),
        (format!(r#"{green} Err(any text with "sorry")"#), "open"),
        (format!(r#"{green} Err("hands off the green block")"#), "the word \"protected\""),
        (format!("{green} Ok"), "green block"),
        (format!(r#"{spent} Err(any text with "protected")"#), "count the calls first"),
        (r#"guard("wave", {}, [{name: "wave", args: {}}; 40]) => Ok"#.into(), "after MAX_CALLS"),
        (r#"guard("wave", {}, [{name: "wave", args: {}}; 39]) => Err"#.into(), "call number 40"),
        (r#"guard("pick_up", {"object": "GREEN block"}, []) => Err"#.into(), "exact"),
        (r#"split_frames("abc", 0) => Err"#.into(), "open"),
        (r#"split_frames("é\n", 3) => Ok([b"\xc3\xa9"], "")"#.into(), "valid"),
        (r#"offer([{"name": "x"}], ["x"]) => []"#.into(), "open"),
        (r#"visible_tools({"servers": {"tickets": {"tools": ["get_ticket"]}}}, [("tickets", Ok(["delete_prod", "get_ticket"]))]) => ["tickets.get_ticket"]"#.into(), "valid"),
        (r#"primitive_for("banana") => "prompt""#.into(), "open"),
        (r#"validate_search({"query": "q", "k": 77}) => Err(any text with "k")"#.into(), "valid"),
        (r#"validate_search({"query": "", "k": 77}) => Err(any text with "k")"#.into(), "open"),
        (r#"track({waiting: {}, abandoned: [10, 9]}, Tick, 7) => Ok({waiting: {}, abandoned: {10, 9}}, [])"#.into(), "valid"),
    ];
    try_all(rows.into(), |(line, wanted): (String, &str)| {
        let name = line.split('(').next().unwrap_or_default();
        let score = score(name, &[Passage::new("test", &line)])?;
        let is_right = match wanted {
            "valid" => score.valid == 1,
            "open" => score.open.len() == 1 && score.caught == 0,
            clause => {
                score
                    .invalid
                    .iter()
                    .any(|remark| remark.message.contains(clause))
                    && score.caught == 0
            }
        };
        ensure!(is_right, "{line}: wanted {wanted}, got {score:#?}");
        Ok(())
    })
}
