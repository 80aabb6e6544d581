//! Generating never costs a learner their work, and the staleness check can fail.

use grader::kit::write_atomically;
use grader::starters::LessonSource;
use grader::{Grader, Kit};
use std::fs;
use tempfile::TempDir;
use xtask::outputs::Outputs;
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
            || file.parent().is_some_and(|above| above.ends_with("checks"))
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
        "practical-work/unit-a.rs",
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
    // With no second copy on the disk, the untouched version comes from the source.
    for file in generate::files(&kit).unwrap() {
        if file.is_editable {
            assert_eq!(kit.untouched(&file.path).unwrap(), file.text);
        }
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

#[test]
fn a_changed_cell_needs_its_output_again() {
    let (_folder, kit) = generated_kit();
    assert!(read(&kit, "notebooks/unit-a.md").contains("the first result: {\"words\":9}"));
    let source = "solutions/a/lesson.md";
    let changed = read(&kit, source).replace("\"words\": 9", "\"words\": 8");
    fs::write(kit.root.join(source), changed).unwrap();
    let error = generate::check(&kit, false).unwrap_err().to_string();
    assert!(
        error.contains("solutions/a/outputs.json") && !error.contains("unit-b"),
        "{error}"
    );
}

/// Only the words of a cell's first line are compared: ports and the order of a race differ.
#[test]
#[ignore = "builds and runs the lessons' servers"]
fn every_editor_file_runs_to_its_end_as_its_page_shows() {
    let grader = Grader::new(Kit::at(root()).unwrap()).unwrap();
    let openings = |outputs: Outputs| {
        let firsts = outputs
            .cells
            .into_iter()
            .map(|cell| cell.into_iter().next());
        firsts
            .map(|line| {
                line.unwrap_or_default()
                    .replace(|c: char| !c.is_alphabetic(), "")
            })
            .collect::<Vec<_>>()
    };
    for lesson in grader
        .kit
        .course
        .lessons
        .iter()
        .filter(|one| one.is_notebook())
    {
        let source = LessonSource::read(&grader.kit.reader(), lesson).unwrap();
        assert_eq!(
            openings(Outputs::of_a_run(&grader, &source).unwrap()),
            openings(Outputs::stored(&grader.kit, &source).unwrap()),
            "run `cargo xtask generate --outputs`"
        );
    }
}

#[test]
#[ignore = "builds and runs the lessons' servers"]
fn check_run_shows_one_cell_and_names_the_learners_line() {
    let desk = TempDir::new().unwrap();
    let path = "practical-work/unit-a.rs";
    let check = mcp_lab::cargo::program(root(), "check").unwrap();
    let starter = Kit::at(root()).unwrap().untouched(path).unwrap();
    let mut cells = grader::editor::cells(&starter).into_iter();
    let (number, _) = cells
        .find(|(_, code)| code.contains("arrivals_beside"))
        .unwrap();
    let run = |code: String| {
        write_atomically(&desk.path().join(path), code.as_bytes()).unwrap();
        let mut check = std::process::Command::new(&check);
        check.args(["run", "a", &number.to_string()]);
        let output = check.env("MCP_LAB_DESK", desk.path()).output().unwrap();
        (
            output.status.code(),
            String::from_utf8(output.stdout).unwrap(),
        )
    };
    let (code, shown) = run(starter.clone());
    assert!(
        code == Some(0) && shown.contains("a different id") && !shown.contains("is ready"),
        "{shown}"
    );
    let line = starter
        .lines()
        .position(|line| line.contains("arrivals[0]"))
        .unwrap()
        + 1;
    for slip in ["arrivals[9]", "arivals[0]"] {
        let (code, shown) = run(starter.replace("arrivals[0]", slip));
        assert!(
            code == Some(1) && shown.contains(&format!("{path}:{line}:")),
            "{shown}"
        );
    }
}

#[test]
fn what_check_would_refuse_or_pass_over_is_refused_when_generating() {
    const UNIT_A: &str = "lessons/a/lesson.toml";
    let (folder, kit) = generated_kit();
    const VISIBLE: &str = "lessons/20/checks/guard.toml";
    const HIDDEN: &str = "holdouts/20/guard/cases.toml";
    write_atomically(
        &kit.root.join(HIDDEN),
        &fs::read(root().join(HIDDEN)).unwrap(),
    )
    .unwrap();
    for (file, right, slip, complaint) in [
        (VISIBLE, "{\"Ok\": null}", "null", "Its `returns`"),
        (HIDDEN, "{\"Ok\": null}", "{\"ok\": null}", "Its `returns`"),
        (UNIT_A, "expected_id: u64", "expected_id: u8", "uses `u8`"),
        (UNIT_A, "fn offer(", "fn offers(", "must begin `fn offer(`"),
        (UNIT_A, "-> Vec<Value>", "-> VecDeque<Value>", "`VecDeque`"),
        (UNIT_A, "at = \"/Err\"", "at = \"/err\"", "no visible case"),
        (UNIT_A, "\"lab.offer\"", "\"lab.ofer\"", "never calls"),
        (
            "lessons/20/lesson.toml",
            "\"protected\"]",
            "\"protcted\"]",
            "keeps \"protcted\"",
        ),
        (
            "lessons/b/lesson.toml",
            "builds_on = \"a\"",
            "builds_on = \"20\"",
            "has `hands_off`",
        ),
    ] {
        let text = read(&kit, file);
        fs::write(kit.root.join(file), text.replacen(right, slip, 1)).unwrap();
        let refusal = generate::write(&Kit::at(folder.path()).unwrap()).expect_err(slip);
        let refusal = format!("{refusal:#}");
        assert!(
            refusal.contains(file) && refusal.contains(complaint),
            "{refusal}"
        );
        fs::write(kit.root.join(file), text).unwrap();
    }
    fs::remove_file(kit.root.join(VISIBLE)).unwrap();
    let refusal = generate::write(&kit).unwrap_err().to_string();
    assert!(refusal.contains(VISIBLE), "{refusal}");
    write_atomically(&kit.root.join("holdouts/server/mistake.toml"), b"").unwrap();
    let refusal = generate::write(&kit).unwrap_err().to_string();
    assert!(refusal.contains("mean server/mistakes.toml?"), "{refusal}");
}
