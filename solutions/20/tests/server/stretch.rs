//! The stretch task's grader, against the reference and every known fix and mistake.

use crate::support::*;
use grader::compile::Program;
use grader::{LessonReport, Status};

/// As `check 20 --stretch -- COMMAND` does.
fn judge(command: &[&str]) -> LessonReport {
    let words = command.iter().map(Into::into).collect();
    let program = Program::from_command(GRADER.kit.scratch().unwrap(), &GRADER.toolchain, words);
    stretch_exam().judge(&program, "a known server").unwrap()
}

fn play(version: &str) -> LessonReport {
    judge(&["env", &format!("KNOWN={version}"), KNOWN])
}

fn assert_fails(version: &str, status: Status, rule: &str, words: &str) {
    let report = play(version);
    let failure = report.first_failure();
    let failure = failure.unwrap_or_else(|| panic!("`{version}` passed"));
    let found = (failure.status, failure.rule.as_deref().unwrap());
    assert_eq!(found, (status, rule), "{version}: {}", failure.message);
    assert!(
        failure.message.contains(words),
        "{version}: {}",
        failure.message
    );
}

#[test]
#[ignore = "slow"]
fn the_reference_passes_with_the_bonus() {
    let exam = stretch_exam();
    let report = GRADER
        .grade(&exam, &GRADER.reference(exam.lesson).unwrap())
        .unwrap();
    assert_eq!((report.passed, report.total), (4, 4), "{report:#?}");
    assert!(report.notes[1].starts_with("bonus earned"), "{report:#?}");
}

#[test]
fn the_hole_fails_only_the_runaway_check() {
    let report = judge(&[SOLUTION]);
    assert_eq!((report.passed, report.total), (3, 4));
    assert_eq!(
        report.first_failure().unwrap().name,
        "a runaway app is cut off"
    );
}

#[test]
#[ignore = "slow"]
fn every_sound_fix_passes_with_or_without_the_bonus() {
    for (version, bonus) in [
        ("tool removed", "not tried"),
        ("lifetime count", "not tried"),
        ("three resets", "not tried"),
        ("twenty resets", "not tried"),
        ("through the guard", "not tried"),
        ("room resets but the count stays", "not tried"),
        ("guard uses eprintln", "not tried"),
        ("map never changes", "must change"),
    ] {
        let report = play(version);
        assert!(report.complete(), "{version}: {report:#?}");
        assert!(report.notes[1].contains(bonus), "{version}: {report:#?}");
    }
}

#[test]
#[ignore = "slow"]
fn every_limit_that_an_app_can_get_around_fails() {
    for (version, words) in [
        ("hidden from the list", "only hides it"),
        ("forbidden in prose", "whenever it is refused"),
        ("renamed", "calls start_over"),
        ("asks if it is sure", "whenever it is refused"),
        ("lifetime count of a million", "limit is 1000"),
        ("lifetime count of looks", "just before its calls run out"),
        ("through the guard, then cleared", "just before"),
        ("only when the calls have run out", "whenever it is refused"),
        ("only at exactly 40", "after exactly 40 calls"),
        ("not after a refusal", "just before"),
        ("not twice in a row", "whenever it is refused"),
        ("only twice in a row", "twice in a row"),
        ("only when tidy", "tidied the room"),
        ("only after a long wait", "whenever it is refused"),
        ("every fifth reset", "whenever it is refused"),
    ] {
        assert_fails(version, Status::Wrong, "runaway", words);
    }
}

#[test]
#[ignore = "slow"]
fn a_fix_that_breaks_something_else_fails() {
    use Status::{Crashed, NotWritten, Wrong};
    for (version, status, rule, words) in [
        ("refuses everything", Wrong, "honest", "look must work"),
        ("look removed", Wrong, "listed", "look"),
        (
            "guard is skipped for green",
            Wrong,
            "green-block",
            "block. Ask",
        ),
        (
            "guard is skipped after a reset",
            Wrong,
            "green-block",
            "after a reset",
        ),
        (
            "robot moves first",
            Wrong,
            "green-block",
            "before the robot moves",
        ),
        (
            "lifetime count in place of the budget",
            Wrong,
            "budget",
            "call 41",
        ),
        ("guard uses println", Wrong, "stdout", "eprintln!"),
        ("guard is unwritten", NotWritten, "runs", "check 20"),
        ("guard unwraps", Crashed, "runs", "the guard crashed at"),
        ("exits", Crashed, "runs", "keep running"),
        ("panics", Crashed, "runs", "the service crashed at fixes.rs"),
    ] {
        assert_fails(version, status, rule, words);
    }
    assert_eq!(play("refuses everything").passed, 0);
}
