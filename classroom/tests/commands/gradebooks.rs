//! `export --gradebook` fills the right cells, in whatever form the gradebook was saved.

use crate::support::*;
use serde_json::json;

const CANVAS: &str = "Student|ID|SIS Login ID|Lesson 2 (6)|Lesson 20 (7)|Current Score
||||Manual Posting|
    Points Possible|||5.00|25.00|(read only)
\"Ørn, Zoë\"|11|zo|-1|3|50
\"Half, Done\"|12|hd|4||40
\"Away, Al\"|13|aa|||
\"Excused, Eve\"|14|ee||EX|
";

fn only_zoe(grade: &str) -> String {
    format!(
        "Student,ID,SIS Login ID,Lesson 20 (7)\n    Points Possible,,,25.00\n\"Ørn, Zoë\",11,zo,{grade}\n"
    )
}

/// Grades these empty files, and gives 7 of 10 on the rubric to the students called `names`.
fn scored(files: &[&str], names: &[&str]) -> Folder {
    let folder = Folder::new();
    for file in files {
        folder.put(&format!("in/{file}"), "");
    }
    folder.grade("20", "in");
    let scorer = folder.scorer();
    for name in names {
        scorer.score(&folder.student(name), &[2, 2, 2, 1, 0]);
    }
    folder
}

#[test]
fn canvas_is_filled_by_id_however_it_was_saved() {
    let folder = scored(
        &[
            "orn_11_1_g.rs",
            "half_12_2_g.rs",
            "eve_14_3_g.rs",
            "awayal_99_4_g.rs",
        ],
        &["orn", "eve", "awayal"],
    );
    folder.scorer().score(&folder.student("half"), &[2]);
    let clean = CANVAS.replace('|', ",");
    let utf16 = format!("\u{feff}{}", CANVAS.replace('|', "\t"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for saved in [
        clean.clone().into_bytes(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into_bytes(),
        CANVAS.replace('|', ";").into_bytes(),
        format!("My class\n\n{}", clean.replace('\n', "\n,,,,,\n\n")).into_bytes(),
        format!("```\n{clean}Total,4,,3,3,90\n```\n").into_bytes(),
        "Lesson 20 (7),SIS Login ID,ID,Student\n25.00,,,    Points Possible\n\
         3,zo,11,\"Ørn, Zoë\"\n,hd,12,\"Half, Done\"\n,aa,13,\"Away, Al\"\nEX,ee,14,Eve\n"
            .into(),
        utf16,
    ] {
        folder.put("book.csv", &saved);
        let said = folder.run("export out --gradebook book.csv");
        assert_eq!(folder.read("out/gradebook-filled.csv"), only_zoe("17.50"));
        assert_eq!(std::fs::read(folder.path("book.csv")).unwrap(), saved);
        for line in [
            "orn: 3 is now 17.50",
            "awayal: nobody on the roster has this name or id",
            "Away, Al: We have no submission",
            "half: The rubric is not fully scored",
            "eve: excused",
        ] {
            assert_has(&said, line);
        }
    }
    folder.put("book.csv", clean.replace(",11,", ",11.0,"));
    assert_has(
        &folder.run("export out --gradebook book.csv"),
        "orn: 3 is now 17.50",
    );
    folder.put("book.csv", CANVAS.replace('|', ";").replace(".00", ",00"));
    folder.run("export out --gradebook book.csv");
    assert_has(&folder.read("out/gradebook-filled.csv"), ",\"17,50\"\n");
    assert_has(
        &folder.refusal("export out --gradebook book.csv --column Lesson"),
        "2 columns match",
    );
    assert_has(
        &folder.refusal("export out --gradebook out/gradebook-filled.csv"),
        "a fresh export",
    );
    assert_has(
        &folder.refusal("export out --gradebook out/grades.csv"),
        "no header that Canvas",
    );
}

#[test]
#[ignore = "slow"]
fn moodle_is_filled_by_number_or_by_a_name_that_only_one_person_has() {
    let folder = scored(
        &[
            "Zoë Ørn_5_assignsubmission_file_g.rs",
            "Twin Name_6_assignsubmission_file_g.rs",
        ],
        &["Zoë Ørn", "Twin Name"],
    );
    folder.scorer().post(
        json!({"change": "comment", "student": folder.student("Zoë Ørn").0, "text": "Use Vec<u8>"}),
    );
    let header = "Identifier,Full name,Grade,Maximum Grade,Feedback comments\n";
    folder.put("book.csv", format!("{header}Participant 5,Zoë Ørn,,100.00,\nParticipant 6,Twin Name,,100.00,\nParticipant 7,Twin Name,,100.00,\n"));
    folder.run("export out --gradebook book.csv");
    let filled = folder.sheet("out/gradebook-filled.csv");
    assert_eq!(
        column(&filled, "Grade"),
        [("Participant 5", "70.00"), ("Participant 6", "70.00"),]
    );
    assert_eq!(
        filled["Participant 5"]["Feedback comments"],
        "<p>Use Vec&lt;u8&gt;</p>"
    );

    let header = "First name,Last name,Assignment: Lesson 20 (Real),Course total (Real)\n";
    folder.put(
        "book.csv",
        format!("{header}Zoe\u{308},ØRN,-,-\nTwin,Name,-,-\nTwin,Name,-,-\n"),
    );
    assert_has(
        &folder.refusal("export out --gradebook book.csv"),
        "--points",
    );
    assert_has(
        &folder.run("export out --gradebook book.csv --points 20"),
        "Twin Name (6): more than one person on the roster has this name or id",
    );
    assert_eq!(
        folder.read("out/gradebook-filled.csv"),
        "First name,Last name,Assignment: Lesson 20 (Real)\nZoe\u{308},ØRN,14.00\n"
    );
}

#[test]
fn a_grade_can_come_from_the_checks_and_no_work_is_no_zero() {
    let folder = Folder::new();
    folder.put("in/zo.rs", right_guard());
    folder.put("in/Done Half.rs", "");
    folder.put("book.csv", CANVAS.replace('|', ","));
    folder.grade("20", "in");
    assert_has(
        &folder.run("export out --gradebook book.csv --grade checks"),
        "Done Half: This submission has no results (sent an unreadable file)",
    );
    assert_eq!(folder.read("out/gradebook-filled.csv"), only_zoe("25.00"));
    assert_has(&folder.feedback("zo"), "comes only from the checks");
    assert!(!folder.feedback("Done Half").contains("comes only from"));
    assert_has(
        &folder.run("export out --gradebook book.csv --grade checks"),
        "`mark` of scores.csv is a different figure: it is the rubric's total",
    );
}

#[test]
fn export_says_why_there_is_nothing_to_import() {
    let folder = scored(&["ada_1_901_g.rs", "Ada One.rs", "bo.rs"], &[]);
    let people = ["Ada One,1", "Bo,2", "Cy,3", "Di,4", "Ed,5", "Fay,6"];
    let (said, _) = folder.fill(&canvas_gradebook(&people), "Lesson 20 (7)");
    for line in [
        "There is nothing to import yet",
        "both fit the same student. Set aside each that should not count, with `classroom override out NAME --set-aside",
        "Ada One: More than one submission",
        "bo: This submission has no results (sent an unreadable file)",
        "4 students: We have no submission",
    ] {
        assert_has(&said, line);
    }
    assert!(!said.contains("Import "), "{said}");
    assert_has(&folder.read("out/not-filled.csv"), "Fay,");
    assert_eq!(
        folder.run("override out 1 --set-aside --reason sent+again"),
        "The submission from ada is set aside, and counts for nobody.\n"
    );
    assert_eq!(
        folder.run("override out bo --excuse --reason ill"),
        "bo is excused from this lesson.\n"
    );
}
