//! The scoring page, where something was decided before: by command, or about earlier work.

use crate::support::*;
use serde_json::json;

/// Ada is scored. Bo was scored, given a comment and overridden, and has resubmitted. Cy was
/// given a mark by command, before handing in.
fn class() -> Folder {
    let folder = Folder::new();
    folder.put(
        "scheme.toml",
        "version = 1\nroster = 'roster.csv'\n[[lesson]]\nid = 20\nout_of = 10\nweights.rubric = 1",
    );
    folder.put("roster.csv", "Student,ID\nada,\nbo,\ncy,\n");
    folder.put("in/ada.rs", "");
    folder.put("in/bo.rs", "");
    folder.grade("20", "in");
    let scorer = folder.scorer_of("out --marker Kim");
    scorer.score(&folder.student("ada"), &[2; 5]);
    scorer.score(&folder.student("bo"), &[1; 5]);
    let (student, work) = folder.student("bo");
    scorer.post(json!({"change": "comment", "student": student, "work": work, "text": "Empty."}));
    folder.run("override out bo --mark 4 --reason a+viva --marker Kim");
    folder.run("override out cy --mark 2 --reason nothing+came --marker Kim");
    folder.put("in/bo.rs", right_guard());
    folder.put("in/cy.rs", "");
    folder.grade("20", "in");
    folder
}

fn give(scorer: &Scorer, (student, work): &(String, String), field: &str, value: &str) -> u16 {
    scorer.post(json!({
        "change": "override", "student": student, "work": work,
        "field": field, "value": value, "reason": format!("it is worth {value}"),
    }))
}

fn panel(scorer: &Scorer, student: &(String, String), name: &str) -> String {
    let stored = scorer.stored(&student.0);
    stored["panels"][name].as_str().unwrap().into()
}

#[test]
fn an_override_on_the_page_takes_effect_and_keeps_each_reason_with_its_author() {
    let folder = class();
    let [kim, lee] = ["Kim", "Lee"].map(|name| folder.scorer_of(&format!("out --marker {name}")));
    let cy = folder.student("cy");
    assert_eq!(give(&kim, &cy, "mark", "7"), 200);
    assert_eq!(folder.marks()["cy"]["20"], "7");
    assert_eq!(give(&kim, &cy, "excused", ""), 200);
    assert_eq!(folder.marks()["cy"]["20"], "EX");
    assert_eq!(give(&kim, &cy, "mark", "6"), 400);
    assert_eq!(kim.press(&cy.0, "history", "Undo"), 200);

    assert_eq!(give(&lee, &cy, "mark", "9"), 200);
    assert_has(&panel(&kim, &cy, "summary"), "Kim and Lee disagree");
    assert_eq!(kim.stored(&cy.0)["disagreements"], 1);
    assert_eq!(kim.press(&cy.0, "working", "Keep Lee"), 200);
    let marks = folder.marks();
    assert_eq!(marks["cy"]["20"], "9");
    assert_has(
        &marks["cy"]["notes"],
        "Kim: agreed with Lee, who said: it is worth 9",
    );
}

#[test]
#[ignore = "slow"]
fn what_was_decided_about_earlier_work_says_so_until_it_is_kept() {
    let folder = class();
    let kim = folder.scorer_of("out --marker Kim");
    let ada = folder.student("ada");
    let bo = folder.student("bo");
    let next = || kim.page(&format!("to-score-after-{}", ada.0));
    assert_has(&next(), "<h1><bdi>bo<");
    assert_eq!(panel(&kim, &bo, "summary"), "4 of 10");
    assert!(!kim.stored(&bo.0).to_string().contains("No mark"));
    folder.run("export out");
    let heading = "About your earlier submission:\nEmpty.";
    assert_has(&folder.feedback("bo"), heading);
    assert_eq!(folder.sheet("out/scores.csv")["bo"]["comment"], heading);

    assert_eq!(kim.press(&bo.0, "earlier", "Keep it for this work"), 200);
    assert_eq!(kim.press(&bo.0, "comments", "keep it for this work"), 200);
    assert_has(&next(), "<h1><bdi>cy<");
    assert_eq!(folder.marks()["bo"]["20"], "4");
    assert!(!folder.read("marks/to-do.csv").contains(",bo,"));
    folder.run("export out");
    assert_eq!(folder.sheet("out/scores.csv")["bo"]["comment"], "Empty.");
}

#[test]
#[ignore = "needs Chromium and Playwright"]
fn stray_clicks_and_keys_change_nothing_in_chromium() {
    let folder = class();
    let scorer = folder.scorer_of("out --marker Kim");
    let mut browser = testkit::python().unwrap();
    browser.arg(kit().join("classroom/tests/stray_clicks.py"));
    browser.arg(testkit::chromium().unwrap());
    testkit::run(browser.arg(&scorer.address)).unwrap();
    assert_eq!(
        column(&folder.marks(), "20"),
        [("ada", "3"), ("bo", "5"), ("cy", "7")]
    );
}
