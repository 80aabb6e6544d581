//! The working on a student's page adds up, and an override reaches only those it was meant for.

use crate::support::*;
use crate::term_support::*;

/// The figures in the working's middle column, with the total last.
fn figures(page: &str) -> Vec<f64> {
    let (_, rest) = page.split_once("How your mark was worked out").unwrap();
    let (table, _) = rest.split_once("</table>").unwrap();
    assert_has(table.rsplit("<tr").next().unwrap(), "Total");
    let cells = table.split("<td class=\"number\">").skip(1);
    let cells = cells.map(|cell| cell.split([' ', '<']).next().unwrap().replace('−', "-"));
    cells
        .filter(|cell| !cell.is_empty())
        .map(|cell| cell.parse().unwrap())
        .collect()
}

#[test]
#[ignore = "slow"]
fn the_working_always_adds_up() {
    let folder = Folder::new();
    let students = [
        ("capped", 14, ""),
        ("days", 6, "--days-late 1"),
        ("exercise", 5, "--exercise guard --mark 3.33"),
        ("late", 4, ""),
        ("mark", 6, "--mark 0"),
        ("punctual", 3, ""),
    ];
    let mut times = String::from("Student,ID,Submitted at\n");
    for (name, day, _) in students {
        folder.put(&format!("in/{name}.rs"), right_guard());
        times += &format!("{name},,2025-10-{day:02} 12:00\n");
    }
    folder.put("times.csv", times);
    folder.grade("20", "in");
    folder.mark(&students.map(|(name, day, _)| (name, if day == 3 { 10 } else { 7 })));
    for (late, lesson) in [
        (TEN_A_DAY, "weights.rubric = 2"),
        (
            "late = { percent_a_day = 33.3, of = 'earned' }",
            "weights.rubric = 6\nout_of = 7",
        ),
        (
            "late.zero_after_days = 2",
            "weights.rubric = 1\nout_of = 0.25",
        ),
        (TEN_A_DAY, "weights.rubric = 7\nout_of = 25"),
    ] {
        folder.scheme(late, &format!("{DUE}\ntimes = 'times.csv'\n{lesson}"));
        for (name, _, words) in students.iter().filter(|(_, _, words)| !words.is_empty()) {
            folder.run(&format!("override out {name} {words} --reason x"));
        }
        folder.run("export out");
        for (name, row) in folder.sheet("out/scores.csv") {
            let page = folder.feedback(&name);
            let mut figures = figures(&page);
            let total = figures.pop().unwrap();
            let sum: f64 = figures.iter().sum();
            assert!(
                (sum - total).abs() < 1e-9,
                "{name}, {lesson}: {figures:?} {total}"
            );
            assert_eq!(total.to_string(), row["mark"], "{name}, {lesson}");
            let mentions_a_penalty =
                page.contains("penalty") || row["mark_notes"].contains("penalty");
            assert!(name != "mark" || !mentions_a_penalty);
        }
    }
}

#[test]
fn an_override_stays_with_its_student_when_a_group_or_a_roster_comes() {
    let folder = Folder::new();
    folder.scheme("", "");
    folder.put("in/Ada One_1_assignsubmission_file/guard.rs", right_guard());
    folder.put("in/cyt_2_assignsubmission_file/guard.rs", right_guard());
    folder.grade("20", "in");
    folder.run("override out Ada+One --mark 0 --reason copied");
    folder.run("override out cyt --excuse --reason ill");
    folder.put(
        "roster.csv",
        "First name,Last name\nAda,One\nBo,Two\nCy,Three\nDi,Four\n",
    );
    let groups = "[[group]]\nname = 'Red'\nmembers = ['Ada One', 'Bo Two']\n\
        [[group]]\nname = 'Blue'\nmembers = ['Cy Three', 'Di Four']\n\
        [known_as]\ncyt = 'Cy Three'";
    folder.scheme("roster = 'roster.csv'", groups);
    assert_eq!(folder.lesson_marks(), ["0", "10", "EX", "10"]);
    folder.assert_to_do(&[]);
    folder.run("override out Red --mark 8 --reason both");
    folder.run("override out Cy+Three --clear --reason better");
    assert_eq!(folder.lesson_marks(), ["0", "8", "10", "10"]);
    folder.assert_to_do(&[]);

    // An earlier kit's ids were shorter, and it didn't record whom an override was meant for.
    let shorten = "UPDATE change SET id = substr(id, -16) WHERE value = '8'";
    folder.database().execute(shorten, []).unwrap();
    assert_eq!(folder.lesson_marks(), ["0", "8", "10", "10"]);
    let meant = "Bo Two (work from Ada One): The group's override may have been meant for Ada One";
    folder.assert_to_do(&[meant]);
}
