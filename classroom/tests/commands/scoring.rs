//! The scoring page: whom it lets in, and that nothing a marker gives is lost.

use crate::support::*;
use serde_json::json;

#[test]
fn only_the_page_itself_gets_in() {
    let folder = Folder::new();
    folder.put("in/private-name.rs", "");
    folder.grade("20", "in");
    let scorer = folder.scorer();
    let (student, work) = folder.student("private-name");
    let host = &scorer.host;
    let token = &scorer.token;
    assert!(host.starts_with("127.0.0.1:"));
    let change = json!({"change": "score", "student": student, "work": work, "dimension": "transfer", "points": 2});
    for (request, headers) in [
        ("GET /".to_string(), format!("Host: {host}")),
        (format!("GET /{}/", "0".repeat(32)), format!("Host: {host}")),
        (format!("GET /{token}/"), "Host: other.invalid".to_string()),
        (
            format!("GET /{token}/"),
            format!("Host: {host}\r\nOrigin: http://other.invalid"),
        ),
        (format!("POST /{token}/save"), format!("Host: {host}")),
        (
            format!("POST /{token}/save"),
            format!("Host: {host}\r\nOrigin: null"),
        ),
    ] {
        let (status, body) = scorer.raw(&request, &headers, &change.to_string());
        assert_eq!(
            (status, body.contains("private-name")),
            (403, false),
            "{request} {headers}"
        );
    }
    for (field, value) in [
        ("points", json!(3)),
        ("dimension", json!("charm")),
        ("student", json!("x' OR 1")),
    ] {
        let mut change = change.clone();
        change[field] = value;
        assert_eq!(scorer.post(change), 400, "{field}");
    }
    assert!(!scorer.page("").contains("aria-pressed=\"true\">"));
    assert_has(&scorer.page(""), "private-name");
    scorer.post(json!({"change": "hide_names", "hide": true}));
    assert!(!scorer.page("").contains("private-name"));
}

#[test]
#[ignore = "slow"]
fn scores_survive_a_kill_a_regrade_and_a_resubmission() {
    let folder = Folder::new();
    folder.put("in/whole.rs", guard_doing("todo!();"));
    folder.put("in/part.rs", "");
    folder.grade("20", "in");
    let scorer = folder.scorer();
    scorer.score(&folder.student("whole"), &[2, 0, 1, 1, 2]);
    scorer.score(&folder.student("part"), &[0]);
    scorer.post(
        json!({"change": "comment", "student": folder.student("part").0, "text": "=SUM(A1);@x"}),
    );
    drop(scorer);
    let exported = |student: &str, columns: [&str; 3]| {
        folder.run("export out");
        columns.map(|column| folder.sheet("out/scores.csv")[student][column].clone())
    };
    let summary = ["rubric_prediction", "rubric_total", "flags"];

    folder.run("grade 20 in --out out --seed 5");
    assert_eq!(exported("whole", summary), ["2", "6", ""]);
    assert_eq!(
        exported(
            "part",
            ["rubric_prediction", "rubric_transfer", "rubric_total"]
        ),
        ["0", "", ""]
    );
    assert_eq!(
        folder.sheet("out/scores.csv")["part"]["comment"],
        "'=SUM(A1);'@x"
    );

    folder.put("late/whole/guard.rs", right_guard());
    folder.put("late/whole/notes.txt", "sorry");
    assert_has(
        &folder.run("grade 20 late --out out"),
        "This download has no work from 1 of them",
    );
    assert_eq!(
        exported("whole", summary),
        ["2", "", "resubmitted scored_earlier_work"]
    );
    let (student, work) = folder.student("whole");
    folder
        .scorer()
        .post(json!({"change": "confirm", "student": student, "work": work}));
    assert_eq!(exported("whole", summary), ["2", "6", "resubmitted"]);
}

#[test]
fn nothing_is_replaced_that_the_scorer_has_not_seen() {
    let folder = Folder::new();
    folder.put("in/ada.rs", "");
    folder.grade("20", "in");
    let scorer = folder.scorer();
    let (student, work) = folder.student("ada");
    let unmarked = json!({"scores": [null, null, null, null, null], "comment": ""});
    let post = |mut change: serde_json::Value, work: &str| {
        change["student"] = json!(student);
        change["work"] = json!(work);
        change["seen"] = unmarked.clone();
        scorer.post(change)
    };
    let score = |name, points| json!({"change": "score", "dimension": name, "points": points});
    let comment = |text| json!({"change": "comment", "text": text});
    for (change, work, status) in [
        (score("transfer", 2), work.as_str(), 200),
        (score("transfer", 2), &work, 200),
        (score("transfer", 1), &work, 409),
        (score("evidence", 1), &work, 200),
        (score("prediction", 1), "earlier work", 409),
        (json!({"change": "confirm"}), &work, 409),
        (comment("first"), &work, 200),
        (comment("second"), &work, 409),
    ] {
        assert_eq!(post(change.clone(), work), status, "{change}");
    }
    folder.run("export out");
    let row = &folder.sheet("out/scores.csv")["ada"];
    let columns = ["rubric_prediction", "rubric_transfer", "comment"];
    assert_eq!(columns.map(|name| &row[name]), ["", "2", "first"]);
}

#[test]
#[ignore = "needs Chromium and Playwright"]
fn a_mouse_two_tabs_and_a_restart_lose_nothing_in_chromium() {
    let folder = Folder::new();
    for name in ["ada", "bo", "cy"] {
        folder.put(&format!("in/{name}.rs"), "");
    }
    folder.grade("20", "in");
    folder.mark(&[("ada", 10), ("bo", 10)]);
    folder.put("in/ada.rs", right_guard());
    folder.put("in/bo.rs", right_guard());
    folder.grade("20", "in");
    let mut browser = testkit::python().unwrap();
    browser.arg(kit().join("classroom/tests/score_by_mouse.py"));
    browser.arg(testkit::chromium().unwrap());
    testkit::run(browser.args([env!("CARGO_BIN_EXE_classroom").into(), folder.path("out")]))
        .unwrap();
    folder.run("export out");
    let sheet = folder.sheet("out/scores.csv");
    assert_eq!(
        column(&sheet, "rubric_total"),
        [("ada", "9"), ("bo", "10"), ("cy", "")]
    );
    assert_eq!(
        ["rubric_prediction", "rubric_construction", "comment"].map(|name| &sheet["cy"][name]),
        ["1", "", "From one tab.\n\nFrom another. With no server."]
    );
}

#[test]
#[ignore = "needs Chromium and Playwright"]
fn a_class_is_scored_by_keyboard_in_chromium() {
    let folder = Folder::new();
    folder.put(
        "in/first.rs",
        guard_doing("panic!(\"</pre><img src=x onerror=alert(1)>\");"),
    );
    folder.put("in/second.rs", "");
    folder.grade("20", "in");
    let scorer = folder.scorer();
    let mut browser = testkit::python().unwrap();
    browser.arg(kit().join("classroom/tests/score_in_browser.py"));
    testkit::run(
        browser
            .arg(testkit::chromium().unwrap())
            .arg(&scorer.address),
    )
    .unwrap();
    folder.run("export out");
    let sheet = folder.sheet("out/scores.csv");
    assert_eq!(
        column(&sheet, "rubric_total"),
        [("first", "7"), ("second", "")]
    );
    assert_eq!(
        column(&sheet, "rubric_prediction"),
        [("first", "2"), ("second", "")]
    );
    assert_eq!(
        column(&sheet, "rubric_transfer"),
        [("first", "2"), ("second", "1")]
    );
    assert_eq!(sheet["first"]["comment"], "2 good </textarea> points");
}

#[test]
#[ignore = "needs Chromium and Playwright"]
fn no_key_scores_the_wrong_dimension_while_a_page_loads_in_chromium() {
    let folder = Folder::new();
    for name in ["ada", "bo", "cy", "di"] {
        folder.put(&format!("in/{name}.rs"), "");
    }
    folder.grade("20", "in");
    let scorer = folder.scorer();
    let mut browser = testkit::python().unwrap();
    browser.arg(kit().join("classroom/tests/typing_ahead.py"));
    browser.arg(testkit::chromium().unwrap());
    testkit::run(browser.arg(&scorer.address)).unwrap();
    let scores = |name| scorer.stored(&folder.student(name).0)["scores"].to_string();
    assert_eq!(scores("ada"), "[null,null,null,null,null]");
    assert_eq!(scores("bo"), "[0.0,1.0,2.0,1.0,2.0]");
    assert_eq!(scores("cy"), "[2.0,1.0,0.0,0.0,0.0]");
    assert_eq!(scores("di"), scores("ada"));
}
