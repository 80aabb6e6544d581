//! A learner's work, as the grader takes it.

use super::file::{MAX_FILE_BYTES, decode};
use super::item::{Cell, Item, Kind};
use super::{folder, inactive, notebook, parse, recovery};
use crate::examples::Passage;
use crate::language::Start;
use crate::report::Place;
use crate::text::{one_line, with_slashes, words};
use anyhow::{Context, Result, ensure};
use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::path::Path;

const MAX_CODE_BYTES: usize = 1 << 20;
/// Lines are limited because each item is compiled in a file that is padded down to its own line.
const MAX_LINES: usize = 20_000;

pub struct Submission {
    /// What reports call the file.
    pub name: String,
    /// In the order in which Run All would define them.
    pub items: Vec<Item>,
    /// The whole text, if this is a `.rs` file.
    pub file: Option<Item>,
    /// All of the files, if this is a program.
    pub folder: Option<folder::Folder>,
    /// Why this is neither Rust nor a notebook. Every check then fails with this message.
    pub unreadable: Option<String>,
    /// The text of the learner's own examples.
    pub examples: Vec<Passage>,
    /// The crates that a notebook asks the kernel for.
    pub(crate) crates: HashSet<String>,
    /// Functions in a notebook's prose or comments, each with what to do about it.
    pub(crate) inactive: HashMap<String, String>,
    pub(crate) is_saved_notebook: bool,
}

impl Submission {
    /// Reads a file. This fails only if it cannot be opened: bad contents are reported as a verdict.
    pub fn read(path: &Path, name: &str) -> Result<Submission> {
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
            .with_context(|| format!("cannot read {name}"))?;
        Ok(Submission::from_bytes(name, &bytes))
    }

    /// Reads a program's folder. If it is too large, or has no `main` file, that is the verdict.
    pub fn read_folder(folder: &Path, main: &Path, name: &str) -> Submission {
        match folder::read(folder) {
            Ok(files) => Submission::from_files(name, main, files).kept_in(folder),
            Err(error) => Submission::unreadable(name, format!("{error:#}")),
        }
    }

    /// Records that this program is in `folder` on its author's own machine, and may run there.
    pub fn kept_in(mut self, folder: &Path) -> Submission {
        if let Some(read) = &mut self.folder {
            read.place = Some(std::path::absolute(folder).unwrap_or(folder.into()));
            read.installed_in = read.place.clone();
        }
        self
    }

    /// A program that starts as its `program.toml` says. With no such file it is in Rust, and
    /// starts from `rust_main`.
    pub fn from_files(name: &str, rust_main: &Path, files: folder::Files) -> Submission {
        match Start::among(&files) {
            Ok(start @ Start::Script { .. }) => {
                // The folder may hold other programs too, so a report names the one that counts.
                let name = format!(
                    "{}/{}",
                    name.trim_end_matches(['/', '\\']),
                    with_slashes(start.main(rust_main))
                );
                Submission::from_program(&name, rust_main, start, files)
            }
            Ok(start) => Submission::from_program(name, rust_main, start, files),
            Err(error) => Submission::unreadable(name, format!("{error:#}")),
        }
    }

    /// A program that starts in the given way, whatever its files say.
    pub fn from_program(
        name: &str,
        rust_main: &Path,
        start: Start,
        files: folder::Files,
    ) -> Submission {
        let main = start.main(rust_main).to_path_buf();
        let mut submission = Submission::unreadable(name, Submission::lack_of(&main));
        if start.language().is_none() || files.iter().any(|(path, _)| *path == main) {
            let folder = folder::Folder {
                main,
                start,
                files,
                place: None,
                installed_in: None,
            };
            submission.folder = Some(folder);
            submission.unreadable = None;
        }
        submission
    }

    /// Why a program that lacks its main file is unreadable.
    pub fn lack_of(main: &Path) -> String {
        format!("it has no {}", one_line(&main.to_string_lossy(), 100))
    }

    /// Reads a `.rs` file or a notebook. A notebook is recognised even if it has been renamed.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Submission {
        Submission::parse(name, bytes)
            .unwrap_or_else(|error| Submission::unreadable(name, format!("{error:#}")))
    }

    pub fn unreadable(name: &str, cause: String) -> Submission {
        Submission {
            name: name.into(),
            items: Vec::new(),
            file: None,
            folder: None,
            unreadable: Some(cause),
            examples: Vec::new(),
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
            items: parse::items(&cells, is_notebook)?,
            file: (!is_notebook).then(|| Item::whole(&cells[0])),
            folder: None,
            unreadable: None,
            examples: cells
                .iter()
                .flat_map(|cell| Passage::in_code(&cell.label, &cell.code))
                .collect(),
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
        // A function that is saved in a code cell needs no advice: its cell has just not been run.
        self.inactive
            .retain(|name, _| saved.function(name).is_none());
        let declared_at = |item: &Item| item.place_of_function(item.own_name()).line;
        let saved_items: Vec<_> = saved
            .items
            .iter()
            .map(|saved| (saved, declared_at(saved)))
            .collect();
        for item in &mut self.items {
            let same = saved_items.iter().rfind(|(saved, _)| saved.ran_as(item));
            let before_an_edit = saved_items.iter().rfind(|(saved, _)| saved.key == item.key);
            let name = one_line(item.own_name(), 100);
            (item.label, item.first_line) = match (same, before_an_edit) {
                (Some((saved, line)), _) => {
                    let above = declared_at(item) - item.first_line;
                    (saved.label.clone(), line.saturating_sub(above).max(1))
                }
                // The cell has been edited since it was saved, so the item's line in it is unknown.
                (None, Some((saved, _))) => (
                    format!("{}, counting from the start of `{name}`", saved.label),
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

    /// The line that says `fn name`, or else the first.
    pub fn place_of_function(&self, name: &str) -> Place {
        let declares = |line: &str| {
            line.contains(name)
                && (recovery::declared_name(line) == Some(name)
                    || recovery::function_names(line).any(|own| own == name))
        };
        self.place(self.first_line + self.code.lines().position(declares).unwrap_or(0))
    }
}
