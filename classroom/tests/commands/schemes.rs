//! How a scheme marks one lesson, and how a mistake in a scheme is reported.

use crate::support::*;
use serde_json::Value;

const ROSTER: &str = "roster = 'roster.csv'\nmissing_is_zero = true";

#[test]
fn a_mistake_in_a_scheme_is_named_and_a_new_one_is_sound() {
    let folder = Folder::new();
    folder.run("scheme .");
    assert_has(
        &folder.refusal("gradebook ."),
        "none of the scheme's lessons is graded",
    );
    assert_has(&folder.refusal("scheme ."), "there already");
    assert_has(&folder.read("scheme.toml"), "# times = \"a-times.csv\"");
    let rubric = "rubric = 'r'\n[[rubric.r]]\nid = 'x'\nname = 'X'\nlevels = ['no', 'yes']";
    let misspelt = "[[rubric.s]]\nid = 'y'\nname = 'Y'\nlevels = ['no', 'yes']";
    for (top, rest, complaint) in [
        ("", "points.gaurd = 1", "no exercise `gaurd`"),
        ("", "due = '9/10/2026'", "Write it as 2026-10-09 17:00"),
        ("", "dew = 2026-10-09", "unknown field `dew`"),
        ("", "out_of = -1", "0 or more"),
        ("", "rubric = 'short'", "no [[rubric.short]]"),
        ("", &format!("{rubric}\npoints = [5, 0]"), "must rise"),
        (
            "",
            &format!("{rubric}\n{misspelt}"),
            "no lesson uses [[rubric.s]]",
        ),
        ("", "times = 'times.csv'", "no `due`"),
        ("attempts = 'first'", "", "`best` or `latest`"),
        (
            "",
            "attempts = 'best'",
            "move it above the scheme's first heading",
        ),
        ("", "lms_out_of = 0", "above 0"),
        (
            "",
            "due = 2026-10-09\ntimes = 't.csv'\n[[lesson]]\nid = 'a'\nweights.checks = 1\ndue = 2026-10-16\ntimes = 't.csv'",
            "has the same `times`",
        ),
        ("title = “Term”", "", "curly quotes"),
        ("markers = { Kim = 1, kim = 1 }", "", "only by case"),
        (
            "",
            &"[[group]]\nname = 'g'\nmembers = ['a']\n".repeat(2),
            "another group has that name",
        ),
        ("late.percent_a_day = 150", "", "from 0 to 100"),
        (
            "",
            "[[lesson]]\nid = '20'\nweights.checks = 1",
            "listed twice",
        ),
        (
            "",
            "due = 2026-10-09\n[[extension]]\nstudent = 'ada'\nlesson = 20\ndue = 2026-10-01",
            "is 1 Oct 2026, 23:59 EDT, but it must come after the lesson's, which is 9 Oct 2026",
        ),
    ] {
        folder.scheme(top, rest);
        assert_has(&folder.refusal("gradebook ."), complaint);
    }
    folder.put("scheme.toml", "version = 2\nnovelty = true");
    assert_has(&folder.refusal("gradebook ."), "Update the kit");
}

#[test]
fn a_group_shares_its_mark_and_nobody_gets_a_zero_in_doubt() {
    let folder = Folder::new();
    let groups = "lms_out_of = 10\n[[group]]\nname = 'Team Red'\nmembers = ['Ada One', 'bo@example.invalid']\n\
        [[group]]\nname = 'Blue'\nmembers = ['Cy Three', 'Di Four']";
    folder.scheme(ROSTER, groups);
    let people = "Ada,One,,-\nBo,Two,bo@example.invalid,-\nCy,Three,,-\nDi,Four,,-\nEd,Five,,-\nFay,Six,fay,-\n";
    folder.put(
        "roster.csv",
        format!("First name,Last name,Email address,Assignment: Lesson 20 (Real)\n{people}"),
    );
    let starter = untouched("practical-work/lesson20/guard.rs");
    for (owner, code) in [
        ("Team Red_7", &right_guard()),
        ("Cy Three_8", &right_guard()),
        ("Di Four_9", &starter),
        ("Faye Six_10", &right_guard()),
    ] {
        folder.put(&format!("in/{owner}_assignsubmission_file/guard.rs"), code);
    }
    folder.grade("20", "in");
    assert_eq!(folder.lesson_marks(), ["10", "10", "", "", "", ""]);
    assert_has(
        &folder.read("marks/to-do.csv"),
        "Cy Three and Di Four both handed in for group `Blue`",
    );
    let said = folder.run("override out Di+Four --set-aside --reason a+draft");
    assert_has(&said, "Cy Three: the mark is now 10 of 10");
    assert_eq!(folder.lesson_marks(), ["10", "10", "10", "10", "", ""]);
    folder.scheme(ROSTER, &format!("{groups}\n[known_as]\n'Faye Six' = 'fay'"));
    folder.run("override out Bo+Two --mark 6,5 --reason did+less");
    assert_eq!(folder.lesson_marks(), ["10", "6.5", "10", "10", "0", "10"]);
    assert_has(
        &folder.read("marks/gradebook-filled.csv"),
        "Bo,Two,bo@example.invalid,6.50\n",
    );
    for words in ["--days-late 2", "--exercise guard --mark 0"] {
        let said = folder.refusal(&format!("override out Cy+Three {words} --reason x"));
        assert_has(&said, "everyone in `Blue`");
    }
    let said = folder.run("override out Team+Red --mark 10 --reason x");
    assert_has(
        &said,
        "Bo Two: the mark is now 6.5 of 10. They have an override of their own",
    );
    folder.run("export out");
    assert_has(
        &folder.sheet("out/scores.csv")["Team Red"]["mark_notes"],
        "Bo Two has 6.5",
    );
    folder.run("override out Di+Four --mark 4 --reason x");
    assert_has(
        &folder.run("override out Di+Four --clear --reason x"),
        "Di Four: the mark is now 10 of 10",
    );
    folder.run("override out Blue --mark 8 --reason both");
    assert_eq!(folder.lesson_marks(), ["10", "6.5", "8", "8", "0", "10"]);
    folder.run("override out Bo+Two --clear --reason mistaken");
    folder.run("override out Di+Four --clear --set-aside --reason mistaken");
    assert_eq!(folder.lesson_marks(), ["10", "10", "", "", "", "10"]);

    // These rows name people as the roster does, and no download.
    folder.run("override out Di+Four --set-aside --reason a+draft");
    let times = "Student,ID,Submitted at\nFay Six,,2025-10-04\nEd Five,,2025-10-01\n";
    folder.put("times.csv", times);
    folder.scheme(
        &format!("{ROSTER}\nlate.percent_a_day = 10"),
        &format!("due = 2025-10-03\ntimes = 'times.csv'\n{groups}\n[known_as]\n'Faye Six' = 'fay'\nEdd = 'Ed Five'"),
    );
    assert_eq!(folder.lesson_marks()[4..], ["", "9"]);
    assert_has(
        &folder.read("marks/to-do.csv"),
        "Edd,\"This name is in the scheme's [known_as]",
    );
    folder.scheme(ROSTER, &groups.replace("Di Four", "Di Fore"));
    assert_has(&folder.refusal("gradebook ."), "`Di Fore` in group `Blue`");
}

#[test]
#[ignore = "slow"]
fn results_from_two_versions_of_the_checks_are_not_mixed() {
    let folder = Folder::new();
    folder.scheme("", "");
    folder.put("in/ada.rs", right_guard());
    folder.put("late/bo.rs", right_guard());
    folder.run("grade 20 in --out out");
    folder.run("grade 20 late --out out --seed 5");
    let refusal = folder.refusal("gradebook .");
    assert_has(&refusal, "\n  ada, from ");
    assert!(!refusal.contains("bo, from") && !folder.path("marks").exists());
    folder.run("grade 20 in --out out");
    assert_eq!(
        column(&folder.marks(), "total"),
        [("ada", "10"), ("bo", "10")]
    );
    std::fs::remove_file(folder.path("scheme.toml")).unwrap();
    assert_has(&folder.refusal("export out"), "scheme.toml is missing");
}

#[test]
#[ignore = "slow"]
fn one_error_costs_one_function_and_the_documents_reach_the_page() {
    let folder = Folder::new();
    let right = grader::solution::SolutionSource::parse(&kit_file("solutions/memory/memory.rs"))
        .unwrap()
        .worked;
    let (before, rest) = right.split_at(right.find("pub fn validate_uri").unwrap());
    let broken = rest.replacen("{\n", "{\n    let _: u8 = \"four\";\n", 1);
    folder.put("in/ada/memory.rs", format!("{before}{broken}"));
    folder.put("in/ada/understanding (1).md", "Two <b>hosts</b>.");
    folder.put(
        "in/ada/EVALUATION.md",
        untouched("practical-work/memory/EVALUATION.md"),
    );
    folder.put(
        "in/bo/memory.rs",
        untouched("practical-work/memory/memory.rs"),
    );
    folder.put(
        "scheme.toml",
        "version = 1\n[[lesson]]\nid = 'memory'\nweights.checks = 1",
    );
    let ada = &folder.grade("memory", "in")["ada"];
    assert_eq!(
        [&ada["flags"], &ada["validate_uri_passed"]],
        ["does_not_build", "0"]
    );
    assert_eq!(
        column(&folder.marks(), "memory"),
        [("ada", "9"), ("bo", "0")]
    );
    let page = folder.scorer().page(&folder.student("ada").0);
    assert_has(&page, "Two &lt;b&gt;hosts");
    assert_has(&page, "The student has not changed this file.");
}

#[test]
#[ignore = "slow"]
fn gradescope_gets_the_schemes_points_and_shows_the_visible_score() {
    let folder = Folder::new();
    folder.scheme(
        "",
        "out_of = 40\nweights.rubric = 3\n[[group]]\nname = 'x'\nmembers = ['private']",
    );
    assert_has(
        &folder.run("export --gradescope 20 --out a.zip"),
        "points to 10,",
    );
    let mut zip = zip::ZipArchive::new(std::fs::File::open(folder.path("a.zip")).unwrap()).unwrap();
    let packed = std::io::read_to_string(zip.by_name("kit/scheme.toml").unwrap()).unwrap();
    assert!(!packed.contains("private"));
    folder.put("packed.toml", packed);
    folder.put("submission/guard.rs", right_guard());
    folder.run("autograde 20 submission --out results.json --scheme packed.toml");
    let results: Value = folder.read("results.json").parse().unwrap();
    assert_eq!(results["score"], 10.0);
    assert_has(
        results["output"].as_str().unwrap(),
        "Visible checks: 4 of 4 passed. On those alone, that is 10 of 10 points.",
    );
    let tests = results["tests"].as_array().unwrap().iter();
    assert_eq!(
        tests
            .filter_map(|test| test["max_score"].as_f64())
            .sum::<f64>(),
        10.0
    );
}

#[test]
fn one_problem_is_one_line_and_each_slip_names_its_remedy() {
    let folder = Folder::new();
    let group = "[[group]]\nname = 'Blue'\nmembers = ['Ada', 'Bo']";
    folder.scheme(ROSTER, group);
    folder.put(
        "roster.csv",
        "Student,ID\nAda,1\nBo,2\nCy,3\n\"Four, Di\",4\n",
    );
    for file in ["Ada.rs", "Bo.rs", "fourdi_4_904_guard.rs"] {
        folder.put(&format!("in/{file}"), "");
    }
    folder.grade("20", "in");
    assert_eq!(folder.lesson_marks(), [""; 4]);
    folder.assert_to_do(&[
        "Ada: Ada and Bo both handed in for group `Blue`. Set aside",
        "Four, Di: This submission has no results",
    ]);
    for (words, remedy) in [
        (
            ". Cy --excuse",
            "is a term's folder. Name the folder of one graded lesson inside it, such as ./out",
        ),
        (
            "out 4 --exercise gard --mark 1",
            "no exercise `gard`. Its exercises are: guard",
        ),
    ] {
        assert_has(
            &folder.refusal(&format!("override {words} --reason x")),
            remedy,
        );
    }
    folder.scheme(ROSTER, "due = 2025-10-03\ntimes = 'none.csv'");
    assert_has(
        &folder.refusal("gradebook ."),
        "is missing. Save the lesson's hand-in times there",
    );
}
