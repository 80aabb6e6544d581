//! `cargo xtask new-lesson`: a small lesson that passes at once, from the files in `template/`.

use crate::{generate, root, source_files};
use anyhow::{Context, Result, ensure};
use grader::Kit;
use grader::kit::write_atomically;
use std::fs;

/// These cannot be ids, because `check` would take them for commands.
const RESERVED: [&str; 16] = [
    "all",
    "colab",
    "companion",
    "counterexample",
    "doctor",
    "hand-in",
    "help",
    "hint",
    "init",
    "list",
    "notebook",
    "protocol",
    "reset",
    "run",
    "update",
    "watch",
];

pub fn run(kit: &Kit, id: &str, is_notebook: bool) -> Result<()> {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_".contains(c);
    ensure!(
        id.starts_with(|c: char| c.is_ascii_alphanumeric())
            && id.chars().all(is_plain)
            && id.len() <= 40,
        "an id is up to 40 small letters, digits, `-` and `_`, such as `paging`"
    );
    ensure!(
        !RESERVED.contains(&id) && !id.ends_with("-stretch"),
        "`{id}` means something else to `check`. Choose another id"
    );
    let function = format!("next_page_{}", id.replace('-', "_"));
    let has_function = |lesson: &grader::course::Lesson| lesson.exercise(&function).is_ok();
    ensure!(
        kit.course.lesson(id).is_err() && !kit.course.lessons.iter().any(has_function),
        "the course has a lesson `{id}` already. Choose another id"
    );
    let folders =
        ["lessons", "solutions", "holdouts", "practical-work"].map(|top| format!("{top}/{id}"));
    let files = ["md", "ipynb"].map(|end| format!("notebooks/{id}.{end}"));
    let editor_file = format!("practical-work/{id}.rs");
    for path in folders.iter().chain(&files).chain([&editor_file]) {
        ensure!(
            !kit.root.join(path).exists(),
            "{path} is there already, and nothing was changed. Choose another id"
        );
    }
    let course = with_lesson(&fs::read_to_string(kit.root.join("course.toml"))?, id)?;
    let fill = |text: &str| text.replace("LESSON_ID", id).replace("FUNCTION", &function);
    for part in ["shared", if is_notebook { "notebook" } else { "file" }] {
        let template = root().join("xtask/template").join(part);
        for file in source_files(&template)? {
            let mut path = fill(&file.to_string_lossy());
            if is_notebook {
                path = path.replace("answers.rs", &format!("{function}.rs"));
            }
            write_atomically(
                &kit.root.join(&path),
                fill(&fs::read_to_string(template.join(file))?).as_bytes(),
            )?;
            println!("wrote  {path}");
            if path.ends_with(".rs") {
                // The length of the function's name decides where its lines break.
                let _ = std::process::Command::new("rustfmt")
                    .arg("--edition=2024")
                    .arg(kit.root.join(&path))
                    .status();
            }
        }
    }
    write_atomically(&kit.root.join("course.toml"), course.as_bytes())?;
    generate::write(&Kit::at(&kit.root)?)?;
    println!("Next: cargo run --bin check {id} --solutions --holdouts");
    Ok(())
}

/// Adds one line, and leaves the teacher's comments as they are.
fn with_lesson(course: &str, id: &str) -> Result<String> {
    #[derive(serde::Deserialize)]
    struct Order {
        lessons: Vec<toml::Spanned<String>>,
    }
    let order: Option<Order> = toml::from_str(course).ok();
    let last = order.as_ref().and_then(|order| order.lessons.last());
    let end = last
        .context("course.toml has no list of `lessons` to add to")?
        .span()
        .end;
    Ok(format!("{},\n  {id:?}{}", &course[..end], &course[end..]))
}
