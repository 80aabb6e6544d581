//! Several markers, on one class and on copies of it.

use crate::support::*;
use serde_json::{Value, json};

fn class(names: &[&str]) -> Folder {
    let folder = Folder::new();
    for name in names {
        folder.put(&format!("in/{name}.rs"), "");
    }
    folder.grade("20", "in");
    folder
}

fn post(scorer: &Scorer, (student, work): &(String, String), mut change: Value) -> u16 {
    change["student"] = json!(student);
    change["work"] = json!(work);
    scorer.post(change)
}

fn comment(text: &str) -> Value {
    json!({"change": "comment", "text": text})
}

fn undo(scorer: &Scorer, student: &(String, String)) {
    let act = &scorer.stored(&student.0)["undo"];
    assert_eq!(
        post(scorer, student, json!({"change": "undo", "act": act})),
        200
    );
}

#[test]
#[ignore = "slow"]
fn shares_are_as_asked_and_late_work_moves_nobody() {
    let folder = class(&["b", "c", "d", "e", "f", "g"]);
    folder.scheme("markers = { Kim = 2, Lee = 1, Max = 0 }", "");
    assert_has(&folder.refusal("score out --marker Kym"), "Kim, Lee, Max");
    let markers =
        ["kim", "Lee", "Max"].map(|name| folder.scorer_of(&format!("out --marker {name}")));
    let shares = || {
        markers.each_ref().map(|scorer| {
            let page = scorer.page("");
            let own = page
                .split("</select>")
                .next()
                .unwrap()
                .split("<optgroup")
                .next()
                .unwrap();
            own.split("</option>")
                .filter_map(|one| one.chars().last())
                .collect::<String>()
        })
    };
    assert_eq!(shares(), ["bdeg", "cf", "bcdefg"]);
    folder.put("in/a.rs", "");
    folder.grade("20", "in");
    assert_eq!(shares(), ["abdeg", "cf", "abcdefg"]);
}

#[test]
fn another_markers_score_is_a_disagreement_until_it_is_settled() {
    let folder = class(&["ada"]);
    let [kim, lee] = ["Kim", "Lee"].map(|name| folder.scorer_of(&format!("out --marker {name}")));
    let ada = folder.student("ada");
    let total = || lee.stored(&ada.0)["total"].clone();
    kim.score(&ada, &[2, 2, 2, 2, 2]);
    let unscore = json!({"change": "score", "dimension": "transfer", "points": null});
    assert_eq!(
        (post(&lee, &ada, unscore), total()),
        (409, json!("10 of 10"))
    );
    lee.score(&ada, &[2, 0]);
    assert_eq!(
        kim.stored(&ada.0)["scores"],
        json!([2.0, null, 2.0, 2.0, 2.0])
    );
    let (said, marks) = folder.fill(&canvas_gradebook(&["Ada,1"]), "Lesson 20 (7)");
    assert_has(&said, "Kim and Lee disagree");
    assert_eq!(marks[1], "");
    assert_eq!(
        (kim.press(&ada.0, "given-1", "Keep Lee"), total()),
        (200, json!("8 of 10"))
    );
    undo(&kim, &ada);
    assert_eq!(total(), "unfinished");
    undo(&lee, &ada);
    assert_eq!(total(), "10 of 10");
    // The newest line of the history is that undoing.
    assert_eq!(
        (lee.press(&ada.0, "history", "Undo"), total()),
        (200, json!("unfinished"))
    );
}

#[test]
fn a_score_keeps_its_level_when_the_rubric_is_edited() {
    let folder = class(&["ada"]);
    let edit = |levels: &str, points: &str| {
        let rubric = "rubric = 'r'\n[[rubric.r]]\nid = 'prediction'\nname = 'P'";
        folder.scheme(
            "",
            &format!("{rubric}\nlevels = [{levels}]\npoints = [{points}]"),
        );
    };
    edit("'no', 'part', 'yes'", "0, 3, 5");
    let scorer = folder.scorer();
    let ada = folder.student("ada");
    scorer.score(&ada, &[5]);
    let scale = &scorer.stored(&ada.0)["scale"];
    for (levels, points, total) in [
        ("'no', 'part', 'yes'", "0, 5, 10", "10 of 10"),
        ("'no', 'part', 'yes, all'", "0, 3, 5", "5 of 5"),
        ("'no', 'yes', 'superb'", "0, 3, 5", "3 of 5"),
        ("'no', 'part', 'wholly'", "0, 5, 10", "unfinished"),
    ] {
        edit(levels, points);
        assert_eq!(scorer.stored(&ada.0)["total"], total, "{levels}");
    }
    let stale = json!({"change": "score", "dimension": "prediction", "points": 5, "scale": scale});
    assert_eq!(post(&scorer, &ada, stale), 409);
    scorer.score(&ada, &[5]);
    assert_eq!(scorer.stored(&ada.0)["total"], "5 of 10");
}

#[test]
fn typing_is_one_change_and_no_deleted_text_is_lost() {
    let folder = class(&["ada"]);
    let scorer = folder.scorer();
    let ada = folder.student("ada");
    for text in ["G", "Go", "Good", "Good é", "Good", "Go", ""] {
        assert_eq!(post(&scorer, &ada, comment(text)), 200);
    }
    undo(&scorer, &ada);
    assert_eq!(scorer.stored(&ada.0)["comment"], "Good é");
    undo(&scorer, &ada);
    assert_eq!(scorer.stored(&ada.0)["comment"], "");
}

#[test]
fn copies_merge_in_either_order_and_twice_with_nothing_lost() {
    let folder = class(&["ada", "bo"]);
    let ada = folder.student("ada");
    let bo = folder.student("bo");
    let kim = folder.scorer_of("out --marker Kim");
    post(&kim, &ada, comment("Begun"));
    folder.put(
        "copy/class.sqlite",
        std::fs::read(folder.path("out/class.sqlite")).unwrap(),
    );
    let lee = folder.scorer_of("copy --marker Lee");
    kim.score(&ada, &[2, 2, 2, 2, 2]);
    post(&kim, &ada, comment("Begun by Kim"));
    lee.score(&ada, &[2, 1]);
    lee.score(&bo, &[1, 1, 1, 1, 1]);
    post(&lee, &ada, comment("Begun by Lee"));
    lee.post(json!({"change": "save_comment", "text": "Name the cause."}));

    let said = folder.run("merge out copy");
    assert_has(&said, "ada, Construction or repair: Kim has 2; Lee has 1");
    assert_has(
        &said,
        "ada, Comment: Kim has Begun by Kim; Lee has Begun by Lee\n",
    );
    assert_has(&folder.run("merge out copy"), "0 new changes");
    assert_eq!(kim.stored(&bo.0)["total"], "5 of 10");
    assert_has(
        &kim.stored(&bo.0)["panels"]["saved"].to_string(),
        "Name the cause.",
    );
    kim.press(&ada.0, "given-1", "Keep Lee");
    kim.press(&ada.0, "comments", "Keep all");
    for words in ["merge out copy", "merge copy out"] {
        assert!(!folder.run(words).contains("disagree"));
    }
    for stored in [kim.stored(&ada.0), lee.stored(&ada.0)] {
        assert_eq!(
            [&stored["total"], &stored["comment"]],
            ["9 of 10", "Begun by Kim\n\nBegun by Lee"]
        );
    }

    folder.put("late/cy.rs", "");
    folder.run("grade 20 late --out copy");
    folder.run("override copy cy --set-aside --reason a+draft");
    assert_has(
        &folder.refusal("merge out copy"),
        "marks for cy, who has no row here",
    );
}

#[test]
fn a_comment_that_was_undone_stays_undone_and_merged_copies_export_the_same() {
    let folder = class(&["ada", "bo"]);
    let ada = folder.student("ada");
    let bo = folder.student("bo");
    let kim = folder.scorer_of("out --marker Kim");
    post(&kim, &ada, comment("A hasty"));
    let copied = std::fs::read(folder.path("out/class.sqlite")).unwrap();
    folder.put("copy/class.sqlite", copied);
    post(&kim, &ada, comment("A hasty remark"));
    undo(&kim, &ada);
    let lee = folder.scorer_of("copy --marker Lee");
    post(&lee, &bo, comment("From Lee."));
    post(&kim, &bo, comment("From Kim."));
    for words in [
        "merge out copy",
        "merge copy out",
        "export out",
        "export copy",
    ] {
        folder.run(words);
    }
    assert!(!folder.feedback("ada").contains("hasty"));
    assert_eq!(
        column(&folder.sheet("copy/scores.csv"), "comment"),
        [("ada", ""), ("bo", "From Lee.\n\nFrom Kim.")]
    );
    for file in ["scores.csv", "history.csv"] {
        let [ours, theirs] = ["out", "copy"].map(|name| folder.read(&format!("{name}/{file}")));
        assert_eq!(ours, theirs);
    }
}

#[test]
#[ignore = "needs Chromium and Playwright"]
fn two_markers_work_at_once_in_chromium() {
    let folder = Folder::new();
    let rest = "weights.rubric = 1\nrubric = 'r'\n\
        [[rubric.r]]\nid = 'style'\nname = 'Style'\nlevels = ['Poor', 'Fair', 'Good']\npoints = [0, 12.5, 20]\n\
        [[group]]\nname = 'team'\nmembers = ['cy', 'di']";
    folder.scheme("markers = { Kim = 1, Lee = 1 }", rest);
    for name in ["ada", "bo", "team"] {
        folder.put(&format!("in/{name}.rs"), right_guard());
    }
    folder.grade("20", "in");
    let mut browser = testkit::python().unwrap();
    browser.arg(kit().join("classroom/tests/two_markers.py"));
    browser.arg(testkit::chromium().unwrap());
    testkit::run(browser.args([env!("CARGO_BIN_EXE_classroom").into(), folder.path("out")]))
        .unwrap();
    assert_eq!(
        column(&folder.marks(), "20"),
        [("ada", "8.13"), ("bo", "3"), ("cy", "10"), ("di", "EX")]
    );
    folder.run("export out");
    assert_eq!(
        folder.sheet("out/scores.csv")["bo"]["comment"],
        "Name the cause. And more."
    );
}
