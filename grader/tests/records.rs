//! What a notebook stores, driven through the companion that its cells talk to. A file stands in for
//! the kernel's code here; `xtask/tests/notebooks.rs` has the real kernel.

mod common;
mod companion;

use common::{Folder, UNIT_A, notebook, solution};
use companion::Kernel;
use mcp_lab::ipc::companion::{Called, Finished, Grade, Request, Start};
use serde_json::{Value, json};

const TAKES_ANYTHING: &str =
    "fn answer_for(message: &Value, _: u64) -> Result<Option<Value>, ReplyError> {
    Ok(Some(json!({\"by\": \"the learner\"})))
}\n";
const ATTEMPT: &str = "practical-work/ch14-a/attempt-001";

fn finished_unit_a(folder: &Folder) -> Finished {
    let code = TAKES_ANYTHING.to_string() + &solution("a/authorize");
    Kernel::start(folder, "a", &code).finish()
}

/// `None` if the supplied version is to run.
fn call_answer_for(kernel: &mut Kernel) -> Result<Option<Value>, String> {
    let function = "answer_for".into();
    let arguments = vec![json!({}), json!(1)];
    let called: Called = kernel.try_ask(Request::Call {
        function,
        arguments,
    })?;
    Ok(called.returned.unwrap())
}

/// Its path, whether it passes every check, and the folder of any newer one.
fn selected(start: Start) -> (String, bool, Option<String>) {
    let Start::Selected {
        path,
        score,
        newer_in,
        ..
    } = start
    else {
        panic!("it was not selected")
    };
    (path, score.0 == score.1, newer_in)
}

#[test]
fn a_selected_handoff_really_runs_and_is_on_the_record() {
    let folder = Folder::new();
    assert_eq!(
        finished_unit_a(&folder).handoff.unwrap(),
        format!("{ATTEMPT}/handoff.json")
    );
    let mut kernel = Kernel::start(&folder, "b", &solution("b/split_frames"));
    assert_eq!(call_answer_for(&mut kernel), Ok(None));
    for path in [
        ATTEMPT,
        &format!("{ATTEMPT}/handoff.json"),
        &format!("../{ATTEMPT}"),
    ] {
        assert!(!selected(kernel.start_from(Some(path))).1);
    }
    assert_eq!(
        call_answer_for(&mut kernel).unwrap().unwrap(),
        json!({"Ok": {"Some": {"by": "the learner"}}})
    );
    assert_eq!(
        kernel.record(&folder)["started_from"]["provenance"],
        "LEARNER_SELECTED"
    );
}

#[test]
fn an_invalid_selection_is_an_error_and_never_a_fallback() {
    let folder = Folder::new();
    finished_unit_a(&folder);
    let good = folder.read(&format!("{ATTEMPT}/handoff.json"));
    folder.write("edited.json", good.replace("the learner", "someone else"));
    folder.write(
        "newer.json",
        good.replace("\"version\": 1", "\"version\": 2"),
    );
    let mut partial: Value = serde_json::from_str(&good).unwrap();
    partial["source"] = json!(TAKES_ANYTHING);
    partial["checksum"] = json!(grader::text::checksum(TAKES_ANYTHING));
    folder.write("partial.json", partial.to_string());
    let mut kernel = Kernel::start(&folder, "b", &solution("b/split_frames"));
    for (path, reason) in [
        ("nowhere.json", "cannot be opened"),
        ("notebooks", "no handoff.json"),
        (UNIT_A, "not a handoff"),
        ("edited.json", "has changed"),
        ("newer.json", "Update the kit"),
        ("partial.json", "no function named `authorize`"),
    ] {
        let start = kernel.start_from(Some(path));
        assert!(
            matches!(start, Start::Invalid { reason: why, .. } if why.contains(reason)),
            "{path}"
        );
        assert!(
            call_answer_for(&mut kernel)
                .unwrap_err()
                .contains("nothing runs in its place")
        );
    }
    assert!(matches!(kernel.start_from(None), Start::Reference));
}

#[test]
fn a_restart_forgets_neither_the_hints_nor_the_first_prediction() {
    let folder = Folder::new();
    let mut first = Kernel::start(&folder, "a", TAKES_ANYTHING);
    first.note("prediction", "before");
    first.tell(Request::Hint {
        exercise: "answer_for".into(),
        level: 2,
    });
    first.tell(Request::Hint {
        exercise: "authorize".into(),
        level: 0,
    });
    let answer: String = first.ask(Request::Reveal("offer".into()));
    assert_eq!(answer, solution("a/offer"));
    drop(first);
    let mut second = Kernel::start(&folder, "a", TAKES_ANYTHING);
    second.note("prediction", "after");
    let record = &second.record(&folder);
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
    let folder = Folder::new();
    folder.write(
        UNIT_A,
        notebook(&[
            "1 + 1".into(),
            format!("/// One.\n/// Two.\n{TAKES_ANYTHING}"),
        ]),
    );
    let mut kernel = Kernel::start(&folder, "a", &solution("a/answer_for"));
    let grade = Request::Grade("answer_for".into());
    let table: Grade = kernel.ask(grade.clone());
    assert_eq!(table.score.0, table.score.1);
    folder.write(
        "lib.rs",
        TAKES_ANYTHING.replace("Ok(", "panic!(\"oh\"); Ok("),
    );
    assert_eq!(
        kernel.ask::<Grade>(grade).checks[0].message,
        "crashed with oh (cell 2, counting from the start of `answer_for`, line 2)"
    );
}

#[test]
fn after_a_restart_the_reference_does_not_slip_into_a_selections_place() {
    let folder = Folder::new();
    finished_unit_a(&folder);
    Kernel::start(&folder, "b", TAKES_ANYTHING).start_from(Some(ATTEMPT));
    let mut restarted = Kernel::start(&folder, "b", TAKES_ANYTHING);
    assert!(
        call_answer_for(&mut restarted)
            .unwrap_err()
            .contains("nothing runs in its place")
    );
    restarted.start_from(None);
    assert_eq!(call_answer_for(&mut restarted), Ok(None));
}

#[test]
fn a_lessons_folder_stands_for_the_learners_newest_handoff() {
    let folder = Folder::new();
    let right = solution("a/answer_for") + &solution("a/authorize");
    finished_unit_a(&folder);
    let mut second = Kernel::start(&folder, "a", &right.replace("\"2.0\"", "\"1.0\""));
    second.finish();
    folder.write("lib.rs", &right);
    second.finish();
    // Neither a kernel that has run nothing nor the worked notebook may hide it.
    assert!(
        Kernel::start(&folder, "a", "use std::fmt;")
            .finish()
            .handoff
            .is_none()
    );
    let mut worked = Kernel::start(&folder, "a", &right);
    worked.tell(Request::Record(json!({"kind": "worked-example"})));
    worked.finish();

    for lesson in ["b", "c"] {
        let page = common::read(&format!("notebooks/unit-{lesson}.md"));
        let example = page.split("`Some(\"").nth(1).unwrap().split('"').next();
        let mut kernel = Kernel::start(&folder, lesson, "use std::fmt;");
        let newest = "practical-work/ch14-a/attempt-002/handoff-2.json";
        assert_eq!(
            selected(kernel.start_from(example)),
            (newest.into(), true, None)
        );
        let old = kernel.start_from(Some(&format!("{ATTEMPT}/handoff.json")));
        assert_eq!(selected(old).2.unwrap(), "practical-work/ch14-a");
    }
}

#[test]
fn a_stage_is_unfinished_until_its_cells_have_run_with_functions_that_pass() {
    let folder = Folder::new();
    let wrong_offer = "fn offer(_: &[Value], _: &[&str]) -> Vec<Value> { Vec::new() }";
    let client = solution("a/answer_for") + &solution("a/authorize");
    let mut kernel = Kernel::start(&folder, "a", &(client.clone() + wrong_offer));
    for name in [
        "wire",
        "repair",
        "connection",
        "own-case",
        "revision",
        "limit",
    ] {
        kernel.note(name, "mine");
    }
    folder.write(
        UNIT_A,
        notebook(&["lab.note(\"prediction\", \"typed, and never run\")"]),
    );
    let call = json!({"kind": "call", "outcome": {"text": "4"}, "functions_pass": true});
    kernel.tell(Request::Record(call));
    for call in ["lab.connect", "lab.offer"] {
        kernel.tell(Request::Ran(call.into()));
    }
    folder.write("lib.rs", client + &solution("a/offer"));
    assert_eq!(
        kernel.record(&folder)["unfinished"],
        json!([
            "Stage 1, Predict, has cells still to run: the note `prediction`.",
            "Stage 2, Read the wire, has cells still to run: `lab.server`.",
            "Stage 5, Transfer, has cells still to run: `lab.offer` again, with `offer` passing.",
        ])
    );
    kernel.note("prediction", "run, and not saved");
    for call in ["lab.server", "lab.offer"] {
        kernel.tell(Request::Ran(call.into()));
    }
    let record = &kernel.record(&folder);
    assert_eq!(record["unfinished"], json!([]));
    assert_eq!(record["notes"][0]["text"], "run, and not saved");
}
