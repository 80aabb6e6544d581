//! What a notebook stores, driven through the companion that its cells talk to. A file stands in for
//! the kernel's code here; `xtask/tests/notebooks.rs` has the real kernel.

mod common;
mod companion;

use common::{Desk, UNIT_A, notebook, solution};
use companion::Kernel;
use serde_json::{Value, json};

const TAKES_ANYTHING: &str =
    "fn answer_for(message: &Value, _: u64) -> Result<Option<Value>, ReplyError> {
    Ok(Some(json!({\"by\": \"the learner\"})))
}\n";
const ATTEMPT: &str = "practical-work/ch14-a/attempt-001";

fn finished_unit_a(desk: &Desk) -> Value {
    let code = TAKES_ANYTHING.to_string() + &solution("unit-a/authorize");
    Kernel::start(desk, "a", &code).ask(json!({"ask": "finish"}))
}

fn call_answer_for() -> Value {
    json!({"ask": "call", "function": "answer_for", "arguments": [{}, 1]})
}

#[test]
fn a_selected_handoff_really_runs_and_is_on_the_record() {
    let desk = Desk::new();
    assert_eq!(
        finished_unit_a(&desk)["handoff"],
        format!("{ATTEMPT}/handoff.json")
    );
    let mut kernel = Kernel::start(&desk, "b", &solution("unit-b/split_frames"));
    assert_eq!(kernel.ask(call_answer_for()), json!({"supplied": true}));
    for path in [
        ATTEMPT,
        &format!("{ATTEMPT}/handoff.json"),
        &format!("../{ATTEMPT}"),
    ] {
        let start = kernel.ask(json!({"ask": "start_from", "path": path}));
        assert_eq!(start["provenance"], "LEARNER_SELECTED", "{start}");
        assert!(start["passed"].as_u64() < start["total"].as_u64());
    }
    assert_eq!(
        kernel.ask(call_answer_for())["returned"],
        json!({"Ok": {"Some": {"by": "the learner"}}})
    );
    assert_eq!(
        kernel.ask(json!({"ask": "finish"}))["record"]["started_from"]["provenance"],
        "LEARNER_SELECTED"
    );
}

#[test]
fn an_invalid_selection_is_an_error_and_never_a_fallback() {
    let desk = Desk::new();
    finished_unit_a(&desk);
    let good = desk.read(&format!("{ATTEMPT}/handoff.json"));
    desk.write("edited.json", good.replace("the learner", "someone else"));
    desk.write(
        "newer.json",
        good.replace("\"version\": 1", "\"version\": 2"),
    );
    let mut partial: Value = serde_json::from_str(&good).unwrap();
    partial["source"] = json!(TAKES_ANYTHING);
    partial["checksum"] = json!(grader::text::checksum(TAKES_ANYTHING));
    desk.write("partial.json", partial.to_string());
    let mut kernel = Kernel::start(&desk, "b", &solution("unit-b/split_frames"));
    for (path, reason) in [
        ("nowhere.json", "cannot be opened"),
        ("notebooks", "no handoff.json"),
        (UNIT_A, "not a handoff"),
        ("edited.json", "has changed"),
        ("newer.json", "Update the kit"),
        ("partial.json", "no function named `authorize`"),
    ] {
        let start = kernel.ask(json!({"ask": "start_from", "path": path}));
        assert!(
            start["reason"].as_str().unwrap().contains(reason),
            "{start}"
        );
        assert!(
            kernel
                .ask(call_answer_for())
                .as_str()
                .unwrap()
                .contains("nothing runs in its place")
        );
    }
    assert_eq!(
        kernel.ask(json!({"ask": "start_from"}))["provenance"],
        "SUPPLIED_REFERENCE"
    );
}

#[test]
fn a_restart_forgets_neither_the_hints_nor_the_first_prediction() {
    let desk = Desk::new();
    let note = |text| json!({"ask": "note", "name": "prediction", "text": text});
    let mut first = Kernel::start(&desk, "a", TAKES_ANYTHING);
    first.ask(note("before"));
    first.ask(json!({"ask": "hint", "exercise": "answer_for", "level": 2}));
    first.ask(json!({"ask": "hint", "exercise": "authorize", "level": 0}));
    let answer = first.ask(json!({"ask": "reveal", "exercise": "offer"}));
    assert_eq!(answer, solution("unit-a/offer"));
    drop(first);
    let mut second = Kernel::start(&desk, "a", TAKES_ANYTHING);
    second.ask(note("after"));
    let record = &second.ask(json!({"ask": "finish"}))["record"];
    assert_eq!(record["attempt"], "attempt-002");
    assert_eq!(
        (
            &record["notes"][0]["first_text"],
            &record["notes"][0]["text"]
        ),
        (&json!("before"), &json!("after"))
    );
    let help = |level, revealed| json!({"highest_hint": level, "revealed": revealed});
    assert_eq!(
        record["help"],
        json!({"answer_for": help(2, false), "authorize": help(0, false), "offer": help(0, true)})
    );
}

#[test]
fn the_table_follows_the_kernel_and_points_at_the_saved_cell() {
    let desk = Desk::new();
    desk.write(
        UNIT_A,
        notebook(&[
            "1 + 1".into(),
            format!("/// One.\n/// Two.\n{TAKES_ANYTHING}"),
        ]),
    );
    let mut kernel = Kernel::start(&desk, "a", &solution("unit-a/answer_for"));
    let grade = json!({"ask": "grade", "exercise": "answer_for"});
    let table = kernel.ask(grade.clone());
    assert_eq!(table["passed"], table["total"]);
    desk.write(
        "lib.rs",
        TAKES_ANYTHING.replace("Ok(", "panic!(\"oh\"); Ok("),
    );
    assert_eq!(
        kernel.ask(grade)["checks"][0]["message"],
        "crashed with oh (cell 2, counting from the start of `answer_for`, line 2)"
    );
}

#[test]
fn after_a_restart_the_reference_does_not_slip_into_a_selections_place() {
    let desk = Desk::new();
    finished_unit_a(&desk);
    Kernel::start(&desk, "b", TAKES_ANYTHING).ask(json!({"ask": "start_from", "path": ATTEMPT}));
    let mut restarted = Kernel::start(&desk, "b", TAKES_ANYTHING);
    assert!(
        restarted
            .ask(call_answer_for())
            .as_str()
            .unwrap()
            .contains("nothing runs in its place")
    );
    restarted.ask(json!({"ask": "start_from"}));
    assert_eq!(restarted.ask(call_answer_for()), json!({"supplied": true}));
}

#[test]
fn a_lessons_folder_stands_for_the_learners_newest_handoff() {
    let desk = Desk::new();
    let finish = json!({"ask": "finish"});
    let right = solution("unit-a/answer_for") + &solution("unit-a/authorize");
    finished_unit_a(&desk);
    let mut second = Kernel::start(&desk, "a", &right.replace("\"2.0\"", "\"1.0\""));
    second.ask(finish.clone());
    desk.write("lib.rs", &right);
    second.ask(finish.clone());
    // Neither a kernel that has run nothing nor the worked notebook may hide it.
    assert!(Kernel::start(&desk, "a", "use std::fmt;").ask(finish.clone())["handoff"].is_null());
    let mut worked = Kernel::start(&desk, "a", &right);
    worked.ask(json!({"ask": "record", "event": {"kind": "worked-example"}}));
    worked.ask(finish);

    for lesson in ["b", "c"] {
        let page = common::read(&format!("notebooks/unit-{lesson}.md"));
        let example = page.split("`Some(\"").nth(1).unwrap().split('"').next();
        let mut kernel = Kernel::start(&desk, lesson, "use std::fmt;");
        let start = kernel.ask(json!({"ask": "start_from", "path": example}));
        assert_eq!(
            start["path"],
            "practical-work/ch14-a/attempt-002/handoff-2.json"
        );
        assert_eq!(
            (&start["passed"], &start["newer_in"]),
            (&start["total"], &Value::Null)
        );
        let old =
            kernel.ask(json!({"ask": "start_from", "path": format!("{ATTEMPT}/handoff.json")}));
        assert_eq!(old["newer_in"], "practical-work/ch14-a");
    }
}

#[test]
fn a_stage_is_unfinished_until_its_cells_have_run_with_functions_that_pass() {
    let desk = Desk::new();
    let wrong_offer = "fn offer(_: &[Value], _: &[&str]) -> Vec<Value> { Vec::new() }";
    let client = solution("unit-a/answer_for") + &solution("unit-a/authorize");
    let mut kernel = Kernel::start(&desk, "a", &(client.clone() + wrong_offer));
    for name in [
        "wire",
        "repair",
        "connection",
        "own-case",
        "revision",
        "limit",
    ] {
        kernel.ask(json!({"ask": "note", "name": name, "text": "mine"}));
    }
    desk.write(
        UNIT_A,
        notebook(&["lab.note(\"prediction\", \"typed, and never run\")"]),
    );
    let call = json!({"kind": "call", "outcome": {"text": "4"}, "functions_pass": true});
    kernel.ask(json!({"ask": "record", "event": call}));
    for call in ["lab.connect", "lab.offer"] {
        kernel.ask(json!({"ask": "ran", "call": call}));
    }
    desk.write("lib.rs", client + &solution("unit-a/offer"));
    let finish = json!({"ask": "finish"});
    assert_eq!(
        kernel.ask(finish.clone())["record"]["unfinished"],
        json!([
            "Stage 1, Predict, has cells still to run: the note `prediction`.",
            "Stage 2, Read the wire, has cells still to run: `lab.server`.",
            "Stage 5, Transfer, has cells still to run: `lab.offer` again, with `offer` passing.",
        ])
    );
    kernel.ask(json!({"ask": "note", "name": "prediction", "text": "run, and not saved"}));
    for call in ["lab.server", "lab.offer"] {
        kernel.ask(json!({"ask": "ran", "call": call}));
    }
    let record = &kernel.ask(finish)["record"];
    assert_eq!(record["unfinished"], json!([]));
    assert_eq!(record["notes"][0]["text"], "run, and not saved");
}
