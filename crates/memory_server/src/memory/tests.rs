//! Mistakes that neither the starter nor the solution makes.

use super::*;

fn entry(number: u64) -> Value {
    json!({"id": format!("m{number}"), "text": "tea", "kind": "semantic", "importance": 5})
}

/// Makes `handle_save` fail in each of these ways, and then succeed. Each fault is named by words
/// that its error must contain.
fn assert_each_is_reported_and_stores_nothing(faults: &[&str]) {
    let answers = Answers {
        handle_save: |arguments, number| match arguments.as_str() {
            Some("panicked (oops)") => panic!("oops"),
            Some("did not finish") => loop {
                std::thread::park();
            },
            Some("the id \"m9\"") => (entry(9), json!({"content": []})),
            Some("missing field `text`") => (json!({"id": "m0"}), json!({"content": []})),
            Some("wrong shape") => (entry(number), json!("Saved m0.")),
            _ => (
                entry(number),
                json!({"content": [{"type": "text", "text": "Mine"}]}),
            ),
        },
        memory_schema: |_| None,
        validate_search: |arguments| Ok(arguments.clone()),
        validate_save: |arguments| Ok(arguments.clone()),
        validate_uri: |_| Ok(0),
        handle_search: |_| Value::Null,
        list_entries: |_| Value::Null,
        read_entry: |_| Value::Null,
        reflect_on: |_, _| Value::Null,
    };
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(&folder.path().join("memory.db")).unwrap();
    let memory = Memory::new(answers, store, None);
    for fault in faults {
        let reason = memory.save(&json!(fault)).unwrap_err().reason();
        assert!(
            reason.starts_with("`handle_save`") && reason.contains(fault),
            "{reason}"
        );
        assert!(memory.store().entry(0).unwrap().is_none());
    }
    let saved = memory.save(&json!("no fault")).unwrap();
    assert_eq!(json!(saved)["content"][0]["text"], "Mine");
    assert_eq!(json!(memory.store().entry(0).unwrap()), entry(0));
}

#[test]
fn a_faulty_handle_save_is_named_and_stores_nothing() {
    assert_each_is_reported_and_stores_nothing(&[
        "panicked (oops)",
        "the id \"m9\"",
        "missing field `text`",
        "wrong shape",
    ]);
}

#[test]
#[ignore = "slow"]
fn a_handle_save_that_never_returns_is_named_and_stores_nothing() {
    assert_each_is_reported_and_stores_nothing(&["did not finish"]);
}
