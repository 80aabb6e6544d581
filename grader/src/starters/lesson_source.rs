//! A lesson's one source, and the notebooks and the editor file that are made from it.
//!
//! The source is Markdown. A fence that opens with `rust cell` is a code cell, a line
//! `<!-- exercise: NAME -->` is that exercise's function, and `<!-- hints: NAME -->` is its hints.

use super::editor_file::EditorFile;
use crate::course::{Lesson, ReadFile};
use crate::jupyter::{code_cell, notebook_of};
use crate::solution::SolutionSource;
use crate::text::decode;
use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

const WORKED_BANNER: &str = "> **Worked example.** The answers and notes are filled in. The notes are synthetic: no learner wrote them.\n\n";
const PRELUDE: &str = "use mcp_lab::prelude::*;\n";

/// One cell of the notebook.
pub enum Block {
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
    /// What a learner starts from.
    Student,
    /// The student's cells, with the answers to the exercises.
    Solved,
    /// The answers to the exercises, and a model note for each prompt.
    Worked,
}

pub struct LessonSource<'a> {
    pub lesson: &'a Lesson,
    pub blocks: Vec<Block>,
}

impl<'a> LessonSource<'a> {
    pub fn read(read: ReadFile, lesson: &'a Lesson) -> Result<Self> {
        let text = source_text(read, &lesson.source)?;
        let blocks =
            blocks(read, lesson, &text).with_context(|| format!("in {}", lesson.source))?;
        Ok(LessonSource { lesson, blocks })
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
                    let has_banner = edition == Edition::Worked && number == 1;
                    let banner = if has_banner { WORKED_BANNER } else { "" };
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

/// The text of a notebook's file, with its keys in the order that Jupyter saves them in.
pub fn as_saved(mut notebook: Value) -> String {
    notebook.sort_all_objects();
    format!("{notebook:#}\n")
}

fn source_text(read: ReadFile, path: &str) -> Result<String> {
    let bytes = read(path).with_context(|| {
        format!("this needs {path}, which is missing. A facilitator's copy of the kit has it")
    })?;
    decode(&bytes).with_context(|| format!("cannot read {path}"))
}

pub fn solution_file(read: ReadFile, path: &str) -> Result<SolutionSource> {
    let comment = if path.ends_with(".py") { "#" } else { "//" };
    let split = SolutionSource::parse_with(&source_text(read, path)?, comment);
    split.with_context(|| format!("in {path}"))
}

/// The hints of an exercise, each folded so that the reader chooses when to see it.
fn folded_hints(lesson: &Lesson, name: &str) -> Result<String> {
    let stretch = lesson.stretch.as_deref();
    let exercise = match stretch.and_then(|task| task.exercise(name).ok()) {
        Some(exercise) => exercise,
        None => lesson.exercise(name)?,
    };
    let mut text = String::new();
    for (hint, level) in exercise.hints.iter().zip(1..) {
        text += &format!("<details><summary>Hint {level}</summary>\n\n{hint}\n\n</details>\n\n");
    }
    Ok(text)
}

fn blocks(read: ReadFile, lesson: &Lesson, text: &str) -> Result<Vec<Block>> {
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
            let mut code = solution_file(read, &lesson.exercise(name)?.solution)?;
            if lesson.is_notebook() {
                // In a notebook, the first cell has already imported the prelude.
                for version in [&mut code.worked, &mut code.starter] {
                    *version = version.replacen(PRELUDE, "", 1).trim_start().into();
                }
            }
            blocks.push(Block::Exercise(code));
        } else if let Some(name) = directive("hints") {
            blocks.push(Block::Prose(folded_hints(lesson, name)?));
        } else {
            let is_directive = !in_fence
                && line.starts_with("<!-- ")
                && line.contains(": ")
                && line.split(' ').count() == 4;
            ensure!(
                !is_directive,
                "`{line}` is not a directive that the kit knows. Write `exercise:` or `hints:`"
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
