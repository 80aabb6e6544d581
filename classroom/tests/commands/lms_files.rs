//! The roster that comes from an LMS, and the files that go back to it.

use crate::support::*;
use crate::term_support::*;
use serde_json::json;
use std::os::unix::fs::PermissionsExt;

const ROSTER: &str = "roster = 'roster.csv'\nmissing_is_zero = true";

#[test]
#[ignore = "slow"]
fn no_file_has_a_blank_or_a_column_that_is_not_ours() {
    let folder = Folder::new();
    // The second lesson is marked by its overrides alone.
    folder.scheme(
        ROSTER,
        "[[lesson]]\nid = 'a'\nout_of = 10\nweights.rubric = 1",
    );
    folder.put(
        "roster.csv",
        "Student,ID,SIS User ID,SIS Login ID,Section,Notes,Midterm (5),Lesson 20 (7),Unit A (8),Final Score
,,,,,,Manual Posting,,,
    Points Possible,,,,,,50.00,10.00,20.00,(read only)
Ada,101,s1,ada,A,,,,,
Bo,102,s2,bo,A,,,,,
Cy,103,s3,cy,A,,,8,,
\"Student, Test\",199,,0a1b,A,,,,,
Total,3,,,,,,,,
Printed on Monday,,,,,,,,,
",
    );
    for owner in ["ada_101_9001", "bo_102_9002", "studenttest_199_9003"] {
        folder.put(&format!("in/{owner}_guard.rs"), right_guard());
        folder.put(&format!("second/{owner}_unit-a.ipynb"), "");
    }
    folder.grade("20", "in");
    folder.run("grade a second --out a");
    folder.run("override a ada --mark 5 --reason viva");
    let marks = folder.marks();
    assert_eq!(
        column(&marks, "20"),
        [
            ("Ada", "10"),
            ("Bo", "10"),
            ("Cy", "0"),
            ("Printed on Monday", "")
        ]
    );
    let listed = folder.to_do().join("\n");
    assert_has(
        &listed,
        "Cy: This mark is left out of the file for the LMS: we have no work of theirs, and the LMS has a grade of 8",
    );
    assert_has(
        &listed,
        "Printed on Monday: We have no submission from this student. Their row of the roster has no id",
    );
    assert!(!listed.contains("studenttest"), "{listed}");
    let people = "Student,ID,SIS User ID,SIS Login ID,Section";
    let points = "    Points Possible,,,,";
    for (name, contents) in [
        (
            "",
            format!(
                "{people},Lesson 20 (7),Unit A (8)\n{points},10.00,20.00\nAda,101,s1,ada,A,10.00,10.00\n"
            ),
        ),
        (
            "-rest-of-20",
            format!("{people},Lesson 20 (7)\n{points},10.00\nBo,102,s2,bo,A,10.00\n"),
        ),
        (
            "-rest-of-a",
            format!("{people},Unit A (8)\n{points},20.00\nCy,103,s3,cy,A,0.00\n"),
        ),
    ] {
        assert_eq!(
            folder.read(&format!("marks/gradebook-filled{name}.csv")),
            contents
        );
    }
    folder.run("override a bo --excuse --reason ill");
    folder.marks();
    assert_has(
        &folder.read("marks/gradebook-filled.csv"),
        "Bo,102,s2,bo,A,10.00,EX\n",
    );
    assert!(
        !folder
            .path("marks/gradebook-filled-rest-of-20.csv")
            .exists()
    );
}

#[test]
#[ignore = "slow"]
fn a_canvas_group_that_the_scheme_lacks_gives_nobody_a_zero() {
    let folder = Folder::new();
    folder.scheme(ROSTER, "");
    folder.put(
        "roster.csv",
        canvas_gradebook(&["Ada,101", "Bo,102", "Cy,103"]),
    );
    folder.put("in/teamred_101_9001_guard.rs", right_guard());
    folder.grade("20", "in");
    assert_eq!(folder.lesson_marks(), ["10", "", ""]);
    assert_has(&folder.to_do()[0], "`teamred` may be a group's");
    folder.scheme(
        ROSTER,
        "[[group]]\nname = 'Team Red'\nmembers = ['Ada', 'Bo']",
    );
    assert_eq!(folder.lesson_marks(), ["10", "10", "0"]);
    folder.scheme(ROSTER, "[known_as]\n101 = 'Ada'");
    assert_eq!(folder.lesson_marks(), ["10", "0", "0"]);
}

#[test]
#[ignore = "slow"]
fn moodles_namesakes_and_maximum_are_asked_about_until_they_are_known() {
    let folder = Folder::new();
    folder.scheme(ROSTER, "");
    let header = "First name,Last name,Email address";
    folder.put(
        "roster.csv",
        format!(
            "{header},Quiz: Midterm (Real),Assignment: Lesson 20 (Real),Course total (Real)\n\
             Al,Twin,one@example.invalid,-,-,-\nAl,Twin,two@example.invalid,-,-,-\nOverall average,,,,,\n"
        ),
    );
    folder.put("in/Al Twin_6_assignsubmission_file/guard.rs", right_guard());
    folder.put(
        "in/Al Twin_7_assignsubmission_file/guard.rs",
        starter_guard(),
    );
    folder.grade("20", "in");
    folder.marks();
    folder.assert_to_do(&[
        "Al Twin (6): This submission is not matched to a student: more than one person on the roster has this name or id. To say whose it is, add `\"6\" =",
        "Al Twin (7): This submission is not matched to a student",
        "Al Twin (one@example.invalid): We have no submission",
        "Al Twin (two@example.invalid): We have no submission",
        "everyone: Check the scale: the LMS's file doesn't say what `Assignment: Lesson 20 (Real)` is out of",
    ]);
    let known = "[known_as]\n6 = 'two@example.invalid'\n7 = 'one@example.invalid'";
    folder.scheme(ROSTER, &format!("{DUE}\ntimes = 'times.csv'\n{known}"));
    let row = |id| (id, "Al Twin", "", "2025-10-03 12:00");
    folder.put("times.csv", worksheet(&[row(6), row(7)]));
    folder.marks();
    folder.assert_to_do(&[]);
    assert_eq!(
        folder.read("marks/gradebook-filled.csv"),
        format!(
            "{header},Assignment: Lesson 20 (Real)\n\
             Al,Twin,one@example.invalid,0.00\nAl,Twin,two@example.invalid,100.00\n"
        )
    );
}

#[test]
#[ignore = "slow"]
fn no_sheet_has_a_formula_under_any_separator() {
    let folder = Folder::new();
    let text = "See:\n=1+1\r@a;+2\t-3|=4; \"=5\n \t=6";
    folder.scheme("", "");
    folder.put("in/=Ada;=7_1_assignsubmission_file/guard.rs", right_guard());
    folder.put("in/@Bo;+8_2_assignsubmission_file/=9;=10.rs", "");
    folder.grade("20", "in");
    let student = folder.student("=Ada;=7").0;
    let comment = json!({"change": "comment", "student": student, "text": text});
    assert_eq!(folder.scorer().post(comment), 200);
    let mut command = folder.command("override out 1 --mark 5 --reason");
    assert!(command.arg(text).output().unwrap().status.success());
    let header = "Identifier,Full name,Grade,Maximum Grade,Last modified (grade),Feedback comments";
    folder.put(
        "book.csv",
        format!("{header}\nParticipant 1,=Ada;=7,,10,-,\n"),
    );
    folder.run("export out --gradebook book.csv");
    folder.marks();
    assert_has(
        &folder.read("out/gradebook-filled.csv"),
        "Identifier,Full name,Grade,Last modified (grade),Feedback comments\nParticipant 1,",
    );
    let entries = ["out", "marks"].map(|name| std::fs::read_dir(folder.path(name)).unwrap());
    let paths = entries
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path());
    let sheets: Vec<_> = paths
        .filter(|path| path.extension().is_some_and(|end| end == "csv"))
        .collect();
    assert_eq!(sheets.len(), 10);
    for path in sheets {
        for separator in *b",;\t|" {
            let mut reader = csv::ReaderBuilder::new();
            let reader = reader
                .has_headers(false)
                .flexible(true)
                .delimiter(separator);
            for row in reader.from_path(&path).unwrap().records() {
                for cell in &row.unwrap() {
                    let is_formula =
                        cell.trim_start().starts_with(['=', '+', '-', '@']) && cell != "-";
                    assert!(!is_formula, "{}: {cell}", path.display());
                }
            }
        }
    }
}

/// A file that is written in place is empty for a moment, and a kill can leave it so.
#[test]
fn every_output_replaces_the_last_in_one_step() {
    let folder = Folder::new();
    folder.scheme(ROSTER, "");
    folder.put("roster.csv", canvas_gradebook(&["Ada,101"]));
    folder.put("in/ada_101_9001_guard.rs", "");
    folder.grade("20", "in");
    folder.marks();
    let entries =
        ["marks", "marks/feedback"].map(|name| std::fs::read_dir(folder.path(name)).unwrap());
    let paths = entries
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path());
    let outputs: Vec<_> = paths.filter(|path| path.is_file()).collect();
    assert_eq!(outputs.len(), 6);
    for (number, path) in outputs.iter().enumerate() {
        std::fs::write(path, "the last run's").unwrap();
        std::fs::hard_link(path, folder.path(&number.to_string())).unwrap();
    }
    folder.marks();
    for (number, path) in outputs.iter().enumerate() {
        assert_eq!(
            folder.read(&number.to_string()),
            "the last run's",
            "{}",
            path.display()
        );
        assert_ne!(std::fs::read(path).unwrap(), b"the last run's");
    }
    let sheet = folder.path("marks/marks.csv").metadata().unwrap();
    assert_eq!(sheet.permissions().mode() & 0o777, 0o600);
}

#[test]
#[ignore = "slow"]
fn the_worksheet_in_times_protects_grades_that_an_older_roster_lacks() {
    let folder = Folder::new();
    folder.scheme(
        "roster = 'roster.csv'\nmissing_is_zero = true",
        &format!("{DUE}\ntimes = 'times.csv'\nlms_out_of = 20"),
    );
    folder.put(
        "roster.csv",
        "First name,Last name,Email address,Assignment: Lesson 20 (Real)\n\
         Abe,One,abe@example.edu,-\nAda,Two,ada@example.edu,-\nBo,Three,bo@example.edu,-\n",
    );
    let time = "\"Friday, 3 October 2025, 4:00 PM\"";
    folder.put(
        "times.csv",
        format!(
            "Identifier,Full name,Grade,Maximum Grade,Grade can be changed,Last modified (submission)\n\
             Participant 1,Abe One,65.00,100.00,Yes,-\n\
             Participant 2,Ada Two,50.00,100.00,No,{time}\n\
             Participant 3,Bo Three,,100.00,Yes,{time}\n"
        ),
    );
    for name in ["Ada Two_2", "Bo Three_3"] {
        folder.put(
            &format!("in/{name}_assignsubmission_file/guard.rs"),
            right_guard(),
        );
    }
    folder.grade("20", "in");
    assert_eq!(folder.lesson_marks(), ["0", "10", "10"]);
    folder.assert_to_do(&[
        "Abe One: This mark is left out of the file for the LMS: we have no work of theirs, and the LMS has a grade of 65",
        "Ada Two: This mark is left out of the file for the LMS: Moodle has locked",
        "everyone: The lesson's `lms_out_of` is 20",
    ]);
    let filled = std::fs::read_to_string(folder.path("marks/gradebook-filled.csv")).unwrap();
    let rows: Vec<&str> = filled.lines().skip(1).collect();
    assert_eq!(rows, ["Bo,Three,bo@example.edu,100.00"]);
}
