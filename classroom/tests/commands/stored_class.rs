//! A class that the first release stored, when students were told apart by other rules.

use crate::support::*;

/// The download that it was graded from, with the total that each file's row was given.
const DOWNLOAD: [(&str, u8); 9] = [
    ("testada_101_9001_guard.rs", 9),
    ("sampleada_101_9002_guard-1.rs", 7),
    ("anon_Xk3pQ_9003_guard.rs", 2),
    ("anon_Xk3pQ_9004_guard-1.rs", 3),
    ("anon_23456_9005_guard.rs", 1),
    ("bo_2026_10_01.rs", 4),
    ("cy-2026-10-01.rs", 5),
    ("diaz_LATE_104_9006_guard-1.rs", 6),
    ("Team Red_12_assignsubmission_file_guard.rs", 8),
];

fn work(number: usize) -> String {
    let function =
        "pub fn guard(_: &str, _: &Value, _: &[Call]) -> Result<(), String> {\n    Ok(())\n}";
    format!("use mcp_lab::prelude::*;\n// Synthetic, number {number}.\n{function}\n")
}

fn stored() -> Folder {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("out")).unwrap();
    let dump = concat!(
        "PRAGMA foreign_keys = OFF;",
        include_str!("../stored/class.sql")
    );
    folder.database().execute_batch(dump).unwrap();
    folder
}

fn marks(folder: &Folder) -> Vec<String> {
    let people = ["\"Sample, Ada\",101", "Diaz,104", "One,2026", "Two,23456"];
    folder.fill(&canvas_gradebook(&people), "Lesson 20 (7)").1[1..].into()
}

#[test]
fn a_class_from_the_first_release_opens_with_every_score_and_comment() {
    let folder = stored();
    assert_eq!(marks(&folder), ["", "6.00", "", ""]);
    let sheet = folder.sheet("out/scores.csv");
    assert_eq!(sheet.len(), DOWNLOAD.len());
    for (name, row) in &sheet {
        let is_theirs = |(file, total): &(&str, u8)| {
            file.starts_with(name) && row["rubric_total"] == total.to_string()
        };
        assert!(DOWNLOAD.iter().any(is_theirs), "{name}");
        assert_eq!(row["comment"], format!("for {name}"));
    }
    let worksheet = "Identifier,Group,Grade,Maximum Grade\nParticipant 11,Team Red,,10\nParticipant 12,Team Blue,,10\n";
    assert_eq!(folder.fill(worksheet, "Grade").1, ["8.00", ""]);

    folder.put("older/diaz_104_9000_guard.rs", work(10));
    assert_has(
        &folder.run("grade 20 older --out out"),
        "diaz: Canvas has a later upload",
    );
}

#[test]
#[ignore = "slow"]
fn grading_again_joins_one_students_rows_and_loses_nothing() {
    let folder = stored();
    for (number, (file, _)) in DOWNLOAD.iter().enumerate() {
        folder.put(&format!("in/{file}"), work(number));
    }
    folder.grade("20", "in");
    assert_eq!(marks(&folder), ["7.00", "6.00", "", ""]);
    let sheet = folder.sheet("out/scores.csv");
    assert_eq!(
        column(&sheet, "rubric_total"),
        [
            ("Team Red", "8"),
            ("anon_23456", "1"),
            ("anon_Xk3pQ", "3"),
            ("bo", "4"),
            ("cy", "5"),
            ("diaz", "6"),
            ("sampleada", "7")
        ]
    );
    let ada = &sheet["sampleada"];
    assert_eq!(ada["comment"], "for sampleada\n\nfor testada");
    assert_has(&ada["details"], "testada had 2 2 2 2 1");
}

#[test]
fn scores_do_not_pass_to_a_file_that_the_scorer_never_saw() {
    let folder = stored();
    let other_file = "UPDATE student SET outcome = json_set(outcome, '$.file', 'other.rs', '$.evidence.code', 'other')";
    folder.database().execute(other_file, []).unwrap();
    folder.put(&format!("in/{}", DOWNLOAD[7].0), work(7));
    assert_eq!(
        folder.grade("20", "in")["diaz"]["flags"],
        "late scored_earlier_work"
    );
}

#[test]
#[ignore = "slow"]
fn a_kill_at_any_point_of_the_upgrade_loses_nothing() {
    let folder = stored();
    // Enough that the upgrade writes to the file before it commits.
    let more = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1500)
        INSERT INTO score SELECT id, 'dropped-' || i, 1, work FROM n, student";
    folder.database().execute(more, []).unwrap();
    let file = folder.path("out/class.sqlite");
    let journal = folder.path("out/class.sqlite-journal");
    let original = std::fs::read(&file).unwrap();
    let mut cut_short = 0;
    for growth in [0, 1, 2_000_000] {
        std::fs::write(&file, &original).unwrap();
        let mut upgrade = folder
            .command("report out")
            .stdout(std::process::Stdio::null())
            .spawn()
            .unwrap();
        let has_reached =
            || journal.exists() && file.metadata().unwrap().len() >= original.len() as u64 + growth;
        while !has_reached() && upgrade.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        upgrade.kill().unwrap();
        upgrade.wait().unwrap();
        cut_short += usize::from(journal.exists());
        let count = |query| {
            folder
                .database()
                .query_row(query, [], |row| row.get::<_, u32>(0))
                .unwrap()
        };
        folder.put("none/nobody.rs", "");
        assert_has(
            &folder.refusal("grade a none --out out"),
            "holds lesson `20`",
        );
        assert_eq!(
            count("SELECT count(*) FROM change WHERE field LIKE 'score:%'"),
            9 * 1505
        );
        assert_eq!(
            count("SELECT count(*) FROM change WHERE value LIKE 'for %'"),
            9
        );
    }
    assert!(cut_short > 0, "no kill came during the upgrade");
}

#[test]
fn two_copies_that_were_upgraded_apart_agree() {
    let folder = stored();
    let other = stored();
    let said = folder.run(&format!("merge out {}", other.path("out").display()));
    assert_has(&said, "0 new changes");
}
