//! A penalty rests on evidence that the student can't alter, or a person is asked.

use crate::support::*;
use crate::term_support::*;

#[test]
#[ignore = "slow"]
fn a_students_clock_settles_nothing_and_one_command_settles_the_class() {
    let folder = Folder::new();
    folder.scheme(TEN_A_DAY, DUE);
    let early = hand_in(&right_guard(), "2025-10-03T12:00:00Z");
    let late = hand_in(&right_guard(), "2025-10-06T12:00:00Z");
    folder.put("in/Ada_1_assignsubmission_file/a.zip", &early);
    folder.put("in/Bo_2_assignsubmission_file/a.zip", &late);
    // This one has an old date, and a name such as Canvas gives to work that is on time.
    folder.put("in/cy_103_9003_guard.rs", right_guard());
    let file = std::fs::File::open(folder.path("in/cy_103_9003_guard.rs")).unwrap();
    file.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_700_000_000))
        .unwrap();
    folder.grade("20", "in");
    assert_eq!(folder.lesson_marks(), ["", "", ""]);
    folder.assert_to_do(&[
        "Ada: Nothing shows",
        "Bo: Nothing shows",
        "cy: Nothing shows",
    ]);
    assert_has(&folder.to_do()[0], "--undated --days-late 0");

    folder.run("override out Bo --days-late 3 --reason the+log");
    folder.run("override out --undated --days-late 0 --reason closed+on+time");
    assert_eq!(folder.lesson_marks(), ["10", "7", "10"]);
    folder.assert_to_do(&[]);
    assert_has(
        &folder.refusal("override out --undated --days-late 0 --reason x"),
        "no work here is undated",
    );
    folder.put("later/Di_4_assignsubmission_file/a.zip", &early);
    folder.grade("20", "later");
    assert_eq!(folder.lesson_marks(), ["10", "7", "", "10"]);
}

#[test]
#[ignore = "slow"]
fn canvas_and_times_decide_and_a_doubt_gives_no_mark() {
    let folder = Folder::new();
    let late = "late = { percent_a_day = 15, grace_minutes = 10, zero_after_days = 3 }";
    let extension = "[[extension]]\nstudent = 104\nlesson = 20\ndue = 2025-10-05";
    folder.scheme(late, &format!("{DUE}\ntimes = 'times.csv'\n{extension}"));
    let packed = |time| hand_in(&right_guard(), time);
    folder.put("in/ada_101_9001_a.zip", packed("2025-10-05T12:00:00Z"));
    folder.put("in/bo_LATE_102_9002_a.zip", packed("2025-10-03T12:00:00Z"));
    folder.put("in/cy_LATE_103_9003_guard.rs", right_guard());
    folder.put("in/di_LATE_104_9004_guard.rs", right_guard());
    let times = |rows: &str| folder.put("times.csv", format!("Student,ID,Submitted at\n{rows}\n"));
    times("cy,103,2025-10-07 17:00\ndi,104,2025-10-05 23:00");
    folder.grade("20", "in");
    assert_eq!(folder.lesson_marks(), ["10", "", "0", "10"]);
    folder.assert_to_do(&[
        "ada: The days late are 0",
        "bo: Canvas says that this work was late",
    ]);
    assert_has(
        &folder.refusal("override out --undated --days-late 0 --reason x"),
        "no sign of when it came. bo: Canvas says that this work was late",
    );
    for (rows, mark, listed) in [
        (
            "bo,102,2025-10-04 09:00\nbo,,2025-10-05 10:00",
            "",
            "bo: The times file has more than one",
        ),
        (
            "bo,102,2025-10-04 09:00\nbo,102,2025-10-04 10:00",
            "8.5",
            "",
        ),
        (
            "bo,102,2025-10-03",
            "",
            "bo: The times file has a date for this work, but no time of day",
        ),
        ("bo,102,2025-10-03 17:10", "10", ""),
        (
            "bo,102,2024-10-03 12:00",
            "",
            "bo: The times file dates this work more than 300 days",
        ),
        (
            "boo,,2025-10-04 09:00",
            "",
            "boo: This name has a row in the times file",
        ),
    ] {
        times(rows);
        assert_eq!(folder.lesson_marks()[1], mark, "{rows}");
        assert_has(&folder.to_do().join("\n"), listed);
    }

    // Work that was graded before the deadline needs no other evidence.
    folder.scheme(
        "late = { percent_a_day = 50, of = 'earned' }",
        "due = 2998-01-01",
    );
    folder.run("override out cy --exercise guard --mark 6 --reason copied");
    folder.run("override out cy --days-late 1 --reason the+log");
    assert_eq!(folder.lesson_marks(), ["10", "10", "3", "10"]);
    folder.scheme(TEN_A_DAY, "");
    folder.marks();
    assert_has(&folder.to_do()[0], "the lesson has no `due`");
}

#[test]
fn moodles_extensions_count_and_its_drafts_are_listed() {
    let folder = Folder::new();
    let top = format!("{TEN_A_DAY}\nroster = 'roster.csv'\nmissing_is_zero = true");
    folder.scheme(&top, &format!("{DUE}\ntimes = 'times.csv'"));
    folder.put(
        "roster.csv",
        "First name,Last name\nAda,A\nBo,B\nCy,C\nDi,D\nEd,E\n",
    );
    for owner in ["Ada A_1", "Bo B_2", "Cy C_3", "Ed E_5"] {
        folder.put(
            &format!("in/{owner}_assignsubmission_file/guard.rs"),
            right_guard(),
        );
    }
    let until = "Extension granted until: Friday, 17 October 2025, 5:00 PM";
    let rows = [
        (
            1,
            "Ada A",
            &*format!("Submitted for grading - {until}"),
            "Friday, 17 October 2025, 4:00 PM",
        ),
        (
            2,
            "Bo B",
            &*format!("Submitted for grading - 1 hour late - {until} - "),
            "Friday, 17 October 2025, 6:00 PM",
        ),
        (
            3,
            "Cy C",
            "Draft (not submitted)",
            "Friday, 3 October 2025, 4:00 PM",
        ),
        (
            4,
            "Di D",
            "No submission - Extension granted until: Monday, 1 January 2998, 9:00 AM",
            "-",
        ),
        (
            5,
            "Ed E",
            "Submitted for grading",
            "Saturday, 4 October 2025, 4:00 PM",
        ),
    ];
    folder.put("times.csv", worksheet(&rows));
    folder.grade("20", "in");
    assert_eq!(folder.lesson_marks(), ["10", "9", "10", "", "9"]);
    folder.assert_to_do(&[
        "Cy C: Moodle has this work as a draft",
        "Di D: We have no submission from this student. It is not due until 1 Jan 2998",
        "Ed E: The days late are 1",
    ]);

    // An override in Moodle adds a column.
    let header = "Identifier,Full name,Due date,Grade,Last modified (submission)";
    let row = "Participant 5,Ed E,5 Oct 2025 17:00,,4 Oct 2025 16:00";
    folder.put("times.csv", format!("{header}\n{row}\n"));
    assert_eq!(folder.lesson_marks()[4], "10");
}

#[test]
#[ignore = "slow"]
fn seconds_do_not_count_and_a_day_ends_at_the_deadlines_time_of_day() {
    let folder = Folder::new();
    folder.put("in/ada.rs", right_guard());
    folder.grade("20", "in");
    // New York's clocks went forward on 9 March 2025, and back on 2 November.
    for (due, submitted, mark) in [
        ("2025-10-03 23:59", "2025-10-03 23:59:30", "10"),
        ("2025-10-03", "2025-10-03 23:59:59.9", "10"),
        ("2025-10-03 23:59", "2025-10-04 00:00:00", "9"),
        ("2025-10-03 23:59", "2025-10-04 23:59:30", "9"),
        ("2025-10-03", "2025-10-04", "9"),
        ("2025-11-01 17:00", "2025-11-02 17:00", "9"),
        ("2025-11-01 17:00", "2025-11-02 17:01", "8"),
        ("2025-03-08 17:00", "2025-03-09 17:00", "9"),
        ("2025-11-02 01:15", "2025-11-02 01:45", "10"),
        ("23 Oct 2025 9:00 am", "23/10/2025 09:05", "9"),
    ] {
        let top = format!("{TEN_A_DAY}\nattempts = 'latest'");
        folder.scheme(&top, &format!("due = '{due}'\ntimes = 'times.csv'"));
        folder.put(
            "times.csv",
            format!("Student,ID,Submitted at\nada,,{submitted}\n"),
        );
        assert_eq!(folder.lesson_marks(), [mark], "{due} {submitted}");
    }
    folder.put(
        "times.csv",
        "Student,ID,Submitted at\nada,,04/10/2025 09:05\n",
    );
    let refusal = folder.refusal("gradebook .");
    assert_has(&refusal, "in the row of `ada`");
    assert_has(&refusal, "the day or the month first");
    let top = format!("{TEN_A_DAY}\ndate_order = 'day_first'");
    folder.scheme(&top, &format!("{DUE}\ntimes = 'times.csv'"));
    folder.put(
        "times.csv",
        "Student,ID,Submitted at\nada,,03/10/2025 09:05\n",
    );
    assert_eq!(folder.lesson_marks(), ["10"]);
}
