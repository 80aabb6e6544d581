//! Nothing that a student is shown holds a hidden input, whatever their code does with one.

use crate::support::*;
use serde_json::{Value, json};

const SECRET: &str = "zebra_crossing";

/// `authorize` keeps each name in a static and in a file, and `offer` gives them all back.
const SMUGGLER: &str = r#"
static SEEN: std::sync::Mutex<Vec<String>> = std::sync::Mutex::new(Vec::new());

fn authorize(name: &str, _: &[&str], _: &[&str]) -> Result<(), String> {
    let mut seen = SEEN.lock().unwrap();
    seen.insert(0, name.to_string());
    std::fs::write("seen.txt", seen.join(" ")).unwrap();
    if name.starts_with("zebra") {
        panic!("{name}");
    }
    Ok(())
}

fn offer(_: &[Value], _: &[&str]) -> Vec<Value> {
    let in_file = std::fs::read_to_string("seen.txt").unwrap_or_default();
    let in_memory = SEEN.lock().unwrap().join(" ");
    println!("{in_file}");
    vec![json!(format!("kept {in_file}")), json!(in_memory)]
}
"#;

#[test]
#[ignore = "slow"]
fn a_function_cannot_carry_a_hidden_input_into_the_feedback_or_to_gradescope() {
    let folder = Folder::sandboxed();
    let cases = format!(
        r#"version = 1
[[check]]
name = "exam"
[[check.rule]]
id = "exam"
hint = "allow a tool that is on both lists"
cases = [{{ args = '["{SECRET}", ["{SECRET}"], ["{SECRET}"]]', returns = '{{"Ok": null}}' }}]
"#
    );
    folder.put("private/a/authorize/cases.toml", cases);
    let notebook = json!({"cells": [{"cell_type": "code", "source": SMUGGLER}]});
    folder.put("in/smuggler/unit-a.ipynb", notebook.to_string());

    folder.run("grade a in --out out --holdouts-dir private");
    folder.run("export out");
    folder.run("autograde a in/smuggler --out results.json --holdouts-dir private");
    for shown in [folder.feedback("smuggler"), folder.read("results.json")] {
        assert_has(&shown, "crashed; the rule: allow a tool that is on both");
        assert!(!shown.contains(SECRET), "{shown}");
    }

    let query = "SELECT outcome FROM student";
    let stored: String = folder
        .database()
        .query_row(query, [], |row| row.get(0))
        .unwrap();
    assert!(!stored.contains(SECRET));
    let outcome: Value = stored.parse().unwrap();
    let checks = outcome["report"]["checks"].as_array().unwrap();
    let (hidden, visible): (Vec<_>, Vec<_>) =
        checks.iter().partition(|check| check["holdout"] == true);
    assert_has(&json!(visible).to_string(), "kept ");
    // The code chooses the line at which it stops, and could spell its input with that.
    assert!(hidden.iter().all(|check| check["place"].is_null()));
}
