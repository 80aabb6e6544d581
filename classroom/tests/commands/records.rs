//! Hand-ins made with the kit's own records, and what the pages make of them.

use crate::support::*;
use grader::records::attempt::{Attempt, EVENTS};
use grader::records::handoff::Provenance;
use grader::records::submission::Record;
use grader::records::{hand_in, progress};
use grader::{Grader, Kit, Options, Submission};
use serde_json::json;
use std::fs;

/// The notebook is the starter, and the record claims the reference's results.
fn hand_in(folder: &Folder, student: &str, notes_at_minute: &[(&str, u32)]) {
    let grader = Grader::new(Kit {
        work_folder: folder.path(student),
        ..Kit::at(kit()).unwrap()
    })
    .unwrap();
    let course_kit = &grader.kit;
    let lesson = grader.kit.course.lesson("b").unwrap();
    let attempt = Attempt::begin(course_kit, lesson).unwrap();
    let event = |minute: u32, mut event: serde_json::Value| {
        event["time"] = json!(format!("2020-01-01T09:{minute:02}:00Z"));
        format!("{event}\n")
    };
    let notes = notes_at_minute.iter().map(|(name, minute)| {
        event(
            *minute,
            json!({"kind": "note", "name": name, "text": format!("my {name} at {minute}")}),
        )
    });
    fs::write(
        attempt.folder.join(EVENTS),
        event(0, json!({"kind": "opened"})) + &notes.collect::<String>(),
    )
    .unwrap();
    fs::write(
        attempt.folder.join("server-01-normal.log"),
        "{\"id\":3,\"name\":\"place_purchase\"}\n",
    )
    .unwrap();
    progress::open_hint(course_kit, lesson, &lesson.exercises[0], 2).unwrap();
    let exam = grader.exam(lesson, &Options::default()).unwrap();
    let claimed = grader
        .grade(
            &exam,
            &Submission::read(&kit().join(&lesson.worked), "unit-b.ipynb").unwrap(),
        )
        .unwrap();
    let record = Record::of(
        course_kit,
        lesson,
        &attempt,
        &claimed,
        Some(Provenance::SuppliedReference),
        &Default::default(),
    );
    let starter = untouched("notebooks/unit-b.ipynb");
    let contents = hand_in::Contents {
        lesson: "b",
        notebook: ("unit-b.ipynb", starter.as_bytes()),
        record: (
            "submission.json".as_ref(),
            &serde_json::to_vec(&record).unwrap(),
        ),
        damaged_notebook: None,
    };
    let zip = hand_in::pack(&contents, &attempt, &mut Vec::new()).unwrap();
    folder.put(&format!("in/{student}.zip"), zip);
}

#[test]
#[ignore = "slow"]
fn a_record_is_evidence_and_its_absence_is_unknown() {
    let folder = Folder::new();
    hand_in(
        &folder,
        "steady",
        &[("prediction", 4), ("stale", 21), ("prediction", 30)],
    );
    hand_in(&folder, "runall", &[("prediction", 0), ("stale", 0)]);
    let starter = untouched("notebooks/unit-b.ipynb");
    folder.put(
        "in/bare.ipynb",
        starter.replace(
            r##"lab.note(\"limit\", r#\""##,
            r##"lab.note(\"limit\", r#\"<i>only</i> one server"##,
        ),
    );
    let manifest = json!({"format": "mcp-lab-hand-in", "version": 2}).to_string();
    folder.put(
        "in/future.zip",
        zipped(&[
            ("hand-in.json", manifest.as_bytes()),
            ("unit-b.ipynb", starter.as_bytes()),
        ]),
    );
    let sheet = folder.grade("b", "in");
    assert!(
        sheet
            .values()
            .all(|row| row["status"] == "failed" && row["problems_passed"] == "0")
    );
    assert_eq!(
        column(&sheet, "flags"),
        [
            ("bare", ""),
            ("future", "record_unreadable"),
            ("runall", "claim_disagrees"),
            ("steady", "claim_disagrees")
        ]
    );
    assert_has(&sheet["future"]["details"], "format version 2");

    let scorer = folder.scorer();
    let page = scorer.page(&folder.student("steady").0);
    for shown in [
        "my prediction at 30",
        "my prediction at 4",
        "<b>hint 2</b>",
        "SUPPLIED_REFERENCE",
        "<b>place_purchase</b>",
        "fn split_frames",
    ] {
        assert_has(&page, shown);
    }
    let page = scorer.page(&folder.student("bare").0);
    assert_has(&page, "&lt;i&gt;only&lt;/i&gt; one server");
    assert_has(&page, "Unknown: no record came with this work.");

    folder.run("report out");
    let report = folder.read("out/report.html");
    assert_has(&report, "unknown</b>were set up in time");
    assert_has(&report, ">hint 2: 2 · unknown: 2<");
    assert_has(
        &report,
        ">17</td><td class=\"number\">20</td><td class=\"number\">1 of 4<",
    );
    assert_has(
        &report,
        "unknown</span></td><td class=\"number\">25</td><td class=\"number\">0 of 4<",
    );
    assert_has(&report, ">unscored: 4<");

    folder.put(
        "out/observed.toml",
        folder
            .read("out/observed.toml")
            .replace("# present", "present")
            .replace("# set_up", "set_up"),
    );
    folder.run("report out");
    assert_has(
        &folder.read("out/report.html"),
        "21 of 24</b>were set up in time",
    );
    folder.put("out/observed.toml", "version = 1\npresent = 3\nset_up = 4");
    assert_has(&folder.refusal("report out"), "only 3 were present");
}
