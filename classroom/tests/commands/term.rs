//! A synthetic term, from its downloads to the final sheet.

use crate::support::*;
use serde_json::json;

/// The demo's scheme: 10 points of checks; 10 of checks, 2 of examples and 8 of the kit's rubric;
/// 15 of checks and 15 of a rubric of its own; a project out of 40. A day late costs 10% of full marks.
#[test]
#[ignore = "slow"]
fn a_whole_term_adds_up_as_it_does_by_hand() {
    let folder = Folder::new();
    let advice = folder.run("demo --term --students 0 --out term");
    let grading = advice
        .lines()
        .filter_map(|line| line.split_once("classroom grade "));
    let lessons: Vec<_> = grading
        .map(|(_, words)| {
            folder.run(&format!("grade {words}"));
            words.split(' ').next().unwrap()
        })
        .collect();
    assert_has(
        &folder.run("gradebook term"),
        "0 of 8 students have a total",
    );

    for (lesson, scores) in [
        // 7 of 10 is 5.6 of 8.
        (
            lessons[1],
            json!({"prediction": 2, "construction": 2, "connection": 1, "transfer": 1, "evidence": 1}),
        ),
        // 6.5 of 15.
        (lessons[2], json!({"code": 2, "explanation": 4.5})),
    ] {
        let markers = ["First", "Second"]
            .map(|name| folder.scorer_of(&format!("term/{lesson} --marker {name}")));
        let database =
            rusqlite::Connection::open(folder.path(&format!("term/{lesson}/class.sqlite")))
                .unwrap();
        let mut query = database.prepare("SELECT id, work FROM student").unwrap();
        let rows = query
            .query_map([], |row| <(String, String)>::try_from(row))
            .unwrap();
        for (seat, (student, work)) in rows.flatten().collect::<Vec<_>>().iter().enumerate() {
            for (dimension, points) in scores.as_object().unwrap() {
                let score = json!({"change": "score", "student": student, "work": work, "dimension": dimension, "points": points});
                assert_eq!(markers[seat % 2].post(score), 200);
            }
        }
    }
    for (lesson, words) in [
        (0, "Sample+Copier --mark 0"),
        (1, "Sample+Copier --excuse"),
        (2, "Sample+Copier --mark 3"),
        (2, "Sample+Partner --mark 12.25"),
    ] {
        let lesson = lessons[lesson];
        folder.run(&format!(
            "override term/{lesson} {words} --marker First --reason private+reason"
        ));
    }
    let said = folder.run("gradebook term");
    assert_has(&said, "5 of 8 students have a total");
    for slip in [
        "Untouched, Sample",
        "Late, Sample",
        "Copier, Sample",
        "Sample Stranger",
    ] {
        assert_has(&said, &format!("Assessment project, {slip}: "));
    }
    let corrected = folder
        .read("term/project.csv")
        .replace(";72;", ";72%;")
        .replace("Sample Copier;1008;18;", "")
        .replace("Sample Stranger;;25;", "");
    folder.put("term/project.csv", corrected);
    folder.run("override term/project Sample+Untouched --mark 20 --marker First --reason later");
    assert_has(
        &folder.run("gradebook term"),
        "8 of 8 students have a total",
    );
    let sheet = folder.sheet("term/marks/marks.csv");
    let filled = folder.read("term/marks/gradebook-filled.csv");
    for (name, marks, in_lms) in [
        (
            "Right",
            "10 17.6 21.5 38 87.1 100 87.1",
            "1001,Synthetic,100.00,88.00,71.67,95.00",
        ),
        (
            "Untouched",
            "0 5.6 6.5 20 32.1 100 32.1",
            "1002,Synthetic,0.00,28.00,21.67,50.00",
        ),
        // 43 hours is two days begun, and 20% of 20 is 4.
        (
            "Late",
            "10 13.6 21.5 28.8 73.9 100 73.9",
            "1003,Synthetic,100.00,68.00,71.67,72.00",
        ),
        (
            "Extended",
            "10 17.6 21.5 34.8 83.9 100 83.9",
            "1004,Synthetic,100.00,88.00,71.67,87.00",
        ),
        (
            "Absent",
            "10 0 21.5 EX 31.5 60 52.5",
            "1005,Synthetic,100.00,0.00,71.67,EX",
        ),
        (
            "Leader",
            "10 17.6 21.5 31.5 80.6 100 80.6",
            "1006,Synthetic,100.00,88.00,71.67,78.75",
        ),
        (
            "Partner",
            "10 17.6 12.25 31.5 71.35 100 71.35",
            "1007,Synthetic,100.00,88.00,40.83,78.75",
        ),
        (
            "Copier",
            "0 EX 3 22 25 80 31.25",
            "1008,Synthetic,0.00,EX,10.00,55.00",
        ),
    ] {
        let row = &sheet[&format!("{name}, Sample")];
        let columns = lessons
            .iter()
            .chain(&["project", "total", "out_of", "percent"]);
        assert_eq!(
            columns
                .map(|name| row[*name].as_str())
                .collect::<Vec<_>>()
                .join(" "),
            marks
        );
        assert_has(&filled, &format!("\"{name}, Sample\",{in_lms}\n"));
    }
    assert_eq!(
        folder.read("term/marks/to-do.csv"),
        "lesson,student,reason\n"
    );
    let pages = std::fs::read_dir(folder.path("term/marks/feedback")).unwrap();
    let pages: Vec<_> = pages
        .map(|page| std::fs::read_to_string(page.unwrap().path()).unwrap())
        .collect();
    assert_eq!(pages.len(), 8);
    let zip = folder.path(&format!(
        "term/marks/feedback-{}-for-canvas.zip",
        lessons[2]
    ));
    // The two members of the group share one submission.
    assert_eq!(
        crate::lms_model::unzipped(std::fs::read(zip).unwrap()).len(),
        7
    );
    let partner = pages
        .iter()
        .find(|page| page.contains("Partner, Sample"))
        .unwrap();
    assert_has(partner, "71.35 of 100");
    assert!(
        pages
            .iter()
            .all(|page| !page.contains("private reason") && !page.contains("holdout"))
    );
    assert_has(
        &folder.read("term/marks/history.csv"),
        "The mark,12.25,private reason,stands",
    );
}
