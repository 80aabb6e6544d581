//! Each lesson's starter and worked answer.

use crate::computer::{COPY, Desk, GUARD, KIT, cargo, run, save, solution};
use grader::Status;
use grader::course::Lesson;

#[test]
#[ignore = "needs Windows or Wine"]
fn lesson_20_goes_from_four_yellow_lines_to_four_ticks() {
    let check = || run(&mut cargo("run --bin check 20"));
    assert_eq!(
        check()
            .expect(1, "0/4 passed")
            .stdout
            .matches("  … ")
            .count(),
        4
    );
    save(&COPY.join(GUARD), solution("20/guard.rs"));
    assert_eq!(
        check()
            .expect(0, "4/4 passed")
            .stdout
            .matches("  ✓ ")
            .count(),
        4
    );
    run(&mut cargo("run --bin robo-helper -- --selftest")).expect(0, "in bin: blue block");
}

/// Says what is wrong with the verdicts on a lesson's worked answer in Rust, and on its starter.
fn faults_in_rust(lesson: &Lesson) -> String {
    let desk = Desk::new();
    let mut faults = String::new();
    let stretch = if lesson.is_stretch { " --stretch" } else { "" };
    let name = format!("{}{stretch}", lesson.id);
    let worked = desk.check(&format!("{name} --solutions --holdouts"));
    if worked.code != Some(0) {
        faults += &format!("{name}: {}{}\n", worked.stdout, worked.stderr);
    }
    if !lesson.is_stretch {
        faults += &fault_in_starter(&desk, lesson);
    }
    faults
}

fn fault_in_starter(desk: &Desk, lesson: &Lesson) -> String {
    let starter = desk.report(&lesson.id);
    let is_fair = |status| matches!(status, Status::Passed | Status::NotWritten | Status::Wrong);
    if starter.complete() || !starter.checks.iter().all(|check| is_fair(check.status)) {
        return format!(
            "the starter {}: {:#?}\n",
            starter.file,
            starter.first_failure()
        );
    }
    String::new()
}

/// The same for each of its other languages.
fn faults_in_other_languages(lesson: &Lesson) -> String {
    let mut faults = String::new();
    let id = &lesson.id;
    for (language, files) in lesson.languages.iter().filter(|_| !lesson.is_stretch) {
        let desk = Desk::new();
        desk.check(&format!("language {id} {}", language.name()))
            .expect(0, &files[0]);
        faults += &fault_in_starter(&desk, lesson);
        for name in files {
            let answer = solution(&format!("{id}/{name}"));
            desk.save(&format!("{}/{name}", lesson.folder()), answer);
        }
        let worked = desk.check(&format!("{id} --holdouts"));
        if worked.code != Some(0) || !worked.stdout.contains(&files[0]) {
            faults += &format!("{id} in {language}: {}{}\n", worked.stdout, worked.stderr);
        }
    }
    faults
}

fn require_no_faults(has_network: bool, faults_in: fn(&Lesson) -> String) {
    let lessons = KIT.course.with_stretches();
    let lessons: Vec<_> = lessons.filter(|own| own.network == has_network).collect();
    assert!(!lessons.is_empty());
    let faults: String = lessons.into_iter().map(faults_in).collect();
    assert!(faults.is_empty(), "{faults}");
}

#[test]
#[ignore = "needs Windows or Wine"]
fn every_worked_answer_passes_and_every_starter_is_unfinished() {
    require_no_faults(false, faults_in_rust);
}

#[test]
#[ignore = "needs Windows or Wine"]
fn the_lessons_on_the_network_are_graded_in_rust() {
    require_no_faults(true, faults_in_rust);
}

#[test]
#[ignore = "needs Windows or Wine"]
fn the_lessons_on_the_network_are_graded_in_python_and_typescript() {
    require_no_faults(true, faults_in_other_languages);
}

#[test]
#[ignore = "needs Windows or Wine"]
fn programs_in_python_and_typescript_are_graded() {
    require_no_faults(false, faults_in_other_languages);
    let desk = Desk::new();
    // Windows has no `python3`, and the pages give that name.
    desk.save("practical-work/server/abacus.py", "print('Server started')");
    let mut check = desk.command("check", "server -- python3");
    let program = crate::computer::windows_path(&desk.path("practical-work/server/abacus.py"));
    run(check.arg(program)).expect(1, "Server started");
}
