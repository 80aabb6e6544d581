//! A lesson's one source, and the notebooks and page that are made from it.
//!
//! The source is Markdown. A fence that opens with `rust cell` is a code cell, a line
//! `<!-- exercise: NAME -->` is that exercise's function, and `<!-- hints: NAME -->` is its hints.

use anyhow::{Context, Result, ensure};
use grader::Kit;
use grader::course::Lesson;
use grader::jupyter::{code_cell, notebook_of};
use grader::marked::Marked;
use serde_json::{Value, json};
use std::fs;

const PRELUDE: &str = "use mcp_lab::prelude::*;\n";

enum Block {
    Prose(String),
    Code(Marked),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Edition {
    Student,
    Worked,
}

pub struct LessonSource<'a> {
    lesson: &'a Lesson,
    blocks: Vec<Block>,
}

impl<'a> LessonSource<'a> {
    pub fn read(kit: &Kit, lesson: &'a Lesson) -> Result<Self> {
        let text = fs::read_to_string(kit.facilitator_file(&lesson.source)?)?;
        let blocks = blocks(kit, lesson, &text).with_context(|| format!("in {}", lesson.source))?;
        Ok(LessonSource { lesson, blocks })
    }

    pub fn page(&self) -> String {
        let Lesson { source, work, .. } = self.lesson;
        let mut parts = vec![format!(
            "<!-- Generated from {source} by `cargo xtask generate`. -->"
        )];
        if self.lesson.is_notebook() {
            let file = work.rsplit('/').next().unwrap_or(work);
            parts.push(format!("> This page is for reading. To run the cells, open [{file}]({file}) with `cargo run --bin check notebook {}`.", self.lesson.id));
        }
        parts.extend(self.blocks.iter().map(|block| match block {
            Block::Prose(text) => text.trim().to_string(),
            Block::Code(code) => format!("```rust\n{}```", code.starter),
        }));
        parts.join("\n\n") + "\n"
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
                Block::Code(code) => {
                    let code = if edition == Edition::Worked { &code.worked } else { &code.starter };
                    code_cell(&id, as_lines(code))
                }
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

pub fn marked_file(kit: &Kit, path: &str) -> Result<Marked> {
    Marked::parse(&fs::read_to_string(kit.facilitator_file(path)?)?)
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
            blocks.push(Block::Code(Marked::parse(&code.join("\n"))?));
        } else if let Some(name) = directive("exercise") {
            let mut code = marked_file(kit, &lesson.exercise(name)?.solution)?;
            if lesson.is_notebook() {
                // The first cell has imported it.
                for version in [&mut code.worked, &mut code.starter] {
                    *version = version.replacen(PRELUDE, "", 1).trim_start().into();
                }
            }
            blocks.push(Block::Code(code));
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
