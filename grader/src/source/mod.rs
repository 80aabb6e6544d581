//! A learner's file, read into the items that its functions are compiled from.

mod describe;
mod imports;
mod inactive;
mod items;
pub mod notebook;
mod recovery;
mod syntax;

pub use items::{Item, Kind};

use crate::report::Place;
use crate::text::{one_line, words};
use anyhow::{Context, Result, ensure};
use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::path::Path;

/// Saved outputs make notebooks large; a real one is well under 1 MB.
pub const MAX_FILE_BYTES: u64 = 32 << 20;
const MAX_CODE_BYTES: usize = 1 << 20;
/// Each item is compiled at its own line, below as many empty ones.
const MAX_LINES: usize = 20_000;

/// A run of code that is accepted or refused as one: a notebook's cell, or a `.rs` file.
pub struct Cell {
    pub label: String,
    pub code: String,
    /// The crates that it asks the kernel for.
    pub(crate) crates: Vec<String>,
}

pub struct Submission {
    /// What reports call the file.
    pub name: String,
    /// In the order in which Run All would define them.
    pub items: Vec<Item>,
    /// The whole text, if this is a `.rs` file.
    pub file: Option<Item>,
    /// Why this is neither Rust nor a notebook. Every check then fails with this message.
    pub unreadable: Option<String>,
    /// The crates that a notebook asks the kernel for.
    pub(crate) crates: HashSet<String>,
    /// Functions in a notebook's prose or comments, each with what to do about it.
    pub(crate) inactive: HashMap<String, String>,
    pub(crate) is_saved_notebook: bool,
}

impl Submission {
    /// Fails only if the file can't be opened. What is wrong inside it is a verdict.
    pub fn read(path: &Path, name: &str) -> Result<Submission> {
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
            .with_context(|| format!("cannot read {name}"))?;
        Ok(Submission::from_bytes(name, &bytes))
    }

    /// Goes by the contents, since files get renamed.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Submission {
        Submission::parse(name, bytes)
            .unwrap_or_else(|error| Submission::unreadable(name, format!("{error:#}")))
    }

    pub fn unreadable(name: &str, cause: String) -> Submission {
        Submission {
            name: name.into(),
            items: Vec::new(),
            file: None,
            unreadable: Some(cause),
            crates: HashSet::new(),
            inactive: HashMap::new(),
            is_saved_notebook: false,
        }
    }

    fn parse(name: &str, bytes: &[u8]) -> Result<Submission> {
        let text = decode(bytes)?;
        let is_notebook = text.trim_start().starts_with('{') || name.ends_with(".ipynb");
        let mut inactive = HashMap::new();
        let cells = if is_notebook {
            let notebook = notebook::parse(bytes)?;
            inactive = inactive::in_cells(&notebook.cells);
            notebook.code_cells()
        } else {
            let label = name.rsplit('/').next().unwrap_or(name);
            vec![Cell {
                label: one_line(label, 100),
                code: without_shebang(&text).replace("\r\n", "\n"),
                crates: Vec::new(),
            }]
        };
        ensure!(
            cells.iter().map(|cell| cell.code.len()).sum::<usize>() <= MAX_CODE_BYTES,
            "it holds over 1 MB of code. Remove what the lesson doesn't need"
        );
        ensure!(
            cells
                .iter()
                .all(|cell| cell.code.lines().count() <= MAX_LINES),
            "it has over {MAX_LINES} lines in one cell or file. Remove what the lesson doesn't need"
        );
        Ok(Submission {
            name: name.into(),
            items: items::read(&cells, is_notebook)?,
            file: (!is_notebook).then(|| Item::whole(&cells[0])),
            unreadable: None,
            crates: cells.into_iter().flat_map(|cell| cell.crates).collect(),
            inactive,
            is_saved_notebook: is_notebook,
        })
    }

    /// Gives the items of a running kernel their cells and lines in the saved notebook.
    pub fn locate_in(&mut self, saved: &Submission) {
        self.name = saved.name.clone();
        self.file = None;
        self.inactive = saved.inactive.clone();
        // A function that is saved as code has only not been run yet.
        self.inactive
            .retain(|name, _| saved.function(name).is_none());
        let declared_at = |item: &Item| item.place_of_function(item.own_name()).line;
        let twins: Vec<_> = saved
            .items
            .iter()
            .map(|twin| (twin, declared_at(twin)))
            .collect();
        for item in &mut self.items {
            let same = twins.iter().rfind(|(twin, _)| twin.ran_as(item));
            let before_an_edit = twins.iter().rfind(|(twin, _)| twin.key == item.key);
            let name = one_line(item.own_name(), 100);
            (item.label, item.first_line) = match (same, before_an_edit) {
                (Some((twin, line)), _) => {
                    let above = declared_at(item) - item.first_line;
                    (twin.label.clone(), line.saturating_sub(above).max(1))
                }
                // What stands above it in the edited cell is unknown.
                (None, Some((twin, _))) => (
                    format!("{}, counting from the start of `{name}`", twin.label),
                    1,
                ),
                (None, None) => (
                    format!("an unsaved cell, counting from the start of `{name}`"),
                    1,
                ),
            };
        }
    }

    /// The last definition of the function `name`.
    pub fn function(&self, name: &str) -> Option<&Item> {
        self.items.iter().rfind(|item| item.defines(name))
    }
}

/// A script's `#!` line is not Rust. Its line ending stays, and so do the line numbers.
fn without_shebang(text: &str) -> &str {
    match text.strip_prefix("#!") {
        Some(rest) if !rest.trim_start().starts_with('[') => {
            &rest[rest.find('\n').unwrap_or(rest.len())..]
        }
        _ => text,
    }
}

/// Text from UTF-8 with or without a byte-order mark, or from the UTF-16 that Windows tools save.
pub fn decode(bytes: &[u8]) -> Result<String> {
    ensure!(
        bytes.len() as u64 <= MAX_FILE_BYTES,
        "it is over 32 MB. Clear the notebook's outputs and save it again"
    );
    ensure!(
        !bytes.starts_with(b"PK\x03\x04"),
        "it is a ZIP archive. Unpack it first"
    );
    let text = learner_file::decode(bytes)
        // UTF-16 with no byte-order mark.
        .filter(|text| !text.chars().take(2).any(|letter| letter == '\0'))
        .context("it is not UTF-8 text. Save the notebook or .rs file as UTF-8")?;
    ensure!(
        !text.trim().is_empty(),
        "it is empty. Save your work and try again"
    );
    Ok(text)
}

impl Item {
    fn own_name(&self) -> &str {
        self.names.first().map_or("", String::as_str)
    }

    /// Whether this is a macro call that mentions `name`, or a module with such a function.
    pub(crate) fn might_make(&self, name: &str) -> bool {
        match self.kind {
            Kind::Attachment => self.names.is_empty() && words(&self.code).any(|word| word == name),
            _ => {
                self.code.contains(&format!("mod {}", self.own_name()))
                    && recovery::function_names(&self.code).any(|own| own == name)
            }
        }
    }

    /// Whether the kernel's `live` came from this item. It drops the comments that open a cell.
    pub fn ran_as(&self, live: &Item) -> bool {
        self.key == live.key && self.code.ends_with(&live.code)
    }

    /// The place of a line, counted in the item's cell or file.
    pub fn place(&self, line: usize) -> Place {
        let last = self.first_line + self.code.lines().count().saturating_sub(1);
        let line = line.clamp(self.first_line, last);
        let code = self.code.lines().nth(line - self.first_line).unwrap_or("");
        Place {
            source: self.label.clone(),
            line,
            code: one_line(code.trim(), 120),
        }
    }

    /// The line that says `fn name`, or else the first.
    pub fn place_of_function(&self, name: &str) -> Place {
        let declares = |line: &str| {
            recovery::declared_name(line) == Some(name)
                || recovery::function_names(line).any(|own| own == name)
        };
        self.place(self.first_line + self.code.lines().position(declares).unwrap_or(0))
    }
}
