//! A run of `classroom grade` as a whole: resuming it, repeating it, and rehearsing with the demo.

use crate::support::*;
use std::process::Stdio;
use std::time::Duration;

#[test]
fn a_killed_run_is_taken_up_again() {
    let folder = Folder::new();
    for number in 0..6 {
        folder.put(
            &format!("in/{number}.rs"),
            guard_doing(&format!("let _ = {number};")),
        );
    }
    let mut grading = folder
        .command("grade 20 in --out out --jobs 1")
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let graded = || {
        let database = folder
            .path("out/class.sqlite")
            .exists()
            .then(|| folder.database());
        let query = "SELECT count(*) FROM student WHERE work != ''";
        database
            .and_then(|database| database.query_row(query, [], |row| row.get(0)).ok())
            .unwrap_or(0_u32)
    };
    while graded() == 0 && grading.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(20));
    }
    grading.kill().unwrap();
    grading.wait().unwrap();
    let before = graded();
    assert!(before > 0);
    assert_has(
        &folder.run("grade 20 in --out out"),
        &format!("{before} had not changed"),
    );
    assert_eq!(
        folder
            .sheet("out/grades.csv")
            .values()
            .filter(|row| row["status"] == "passed")
            .count(),
        6
    );
}

#[test]
#[ignore = "slow"]
fn a_new_seed_regrades_and_another_lesson_or_a_newer_store_is_refused() {
    let folder = Folder::new();
    folder.put("in/one.rs", "");
    folder.run("grade 20 in --out out");
    assert!(
        !folder
            .run("grade 20 in --out out --seed 5")
            .contains("had not changed")
    );
    assert_has(&folder.run("grade 20 in --out out"), "1 had not changed");
    assert_has(&folder.refusal("grade a in --out out"), "holds lesson `20`");
    folder
        .database()
        .pragma_update(None, "user_version", 4)
        .unwrap();
    assert_has(&folder.refusal("export out"), "format version 4");
}

#[test]
#[ignore = "slow"]
fn the_demo_goes_through_the_whole_day() {
    let folder = Folder::sandboxed();
    folder.run("demo a --out demo --layout moodle --students 2");
    let sheet = folder.grade("a", "demo/submissions.zip");
    assert_eq!(sheet.len(), 18);
    assert!(sheet.values().all(|row| row["synthetic"] == "yes"));
    for (student, status, flags) in [
        ("Sample Boast", "failed", "claim_disagrees"),
        ("Sample Copier", "passed", "worked_example"),
        ("Sample Elsewhere", "wrong_lesson", ""),
        ("Sample Looper", "failed", ""),
        ("Sample Nested", "passed", ""),
        ("Sample Renamed", "passed", ""),
        ("Sample Truncated", "unreadable", ""),
        ("Sample Twice", "passed", "several_attempts"),
        ("Sample Untouched", "failed", ""),
        ("'=1+1 <b>Markup", "failed", ""),
    ] {
        assert_eq!(
            [&sheet[student]["status"], &sheet[student]["flags"]],
            [status, flags],
            "{student}"
        );
    }
    folder
        .scorer()
        .score(&folder.student("Sample 01"), &[2, 2, 1, 0, 2]);
    assert_has(
        &folder.run("export out --gradebook demo/gradebook.csv"),
        "Sample Absent: We have no submission",
    );
    assert_eq!(
        folder.sheet("out/gradebook-filled.csv")["Participant 1001"]["Grade"],
        "7.00"
    );
    let page = folder.feedback("=1+1 <b>Markup");
    assert_has(&page, "&lt;script&gt;");
    assert!(!page.contains("<script") && !page.contains("<b>Markup"));
    folder.run("report out");
    let report = folder.read("out/report.html");
    assert_has(&report, "Synthetic");
    assert!(
        !report.contains("Sample")
            && !report.contains("Markup")
            && !report.contains("document.title")
    );
}
