//! Finds the notebook that a kernel is running, and makes a substitute for one that cannot be read.

use super::Companion;
use crate::jupyter::{code_cell, notebook_of};
use crate::records::notes;
use crate::source::{MAX_FILE_BYTES, notebook};
use crate::{Submission, text::one_line};
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// The notebook that goes in a ZIP.
pub struct Packed {
    pub name: String,
    pub bytes: Vec<u8>,
    pub submission: Submission,
    /// If these bytes are a substitute for the saved file, a warning that says why.
    pub substitution_warning: Option<String>,
    /// The saved file, if it is there and can't be read.
    pub damaged: Option<Vec<u8>>,
}

pub fn modified(file: &Path) -> Option<SystemTime> {
    file.metadata().and_then(|about| about.modified()).ok()
}

impl Companion<'_> {
    /// Finds the notebook again after Rename or Save As, of which Jupyter tells a kernel nothing.
    /// The first cell's output names the attempt, so the right file is the last saved one that
    /// shows that name.
    pub(super) fn find_renamed_notebook(&mut self) {
        let known = &self.functions.notebook;
        let usual = self.kit.work_folder.join(&self.lesson.work);
        let folders = [known.parent(), usual.parent(), Some(&self.kit.work_folder)];
        let listings = folders.into_iter().flatten().flat_map(fs::read_dir);
        let attempt = format!("`{}`", self.relative(&self.attempt.folder));
        let shows_attempt = |file: &PathBuf| {
            let saved = fs::read(file).ok().and_then(|b| notebook::parse(&b).ok());
            let cells = saved.into_iter().flat_map(|saved| saved.cells);
            cells
                .flat_map(|cell| cell.outputs)
                .any(|shown| shown.contains(&attempt))
        };
        let newest = listings
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .filter(|file| file.extension().is_some_and(|end| end == "ipynb") && file.is_file())
            .filter(|file| modified(file) > modified(known))
            .filter(shows_attempt)
            .max_by_key(|file| modified(file));
        if let Some(file) = newest {
            self.functions.notebook = file;
        }
    }

    /// The notes that were saved after they last ran, and so are the newer.
    pub(super) fn notes_saved_since_run(&self) -> BTreeMap<String, String> {
        let file = &self.functions.notebook;
        let bytes = fs::read(file).unwrap_or_default();
        let mut notes = notes::written_in(&bytes).unwrap_or_default();
        notes.retain(|name, _| self.notes_ran.get(name).copied() < modified(file));
        notes
    }

    /// Reads the saved file, once. If it cannot be graded, this makes a notebook of whatever code
    /// is left.
    pub(super) fn notebook_to_pack(&mut self) -> Packed {
        let file = self.functions.notebook.clone();
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let packed = |bytes: Vec<u8>| Packed {
            name: name.to_string(),
            submission: Submission::from_bytes(&name, &bytes),
            bytes,
            substitution_warning: None,
            damaged: None,
        };
        let (cause, damaged) = match fs::read(&file).map(packed) {
            Ok(saved) => match saved.submission.unreadable.clone() {
                None => return saved,
                Some(cause) => (cause, Some(saved.bytes)),
            },
            Err(error) => (one_line(&error.to_string(), 100), None),
        };
        let without_outputs = damaged.as_deref().and_then(saved_cells).map(as_notebook);
        let (source, rescued) = match without_outputs.map(packed) {
            Some(rescued) if rescued.submission.unreadable.is_none() => ("its code cells", rescued),
            _ => (
                "the code and notes that have run since the lab was opened",
                packed(as_notebook(self.cells_that_ran())),
            ),
        };
        Packed {
            substitution_warning: Some(format!(
                "`{}` can't be read ({cause}). In its place the ZIP has {source}.",
                self.relative(&file)
            )),
            damaged: damaged.filter(|bytes| bytes.len() as u64 <= MAX_FILE_BYTES / 2),
            ..rescued
        }
    }

    fn cells_that_ran(&mut self) -> Vec<String> {
        let ran = self.functions.kernel_items().map(|ran| ran.items);
        let code = ran.into_iter().flatten().map(|item| item.code + "\n");
        let notes = self.notes_as_run().into_iter();
        let notes = notes.map(|(name, text)| format!("lab.note({name:?}, {text:?})"));
        let texts: BTreeSet<&String> = self
            .examples_ran
            .values()
            .flat_map(|ran| &ran.text)
            .collect();
        let examples = texts
            .iter()
            .map(|text| format!("lab.examples(r###\"{text}\"###)"));
        [code.collect()]
            .into_iter()
            .chain(notes)
            .chain(examples)
            .collect()
    }
}

/// The code cells of a notebook that is valid, but too large to be graded. A loop that printed can
/// make it so.
fn saved_cells(bytes: &[u8]) -> Option<Vec<String>> {
    let mut saved: serde_json::Value = serde_json::from_slice(bytes).ok()?;
    for cell in saved.get_mut("cells")?.as_array_mut()? {
        cell.as_object_mut()?.remove("outputs");
    }
    let cells = notebook::parse(saved.to_string().as_bytes()).ok()?.cells;
    let code = cells.into_iter().filter(|cell| cell.cell_type == "code");
    Some(code.map(|cell| cell.source).collect())
}

fn as_notebook(cells: Vec<String>) -> Vec<u8> {
    let cells = cells.into_iter().zip(1..);
    let cells = cells.map(|(code, number)| code_cell(&format!("cell-{number}"), json!(code)));
    format!("{:#}\n", notebook_of(cells.collect())).into_bytes()
}
