//! A mark reaches its owner's row, or no row. The names are those that Canvas and Moodle make.

use crate::support::*;
use serde_json::json;

const CANVAS_COLUMN: &str = "Lesson 20 (7)";

/// Each file differs from every other, and holds no work.
fn graded(files: &[&str]) -> Folder {
    let folder = Folder::new();
    for file in files {
        folder.put(&format!("in/{file}"), file);
    }
    folder.grade("20", "in");
    folder
}

fn students(folder: &Folder) -> Vec<(String, String)> {
    let mut reader = csv::Reader::from_path(folder.path("out/grades.csv")).unwrap();
    let rows = reader.records().map(Result::unwrap);
    rows.map(|row| (row[0].into(), row[1].into())).collect()
}

#[track_caller]
fn assert_students(folder: &Folder, expected: &[(&str, &str)]) {
    let found = students(folder);
    let found = found.iter().map(|(name, id)| (name.as_str(), id.as_str()));
    assert_eq!(found.collect::<Vec<_>>(), expected);
}

#[test]
fn each_member_of_a_moodle_group_gets_its_mark() {
    let folder = graded(&[
        "Team Red_12_assignsubmission_file/g.rs",
        "Team Red_12_assignsubmission_onlinetext/onlinetext.html",
        "Team Blue_11_assignsubmission_file_g.rs",
        "Ramp;D 2 Zoës_14_assignsubmission_file/g.rs",
        "C++_15_assignsubmission_file/g.rs",
        "Renamed Since_16_assignsubmission_file/g.rs",
        "Default group_assignsubmission_file_g.rs",
        "Default group_assignsubmission_file_notes.txt",
    ]);
    folder.mark(&[
        ("Team Red", 9),
        ("Team Blue", 4),
        ("Ramp;D 2 Zoës", 5),
        ("C++", 6),
        ("Renamed Since", 7),
        ("Default group", 1),
    ]);
    let members = [
        ("Team Red", "9.00"),
        ("Team Blue", "4.00"),
        ("Team Red", "9.00"),
        ("C#", ""),
        ("R&D_2: Zoë's", "5.00"),
        ("Team Green", ""),
        ("C++", "6.00"),
        ("Default group", "1.00"),
    ];
    let expected = members.map(|(_, mark)| mark);
    let rows = |word: &str, name: &str| -> String {
        let rows = members.iter().zip(11..);
        rows.map(|((group, _), id)| format!("{word}{id},{name}Sent,{group},,10.00,Yes,-,-,\n"))
            .collect()
    };
    let end = "Status,Group,Grade,Maximum Grade,Grade can be changed,Last modified (submission),Last modified (grade),Feedback comments";
    let named = format!(
        "Identifier,Full name,{end}\n{}",
        rows("Participant ", "A Name,")
    );
    let (said, marks) = folder.fill(&named, "Grade");
    assert_eq!(marks, expected);
    assert_has(&said, "Renamed Since: no group has that name");
    let blind = format!("Identifier,{end}\n{}", rows("Participant ", ""));
    assert_eq!(folder.fill(&blind, "Grade").1, expected);
    let german = "ID,Vollständiger Name,Status,Gruppe,Bewertung,Bestwertung,Bewertung kann geändert werden,Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung),Feedback als Kommentar";
    let german = format!("{german}\n{}", rows("Teilnehmer/in", "A Name,"));
    assert_eq!(folder.fill(&german, "Bewertung").1, expected);
    let without_groups = "Identifier,Full name,Grade,Maximum Grade\nParticipant 11,Ada Test,,10\n";
    assert_eq!(folder.fill(without_groups, "Grade").1, [""]);
}

#[test]
fn a_moodle_number_matches_a_participant_only_if_the_name_agrees() {
    let folder = graded(&[
        "Team Red-Zoë ONeil_11_assignsubmission_file_/g.rs",
        "Teilnehmerin_12_assignsubmission_file/g.rs",
        "Bo Before_13_assignsubmission_file/1_2_g.rs",
    ]);
    folder.mark(&[
        ("Team Red-Zoë ONeil", 1),
        ("Teilnehmerin", 2),
        ("Bo Before", 3),
    ]);
    let by_member = "Identifier,Full name,Group,Grade,Maximum Grade
Participant 11,Zoë O'Neil,Team Red,,10
Participant 14,Al Absent,Team Red,,10\n";
    assert_eq!(folder.fill(by_member, "Grade").1, ["1.00", ""]);
    let renamed = "Identifier,Full name,Grade,Maximum Grade\nParticipant 13,Bo After,,10\n";
    assert_eq!(folder.fill(renamed, "Grade").1, ["3.00"]);

    let student = folder.student("Teilnehmerin").0;
    folder
        .scorer()
        .post(json!({"change": "comment", "student": student, "text": "- len >= \"limit\""}));
    let blind = "ID,Status,Bewertung,Bestwertung,Änderbar,Abgabe,Zuletzt,Feedback
Teilnehmer/in12,Abgegeben,,\"24,00\",Ja,\"13. März 2024, 10:15\",-,\n";
    assert_eq!(folder.fill(blind, "Bewertung").1, ["4,80"]);
    assert_eq!(folder.fill(blind, "Feedback").1, ["&#45; len >= \"limit\""]);
}

#[test]
fn a_number_that_a_student_put_in_a_name_is_no_id() {
    let folder = graded(&[
        "ada_2026_10_01.rs",
        "ada_2026_09_30.rs",
        "bo_01_10_2026.rs",
        "cy_20261001_1530_final.rs",
        "di_3_2_final.rs",
        "Ed_104_2026_g.rs",
        "flo (2).rs",
        "guard-2026-10-01.rs",
        "guard-2026-10-02.rs",
        "lab_105_2026_gil.rs",
        "lab_105_2026_hal.rs",
        "s_20240101.rs",
        "s_20240102.rs",
    ]);
    let names = [
        "ada",
        "bo",
        "cy_final",
        "di",
        "Ed",
        "flo (2)",
        "guard-2026-10-01",
        "guard-2026-10-02",
        "lab_105_2026_gil",
        "lab_105_2026_hal",
        "s_20240101",
        "s_20240102",
    ];
    assert_students(&folder, &names.map(|name| (name, "")));
    folder.mark(&names.map(|name| (name, 8)));
    let others = [2026, 1, 20261001, 3, 104, 105].map(|id| format!("\"Other, Ada\",{id}"));
    let book = canvas_gradebook(&others.iter().map(String::as_str).collect::<Vec<_>>());
    let book = format!("{book}\"Two, Flo\",7,flo2,A,\n\"Test, Ada\",8,ada,A,\n");
    assert_eq!(
        folder.fill(&book, CANVAS_COLUMN).1,
        ["10", "", "", "", "", "", "", "", "8.00"]
    );
}

#[test]
#[ignore = "slow"]
fn a_number_is_no_id_even_if_the_whole_class_names_files_alike() {
    let others = [1, 3, 9, 10, 1001, 2026, 20261001].map(|id| format!("Other,{id}"));
    let book = canvas_gradebook(&others.iter().map(String::as_str).collect::<Vec<_>>());
    let classes: [&[(&str, &str)]; 5] = [
        &[("ada_10_15_g.rs", "ada")],
        &[
            ("ada_10_15_g.rs", "ada"),
            ("bo_10_16_g.rs", "bo"),
            ("cy_9_30_g.rs", "cy"),
        ],
        &[
            ("ada_2026_1001_g.rs", "ada"),
            ("bo_1001_2026_g.rs", "bo"),
            ("cy_20261001_2_g.rs", "cy"),
        ],
        &[
            ("week_3_1_ada.rs", "week_3_1_ada"),
            ("week_3_2_bo.rs", "week_3_2_bo"),
        ],
        &[
            ("ada/g_09_30_final.rs", "ada"),
            ("ada/g_10_01_final.rs", "ada"),
            ("bo/g.rs", "bo"),
        ],
    ];
    for class in classes {
        let (files, mut names): (Vec<&str>, Vec<&str>) = class.iter().copied().unzip();
        names.dedup();
        let folder = graded(&files);
        assert_students(
            &folder,
            &names.iter().map(|name| (*name, "")).collect::<Vec<_>>(),
        );
        folder.mark(&names.iter().map(|name| (*name, 8)).collect::<Vec<_>>());
        assert_eq!(
            folder.fill(&book, CANVAS_COLUMN).1[1..],
            [""; 7],
            "{files:?}"
        );
    }
}

#[test]
fn canvas_names_are_read_as_canvas_writes_them() {
    let folder = graded(&[
        "testada_101_9001_g.rs",
        "sampleada_101_9002_g-1.rs",
        "ørnzoë_LATE_102_9003_2026_10_01.rs",
        "student_7_103_9004_g.rs",
        "testbo_104_9005_555123_g.rs",
        "testbo_104_9006_g.rs",
        "teamred_105_9007_g.rs",
        "testcy_2026_9008_Cy Test_12_assignsubmission_file.zip",
        "testdi_107_9009_g.rs",
        "tested_108_9009_g.rs",
        "testflo_109_9010_g.rs",
    ]);
    let class = [
        ("sampleada", "101"),
        ("student_7", "103"),
        ("teamred", "105"),
        ("testbo", "104"),
        ("testcy", "2026"),
        ("testdi", "107"),
        ("tested", "108"),
        ("testflo", "109"),
        ("ørnzoë", "102"),
    ];
    assert_students(&folder, &class);
    folder.mark(&class.iter().map(|one| one.0).zip(1..).collect::<Vec<_>>());
    let book = canvas_gradebook(&[
        "\"Sample, Ada\",101",
        "\"Ørn, Zoë\",102",
        "student_7,103",
        "\"Bystander, Al\",7",
        "\"Test, Bo\",104",
        "\"Bystander, Bea\",9005",
        "\"Member, Mo\",105",
        "\"Test, Cy\",2026",
        "\"Bystander, Cal\",109",
        "\"Test, Flo\",110",
    ]);
    let (said, marks) = folder.fill(&book, CANVAS_COLUMN);
    assert_eq!(
        marks[1..],
        [
            "1.00", "9.00", "2.00", "", "4.00", "", "3.00", "5.00", "", ""
        ]
    );
    assert_has(&said, "testflo: the person with this id has another name");
}

#[test]
#[ignore = "slow"]
fn anonymous_work_keeps_its_scores_when_canvas_shows_the_names() {
    let folder = Folder::new();
    for (anonymous, named, work) in [
        ("anon_Xk3pQ_9001_g.rs", "testada_101_9001_g.rs", "1"),
        ("anon_Xk3pQ_9002_g-1.rs", "testada_101_9002_g-1.rs", "2"),
        ("LATE_anon_23456_9003_g.rs", "bo_LATE_102_9003_g.rs", "3"),
        ("anon_Zz9aB_text.html", "cy_103_text.html", "4"),
    ] {
        folder.put(&format!("in/{anonymous}"), work);
        folder.put(&format!("named/{named}"), work);
    }
    let sheet = folder.grade("20", "in");
    assert_eq!(
        column(&sheet, "flags"),
        [
            ("anon_23456", "late"),
            ("anon_Xk3pQ", ""),
            ("anon_Zz9aB", "")
        ]
    );
    folder.mark(&[("anon_Xk3pQ", 7), ("anon_23456", 3)]);
    let book = canvas_gradebook(&["\"Test, Ada\",101", "Bo,102", "Bystander,23456"]);
    let (said, marks) = folder.fill(&book, CANVAS_COLUMN);
    assert_eq!(marks[1..], ["", "", ""]);
    assert_has(&said, "anon_23456: anonymous");

    folder.grade("20", "named");
    folder.grade("20", "in");
    assert_eq!(
        folder.fill(&book, CANVAS_COLUMN).1[1..],
        ["7.00", "3.00", ""]
    );
    let pages = std::fs::read_dir(folder.path("out/feedback")).unwrap();
    assert_eq!(pages.count(), students(&folder).len());
}

#[test]
#[ignore = "slow"]
fn the_file_for_the_lms_changes_only_what_it_may() {
    let folder = graded(&["Ada_1_assignsubmission_file_g.rs", "Locked.rs", "Word.rs"]);
    folder.mark(&[("Ada", 8), ("Locked", 8), ("Word", 8)]);
    let text = "check len >= limit; -1\n- add a test";
    folder
        .scorer()
        .post(json!({"change": "comment", "student": folder.student("Ada").0, "text": text}));
    let header = "Identifier,Full name,Grade,Maximum Grade,Grade can be changed,Feedback comments";
    let others = "Participant 2,=Bo,-1,10,Yes,- add a test
Participant 3,Locked,2,10,No,\"@all;+1, \"\"ok\"\"\r\n =2 \"
Participant 4,Word,B+,10,Yes,
";
    let book = format!("{header}\nParticipant 1,Ada,,10,Yes,Old words\n{others}");
    let (said, _) = folder.fill(&book, "Grade");
    let filled = "Participant 1,Ada,8.00,<p>check len &gt;&#61; limit; &#45;1<br>- add a test</p>";
    assert_eq!(
        folder.read("out/gradebook-filled.csv"),
        format!("Identifier,Full name,Grade,Feedback comments\n{filled}\n")
    );
    assert_has(&said, "Ada: a new comment replaces `Old words`");
    assert_has(&said, "Locked: Moodle has locked the grade");
    assert_has(
        &said,
        "Word: the gradebook has a grade that is not a number",
    );

    let scale = "Identifier,Full name,Grade,Scale\nParticipant 1,Ada,,\"Not yet\nCompetent\"\n";
    let german =
        "ID,Name,Status,Bewertung,Skala,Änderbar,Abgabe\nTeilnehmer/in1,Ada,Da,,\"1\n2\",Ja,-\n";
    let canvas = "Student,ID,Section,Lesson 20 (7),Final Score\nPoints Possible,,,10,(read only)\n";
    let shifted = format!("{canvas}Test, Ada,1,A,5,50\n");
    let export = "export out --gradebook book.csv";
    for (book, options, advice) in [
        (scale, "", "marked on a scale"),
        (scale, " --points 10 --column Grade", "marked on a scale"),
        (german, " --points 10", "rather than on a scale"),
        (&book, " --points 20", "its maximum is 10"),
        (&book, " --column Identifier", "0 columns match"),
        (canvas, " --column Section", "0 columns match"),
        (&shifted, "", "starts `Test` has more cells than the header"),
    ] {
        folder.put("book.csv", book);
        assert_has(&folder.refusal(&format!("{export}{options}")), advice);
    }
}
