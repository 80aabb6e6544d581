//! `classroom override`, and what becomes of an override when the work or the scheme changes.

use crate::support::*;

#[test]
#[ignore = "slow"]
fn an_override_needs_a_reason_survives_regrading_and_is_in_the_history() {
    let folder = Folder::new();
    folder.scheme("roster = 'roster.csv'", "");
    folder.put(
        "roster.csv",
        canvas_gradebook(&["Ada,101", "Bo,102", "Cy,103"]),
    );
    folder.put("in/ada_101_9001_guard.rs", right_guard());
    folder.put("in/bo_102_9002_guard.rs", "");
    folder.grade("20", "in");
    for (words, complaint) in [
        ("ada --mark 11 --reason x", "from 0 to 10"),
        ("ada --mark -1 --reason x", "from 0 to 10"),
        ("ada --mark 5 --reason +", "needs a reason"),
        (
            "ada --exercise gaurd --mark 5 --reason x",
            "no exercise `gaurd`. Its exercises are: guard",
        ),
        ("ada --clear --reason x", "no such override"),
        ("cy --days-late 1 --reason x", "no work of theirs"),
        (
            "zed --excuse --reason x",
            "nobody on the roster has this name or id",
        ),
    ] {
        assert_has(&folder.refusal(&format!("override out {words}")), complaint);
    }
    folder.run("override out 101 --exercise guard --mark 7.5 --reason =hard+coded --marker Kim");
    folder.run("override out bo --mark 1 --reason empty+file --marker Kim");
    folder.run("override out cy --excuse --reason ill --marker Kim");
    assert_has(
        &folder.refusal("override out cy --mark 5 --reason x"),
        "--clear --excuse",
    );
    assert_has(
        &folder.refusal("override out bo --days-late 1 --reason x"),
        "would change nothing",
    );
    let lee = folder.scorer_of("out --marker Lee");
    let bo = folder.student("bo").0;
    assert_eq!(
        [
            lee.press(&bo, "working", "Remove"),
            lee.press(&bo, "history", "Undo")
        ],
        [400, 400]
    );
    let again = "override out bo --mark 2 --reason tried --marker Lee";
    assert_has(&folder.refusal(again), "Kim has already decided");
    assert_has(&folder.run(&format!("{again} --settle")), "now 2 of 10");

    folder.put("in/bo_102_9003_guard.rs", right_guard());
    folder.run("grade 20 in --out out --seed 5");
    assert_eq!(
        column(&folder.marks(), "20"),
        [("Ada", "7.5"), ("Bo", "2"), ("Cy", "EX")]
    );
    assert_has(
        &folder.read("marks/to-do.csv"),
        "before the present work came",
    );
    let roster = folder.read("roster.csv");
    assert_eq!(
        folder.fill(&roster, "Lesson 20 (7)").1[1..],
        ["7.50", "2.00", "EX"]
    );
    let history = folder.read("out/history.csv");
    for line in [
        "Kim,20,ada,Points for guard,7.5,'=hard coded,stands",
        "Kim,20,Bo,The mark,1,empty file,replaced",
        "Lee,20,Bo,The mark,2,tried,stands",
        "Kim,20,Cy,Excused,yes,ill,stands",
    ] {
        assert_has(&history, line);
    }
    folder.run("override out bo --clear --reason sent+again --marker Lee");
    assert_eq!(folder.marks()["Bo"]["20"], "10");

    folder.put(
        "scheme.toml",
        folder
            .read("scheme.toml")
            .replace("guard = 10", "guard = 20"),
    );
    assert_eq!(
        column(&folder.marks(), "20"),
        [("Ada", ""), ("Bo", "20"), ("Cy", "EX")]
    );
    assert_has(&folder.read("marks/to-do.csv"), "an override of 7.5 of 10");
}

#[test]
#[ignore = "slow"]
fn work_that_comes_after_a_draft_was_set_aside_is_not_a_zero() {
    let folder = Folder::new();
    folder.scheme(
        "missing_is_zero = true",
        "[[group]]\nname = 'Misspelt'\nmembers = ['zed']",
    );
    folder.put("in/ada.rs", "");
    folder.grade("20", "in");
    assert_has(
        &folder.run("override out ada --set-aside --reason a+draft"),
        "now 0 of 10",
    );
    assert_eq!(folder.marks()["ada"]["20"], "0");
    folder.put("in/ada.rs", right_guard());
    folder.grade("20", "in");
    assert_eq!(folder.marks()["ada"]["20"], "");
    assert_has(
        &folder.read("marks/to-do.csv"),
        "Misspelt,\"No submission fits this group",
    );
    folder.run("override out ada --clear --set-aside --reason the+real+one");
    assert_eq!(folder.marks()["ada"]["20"], "10");
}

#[test]
fn with_no_scheme_an_override_takes_the_place_of_the_rubrics_total() {
    let folder = Folder::new();
    for name in ["ada", "bo", "cy"] {
        folder.put(&format!("in/{name}.rs"), "");
    }
    folder.grade("20", "in");
    folder.mark(&[("ada", 4), ("bo", 4), ("cy", 4)]);
    folder.run("override out ada --mark 9 --reason appeal");
    folder.run("override out bo --excuse --reason ill");
    let book = canvas_gradebook(&["Ada,1", "Bo,2", "Cy,3"]);
    assert_eq!(
        folder.fill(&book, "Lesson 20 (7)").1[1..],
        ["9.00", "EX", "4.00"]
    );
    let page = folder.feedback("ada");
    assert!(page.contains("9 of 10") && !page.contains("appeal"));
}

#[test]
fn every_message_about_a_namesake_says_which_one() {
    let folder = Folder::new();
    folder.scheme("roster = 'roster.csv'", "");
    let twins = ["\"Twin, Al\",101", "\"Twin, Al\",102"];
    folder.put("roster.csv", canvas_gradebook(&twins));
    folder.put("in/twinal_101_9005_guard.rs", right_guard());
    folder.put("in/twinal_102_9002_essay.pdf", "An essay.");
    assert_has(&folder.run("grade 20 in --out out"), "twinal (102): no ");
    folder.put("old/twinal_101_9001_guard.rs", guard_doing("let _old = 1;"));
    assert_has(
        &folder.run("grade 20 old --out out"),
        "twinal (101): Canvas has a later upload",
    );
    assert_has(
        &folder.refusal("override out Al+Twin --mark 5 --reason x"),
        "fits Twin, Al (101) and Twin, Al (102). Give the id",
    );
    assert_has(
        &folder.run("override out 102 --mark 5 --reason x"),
        "Twin, Al (102): the mark is now 5",
    );
    folder.run("gradebook .");
    assert_has(&folder.read("marks/history.csv"), "Twin, Al (102)");
}
