//! Each lesson's starter and worked answer.

use crate::computer::{COPY, Desk, GUARD, KIT, cargo, run, save, solution};
use grader::Status;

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

#[test]
#[ignore = "needs Windows or Wine"]
fn every_worked_answer_passes_and_every_starter_is_unfinished() {
    let desk = Desk::new();
    let mut faults = String::new();
    for lesson in KIT.course.with_stretches() {
        let stretch = if lesson.is_stretch { " --stretch" } else { "" };
        let name = format!("{}{stretch}", lesson.id);
        let worked = desk.check(&format!("{name} --solutions --holdouts"));
        if worked.code != Some(0) {
            faults += &format!("{name}: {}{}\n", worked.stdout, worked.stderr);
        }
        if lesson.is_stretch {
            continue;
        }
        let starter = desk.report(&name);
        let is_fair =
            |status| matches!(status, Status::Passed | Status::NotWritten | Status::Wrong);
        if starter.complete() || !starter.checks.iter().all(|check| is_fair(check.status)) {
            faults += &format!("the starter of {name}: {:#?}\n", starter.first_failure());
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

#[test]
#[ignore = "needs Windows or Wine"]
fn programs_in_python_and_typescript_are_graded() {
    let desk = Desk::new();
    for (lesson, language, main) in [
        ("server", "python", "abacus.py"),
        ("server", "typescript", "abacus.ts"),
        ("client", "python", "client.py"),
        ("client", "typescript", "client.ts"),
    ] {
        let start = format!("version = 1\nlanguage = \"{language}\"\nmain = \"{main}\"\n");
        desk.save(&format!("practical-work/{lesson}/program.toml"), start);
        let answer = solution(&format!("{lesson}/{main}"));
        desk.save(&format!("practical-work/{lesson}/{main}"), answer);
        desk.check(&format!("{lesson} --holdouts")).expect(0, main);
    }
    // Windows has no `python3`, and the pages give that name.
    desk.save("practical-work/server/abacus.py", "print('Server started')");
    let mut check = desk.command("check", "server -- python3");
    let program = crate::computer::windows_path(&desk.path("practical-work/server/abacus.py"));
    run(check.arg(program)).expect(1, "Server started");
}
