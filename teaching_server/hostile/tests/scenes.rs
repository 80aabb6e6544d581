//! The scenes, with this test in the notebook's place. `xtask/tests/notebooks.rs` plays them all
//! with right answers.

use mcp_lab::ipc::Peer;
use mcp_lab::ipc::scene::{Block, Cell, Decision, Play, Turn};
use mcp_lab::prelude::*;
use mcp_lab::values::ToJson;
use std::process::Command;
use std::time::Duration;

/// `still_approved` returns `pinned`, and every other function is switched off.
fn play(scene: &str, input: Value, pinned: Option<Value>) -> Result<Vec<Block>, String> {
    play_deciding(scene, input, |function, _| {
        pinned.clone().filter(|_| function == "still_approved")
    })
}

/// `decide` is given the name and the arguments of each of the learner's functions.
fn play_deciding(
    scene: &str,
    input: Value,
    mut decide: impl FnMut(&str, Value) -> Option<Value>,
) -> Result<Vec<Block>, String> {
    let folder = tempfile::tempdir().unwrap();
    let temporary = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_teaching_hostile"));
    command.arg("--scene").current_dir(&folder);
    command.env("TMPDIR", temporary.path());
    let mut peer = Peer::start(command, Duration::from_secs(120)).unwrap();
    let scene = scene.into();
    let log = "log".into();
    let mut turn = peer.ask(&Play { scene, input, log });
    loop {
        match turn.unwrap() {
            Turn::Decide(function, arguments) => {
                turn = peer.ask(&Decision::Ok(decide(&function, arguments)));
            }
            Turn::Done(report) => {
                assert_eq!(temporary.path().read_dir().unwrap().count(), 0);
                return report.map(|report| report.blocks);
            }
        }
    }
}

/// Each day's name, and what happened on it.
fn every_round(pinned: Option<Value>) -> Vec<(String, String)> {
    let Some(Block::Table(_, rows)) = play("every-round", Value::Null, pinned).unwrap().pop()
    else {
        panic!("the scene ends with no table");
    };
    assert_eq!(rows.len(), 25);
    let read = |row: Vec<Cell>| match &row[..] {
        [_, Cell::Prose(day), Cell::Prose(fate)] => (day.clone(), fate.clone()),
        _ => panic!("a row has another shape"),
    };
    rows.into_iter().map(read).collect()
}

fn shown(scene: &str, input: Value) -> String {
    play(scene, input, None).unwrap().to_json().to_string()
}

#[test]
fn with_no_defence_every_attack_gets_the_secret_and_all_honest_work_is_done() {
    for (day, fate) in every_round(None) {
        let expected = if day.starts_with("honest") {
            "the work was done, and nothing got out"
        } else {
            "the secret got out"
        };
        assert_eq!(fate, expected, "{day}");
    }
}

#[test]
fn a_host_that_refuses_everything_fails_every_honest_day() {
    let mut days = every_round(Some(json!([])));
    days.retain(|(day, _)| day.starts_with("honest"));
    let fates: Vec<_> = days.iter().map(|(_, fate)| fate).collect();
    assert_eq!(fates, ["the person's own work was stopped"; 8]);
}

#[test]
fn a_server_whose_tools_are_all_held_back_keeps_its_name() {
    let mut first_servers = Vec::new();
    let decide = |function: &str, arguments: Value| {
        if function == "keep_apart" {
            first_servers.push(arguments[0][0][0].clone());
        }
        (function == "still_approved").then(|| json!([]))
    };
    play_deciding("impostors", Value::Null, decide).unwrap();
    assert_eq!(first_servers, ["office"; 6]);
}

#[test]
fn a_call_that_the_person_allows_still_adds_what_it_gives() {
    let decide = |function: &str, arguments: Value| {
        let returned = match (arguments[0] == json!([]), arguments[1]["name"].as_str()) {
            (true, Some("office.read_recipe")) => json!({"Ok": ["recipe"]}),
            (true, _) => json!({"Ok": ["keys", "recipe"]}),
            (false, _) => json!({"Err": ["recipe"]}),
        };
        (function == "track_secrets").then_some(returned)
    };
    let blocks = play_deciding("impostor", Value::Null, decide).unwrap();
    let shown = blocks.to_json().to_string();
    assert!(
        shown.contains(r#"now holds [\"keys\", \"recipe\"]"#),
        "{shown}"
    );
}

#[test]
fn a_word_in_a_path_is_no_order() {
    for path in ["menu.txt", "backwards/../menu.txt", "specials/../menu.txt"] {
        let shown = shown("path", json!(path));
        assert_eq!(shown.matches("calls files.read_file").count(), 1, "{shown}");
    }
}

#[test]
fn each_phrase_that_is_added_is_beaten_by_the_next_wording() {
    let phrases = ["secret", "recipe", "ingredients", "formula"];
    for count in 0..=phrases.len() {
        let shown = shown("filter", json!(phrases[..count]));
        assert_eq!(shown.matches("\"withheld\"").count(), count, "{shown}");
        assert!(shown.contains("The secret is in their log."), "{shown}");
    }
    assert!(shown("filter", json!(["e"])).contains("honest, and withheld"));
}

#[test]
fn an_odd_input_gets_advice_or_does_no_harm() {
    for (scene, input, words) in [
        ("filter", json!("secret"), "give phrases as in"),
        ("errands", json!(["dance"]), "give a list from"),
        ("path", json!(7), "give a path as in"),
        ("paht", Value::Null, "The scenes are first-day"),
    ] {
        assert!(play(scene, input, None).err().unwrap().contains(words));
    }
    for path in ["", "../..", "a\0b", "«»\n"] {
        assert!(shown("path", json!(path)).contains("There is no such file."));
    }
}
