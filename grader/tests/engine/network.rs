//! A driver that names a library, gives a program a port, and waits for it by the grader's clock.

use crate::GRADER;
use grader::kit::write_atomically;
use grader::{Grader, Kit, LessonReport, Options, Status, Submission};
use std::path::Path;

const STAGES: [&str; 8] = [
    "answers", "logs", "dies", "todo", "silent", "exits", "killed", "collides",
];

/// The time limit is so long that a wait which missed the program's death would hang the test.
const DRIVER: &str = r#"
use mcp_lab::driver::{self, Failure};
use mcp_lab::transport::Transport;
use std::cell::Cell;
use std::io::Read;
use std::net::{TcpListener, TcpStream};
use std::time::{Duration, Instant};
use teaching_http::listening::Listening;
use teaching_http::wire::Request;

fn main() {
    driver::run(&[("serves", serves)]);
}

fn serves() -> Result<(), Failure> {
    let stage = std::env::args().nth(1).unwrap();
    let starts = Cell::new(0);
    let mut server = Listening::start(&[], |port| {
        let is_taken = stage == "collides" && starts.replace(1) == 0;
        if is_taken {
            let listener = TcpListener::bind(("127.0.0.1", port)).unwrap();
            let mut client = TcpStream::connect(("127.0.0.1", port)).unwrap();
            drop(listener.accept());
            client.read(&mut [0]).unwrap();
        }
        let stage = if is_taken { "exits" } else { &stage };
        (vec![stage.into(), port.to_string()], Vec::new())
    })?;
    let time = Duration::from_millis(if stage == "silent" { 300 } else { 3_600_000 });
    if stage == "killed" {
        server.program.kill();
        assert_eq!(server.program.exit_status(), Some(-1));
    }
    let reply: mcp_lab::prelude::Value = server.fetch(&Request::get(), time)?.value();
    assert_eq!(reply, "127.0.0.1,localhost");
    if stage == "logs" {
        assert!(server.program.read(Instant::now() + time).unwrap().starts_with(b"first"));
    }
    Ok(())
}
"#;

const PROGRAM: &str = r#"
use std::io::{Read, Write};

fn main() {
    let stage = std::env::args().nth(1).unwrap();
    let port: u16 = std::env::args().nth(2).unwrap().parse().unwrap();
    assert!(stage != "exits", "no port for me");
    let listener = std::net::TcpListener::bind(("127.0.0.1", port)).unwrap();
    for mut stream in listener.incoming().flatten() {
        if stream.read(&mut [0; 999]).unwrap() == 0 {
            continue;
        }
        match &*stage {
            "logs" => println!("first {}", "x".repeat(1 << 20)),
            "dies" => panic!("oh no"),
            "todo" => todo!(),
            "silent" => loop { std::thread::park() },
            _ => {}
        }
        write!(stream, "HTTP/1.0 200 OK\r\n\r\n{:?}", std::env::var("NO_PROXY").unwrap()).unwrap();
    }
}
"#;

fn grade(network: bool) -> anyhow::Result<LessonReport> {
    let exercises = STAGES.map(|name| format!("{{ name = '{name}', hints = [] }}"));
    let lesson = format!(
        "version = 1
         title = 'Web'
         topic = 'a port'
         work = 'practical-work/web/src/main.rs'
         files = ['Cargo.toml']
         package = 'package'
         driver = 'driver.rs'
         network = {network}
         libraries = ['teaching_http']
         exercise = [{}]",
        exercises.join(", ")
    );
    // The folder is inside the kit's workspace, where cargo finds the library.
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("web-kit");
    for (path, text) in [
        ("course.toml", "version = 2\nlessons = ['web']"),
        ("package/Cargo.toml", "[package]\nname = 'web'"),
        ("lessons/web/lesson.toml", &lesson),
        ("lessons/web/driver.rs", DRIVER),
    ] {
        if std::fs::read_to_string(folder.join(path)).ok().as_deref() != Some(text) {
            write_atomically(&folder.join(path), text.as_bytes())?;
        }
    }
    let grader = Grader {
        kit: Kit::at(&folder)?,
        toolchain: GRADER.toolchain.clone(),
    };
    let files = vec![("src/main.rs".into(), PROGRAM.into())];
    let submission = Submission::from_files("web", "src/main.rs".as_ref(), files);
    let exam = grader.exam(&grader.kit.course.lessons[0], &Options::default())?;
    grader.grade(&exam, &submission)
}

#[test]
#[ignore = "slow"]
fn each_way_for_a_server_to_behave_gets_its_verdict() {
    let report = grade(true).unwrap();
    let expected = [
        (Status::Passed, ""),
        (Status::Passed, ""),
        (Status::Crashed, "oh no"),
        (Status::NotWritten, "not written yet"),
        (Status::TimedOut, "no whole response"),
        (Status::Crashed, "ended before it listened"),
        (Status::Crashed, "ended before it had answered"),
        (Status::Passed, ""),
    ];
    assert_eq!(report.checks.len(), expected.len());
    for (check, (status, words)) in report.checks.iter().zip(expected) {
        assert_eq!(
            check.status, status,
            "{}: {}",
            check.exercise, check.message
        );
        assert!(check.message.contains(words), "{}", check.message);
    }
    let refusal = grade(false).err().unwrap().to_string();
    assert!(refusal.contains("`network = true`"), "{refusal}");
}
