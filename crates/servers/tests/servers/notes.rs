use crate::*;
use std::fs;

fn saved(file: &Path) -> Vec<String> {
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
}

#[test]
fn notes_are_added_listed_read_and_deleted_by_number() {
    for era in [HANDSHAKE_ERA, DISCOVERY_ERA] {
        let folder = tempfile::tempdir().unwrap();
        let mut wire = Wire::open(folder.path(), &["notes"], era);
        let without_arguments = wire.ask("tools/call", json!({"name": "list_notes"}));
        assert_eq!(
            without_arguments["result"]["content"][0]["text"],
            "There are no notes."
        );
        for text in ["one", "два\n3. not a note", "三"] {
            wire.call("add_note", json!({"text": text})).unwrap();
        }
        for number in [json!(0), json!(4), json!(-1), json!(1.5), json!(u64::MAX)] {
            fails_with(
                wire.call("delete_note", json!({"number": number})),
                "there is no note",
            );
        }
        fails_with(
            wire.call("add_note", json!({"text": " "})),
            "needs some text",
        );
        let long = "a".repeat(servers::notes::MAX_NOTE_CHARS + 1);
        fails_with(
            wire.call("add_note", json!({"text": long})),
            "Split this one",
        );
        assert_eq!(
            wire.call("delete_note", json!({"number": 1})),
            Ok("Deleted note 1: one".into())
        );

        let listing = "1. два\n   3. not a note\n2. 三";
        assert_eq!(wire.call("list_notes", json!({})), Ok(listing.into()));
        let resource = wire.ask("resources/read", json!({"uri": "notes://all"}));
        assert_eq!(resource["result"]["contents"][0]["text"], listing);
        assert_eq!(
            saved(&folder.path().join("notes.json")),
            ["два\n3. not a note", "三"]
        );
    }
}

#[test]
fn a_corrupt_file_is_reported_and_left_as_it_is() {
    for corrupt in [&b"[\"cut"[..], b"", b"{}", b"[1]", b"[\"\xff\"]"] {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("notes.json");
        let mut running = Wire::open(folder.path(), &["notes"], HANDSHAKE_ERA);
        fs::write(&file, corrupt).unwrap();
        fails_with(
            running.call("add_note", json!({"text": "new"})),
            "left as it is",
        );
        fails_with(
            running.call("delete_note", json!({"number": 1})),
            "left as it is",
        );

        let starting = Command::new(PROGRAM)
            .arg("notes")
            .current_dir(&folder)
            .output()
            .unwrap();
        assert_eq!(starting.status.code(), Some(2));
        assert!(
            String::from_utf8_lossy(&starting.stderr).contains("notes.json is not a JSON array")
        );
        assert_eq!(fs::read(&file).unwrap(), corrupt);
    }
}

#[test]
fn two_servers_on_one_file_lose_nothing_even_through_a_link() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("notes.json");
    fs::write(&file, "\u{feff}[\"old\"]\r\n").unwrap();
    std::os::unix::fs::symlink(&file, folder.path().join("link.json")).unwrap();
    std::thread::scope(|scope| {
        for store in ["notes.json", "link.json"] {
            let mut wire = Wire::open(folder.path(), &["notes", "--store", store], HANDSHAKE_ERA);
            scope.spawn(move || {
                for number in 0..25 {
                    wire.call("add_note", json!({"text": format!("{store} {number}")}))
                        .unwrap();
                }
            });
        }
    });
    assert_eq!(
        saved(&file)
            .into_iter()
            .collect::<std::collections::BTreeSet<_>>()
            .len(),
        51
    );
}

#[test]
fn the_draft_of_a_killed_server_is_cleared_away() {
    let folder = tempfile::tempdir().unwrap();
    let leave_a_draft = || std::fs::write(folder.path().join(".notes-draft"), "[\"cu").unwrap();
    let files = || std::fs::read_dir(&folder).unwrap().count();
    leave_a_draft();
    let mut wire = Wire::open(folder.path(), &["notes"], HANDSHAKE_ERA);
    assert_eq!(files(), 0);
    leave_a_draft();
    wire.call("add_note", json!({"text": "a"})).unwrap();
    assert!(files() == 1 && folder.path().join("notes.json").exists());
}
