//! Generating never costs a learner their work, and the staleness check can fail.

use grader::Kit;
use grader::kit::write_atomically;
use std::fs;
use tempfile::TempDir;
use xtask::{generate, root, source_files};

const NOTEBOOK: &str = "notebooks/unit-a.ipynb";

fn generated_kit() -> (TempDir, Kit) {
    let folder = TempDir::new().unwrap();
    for file in source_files(root()).unwrap() {
        let is_source = file
            .extension()
            .is_some_and(|extension| extension != "ipynb");
        if file.starts_with("solutions") && is_source
            || file.starts_with("grader/colab")
            || file.ends_with("lesson.toml")
            || file.ends_with("course.toml")
        {
            write_atomically(
                &folder.path().join(&file),
                &fs::read(root().join(&file)).unwrap(),
            )
            .unwrap();
        }
    }
    let kit = Kit::at(folder.path()).unwrap();
    generate::write(&kit).unwrap();
    (folder, kit)
}

fn read(kit: &Kit, path: &str) -> String {
    fs::read_to_string(kit.root.join(path)).unwrap()
}

fn change_the_lesson(kit: &Kit) {
    let source = "solutions/a/lesson.md";
    fs::write(
        kit.root.join(source),
        read(kit, source) + "\nA new sentence.\n",
    )
    .unwrap();
}

#[test]
fn a_changed_source_is_stale_until_it_is_generated() {
    let (_folder, kit) = generated_kit();
    generate::check(&kit, false).unwrap();
    change_the_lesson(&kit);
    let error = generate::check(&kit, false).unwrap_err().to_string();
    assert!(
        error.contains("notebooks/unit-a.md") && !error.contains("unit-b"),
        "{error}"
    );
    generate::write(&kit).unwrap();
    generate::check(&kit, false).unwrap();
    for path in [NOTEBOOK, "notebooks/unit-a.md", "solutions/unit-a.ipynb"] {
        assert!(read(&kit, path).contains("A new sentence."));
    }
}

#[test]
fn an_edited_file_is_neither_overwritten_nor_a_failure() {
    let (_folder, kit) = generated_kit();
    let edited = [
        NOTEBOOK,
        "practical-work/lesson20/guard.rs",
        "solutions/unit-a.ipynb",
    ];
    for path in edited {
        fs::write(kit.root.join(path), "my work").unwrap();
    }
    generate::check(&kit, false).unwrap();
    change_the_lesson(&kit);
    for _ in 0..2 {
        generate::write(&kit).unwrap();
    }
    generate::check(&kit, false).unwrap();
    for path in edited {
        assert_eq!(read(&kit, path), "my work");
    }
}

#[test]
fn no_answer_or_marker_reaches_a_students_file() {
    for file in generate::files(&Kit::at(root()).unwrap()).unwrap() {
        let for_students = !file.path.starts_with("solutions/");
        for giveaway in [
            "mark_as_worked_example",
            "its id is not the one we are waiting for",
            "I predicted",
        ] {
            assert!(
                !(for_students && file.text.contains(giveaway)),
                "{}: {giveaway}",
                file.path
            );
        }
        assert!(!file.text.contains("// ANSWER"), "{}", file.path);
    }
}
