//! Holds the kit to what its release, 3396bcd, offered and stored.
//!
//! That release wrote the files in `release/`, and nobody edits them. Their answers are the worked
//! ones, and their notes are synthetic. `classroom`'s tests open the release's `class.sqlite`, and
//! `programs.rs` builds its `main.rs` files.

use grader::kit::write_atomically;
use grader::package::{Package, install};
use grader::records::handoff::Handoff;
use grader::source::notebook;
use grader::{Grader, Kit, Options, Submission};
use mcp_lab::client::{Client, Settings};
use mcp_lab::prelude::{Value, json};
use mcp_lab::rules::Supplied;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;
use xtask::{generate, root, source_files};

const ATTEMPT: &str = "practical-work/ch14-a/attempt-001";

fn stored(path: &str) -> PathBuf {
    root().join("xtask/tests/release").join(path)
}

fn copy_into(folder: &Path, from: &str) {
    for file in source_files(&stored(from)).unwrap() {
        let contents = fs::read(stored(from).join(&file)).unwrap();
        write_atomically(&folder.join(file), &contents).unwrap();
    }
}

fn learner() -> TempDir {
    let folder = TempDir::new().unwrap();
    copy_into(folder.path(), "learner");
    folder
}

fn command(program: &str, folder: &Path) -> Command {
    let mut command = Command::new(mcp_lab::cargo::program(root(), program).unwrap());
    command.current_dir(folder).env("MCP_LAB_DESK", folder);
    command
}

/// What the command printed, once it has ended with this status.
#[track_caller]
fn run(folder: &Path, line: &str, status: i32) -> String {
    let mut words = line.split(' ');
    let mut command = command(words.next().unwrap(), folder);
    let output = command.args(words).output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{line}\n{printed}");
    printed
}

#[test]
#[ignore = "slow"]
fn its_answers_pass_and_its_progress_shows() {
    let folder = learner();
    for lesson in ["20", "a", "b", "c", "policy", "memory", "rover"] {
        run(folder.path(), &format!("check {lesson} --show-output"), 0);
    }
    // Lessons that came later are unfinished, whatever their kind.
    run(
        folder.path(),
        "check all --from practical-work/rover/rover.rs",
        1,
    );
    let list = run(folder.path(), "check list", 0);
    assert!(list.contains("(hint 2 opened)"), "{list}");
    assert!(run(folder.path(), "check hint a authorize", 0).contains("Hint 3 of 3"));
    assert!(run(folder.path(), "check 20 --stretch", 1).contains("3/4 passed"));
}

#[test]
#[ignore = "slow"]
fn its_notebooks_cells_compile() {
    let grader = Grader::new(Kit::at(root()).unwrap()).unwrap();
    for file in source_files(&stored("learner/notebooks")).unwrap() {
        let saved = notebook::parse(&fs::read(stored("learner/notebooks").join(&file)).unwrap());
        let cells = saved.unwrap().code_cells().into_iter();
        let cells: String = cells.map(|cell| cell.code + "\n;").collect();
        let scratch = grader.kit.scratch().unwrap();
        let main =
            format!("fn main() -> Result<(), Box<dyn std::error::Error>> {{ {cells} Ok(()) }}");
        fs::write(scratch.path().join("main.rs"), main).unwrap();
        let libraries = ["mcp_lab", "serde_json"];
        let mut rustc = grader
            .toolchain
            .command(&libraries, scratch.path())
            .unwrap();
        rustc.args(["main.rs", "--emit=metadata", "-Awarnings"]);
        testkit::run(rustc.env("CARGO_MANIFEST_DIR", "")).unwrap();
    }
}

#[test]
#[ignore = "slow"]
fn its_handoff_opens_and_its_hand_in_is_graded_with_the_evidence() {
    let folder = learner();
    let attempt = folder.path().join(ATTEMPT);
    let handoff = Handoff::read(&attempt.join("handoff.json"), "a").unwrap();
    assert_eq!(handoff.help["authorize"].highest_hint, 2);
    let zip = fs::read(attempt.join("hand-in-a.zip")).unwrap();
    write_atomically(&folder.path().join("in/synthetic.zip"), &zip).unwrap();
    run(
        folder.path(),
        "classroom grade a in --out out --seed 0 --jobs 1",
        0,
    );
    let grades = fs::read_to_string(folder.path().join("out/grades.csv")).unwrap();
    assert!(grades.contains("synthetic,,passed,"), "{grades}");
    assert!(!grades.contains("record_unreadable") && !grades.contains("claim_disagrees"));
    run(folder.path(), "classroom export out", 0);
    run(folder.path(), "classroom report out", 0);
}

#[test]
#[ignore = "slow"]
fn its_memories_and_notes_are_all_there() {
    let folder = TempDir::new().unwrap();
    for (line, tool, arguments, text) in [
        (
            "personal-memory-solution --store memory.db",
            "memory_search",
            json!({"query": "tea"}),
            "Oolong is a kind of tea.",
        ),
        (
            "mcp-servers notes --store notes.json",
            "list_notes",
            json!({}),
            "Order more cones.",
        ),
    ] {
        let words: Vec<_> = line.split(' ').collect();
        let path = folder.path().to_owned();
        let file = words[words.len() - 1];
        fs::copy(stored(file), path.join(file)).unwrap();
        let start = move || {
            let mut server = command(words[0], &path);
            server.args(&words[1..]);
            server
        };
        let rules = Box::new(Supplied);
        let settings = Settings::allowing(&[tool]);
        let mut client = Client::launch(start, rules, Box::new(Supplied), settings).unwrap();
        client.initialize().unwrap();
        let found = client.call_tool(tool, arguments).unwrap();
        assert!(found.contains(text), "{found}");
    }
}

#[test]
fn its_json_fields_keep_their_names_and_types() {
    fn compare(old: &Value, new: &Value, path: &str) {
        assert_eq!(
            std::mem::discriminant(old),
            std::mem::discriminant(new),
            "{path}"
        );
        for (key, field) in old.as_object().into_iter().flatten() {
            assert!(new.get(key).is_some(), "{path}/{key}");
            compare(field, &new[key], &format!("{path}/{key}"));
        }
        for (index, item) in old.as_array().into_iter().flatten().enumerate() {
            compare(item, &new[index], &format!("{path}/{index}"));
        }
    }
    let folder = learner();
    let right = fs::read_to_string(stored("learner/practical-work/lesson20/guard.rs")).unwrap();
    fs::write(folder.path().join("guard.rs"), right.replace(">=", ">")).unwrap();
    let new = run(folder.path(), "check 20 --json --from guard.rs", 1);
    let old = fs::read_to_string(stored("report.json")).unwrap();
    compare(&old.parse().unwrap(), &new.parse().unwrap(), "");
}

#[test]
#[ignore = "slow"]
fn its_commands_and_flags_are_all_offered() {
    let folder = TempDir::new().unwrap();
    for (command, words) in [
        (
            "check",
            "all watch list hint reset notebook doctor init --student --from --solutions --holdouts --seed --stretch --show-output --json --setup-only --no-browser --prebuilt --kernel-only",
        ),
        ("classroom grade", "--out --seed --jobs --no-sandbox"),
        ("classroom autograde", "--out --seed --no-sandbox"),
        ("classroom score", "--port --no-browser"),
        (
            "classroom export",
            "--gradebook --column --points --grade --gradescope --out --seed --no-sandbox",
        ),
        ("classroom demo", "--out --layout --students --tidy"),
        ("teaching_server", "--mode --seed --log --with-delivery"),
        (
            "robo-helper-solution",
            "--selftest --playground --port --watch --connect",
        ),
        (
            "personal-memory-solution",
            "--store --http --token-file --confirm --embeddings --smoke-test",
        ),
        (
            "rover-solution",
            "--scripted --menu --endpoint --model --timeout --desk --folder --config --policy",
        ),
        ("mcp-servers files", "--folder"),
        ("mcp-servers tickets", "--next-release --body --token-file"),
    ] {
        let help = run(folder.path(), &format!("{command} --help"), 0);
        for word in words.split(' ') {
            assert!(help.contains(word), "{command} lacks {word}");
        }
    }
}

/// `teacher/` is what following the release's `docs/authoring.md` left in a kit.
#[test]
fn a_lesson_that_a_teacher_added_still_grades() {
    let folder = TempDir::new().unwrap();
    install(&Package::read(root()).unwrap(), folder.path()).unwrap();
    copy_into(folder.path(), "teacher");
    let mut grader = Grader::new(Kit::at(root()).unwrap()).unwrap();
    grader.kit = Kit::at(folder.path()).unwrap();
    generate::write(&grader.kit).unwrap();
    for (id, file, score) in [
        ("paging", "practical-work/paging/paging.rs", (0, 2)),
        ("paging", "solutions/paging/paging.rs", (2, 2)),
        (
            "paging",
            "holdouts/paging/following_page/wrong/never_refuses.rs",
            (1, 2),
        ),
        ("20", "practical-work/lesson20/guard.rs", (0, 4)),
    ] {
        let options = Options {
            holdouts: id == "paging",
            ..Options::default()
        };
        let exam = grader
            .exam(grader.kit.course.lesson(id).unwrap(), &options)
            .unwrap();
        let answer = Submission::read(&folder.path().join(file), file).unwrap();
        let report = grader.grade(&exam, &answer).unwrap();
        assert_eq!((report.passed, report.total), score, "{file}");
    }
}
