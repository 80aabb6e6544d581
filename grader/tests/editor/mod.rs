//! A notebook lesson's editor file, and which of the two counts.

use crate::common::{Folder, UNIT_A, notebook, root, solution, untouched};
use grader::Kit;
use grader::editor::Work;
use grader::package::{Package, install};
use grader::records::notes::written_in;
use std::fs;
use std::time::{Duration, SystemTime};

const RUST: &str = "practical-work/unit-a.rs";
const EMPTY_NOTE: &str = "\"prediction\", r#\"\n";

fn starter() -> String {
    untouched("practical-work/unit-a.rs")
}

/// A later definition takes the place of an earlier one.
fn answered() -> String {
    starter() + &solution("a/authorize")
}

fn save(folder: &Folder, path: &str, text: &str, hours_ago: u64) {
    let file = fs::File::open(folder.write(path, text).path(path)).unwrap();
    let then = SystemTime::now() - Duration::from_secs(3_600 * hours_ago);
    file.set_modified(then).unwrap();
}

fn counted(desk: &std::path::Path) -> Work {
    let mut kit = Kit::at(root()).unwrap();
    kit.work_folder = desk.into();
    Work::of(&kit, kit.course.lesson("a").unwrap())
}

#[test]
fn answers_count_first_and_then_the_last_save() {
    let folder = Folder::new();
    let unedited = folder.read(UNIT_A);
    let worked = untouched("solutions/unit-a.ipynb");
    let only_run = unedited.replace("\"execution_count\": null", "\"execution_count\": 1");
    let noted = starter().replace(EMPTY_NOTE, &format!("{EMPTY_NOTE}Always."));
    let fresh = starter();
    let answered = answered();
    let spaced = starter().replace('\n', "\r\n");
    for (notebook, rust, rust_is_later, counts, why) in [
        (&*unedited, &*fresh, true, UNIT_A, None),
        (&worked, &spaced, true, UNIT_A, None),
        (&only_run, &noted, false, RUST, None),
        (&worked, &noted, true, UNIT_A, Some("only it has answers")),
        (&worked, "", true, UNIT_A, Some("it is empty")),
        (&worked, &answered, true, RUST, Some("worked on it last")),
        (&worked, &answered, false, UNIT_A, Some("saved last")),
        ("{", &answered, false, RUST, Some("cut short")),
    ] {
        save(&folder, UNIT_A, notebook, 2);
        save(&folder, RUST, rust, if rust_is_later { 1 } else { 3 });
        let work = counted(&folder.path(""));
        assert_eq!(work.path, counts, "{why:?}");
        assert_eq!(work.note().is_some(), why.is_some(), "{:?}", work.note());
        assert!(work.note().unwrap_or_default().contains(why.unwrap_or("")));
    }
    fs::remove_dir_all(folder.path("practical-work")).unwrap();
    assert_eq!(counted(&folder.path("")).path, UNIT_A);
    fs::create_dir_all(folder.path(RUST)).unwrap();
    assert_eq!(counted(&folder.path("")).path, UNIT_A);
}

#[test]
fn the_commands_find_it_and_a_broken_cell_costs_no_mark_or_note() {
    let folder = Folder::new();
    let note = "It said \"#1 first.\nuse the id";
    let broken = answered()
        .replace(EMPTY_NOTE, &format!("{EMPTY_NOTE}{note}"))
        .replace("\"limit\", r#\"\n", "\"limit\", r#\"\nOne server.");
    folder.write(RUST, broken.replace('\n', "\r\n"));
    let notes = written_in(folder.read(RUST).as_bytes()).unwrap();
    assert_eq!(
        (&*notes["prediction"], &*notes["limit"]),
        (note, "One server.")
    );

    let report = folder.report("a");
    assert_eq!((&*report.file, report.score("authorize")), (RUST, (3, 3)));
    let packed = folder.check("hand-in a").stdout;
    assert!(
        packed.contains("packed unit-a.rs") && packed.contains("authorize: 3/3"),
        "{packed}"
    );
    assert!(
        folder
            .read("practical-work/ch14-a/attempt-001/submission.json")
            .contains("One server.")
    );

    let reset = folder.check("reset a").stdout;
    assert!(!reset.contains("JupyterLab"), "{reset}");
    assert_eq!(folder.read(RUST), starter());
    assert!(
        folder
            .read("practical-work/backups/a-001/unit-a.rs")
            .contains("One server.")
    );
}

#[test]
fn neither_a_stray_edit_nor_a_later_look_spoils_a_hand_in() {
    let folder = Folder::new();
    save(&folder, UNIT_A, &untouched("solutions/unit-a.ipynb"), 2);
    folder.write(RUST, starter() + "// scratch");
    let refusal = folder.check("run a");
    assert!(refusal.code == 2 && refusal.stderr.contains("doesn't count"));

    let call = r#"{"version":1,"kind":"call","outcome":{"text":"4"},"functions_pass":true}"#;
    let events = |number: u8| format!("practical-work/ch14-a/attempt-00{number}/events.jsonl");
    for (number, text) in [
        (1, call),
        (2, call),
        (3, r#"{"version":1,"kind":"opened"}"#),
    ] {
        folder.write(&events(number), format!("{text}\n"));
    }
    let packed = folder.check("hand-in a").stdout;
    assert!(packed.contains("attempt-002/hand-in-a.zip"), "{packed}");
}

#[test]
fn an_exercises_own_struct_is_shown_as_rust() {
    let shown = Folder::new().check("d").stdout;
    assert!(
        shown.contains("Err(Challenge { status: 401, error: "),
        "{shown}"
    );
}

#[test]
fn an_update_that_rewrites_the_notebook_does_not_make_it_count() {
    let folder = Folder::new();
    let whole = Package::read(root()).unwrap().for_students();
    let mut package = whole.with_only(&["a".into()]).unwrap();
    let course = folder.path("course");
    install(&package, &course).unwrap();
    let worked = untouched("solutions/unit-a.ipynb");
    save(&folder, &format!("course/{UNIT_A}"), &worked, 2);
    save(&folder, &format!("course/{RUST}"), &answered(), 1);
    for starter in [
        "lessons/a/starters/unit-a.ipynb",
        "lessons/a/starters/unit-a.rs",
    ] {
        let newer = String::from_utf8_lossy(&package.0[starter]).replace("Refreshers", "Reminders");
        package.0.insert(starter.into(), newer.into());
    }
    let told = install(&package.normalized(), &course).unwrap().to_text();
    assert!(
        told.contains(&format!("Kept your {RUST}")) && told.contains("up to date in"),
        "{told}"
    );
    assert_eq!(counted(&course).path, RUST);
}

/// A notebook in which only `authorize` is answered, and wrongly.
fn first_try(reason: &str) -> String {
    let signature = "fn authorize(_: &str, _: &[&str], _: &[&str]) -> Result<(), String>";
    notebook(&[format!("{signature} {{ Err({reason:?}.into()) }}")])
}

#[test]
fn an_autosave_does_not_make_an_old_notebook_count() {
    let folder = Folder::new();
    let counts = || counted(&folder.path("")).path;
    save(&folder, UNIT_A, &first_try("no"), 5);
    save(&folder, RUST, &answered(), 4);
    assert_eq!(counts(), RUST);
    save(&folder, UNIT_A, &(first_try("no") + "\n"), 3);
    assert_eq!(counts(), RUST);
    save(&folder, UNIT_A, &first_try("never"), 2);
    assert_eq!(counts(), UNIT_A);
    let refusal = folder.check("run a").stderr;
    assert!(
        refusal.contains("save practical-work/unit-a.rs again"),
        "{refusal}"
    );
    assert!(!refusal.contains("copy"), "{refusal}");
    save(&folder, RUST, &answered(), 1);
    assert_eq!(counts(), RUST);

    // Here `check` first looks after the autosave, and goes by how much each file answers.
    let unseen = Folder::new();
    save(&unseen, RUST, &(answered() + &solution("a/offer")), 4);
    save(&unseen, UNIT_A, &first_try("no"), 3);
    assert_eq!(counted(&unseen.path("")).path, RUST);
}

#[test]
fn a_mended_starter_does_not_turn_the_old_one_into_answers() {
    let noted = starter().replace(EMPTY_NOTE, &format!("{EMPTY_NOTE}Always."));
    for editor_file in [noted, starter().replace('\n', "\r\n")] {
        let folder = Folder::new();
        let course = folder.path("course");
        let whole = Package::read(root()).unwrap().for_students();
        let mut package = whole.with_only(&["a".into()]).unwrap();
        install(&package, &course).unwrap();
        save(&folder, &format!("course/{UNIT_A}"), &first_try("no"), 2);
        save(&folder, &format!("course/{RUST}"), &editor_file, 1);
        for mended in ["Vec::new()", "vec![]"] {
            let newer = starter().replace("todo!()", mended);
            assert_ne!(newer, starter());
            package
                .0
                .insert("lessons/a/starters/unit-a.rs".into(), newer.into());
            install(&package.clone().normalized(), &course).unwrap();
            let mut kit = Kit::at(&course).unwrap();
            kit.work_folder = course.clone();
            let work = Work::of(&kit, kit.course.lesson("a").unwrap());
            assert_eq!(work.path, UNIT_A);
        }
    }
}
