//! Work that is handed in on Windows, graded on Linux, and marked on Windows again.

use crate::computer::{
    Desk, GUARD, KIT, Running, guard_starting_with, run, solution, windows_path,
};
use serde_json::{Value, json};
use std::fs;
use std::io::Write;
use std::net::TcpStream;
use std::process::Command;

#[test]
#[ignore = "needs Wine"]
fn a_hand_in_from_windows_is_graded_on_linux_and_marked_on_windows() {
    let teacher = Desk::new();
    let download = teacher.path("download");
    for (student, guard) in [
        ("first", solution("20/guard.rs")),
        ("second", guard_starting_with("let calls = &calls[..0];")),
    ] {
        let desk = Desk::new();
        desk.save(GUARD, guard)
            .check("hand-in 20")
            .expect(0, ".zip");
        let files = xtask::source_files(&desk.path("")).unwrap();
        let zip = files.iter().find(|file| file.ends_with("hand-in-20.zip"));
        fs::create_dir_all(download.join(student)).unwrap();
        let handed_in = download.join(student).join("hand-in-20.zip");
        fs::copy(desk.path("").join(zip.unwrap()), handed_in).unwrap();
    }
    let on_windows = |arguments: &str, folder: &str, rest: &str| {
        let mut classroom = teacher.command("classroom", arguments);
        classroom.arg(windows_path(&teacher.path(folder)));
        classroom.args(rest.split_whitespace());
        classroom
    };
    run(&mut on_windows("scheme", "term", "20")).expect(0, "scheme.toml");
    run(&mut on_windows(
        "grade 20",
        "download",
        "--out target/class",
    ))
    .expect(2, "Linux");

    let mut grade = Command::new(mcp_lab::cargo::program(&KIT.root, "classroom").unwrap());
    grade
        .args(["grade", "20"])
        .arg(download)
        .arg("--out")
        .arg(teacher.path("term/20"));
    run(&mut grade)
        .expect(0, "1  passed every check")
        .expect(0, "1  failed some checks");

    let mut scoring = Running::start(&mut on_windows("score", "term/20", "--no-browser"));
    let url = scoring.line_with("http://");
    let class = rusqlite::Connection::open(teacher.path("term/20/class.sqlite")).unwrap();
    let query = "SELECT id, work FROM student WHERE identity ->> 'name' = 'first'";
    let (student, work): (String, String) =
        class.query_row(query, [], |row| row.try_into()).unwrap();
    drop(class);
    let rubric = fs::read_to_string(KIT.root.join("lessons/20/rubric.toml")).unwrap();
    let rubric: toml::Table = rubric.parse().unwrap();
    for dimension in rubric["dimension"].as_array().unwrap() {
        let dimension = dimension["id"].as_str();
        let score = json!({"change": "score", "student": student, "work": work, "dimension": dimension, "points": 2});
        let reply = post(&format!("{url}save"), &score);
        assert!(reply.contains(" 200 "), "{reply}");
    }
    drop(scoring);

    run(&mut on_windows("export", "term/20", "")).expect(0, "scores.csv");
    run(&mut on_windows("gradebook", "term", "")).expect(0, "to-do.csv");
    let scores = teacher.read("term/20/scores.csv");
    assert!(scores.contains(",2,2,4,4,,20,20,"), "{scores}");
    // Out of 20, the students have passed 8 and 5 of the 8 checks.
    let marks = teacher.read("term/marks/marks.csv");
    for row in ["\nfirst,,20,", "\nsecond,,12.5,"] {
        assert!(marks.contains(row), "{marks}");
    }
}

/// Sends what the scoring page sends, and returns the whole reply.
fn post(url: &str, body: &Value) -> String {
    let (host, path) = url["http://".len()..].split_once('/').unwrap();
    let body = body.to_string();
    let mut stream = TcpStream::connect(host).unwrap();
    let head = format!("POST /{path} HTTP/1.0\r\nHost: {host}\r\nOrigin: http://{host}");
    write!(
        stream,
        "{head}\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )
    .unwrap();
    std::io::read_to_string(stream).unwrap()
}
