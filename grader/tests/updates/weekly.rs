//! Bundles of some lessons, and `check update`.

use crate::bundle;
use crate::common::{self, Folder, GUARD, UNIT_A};
use grader::package::{Package, install};
use serde_json::{Value, json};
use std::collections::BTreeSet;

const STORED_STARTER: &str = "lessons/a/starters/unit-a.ipynb";

/// A cell that starts with `#` is prose. Ids go by place, as the kit's do.
fn notebook(cells: &[&str]) -> Vec<u8> {
    let cells = cells.iter().enumerate().map(|(at, text)| {
        let kind = if text.starts_with('#') {
            "markdown"
        } else {
            "code"
        };
        json!({"cell_type": kind, "id": format!("a-{at}"), "source": [text]})
    });
    json!({"cells": cells.collect::<Value>()})
        .to_string()
        .into()
}

/// The learner's cells after an update from `base` to `newer`, and what they were told.
fn merged(base: &[&str], mine: &[&str], newer: &[&str]) -> (Vec<String>, String) {
    let folder = Folder::new();
    let put = |cells| {
        let files = [
            ("course.toml", b"version = 2\nlessons = ['a']".to_vec()),
            (
                "lessons/a/lesson.toml",
                common::read("lessons/a/lesson.toml").into(),
            ),
            (STORED_STARTER, notebook(cells)),
        ];
        let package = Package(files.map(|(path, bytes)| (path.to_string(), bytes)).into());
        install(&package.normalized(), &folder.path("course")).unwrap()
    };
    put(base);
    let path = format!("course/{UNIT_A}");
    folder.write(&path, notebook(mine));
    let before = [STORED_STARTER, ".kit-files"].map(|path| {
        (
            format!("course/{path}"),
            folder.read(&format!("course/{path}")),
        )
    });
    let told = put(newer).to_text();
    let once = folder.read(&path);
    // As if it had been cut short just after the merge.
    for (path, text) in before {
        folder.write(&path, text);
    }
    put(newer);
    assert_eq!(folder.read(&path), once);
    let saved: Value = once.parse().unwrap();
    let cells = saved["cells"].as_array().unwrap();
    let ids: BTreeSet<_> = cells.iter().map(|cell| cell["id"].as_str()).collect();
    assert_eq!(ids.len(), cells.len());
    let texts = cells
        .iter()
        .map(|cell| cell["source"][0].as_str().unwrap().into());
    (texts.collect(), told)
}

#[test]
fn a_fix_reaches_an_edited_notebook_and_every_cell_of_the_learners_stays() {
    let base = [
        "# Teh title",
        "todo!()",
        "# Old aside",
        "run(1)",
        "# The end",
    ];
    let newer = [
        "# The title",
        "set_up()",
        "todo!()",
        "# New advice here",
        "run(2)",
        "# The end",
    ];
    let mine = [
        "# Teh title",
        "# My jottings",
        "answer()",
        "# Old aside",
        "run(1)",
        "scratch()",
        "# The end",
    ];
    let (cells, _) = merged(&base, &mine, &newer);
    assert_eq!(
        cells,
        [
            "# The title",
            "set_up()",
            "# My jottings",
            "answer()",
            "# New advice here",
            "run(2)",
            "scratch()",
            "# The end"
        ]
    );
}

#[test]
fn where_both_changed_a_cell_the_learners_stays_and_they_are_told() {
    let (cells, told) = merged(
        &["# Teh title", "fn f() { todo!() }", "# Gone", "gone()"],
        &[
            "# Teh title, says me",
            "fn f() { 1 }",
            "# Gone",
            "gone(mine)",
        ],
        &["# The title", "fn f() -> u8 { todo!() }"],
    );
    assert_eq!(
        cells,
        [
            "# Teh title, says me",
            "# The title",
            "fn f() { 1 }",
            "gone(mine)"
        ]
    );
    assert!(
        told.contains("changed 1 of the code cells") && told.contains("backups/update-001"),
        "{told}"
    );
}

#[test]
fn each_weeks_bundle_adds_lessons_and_erases_nothing() {
    let folder = Folder::new();
    let first = bundle(&["20"]);
    let is_later =
        |path: &&String| path.contains("unit-a") || path.contains("practical-work/rover");
    assert_eq!(first.0.keys().find(is_later), None);
    install(&first, &folder.path("course")).unwrap();
    install(&bundle(&["a", "rover"]), &folder.path("new/mcp-lab-2")).unwrap();
    let mut tar = std::process::Command::new("tar");
    assert!(
        tar.args(["-czf", "../week.tar.gz", "mcp-lab-2"])
            .current_dir(folder.path("new"))
            .status()
            .unwrap()
            .success()
    );
    folder.write(&format!("course/{GUARD}"), "// mine");
    folder.write(
        "cut.tar.gz",
        &std::fs::read(folder.path("week.tar.gz")).unwrap()[..9_000],
    );
    let update = |bundle: &str| {
        let mut check = folder.command(&format!("update ../{bundle}"));
        let output = check.current_dir(folder.path("course")).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    assert!(update("cut.tar.gz").contains("nothing was changed"));
    assert!(update("week.tar.gz").contains("New: Unit A"));
    assert!(update("new").contains("0 files written, 0 removed"));
    assert_eq!(folder.read(&format!("course/{GUARD}")), "// mine");
    let lessons = grader::Kit::at(&folder.path("course"))
        .unwrap()
        .course
        .lessons;
    assert_eq!(
        lessons.iter().map(|lesson| &lesson.id).collect::<Vec<_>>(),
        ["20", "a", "rover"]
    );
    let workspace = folder.read("course/Cargo.toml");
    assert!(workspace.contains("my-robo-helper") && !workspace.contains("my-personal-memory"));
    let without_its_first = crate::FOR_STUDENTS.clone().with_only(&["b".into()]);
    assert!(
        without_its_first.is_err_and(|error| error.to_string().contains("builds on lesson `a`"))
    );
}

#[test]
#[ignore = "slow"]
fn an_update_keeps_the_learners_examples_even_if_the_samples_change() {
    let folder = Folder::new();
    let course = folder.path("course");
    let mut package = bundle(&["20", "a"]);
    install(&package, &course).unwrap();
    let files = ["practical-work/lesson20/examples.txt", UNIT_A];
    for file in files {
        let path = format!("course/{file}");
        folder.write(
            &path,
            folder
                .read(&path)
                .replacen("version 1", "version 1 // mine", 1),
        );
    }
    for (path, contents) in &mut package.0 {
        if path.ends_with("examples.txt") || path.ends_with("unit-a.ipynb") {
            *contents = String::from_utf8_lossy(contents)
                .replace("version 1", "version 1 // new")
                .into();
        }
    }
    install(&package, &course).unwrap();
    for file in files {
        assert!(
            folder.read(&format!("course/{file}")).contains("// mine"),
            "{file}"
        );
    }
}
