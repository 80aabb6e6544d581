//! Everyone in a download gets exactly one row, under their own name.

use crate::support::*;

#[test]
fn each_student_in_a_canvas_download_gets_one_row() {
    let folder = Folder::new();
    let right = right_guard();
    let download = zipped(&[
        (
            "submissions/de_vries_LATE_11_902_guard.rs",
            right.as_bytes(),
        ),
        (
            "submissions/de_vries_LATE_11_901_guard-7.rs",
            guard_doing("todo!();").as_bytes(),
        ),
        ("submissions/李明_12_903_my_2_3_notes.pdf", b"%PDF"),
        ("submissions/李明_13_904_guard.rs", b""),
        ("submissions/typist_14_text.html", b"<p>hello</p>"),
        ("__MACOSX/submissions/._typist_14_text.html", b""),
    ]);
    folder.put("in.zip", download);
    let sheet = folder.grade("20", "in.zip");
    let late = &sheet["de_vries"];
    assert_eq!(
        [&late["lms_id"], &late["status"], &late["flags"]],
        ["11", "passed", "late several_attempts"]
    );
    assert_has(
        &late["details"],
        "guard.rs (upload 902) counted, not guard-7.rs (upload 901)",
    );
    assert_eq!(sheet["typist"]["status"], "no_work");
    let text = folder.read("out/grades.csv");
    assert_eq!(text.lines().count(), 5);
    assert_has(&text, "李明,12,no_work,,,");
    assert_has(&text, "李明,13,unreadable,,,");
}

#[test]
fn a_moodle_download_is_read_with_or_without_folders() {
    let folder = Folder::new();
    folder.put(
        "in/Zoe\u{308} O'Neil_7_assignsubmission_file_/guard.rs",
        right_guard(),
    );
    folder.put(
        "in/Zoë O'Neil_7_assignsubmission_onlinetext/onlinetext.html",
        "hello",
    );
    folder.put(
        "in/مريم علي_8_assignsubmission_file/.ipynb_checkpoints/guard.rs",
        right_guard(),
    );
    folder.put("in/Flat_Name_9_assignsubmission_file_guard.rs", "");
    let sheet = folder.grade("20", "in");
    assert_eq!(
        column(&sheet, "status"),
        [
            ("Flat_Name", "unreadable"),
            ("Zoë O'Neil", "passed"),
            ("مريم علي", "no_work")
        ]
    );
    assert_eq!(
        column(&sheet, "lms_id"),
        [("Flat_Name", "9"), ("Zoë O'Neil", "7"), ("مريم علي", "8")]
    );
}

#[test]
#[ignore = "slow"]
fn each_file_or_folder_at_the_top_is_one_student() {
    let folder = Folder::new();
    let wrong = guard_doing("todo!();");
    folder.put(
        "in/renamed.txt",
        guard_doing("let _ = mcp_lab::supplied::authorize;"),
    );
    folder.put("in/j.doe/guard (2).rs", right_guard());
    folder.put("in/j.doe/guard.rs", &wrong);
    // A whole copy of the kit: the solution in it is not this student's work.
    folder.put("in/kit/solutions/20/guard.rs", right_guard());
    folder.put("in/kit/practical-work/lesson20/guard.rs", &wrong);
    folder.put("in/other.ipynb.json", untouched("notebooks/unit-a.ipynb"));
    std::fs::create_dir(folder.path("in/nothing")).unwrap();
    let sheet = folder.grade("20", "in");
    assert_eq!(
        column(&sheet, "status"),
        [
            ("j.doe", "passed"),
            ("kit", "failed"),
            ("nothing", "no_work"),
            ("other", "wrong_lesson"),
            ("renamed", "passed")
        ]
    );
    assert_eq!(sheet["renamed"]["flags"], "uses_supplied");
    assert_eq!(sheet["other"]["reason"], "this is Unit A, not Lesson 20");
}
