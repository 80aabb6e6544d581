//! The ZIPs that return feedback through the LMS. No student may get another's page from one.

use crate::lms_model::*;
use crate::support::*;
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;

const EXAM: &str = "[[assessment]]\nid = 'exam'\nout_of = 40\nmarks = 'exam.csv'\n";

/// A right answer with a tag, such as `#work-101#`, that shows whose it is.
fn work(tag: &str) -> String {
    guard_doing(&format!("// #work-{tag}#"))
}

/// Gives each of these users a comment with a tag, which only their page for the term has.
fn put_exam(folder: &Folder, users: impl Iterator<Item = u64>) {
    let rows = users.map(|user| format!("{user},30,#private-{user}#\n"));
    folder.put(
        "exam.csv",
        format!("ID,Mark,Comment\n{}", rows.collect::<String>()),
    );
}

/// Has a line for each user, with every tag in all that they were given.
fn tags(received: Received) -> Vec<String> {
    let line = |(user, pages): (u64, Vec<String>)| {
        assert_eq!(pages.len(), 1, "user {user}");
        let is_tag = |text: &&str| text.starts_with("work-") || text.starts_with("private-");
        let tags: BTreeSet<&str> = pages[0].split('#').filter(is_tag).collect();
        format!("{user}: {}", tags.into_iter().collect::<Vec<_>>().join(" "))
    };
    received.into_iter().map(line).collect()
}

impl Folder {
    fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// `send-by-hand.csv` must have just these students, each with these words in their reason.
    #[track_caller]
    fn assert_by_hand(&self, folder: &str, wanted: &[(&str, &str)]) {
        let path = self.path(&format!("{folder}/send-by-hand.csv"));
        let mut reader = csv::Reader::from_path(path).unwrap();
        let rows: Vec<_> = reader.records().map(Result::unwrap).collect();
        assert_eq!(rows.len(), wanted.len(), "{rows:#?}");
        for (name, words) in wanted {
            let row = rows.iter().find(|row| &row[1] == *name).expect(name);
            assert_has(&row[3], words);
            assert!(self.path(folder).join(&row[2]).is_file());
        }
    }
}

fn in_canvas(
    user: u64,
    file_id: u64,
    file_name: &'static str,
    partners: &[u64],
) -> CanvasSubmission {
    CanvasSubmission {
        user,
        anonymous_id: "",
        file_id,
        file_name,
        partners: partners.into(),
    }
}

#[test]
#[ignore = "slow"]
fn canvas_gives_each_page_only_to_those_whom_it_is_about() {
    let folder = Folder::new();
    let people = [
        "\"Twin, Al\",101",
        "\"Twin, Al\",102",
        "\"D'Été_7_8, 李\",103",
        "Anon,104",
        "Cy,105",
        "Di,106",
        "Ed,107",
        "Flo,108",
        "Gil,109",
        "Hal,110",
        "Ida,111",
        "Jo,112",
        "Kit,113",
        "Absent,114",
        "\"Student, Test\",199",
    ];
    folder.put("roster.csv", canvas_gradebook(&people));
    let group = "[[group]]\nname = 'Team 2'\nmembers = ['Cy', 'Di']\nlessons = [20]";
    let known_as = "[known_as]\n555 = 'Kit'";
    folder.scheme(
        "roster = 'roster.csv'",
        &format!("{EXAM}{group}\n{known_as}"),
    );
    put_exam(&folder, 101..=114);
    folder.put("first/twinal_101_9001_guard.rs", work("101-old"));
    folder.grade("20", "first");
    folder.run("gradebook .");

    let hand_in = zipped(&[("guard.rs", work("101").as_bytes())]);
    folder.put("in/twinal_LATE_101_9020_hand-in-20.zip", hand_in);
    let cell = json!({"cell_type": "code", "source": work("102")});
    let notebook = json!({"nbformat": 4, "cells": [cell]}).to_string();
    folder.put("in/twinal_102_9002_link_101_9020.ipynb", notebook);
    for (name, tag) in [
        ("dété78李_103_9003_guard.rs", "103"),
        ("anon_104_9004_guard.rs", "104"),
        ("team2_105_9005_guard.rs", "team"),
        // The scheme knows neither Ed's group with Flo, nor Gil's with Hal.
        ("edsteam_107_9007_guard.rs", "ed"),
        ("gil_109_9009_guard.rs", "gil"),
        ("hal_110_9009_guard.rs", "gil"),
        ("ida_111_text.html", "111"),
        ("Jo.rs", "112"),
        ("friend_555_9013_guard.rs", "113"),
        ("studenttest_199_9099_guard.rs", "199"),
    ] {
        folder.put(&format!("in/{name}"), work(tag));
    }
    folder.grade("20", "in");
    folder.run("override out Di --mark 3.21 --reason x");
    let canvas = [
        in_canvas(101, 9020, "hand-in-20.zip", &[]),
        in_canvas(102, 9002, "link_101_9020.ipynb", &[]),
        in_canvas(103, 9003, "guard.rs", &[]),
        in_canvas(104, 9004, "guard.rs", &[]),
        in_canvas(105, 9005, "guard.rs", &[106]),
        in_canvas(107, 9007, "guard.rs", &[108]),
        in_canvas(109, 9009, "guard.rs", &[110]),
        in_canvas(110, 9009, "guard.rs", &[109]),
        in_canvas(555, 9013, "guard.rs", &[]),
        in_canvas(199, 9099, "guard.rs", &[]),
    ];

    assert_has(&folder.run("gradebook ."), "Re-Upload Submissions");
    let received = upload_to_canvas(folder.bytes("marks/feedback-20-for-canvas.zip"), &canvas);
    assert!(!received[&105][0].contains("3.21"));
    assert_eq!(
        tags(received),
        [
            "101: private-101 work-101",
            "102: private-102 work-102",
            "103: private-103 work-103",
            "104: private-104 work-104",
            "105: work-team",
            "106: work-team",
        ]
    );
    folder.assert_by_hand(
        "marks",
        &[
            ("Cy", "a group's"),
            ("Di", "a group's"),
            ("Ed", "own account"),
            ("Flo", "No submission"),
            ("Gil", "the same file"),
            ("Hal", "the same file"),
            ("Ida", "typed entry"),
            ("Jo", "no number"),
            ("Kit", "own account"),
            ("Absent", "No submission"),
        ],
    );

    folder.run("override out 104 --set-aside --reason x");
    folder.run("export out");
    let received = upload_to_canvas(folder.bytes("out/feedback-20-for-canvas.zip"), &canvas);
    assert!(!received[&105][0].contains("3.21"));
    assert_eq!(
        tags(received),
        [
            "101: work-101",
            "102: work-102",
            "103: work-103",
            "105: work-team",
            "106: work-team",
        ]
    );
    assert_has(&folder.read("out/send-by-hand.csv"), "is set aside");

    // Nobody needs to score the test student.
    let stored = folder.scorer().stored(&folder.student("studenttest").0);
    assert_eq!(stored["is_done"], true);
}

#[test]
fn anonymous_work_gets_its_page_and_no_old_zip_stays() {
    let folder = Folder::new();
    folder.put("in/LATE_anon_12345_9001_guard.rs", work("1"));
    folder.grade("20", "in");
    folder.put("out/feedback/notes.html", "These are not for students.");
    folder.run("export out");
    let canvas = [CanvasSubmission {
        anonymous_id: "12345",
        ..in_canvas(1, 9001, "guard.rs", &[])
    }];
    let zip = "out/feedback-20-for-canvas.zip";
    assert_eq!(
        tags(upload_to_canvas(folder.bytes(zip), &canvas)),
        ["1: work-1"]
    );

    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        fs::remove_dir_all(folder.path("out/feedback")).unwrap();
        folder.run("export out");
        folder.run("likeness out");
        let files = ["out", "out/feedback"].map(|name| fs::read_dir(folder.path(name)).unwrap());
        for file in files.into_iter().flatten().map(Result::unwrap) {
            let metadata = file.metadata().unwrap();
            let is_private = metadata.permissions().mode() & 0o077 == 0;
            assert!(is_private, "{file:?}");
        }
    }

    folder.run("override out anon_12345 --set-aside --reason x");
    folder.run("export out");
    assert!(!folder.path(zip).exists());
    folder.assert_by_hand("out", &[("anon_12345", "set aside")]);
}

#[test]
#[ignore = "slow"]
fn moodle_tells_namesakes_apart_by_their_numbers() {
    let folder = Folder::new();
    let roster =
        "First name,Last name,ID number\nAl,Twin,1\nAl,Twin,2\n.Zoë 7,O'Neil,3\nNo,Work,4\n";
    folder.put("roster.csv", roster);
    put_exam(&folder, 1..=4);
    for (name, tag) in [
        ("Al Twin_12", "1"),
        ("Al Twin_11", "2"),
        (".Zoë 7 ONeil_13", "3"),
    ] {
        folder.put(
            &format!("in/{name}_assignsubmission_file/guard.rs"),
            work(tag),
        );
    }
    let moodle = BTreeMap::from([(12, vec![1]), (11, vec![2]), (13, vec![3]), (7, vec![4])]);
    let upload = |place: &str| {
        let zip = folder.bytes(&format!("{place}/feedback-20-for-moodle.zip"));
        tags(upload_to_moodle(zip, &moodle))
    };
    folder.grade("20", "in");
    folder.run("export out");
    assert_eq!(upload("out"), ["1: work-1", "2: work-2", "3: work-3"]);

    // With no roster, nothing shows that two lessons' work under one name is one person's.
    folder.scheme("", EXAM);
    folder.run("gradebook .");
    assert_eq!(upload("marks"), ["3: work-3"]);

    // A name can't say which Al Twin's account the work came from.
    let known_as = "[known_as]\n'Al Twin' = 1\n11 = 2";
    folder.scheme("roster = 'roster.csv'", &format!("{EXAM}{known_as}"));
    folder.run("gradebook .");
    assert_eq!(
        upload("marks"),
        ["2: private-2 work-2", "3: private-3 work-3"]
    );
    folder.assert_by_hand(
        "marks",
        &[("Al Twin (1)", "own account"), ("No Work", "No submission")],
    );
}

#[test]
#[ignore = "slow"]
fn no_version_of_moodle_gives_a_groups_page_to_an_outsider() {
    let folder = Folder::new();
    // Team Blue's number is also Cy's, who is in Team Red.
    folder.put("in/Team Red_5_assignsubmission_file/guard.rs", work("red"));
    folder.put(
        "in/Team Blue_11_assignsubmission_file/guard.rs",
        work("blue"),
    );
    let worksheet = "Identifier,Full name,Group,Grade,Maximum Grade\nParticipant 11,Cy,Team Red,,10\n\
        Participant 12,Di,Team Red,,10\nParticipant 13,Ed,Team Blue,,10\n";
    folder.put("worksheet.csv", worksheet);
    folder.grade("20", "in");
    folder.run("export out --gradebook worksheet.csv");
    let zip = "out/feedback-20-for-moodle.zip";
    let by_group = BTreeMap::from([(5, vec![1, 2]), (11, vec![3])]);
    let by_participant = BTreeMap::from([(11, vec![1]), (12, vec![2]), (13, vec![3])]);
    let received = upload_to_moodle(folder.bytes(zip), &by_group);
    assert_eq!(tags(received), ["1: work-red", "2: work-red"]);
    assert!(upload_to_moodle(folder.bytes(zip), &by_participant).is_empty());
    folder.assert_by_hand("out", &[("Team Blue", "another participant's")]);

    let group = |name, members| format!("[[group]]\nname = 'Team {name}'\nmembers = {members}\n");
    folder.scheme(
        "",
        &(group("Red", "['Cy', 'Di']") + &group("Blue", "['Ed']")),
    );
    folder.run("export out");
    assert!(!folder.path(zip).exists());
    folder.assert_by_hand(
        "out",
        &[("Team Red", "worksheet"), ("Team Blue", "worksheet")],
    );
}

#[test]
fn a_groups_page_is_headed_with_its_name_whoever_handed_in() {
    let folder = Folder::new();
    let group = "[[group]]\nname = 'Team Red'\nmembers = ['Cy', 'Di']";
    folder.scheme("roster = 'roster.csv'", group);
    folder.put("roster.csv", canvas_gradebook(&["Cy,105", "Di,106"]));
    folder.put("in/cy_105_9005_guard.rs", work("team"));
    folder.grade("20", "in");
    let canvas = [in_canvas(105, 9005, "guard.rs", &[106])];
    for (command, out) in [("gradebook .", "marks"), ("export out", "out")] {
        folder.run(command);
        let zip = folder.bytes(&format!("{out}/feedback-20-for-canvas.zip"));
        assert_has(&upload_to_canvas(zip, &canvas)[&106][0], "<bdi>Team Red<");
    }
}
