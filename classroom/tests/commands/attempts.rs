//! A later attempt lowers a mark only if the scheme says so, or a person decides it.

use crate::support::*;
use crate::term_support::*;

const ON_TIME: &str = "Friday, 3 October 2025, 4:00 PM";
const A_WEEK_LATE: &str = "Friday, 10 October 2025, 4:00 PM";

#[test]
fn the_scheme_or_a_person_says_which_attempt_counts() {
    let folder = Folder::new();
    let scheme = |top: &str| {
        folder.scheme(
            &format!("{TEN_A_DAY}\n{top}"),
            &format!("{DUE}\ntimes = 'times.csv'"),
        );
    };
    let names = ["Better", "Same", "Stale", "Worse"];
    let hand_in = |codes: [String; 4], times: [&str; 4]| {
        let mut rows = Vec::new();
        for (id, ((name, code), time)) in (1..).zip(names.iter().zip(codes).zip(times)) {
            folder.put(
                &format!("in/{name}_{id}_assignsubmission_file/guard.rs"),
                code,
            );
            rows.push((id, *name, "", time));
        }
        folder.put("times.csv", worksheet(&rows));
        folder.grade("20", "in");
    };
    scheme("");
    let right = right_guard;
    hand_in(
        [starter_guard(), right(), starter_guard(), right()],
        [ON_TIME; 4],
    );
    // That download was graded on the day after the deadline, before anyone handed in again.
    let backdate = "UPDATE setting
        SET value = json_set(value, '$.all[0].arrival.first_graded', '2025-10-04T12:00:00Z')
        WHERE name LIKE 'attempts %'";
    assert_eq!(folder.database().execute(backdate, []).unwrap(), 4);
    hand_in(
        [right(), right(), right(), starter_guard()],
        [
            A_WEEK_LATE,
            A_WEEK_LATE,
            ON_TIME,
            "Friday, 3 October 2025, 4:30 PM",
        ],
    );
    assert_eq!(folder.lesson_marks(), ["3", "", "", ""]);
    let stale = "Stale: The student has handed in new files";
    folder.assert_to_do(&[
        "Same: The latest attempt earns 3, but an earlier attempt earns up to 10",
        stale,
        "Worse: The latest attempt earns 0",
    ]);

    scheme("attempts = 'best'");
    assert_eq!(folder.lesson_marks(), ["3", "10", "", "10"]);
    folder.assert_to_do(&[stale]);
    assert_has(
        &folder.marks()["Worse"]["notes"],
        "An earlier attempt counts",
    );
    folder.run("export out");
    let page = folder.feedback("Same");
    assert_has(&page, "The latest attempt would earn 3.");
    assert_has(&page, "scores and the code elsewhere on this page");
    scheme("attempts = 'latest'");
    assert_eq!(folder.lesson_marks(), ["3", "3", "", "0"]);
    folder.assert_to_do(&[stale]);

    scheme("");
    folder.run("override out Same --days-late 0 --reason same+code");
    folder.run("override out Stale --days-late 1 --reason the+log");
    folder.run("override out Worse --mark 10 --reason wrong+file");
    assert_eq!(folder.lesson_marks(), ["3", "10", "9", "10"]);
    folder.assert_to_do(&[]);
}

#[test]
#[ignore = "slow"]
fn earlier_uploads_to_canvas_are_remembered_or_listed() {
    let folder = Folder::new();
    let rest = format!("{DUE}\ntimes = 'times.csv'");
    folder.scheme(TEN_A_DAY, &rest);
    folder.put("first/ada_101_9001_guard.rs", right_guard());
    folder.grade("20", "first");
    folder.put("second/ada_LATE_101_9005_guard-1.rs", right_guard());
    // Both of these uploads are in one download, so the first was never graded by itself.
    folder.put("second/bo_102_9002_guard.rs", right_guard());
    folder.put("second/bo_LATE_102_9006_guard-1.rs", right_guard());
    let times = "Student,ID,Submitted at\nada,101,2025-10-10 16:00\nbo,102,2025-10-10 16:00\n";
    folder.put("times.csv", times);
    folder.grade("20", "second");
    assert_eq!(folder.lesson_marks(), ["", "3"]);
    folder.assert_to_do(&[
        "ada: The latest attempt",
        "bo: The student made an earlier attempt",
    ]);
    folder.scheme(&format!("{TEN_A_DAY}\nattempts = 'best'"), DUE);
    assert_eq!(folder.lesson_marks(), ["10", ""]);
}

#[test]
#[ignore = "slow"]
fn the_best_attempt_has_the_scores_that_were_given_to_it() {
    let folder = Folder::new();
    folder.scheme("attempts = 'best'", "weights.rubric = 1");
    for name in ["scored", "unscored"] {
        folder.put(&format!("in/{name}.rs"), right_guard());
    }
    folder.grade("20", "in");
    folder.mark(&[("scored", 8)]);
    for name in ["scored", "unscored"] {
        folder.put(&format!("in/{name}.rs"), starter_guard());
    }
    folder.grade("20", "in");
    folder.mark(&[("scored", 2), ("unscored", 2)]);
    assert_eq!(folder.lesson_marks(), ["9", ""]);
    folder.assert_to_do(&["unscored: The latest attempt earns 1"]);
}

/// Four students hand in a right guard, and `times` gives each of them the time that is asked for.
fn class_of_four(folder: &Folder, times: [&str; 4]) {
    let mut rows = Vec::new();
    for (id, (name, time)) in (1..).zip(["Al", "Bo", "Cy", "Di"].into_iter().zip(times)) {
        let file = format!("in/{name}_{id}_assignsubmission_file/guard.rs");
        folder.put(&file, right_guard());
        rows.push((id, name, "", time));
    }
    folder.put("times.csv", worksheet(&rows));
}

#[test]
#[ignore = "slow"]
fn a_corrected_time_is_listed_and_not_just_taken_for_a_new_attempt() {
    let folder = Folder::new();
    let scheme = |top: &str, due: &str| {
        let lesson = format!("{due}\ntimes = 'times.csv'");
        folder.scheme(&format!("{TEN_A_DAY}\n{top}"), &lesson);
    };
    let a_day_late = "Saturday, 4 October 2025, 4:00 PM";
    scheme("attempts = 'best'", DUE);
    class_of_four(&folder, [ON_TIME; 4]);
    folder.grade("20", "in");
    // That was another assignment's worksheet.
    class_of_four(&folder, [a_day_late; 4]);
    assert_eq!(folder.lesson_marks(), ["9"; 4]);
    folder.assert_to_do(&[]);

    class_of_four(&folder, [A_WEEK_LATE, a_day_late, a_day_late, a_day_late]);
    assert_eq!(folder.lesson_marks(), ["9"; 4]);
    let listed = "Al: The times file used to give these same files an earlier time";
    folder.assert_to_do(&[listed]);
    // The same goes for a correction that is first seen when the download is graded again.
    class_of_four(&folder, [A_WEEK_LATE, A_WEEK_LATE, a_day_late, a_day_late]);
    folder.grade("20", "in");
    assert_eq!(folder.lesson_marks(), ["9"; 4]);
    folder.assert_to_do(&[listed, &listed.replace("Al", "Bo")]);
    folder.run("override out Bo --days-late 1 --reason the+first+time+was+right");
    scheme("", DUE);
    assert_eq!(folder.lesson_marks(), ["", "9", "9", "9"]);
    assert_has(&folder.to_do()[0], "may only have been corrected");
    folder.run("override out Al --days-late 7 --reason my+slip");
    assert_eq!(folder.lesson_marks(), ["3", "9", "9", "9"]);
    folder.assert_to_do(&[]);

    scheme("", &DUE.replace("2025", "2024"));
    assert_eq!(folder.lesson_marks(), ["3", "9", "", ""]);
}

#[test]
#[ignore = "slow"]
fn a_slow_clock_does_not_choose_the_attempt() {
    let folder = Folder::new();
    let lesson = format!("{DUE}\ntimes = 'times.csv'");
    folder.scheme(&format!("{TEN_A_DAY}\nattempts = 'latest'"), &lesson);
    let upload = |code: &str, clock: &str| {
        let file = "in/Ada_1_assignsubmission_file/hand-in-20.zip";
        folder.put(file, hand_in(code, clock));
        folder.grade("20", "in");
    };
    folder.put("times.csv", worksheet(&[(1, "Ada", "", ON_TIME)]));
    upload(&right_guard(), "2025-10-03T12:00:00Z");
    upload(&starter_guard(), "2025-10-01T12:00:00Z");
    assert_eq!(folder.lesson_marks(), ["10"]);
    folder.assert_to_do(&["Ada: Other work from this student was left out"]);
    folder.put("times.csv", worksheet(&[(1, "Ada", "", A_WEEK_LATE)]));
    assert_eq!(folder.lesson_marks(), [""]);
    folder.assert_to_do(&["Ada: The times file says that the student handed in again"]);
    folder.run("grade 20 in --out out --even-if-older");
    assert_eq!(folder.lesson_marks(), ["0"]);
    folder.assert_to_do(&[]);
}
