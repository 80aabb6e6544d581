//! Lays out a notebook's cells as one `.rs` file, which `grader::editor` reads.

use crate::course::Lesson;
use proc_macro2::{TokenStream, TokenTree};
use std::collections::HashSet;
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{Block, Stmt};

pub struct EditorFile<'a> {
    lesson: &'a Lesson,
    items: Vec<String>,
    main: Vec<String>,
    /// The headings since the last cell of `main`, as comments.
    headings: String,
    /// The numbers of the cells in `main`.
    pub cells: Vec<usize>,
}

impl<'a> EditorFile<'a> {
    pub fn new(lesson: &'a Lesson) -> Self {
        EditorFile {
            lesson,
            items: Vec::new(),
            main: Vec::new(),
            headings: String::new(),
            cells: Vec::new(),
        }
    }

    pub fn add_prose(&mut self, text: &str) {
        let first = text.lines().next().unwrap_or("");
        if let Some(title) = first.strip_prefix("## ") {
            self.headings += &format!("// ---------- {title} ----------\n\n");
        }
    }

    /// A cell of nothing but items goes above `main`, and so do the first cell's imports.
    pub fn add_cell(&mut self, number: usize, code: &str) {
        let is_for_kernel = |line: &&str| line.starts_with(':');
        let code = code
            .trim()
            .lines()
            .skip_while(is_for_kernel)
            .collect::<Vec<_>>()
            .join("\n");
        // If a cell is not valid Rust, the compiler reports it when the page's outputs are made.
        let statements = Block::parse_within.parse_str(&code).unwrap_or_default();
        let is_item = |statement: &&Stmt| matches!(statement, Stmt::Item(_));
        let leading = statements.iter().take_while(is_item);
        if leading.clone().count() == statements.len() {
            self.items.push(code);
            return;
        }
        let imports = leading.last().filter(|_| self.cells.is_empty());
        let start = imports.map_or(0, |last| last.span().byte_range().end);
        if start > 0 {
            self.items.insert(0, code[..start].into());
        }
        let value = statements.last().filter(|last| match last {
            Stmt::Expr(_, semicolon) => semicolon.is_none(),
            Stmt::Macro(call) => call.semi_token.is_none(),
            _ => false,
        });
        let body = match value.map(|value| value.span().byte_range()) {
            Some(at) => {
                let before = &code[start..at.start];
                let after = &code[at.end..];
                format!("{before}show({});{after}", &code[at])
            }
            None => code[start..].into(),
        };
        let mut prompts = self.lesson.prompts();
        let prompt = prompts.find(|prompt| code.contains(&format!(".note({:?}", prompt.name)));
        let question = prompt.map_or(String::new(), |prompt| format!("// {}\n", prompt.asks));
        let headings = std::mem::take(&mut self.headings);
        let cell = format!("{headings}cell({number})?;\n{question}{}", body.trim());
        self.main.push(indented(&cell));
        self.cells.push(number);
    }

    pub fn text(&self) -> String {
        let Lesson {
            id,
            title,
            topic,
            page,
            ..
        } = self.lesson;
        format!(
            "// {title}: {topic}
//
// Read {page} beside this file. Write the functions here, and your notes in `main`.
//
//   cargo run --bin check run {id}        runs the cells in `main`, one at a time
//   cargo run --bin check watch {id}      grades the functions each time you save
//   cargo run --bin check hand-in {id}    packs this file, with the record of its runs

{}

// The cells have the numbers that they have on the page. Change them, and try things of your own.
fn main() -> Result<(), Box<dyn std::error::Error>> {{
    use mcp_lab::notebook::editor::{{cell, show}};

{}

    Ok(())
}}
",
            self.items.join("\n\n"),
            self.main.join("\n\n")
        )
    }
}

/// Indents each line, except those inside a string literal, whose value would change.
fn indented(code: &str) -> String {
    let mut quoted = HashSet::new();
    let mut waiting: Vec<_> = code
        .parse::<TokenStream>()
        .unwrap_or_default()
        .into_iter()
        .collect();
    while let Some(token) = waiting.pop() {
        match token {
            TokenTree::Group(group) => waiting.extend(group.stream()),
            other => quoted.extend(other.span().start().line + 1..=other.span().end().line),
        }
    }
    let lines = code.lines().zip(1..).map(|(line, number)| {
        let is_left = line.is_empty() || quoted.contains(&number);
        format!("{}{line}", if is_left { "" } else { "    " })
    });
    lines.into_iter().collect::<Vec<_>>().join("\n")
}
