//! Unit D can be stopped after stage 4 and resumed on another day, in the way that its page says.

use crate::common::{Folder, read, root};
use grader::Kit;
use grader::starters::{Edition, LessonSource};
use serde_json::Value;

const EDITOR_FILE: &str = "practical-work/unit-d.rs";

/// The editor file with every function answered, and no note written.
fn solved_editor_file() -> String {
    let kit = Kit::at(root()).unwrap();
    let source = LessonSource::read(&kit.reader(), kit.course.lesson("d").unwrap()).unwrap();
    source.editor_file(Edition::Solved).text()
}

fn cell_with(file: &str, code: &str) -> usize {
    let cells = grader::editor::cells(file);
    let found = cells.iter().find(|(_, cell)| cell.contains(code));
    found.unwrap().0
}

fn write_notes(file: &str, names: &[&str]) -> String {
    let mut file = file.to_string();
    for name in names {
        let opening = format!("lab.note({name:?}, r#\"\n");
        assert!(file.contains(&opening), "there is no note {name}");
        file = file.replace(&opening, &format!("{opening}My {name}."));
    }
    file
}

#[test]
fn the_page_names_the_first_cell_of_the_second_sitting() {
    let number = cell_with(&solved_editor_file(), r#"play("sign-in")"#);
    let page = read("solutions/d/lesson.md");
    assert!(page.contains(&format!("`cargo run --bin check run d {number}`")));
    assert!(page.contains(&format!("shows cell {number},")));
}

#[test]
fn the_editor_file_says_where_the_first_sitting_ends() {
    let file = solved_editor_file();
    let headings = grader::editor::headings_after(&file, cell_with(&file, r#"play("tokens")"#));
    assert_eq!(headings[0], "End of the first sitting");
}

#[test]
fn a_number_beyond_the_last_cell_is_refused() {
    let folder = Folder::new();
    let refusal = folder.check("run d 999").stderr;
    assert!(refusal.contains("there is no cell 999"), "{refusal}");
}

#[test]
#[ignore = "slow"]
fn work_from_two_sittings_is_handed_in_as_finished() {
    let folder = Folder::new();
    let run_up_to = |file: &str, code: &str| {
        folder.write(EDITOR_FILE, file);
        let outcome = folder.check(&format!("run d {}", cell_with(file, code)));
        assert_eq!(outcome.code, 0, "{}{}", outcome.stdout, outcome.stderr);
        outcome.stdout
    };

    let shown = Folder::new().check("run d 1").stdout;
    assert!(shown.contains("Cell 1 is not in `main`"), "{shown}");

    let first = write_notes(&solved_editor_file(), &["prediction", "repair"]);
    let shown = run_up_to(&first, r#"play("tokens")"#);
    assert!(shown.contains("8 of 8"), "{shown}");

    let second = write_notes(&first, &["own-case", "connection", "revision", "limit"])
        .replace("My prediction.", "Changed with hindsight.");
    let shown = run_up_to(&second, "lab.hand_in()");
    assert!(shown.contains("attempt-002/hand-in-d.zip"), "{shown}");

    let zip = shown.split("Hand in `").nth(1).unwrap().split('`').next();
    let record = zip.unwrap().replace("hand-in-d.zip", "submission.json");
    let record: Value = serde_json::from_str(&folder.read(&record)).unwrap();
    assert_eq!(record["unfinished"], serde_json::json!([]));
    assert_eq!(record["notes"][0]["first_text"], "My prediction.");
    assert_eq!(record["notes"][0]["text"], "Changed with hindsight.");
}
