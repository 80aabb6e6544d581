//! `check counterexample`.

use crate::common::{Folder, root, solution, untouched};
use grader::{Grader, Kit, Submission};

const RUST: &str = "practical-work/unit-a.rs";
const LOG: &str = "practical-work/progress.jsonl";

#[test]
fn it_is_small_inside_the_contract_and_on_record() {
    let folder = Folder::new();
    let said = folder.check("counterexample offer").stdout;
    assert!(said.contains("not written yet"), "{said}");
    folder.write(RUST, solution("a/offer"));
    let said = folder.check("counterexample offer").stdout;
    assert!(said.contains("agrees with the reference"), "{said}");
    assert!(!folder.path(LOG).exists());

    // `[{}]` is smaller and crashes it too, but the contract promises a name and a schema.
    let crashes = "fn offer(tools: &[Value], _: &[&str]) -> Vec<Value> {
        tools.iter().for_each(|tool| assert!(tool[\"description\"].is_string()));
        Vec::new()
    }";
    folder.write(RUST, crashes);
    let said = folder.check("counterexample a offer").stdout;
    let call = r#"offer(&[json!({"inputSchema":{},"name":""})], &[])"#;
    assert!(
        said.contains(call) && said.contains("crashed with"),
        "{said}"
    );
    assert!(said.contains("can't tell which one this breaks"), "{said}");
    assert!(folder.read(LOG).contains(r#""kind":"counterexample""#));
    folder.check("hint offer");
    let list = folder.check("list").stdout;
    assert!(
        list.contains("(hint 1 opened, counterexample seen)"),
        "{list}"
    );
    folder.check("hand-in a");
    let record = folder.read("practical-work/ch14-a/attempt-001/submission.json");
    let record: serde_json::Value = record.parse().unwrap();
    assert_eq!(record["help"]["offer"]["counterexample"], true);
}

#[test]
fn a_students_copy_has_none_to_show() {
    let folder = Folder::new();
    let mut grader = Grader::new(Kit::at(root()).unwrap()).unwrap();
    (grader.kit.root, grader.kit.work_folder) = (folder.path(""), folder.path(""));
    let starter = Submission::from_bytes(RUST, untouched("practical-work/unit-a.rs").as_bytes());
    let lesson = grader.kit.course.lesson("a").unwrap();
    let refusal = grader::counterexample::find(&grader, lesson, "authorize", &starter).err();
    let refusal = refusal.unwrap().to_string();
    assert!(refusal.contains("teacher's copy") && refusal.contains("check hint"));
    assert!(!folder.path(LOG).exists());
}
