//! Follows `docs/marking.md`, and holds the page's numbers to what the program gives.

use crate::support::*;

fn guide() -> String {
    kit_file("docs/marking.md")
}

/// The first fenced block of the guide that contains `text`.
fn block_with(text: &str) -> String {
    let guide = guide();
    let mut blocks = guide.split("```").skip(1).step_by(2);
    let block = blocks.find(|block| block.contains(text)).expect(text);
    block.split_once('\n').unwrap().1.into()
}

/// The rows of the guide's table whose header starts with `header`, without their backticks.
fn table(header: &str) -> Vec<Vec<String>> {
    let guide = guide();
    let (_, rest) = guide.split_once(header).expect(header);
    let rows = rest.lines().skip(2).take_while(|row| row.starts_with('|'));
    let cell = |text: &str| text.trim().replace('`', "");
    let rows: Vec<Vec<String>> = rows
        .map(|row| row.trim_matches('|').split('|').map(cell).collect())
        .collect();
    assert!(!rows.is_empty(), "{header}");
    rows
}

/// The guide's term, with Ada's work graded and scored.
fn term() -> Folder {
    let folder = Folder::new();
    folder.put("scheme.toml", block_with("version = 1"));
    folder.put("a-times.csv", block_with("Submitted at"));
    folder.put(
        "roster.csv",
        "Student,ID,Section,Lesson 20 (1),Unit A (2)\n    Points Possible,,,100,100\nAda,101,A,,\n",
    );
    folder.put("in-20/Ada.rs", right_guard());
    folder.put("in-a/Ada.rs", include_str!("../guide/ada_unit_a.rs"));
    folder.run("grade 20 in-20 --out 20");
    folder.grade("a", "in-a");
    folder.marks();
    let to_do = folder.read("marks/to-do.csv");
    assert_eq!(
        to_do.replace("./out", "../term/a"),
        block_with("lesson,student,reason")
    );
    assert_has(&guide(), "the five dimensions 2, 1, 2, 1 and 1");
    let scorer = folder.scorer();
    scorer.score(&folder.student("Ada"), &[2, 1, 2, 1, 1]);
    folder
}

#[test]
#[ignore = "slow"]
fn the_guides_numbers_are_those_that_the_program_gives() {
    let folder = term();
    assert_exercises(&folder);
    assert_working_and_total(&folder);
    assert_report(&folder);
    assert_overrides(&folder);
    assert_assessment(&folder);
    assert_late_work(&folder);
}

fn assert_exercises(folder: &Folder) {
    let query = "SELECT outcome FROM student";
    let outcome: String = folder
        .database()
        .query_row(query, [], |row| row.get(0))
        .unwrap();
    let outcome: serde_json::Value = outcome.parse().unwrap();
    let grades = &folder.sheet("out/grades.csv")["Ada"];
    folder.run("export out");
    let page = folder.feedback("Ada");
    for row in table("| exercise | points | all checks |") {
        let [name, points, checks, by_starter, by_ada, sum, earned] = &row[..] else {
            panic!("{row:?}");
        };
        let all = &grades[&format!("{name}_total")];
        let results = outcome["report"]["checks"].as_array().unwrap().iter();
        let holdouts = results
            .filter(|check| check["exercise"] == **name)
            .filter(|check| check["name"].as_str().unwrap().contains("holdout"))
            .count();
        let visible = all.parse::<usize>().unwrap() - holdouts;
        assert_eq!(
            *checks,
            format!("{all} ({visible} visible, {holdouts} holdouts)")
        );
        assert_eq!(*by_starter, outcome["starter"][name]["all"].to_string());
        assert_eq!(*by_ada, grades[&format!("{name}_passed")]);
        assert_eq!(
            *sum,
            format!("{points} × ({by_ada} − {by_starter}) ÷ ({all} − {by_starter})")
        );
        let shown = (earned.parse::<f64>().unwrap() * 100.0).round() / 100.0;
        assert_has(&page, &format!("<code>{name}</code>: {shown} of {points}<"));
    }
}

fn assert_working_and_total(folder: &Folder) {
    let page = folder.feedback("Ada");
    for calculation in ["14 × 6.2667 ÷ 10", "6 × 7 ÷ 10"] {
        assert_has(&page, calculation);
        assert_has(&guide(), calculation);
    }
    for row in table("| part | marks |") {
        let line = format!("<th>{}</th><td class=\"number\">{}</td>", row[0], row[1]);
        assert_has(&page, &line);
    }
    let ada = &folder.marks()["Ada"];
    let total = format!(
        "{} + {} = **{} of {}**, which is **{}%**",
        ada["20"], ada["a"], ada["total"], ada["out_of"], ada["percent"]
    );
    assert_has(&guide(), &total);
    let in_lms = &folder.sheet("marks/gradebook-filled.csv")["Ada"]["Unit A (2)"];
    assert_has(&guide(), &format!("100 × {} ÷ 20 = **{in_lms}**", ada["a"]));
    assert_eq!(folder.read("marks/marks.csv"), block_with("student,id,"));
    folder.assert_to_do(&[]);
}

/// Ada's two mistakes also fail hidden checks that can't name a rule. Those are no misconception.
fn assert_report(folder: &Folder) {
    folder.run("report out");
    let report = folder.read("out/report.html");
    assert_has(&report, "<code>offer</code>: <b>menu</b>");
    assert_has(&report, "1 of the submissions failed one");
    assert!(!report.contains("near misses"));
}

fn assert_overrides(folder: &Folder) {
    for row in table("| options | effect | Ada's mark |") {
        let options = &row[0];
        folder.run(&format!("override out Ada {options} --reason x"));
        let ada = &folder.marks()["Ada"];
        let total = format!("{} of {}", ada["total"], ada["out_of"]);
        assert_eq!([&ada["a"], &total], [&row[2], &row[3]], "{options}");
        let only = if options == "--set-aside" {
            " --set-aside"
        } else {
            ""
        };
        folder.run(&format!("override out Ada --clear{only} --reason x"));
    }
}

fn assert_assessment(folder: &Folder) {
    let group = block_with("[[group]]").replace("[\"a\"]", "['a', 'project']");
    let scheme = block_with("version = 1") + &block_with("[[assessment]]") + &group;
    folder.put("scheme.toml", scheme);
    folder.put("project.csv", block_with("Student,ID,Mark"));
    let others = "Bo,102\nCy,103\nDi,104\nFlo,106\nGil,107\n";
    folder.put("roster.csv", folder.read("roster.csv") + others);
    let marks = folder.marks();
    for row in table("| student | mark | why |") {
        for name in row[0].split(" and ") {
            assert_eq!(marks[name]["project"], row[1].replace("none yet", ""));
        }
    }
    let ada = &marks["Ada"];
    assert_has(
        &guide(),
        &format!("now {} of {}.", ada["total"], ada["out_of"]),
    );
}

fn assert_late_work(folder: &Folder) {
    let scheme = block_with("version = 1");
    let mark_under = |scheme: String| {
        folder.put("scheme.toml", scheme);
        folder.marks()["Ada"]["a"].parse::<f64>().unwrap()
    };
    let extended = mark_under(scheme.clone() + &block_with("[[extension]]"));
    assert_has(
        &guide(),
        &format!("1 day late, and her mark is {extended}."),
    );
    let earned = mark_under(scheme.replace("percent_a_day = 10", "percent_a_day = 0"));
    let lost = earned - mark_under(scheme.replace("[late]", "[late]\nof = 'earned'"));
    assert_has(&guide(), &format!("2 × 10% × {earned} = {lost:.2}."));

    // Each new time would otherwise be taken for a further attempt.
    let scheme = format!("attempts = 'latest'\n{scheme}");
    for row in table("| handed in | days late |") {
        let (weekday, time) = row[0].split_once(" at ").unwrap();
        let weekdays = ["Friday", "Saturday", "Sunday", "Monday"];
        let day = 10 + weekdays.iter().position(|own| *own == weekday).unwrap();
        let times = format!("Student,ID,Submitted at\nAda,,2025-10-{day} {time}\n");
        folder.put("a-times.csv", times);
        let days = (earned - mark_under(scheme.clone())) / 2.0;
        assert_eq!(format!("{days:.0}"), row[1], "{}", row[0]);
    }
}
