//! A lesson's one source, and the notebooks, editor file and page that are made from it.
//!
//! The source is Markdown. A fence that opens with `rust cell` is a code cell, a line
//! `<!-- exercise: NAME -->` is that exercise's function, and `<!-- hints: NAME -->` is its hints.

use crate::editor_file::EditorFile;
use anyhow::{Context, Result, ensure};
use grader::Kit;
use grader::course::{Lesson, file_name};
use grader::jupyter::{code_cell, notebook_of};
use grader::solution::SolutionSource;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fs;

const PRELUDE: &str = "use mcp_lab::prelude::*;\n";

enum Block {
    Prose(String),
    Code(SolutionSource),
    Exercise(SolutionSource),
}

impl Block {
    fn text(&self, edition: Edition) -> &str {
        match (self, edition) {
            (Block::Prose(text), _) => text,
            (Block::Code(code), Edition::Worked) => &code.worked,
            (Block::Exercise(code), Edition::Worked | Edition::Solved) => &code.worked,
            (Block::Code(code) | Block::Exercise(code), _) => &code.starter,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Edition {
    Student,
    /// The student's cells, with the answers to the exercises.
    Solved,
    Worked,
}

pub struct LessonSource<'a> {
    pub lesson: &'a Lesson,
    blocks: Vec<Block>,
}

impl<'a> LessonSource<'a> {
    pub fn read(kit: &Kit, lesson: &'a Lesson) -> Result<Self> {
        let text = fs::read_to_string(kit.facilitator_file(&lesson.source)?)?;
        let blocks = blocks(kit, lesson, &text).with_context(|| format!("in {}", lesson.source))?;
        Ok(LessonSource { lesson, blocks })
    }

    /// `outputs` has the lines of each cell that the editor file runs.
    pub fn page(&self, outputs: &[Vec<String>]) -> String {
        let Lesson {
            id, source, work, ..
        } = self.lesson;
        let mut parts = vec![format!(
            "<!-- Generated from {source} by `cargo xtask generate`. -->"
        )];
        let mut shown = BTreeMap::new();
        if let Some(rust) = self.lesson.editor_file() {
            let file = file_name(work);
            parts.push(format!(
                "> **In JupyterLab**, open [{file}]({file}) with `cargo run --bin check notebook {id}`.
>
> **In an editor**, with no kernel, read this page and write in [{rust}](../{rust}).
> `cargo run --bin check run {id}` runs its cells one at a time: press Enter where this page says Shift+Enter, and pass
> over what it says of the kernel. Add a cell's number to start there.
>
> Each output here is folded, so that you can predict it first. It is from a real run, with right answers for the
> functions and no notes written. A line with ▸ opens in JupyterLab or the terminal."
            ));
            shown.extend(
                self.editor_file(Edition::Student)
                    .cells
                    .into_iter()
                    .zip(outputs),
            );
        }
        for (block, number) in self.blocks.iter().zip(1..) {
            parts.push(match block {
                Block::Prose(text) => text.trim().to_string(),
                Block::Code(code) | Block::Exercise(code) => {
                    format!("```rust\n{}```", code.starter)
                }
            });
            if let Some(lines) = shown.get(&number).filter(|lines| !lines.is_empty()) {
                let text = lines.join("\n");
                let mut fence = String::from("```");
                while text.contains(&fence) {
                    fence.push('`');
                }
                parts.push(format!("<details><summary>Output of cell {number}</summary>\n\n{fence}text\n{text}\n{fence}\n\n</details>"));
            }
        }
        parts.join("\n\n") + "\n"
    }

    pub fn editor_file(&self, edition: Edition) -> EditorFile<'a> {
        let mut file = EditorFile::new(self.lesson);
        for (block, number) in self.blocks.iter().zip(1..) {
            match block {
                Block::Prose(text) => file.add_prose(text),
                code => file.add_cell(number, code.text(edition)),
            }
        }
        file
    }

    /// The text of each code cell.
    pub fn code(&self, edition: Edition) -> impl Iterator<Item = &str> {
        let cells = self
            .blocks
            .iter()
            .filter(|block| !matches!(block, Block::Prose(_)));
        cells.map(move |cell| cell.text(edition))
    }

    pub fn notebook(&self, edition: Edition) -> String {
        let cells = self.blocks.iter().zip(1..).map(|(block, number)| {
            let id = format!("{}-{number:02}", self.lesson.id);
            match block {
                Block::Prose(text) => {
                    let banner = "> **Worked example.** The answers and notes are filled in. The notes are synthetic: no learner wrote them.\n\n";
                    let banner = if edition == Edition::Worked && number == 1 { banner } else { "" };
                    json!({"cell_type": "markdown", "id": id, "metadata": {}, "source": as_lines(&format!("{banner}{text}"))})
                }
                code => code_cell(&id, as_lines(code.text(edition))),
            }
        });
        let mut notebook = notebook_of(cells.collect());
        notebook["metadata"]["mcp_lab"] = json!({"version": 1, "lesson": self.lesson.id});
        as_saved(notebook)
    }
}

/// A cell's text as a list of lines, which diffs well.
pub fn as_lines(text: &str) -> Value {
    text.trim().split_inclusive('\n').collect()
}

/// A notebook stores text either whole or as a list of lines.
pub fn joined(text: &Value) -> String {
    match text.as_array() {
        Some(lines) => lines.iter().filter_map(Value::as_str).collect(),
        None => text.as_str().unwrap_or("").into(),
    }
}

pub fn as_saved(mut notebook: Value) -> String {
    notebook.sort_all_objects();
    format!("{notebook:#}\n")
}

pub fn marked_file(kit: &Kit, path: &str) -> Result<SolutionSource> {
    SolutionSource::parse(&fs::read_to_string(kit.facilitator_file(path)?)?)
        .with_context(|| format!("in {path}"))
}

fn blocks(kit: &Kit, lesson: &Lesson, text: &str) -> Result<Vec<Block>> {
    let mut blocks = Vec::new();
    let mut lines = text.lines();
    let mut in_fence = false;
    while let Some(line) = lines.next() {
        let directive = |name| {
            line.strip_prefix(&format!("<!-- {name}: "))?
                .strip_suffix(" -->")
        };
        if line == "```rust cell" {
            let code: Vec<&str> = lines.by_ref().take_while(|line| *line != "```").collect();
            blocks.push(Block::Code(SolutionSource::parse(&code.join("\n"))?));
        } else if let Some(name) = directive("exercise") {
            let mut code = marked_file(kit, &lesson.exercise(name)?.solution)?;
            if lesson.is_notebook() {
                // The first cell has imported it.
                for version in [&mut code.worked, &mut code.starter] {
                    *version = version.replacen(PRELUDE, "", 1).trim_start().into();
                }
            }
            blocks.push(Block::Exercise(code));
        } else if let Some(name) = directive("hints") {
            let owner = lesson
                .stretch
                .as_deref()
                .filter(|task| task.exercise(name).is_ok());
            let hints = owner
                .unwrap_or(lesson)
                .exercise(name)?
                .hints
                .iter()
                .zip(1..);
            let folded = hints.map(|(hint, level)| {
                format!("<details><summary>Hint {level}</summary>\n\n{hint}\n\n</details>\n\n")
            });
            blocks.push(Block::Prose(folded.collect()));
        } else {
            let is_directive = !in_fence
                && line.starts_with("<!-- ")
                && line.contains(": ")
                && line.split(' ').count() == 4;
            ensure!(
                !is_directive,
                "`{line}` means nothing. Write `exercise:` or `hints:`"
            );
            in_fence ^= line.starts_with("```");
            // A heading starts a cell, so that JupyterLab can fold and list the sections.
            let is_heading = !in_fence && line.starts_with('#');
            match blocks.last_mut() {
                Some(Block::Prose(text)) if !is_heading => *text += &format!("{line}\n"),
                _ if line.is_empty() => {}
                _ => blocks.push(Block::Prose(format!("{line}\n"))),
            }
        }
    }
    ensure!(!in_fence, "a fence is never closed");
    Ok(blocks)
}
