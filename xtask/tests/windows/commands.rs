//! The commands of `check` that surround grading.

use crate::computer::{
    Desk, GUARD, KIT, Running, guard_starting_with, run, solution, windows_path,
};
use grader::package::{Package, install};
use grader::starters::{Edition, LessonSource};
use std::fs;

#[test]
#[ignore = "needs Windows or Wine"]
fn list_hint_hand_in_reset_and_doctor() {
    let desk = Desk::new();
    let mine = guard_starting_with("let calls = &calls[..0];");
    desk.save(GUARD, &*mine);
    for (arguments, code, words) in [
        ("20", 1, "3/4 passed"),
        ("list", 0, "3/4"),
        ("hint 20", 0, "guard"),
        ("hand-in 20", 0, "hand-in-20.zip"),
        (r"reset practical-work\lesson20\guard.rs", 0, "backups"),
        ("20", 1, "0/4 passed"),
        ("language server python", 0, "abacus.py"),
    ] {
        desk.check(arguments).expect(code, words);
    }
    assert_eq!(desk.read("practical-work/backups/20-001/guard.rs"), mine);
    let untouched = desk
        .check("reset client")
        .expect(0, "already as it started");
    assert!(!untouched.stdout.contains("you added"), "{untouched:?}");
    // Only the test of notebooks installs the kernel, and it has a cache of its own.
    let doctor = desk.check("doctor").stdout.replace("✗ kernel", "");
    assert!(
        doctor.contains("✓ grader") && !doctor.contains('✗'),
        "{doctor}"
    );
}

#[test]
#[ignore = "needs Windows or Wine"]
fn a_file_at_a_path_longer_than_260_characters_is_graded() {
    let desk = Desk::new();
    let path = format!("{}guard.rs", "a long folder name/".repeat(14));
    desk.save(&path, solution("20/guard.rs"));
    let mut check = desk.command("check", "20 --from");
    run(check.arg(windows_path(&desk.path(&path)))).expect(0, "4/4 passed");
}

#[test]
#[ignore = "needs Windows or Wine"]
fn watch_grades_each_save_and_leaves_cargo_free_to_run() {
    let desk = Desk::new();
    let mut watch = Running::start(&mut desk.command("check", "watch 20"));
    watch.line_with("0/4 passed");
    desk.save(GUARD, solution("20/guard.rs"));
    watch.line_with("4/4 passed");
    run(&mut crate::computer::cargo("run --bin check list")).expect(0, "Lesson 20");
}

#[test]
#[ignore = "needs Windows or Wine"]
fn run_plays_every_cell_of_each_notebook_lesson() {
    let desk = Desk::new();
    let mut faults = String::new();
    for lesson in &KIT.course.lessons {
        let Some(file) = lesson.editor_file() else {
            continue;
        };
        let source = LessonSource::read(&KIT.reader(), lesson).unwrap();
        desk.save(&file, source.editor_file(Edition::Solved).text());
        let played = desk.check(&format!("run {}", lesson.id));
        if played.code != Some(0) {
            faults += &format!("{}{}\n", played.stdout, played.stderr);
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

#[test]
#[ignore = "needs Windows or Wine"]
fn update_adds_a_lesson_and_keeps_the_work() {
    let desk = Desk::new();
    let bundle = Package::read(&KIT.root).unwrap().for_students();
    let course = desk.path("my course");
    install(&bundle.with_only(&["20".into()]).unwrap(), &course).unwrap();
    // An editor or git may change the line ends of files that the student has not edited.
    for file in ["README.md", "course.toml", "notebooks/lesson-20.md"] {
        crate::computer::save(&course.join(file), fs::read(course.join(file)).unwrap());
    }
    desk.save(&format!("my course/{GUARD}"), solution("20/guard.rs"));
    let lessons = ["20".into(), "a".into()];
    let archive = xtask::dist::run(&KIT, &desk.path("Téléchargements"), &lessons, false).unwrap();

    let mut update = desk.command("check", "update");
    update.arg(windows_path(&archive[0]));
    update.current_dir(&course).env_remove("MCP_LAB_DESK");
    let said = run(&mut update).expect(0, "New: Unit A").stdout;
    assert!(
        !said.contains("course.toml") && !said.contains("README"),
        "{said}"
    );
    assert_eq!(
        desk.read(&format!("my course/{GUARD}")),
        solution("20/guard.rs")
    );
    assert!(course.join("notebooks/unit-a.md").exists());
}
