//! Compiles as much of a submission as it can, and works out which exercise each error belongs to.

use super::line_tables::LineTables;
use super::rustc::{self, Diagnostic, Rustc, Site};
use super::selection::Selection;
use super::{Program, Target, Toolchain, glue, locate, messages};
use crate::source::{Item, Kind, Submission};
use crate::text::words;
use anyhow::{Result, bail};
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

/// The most times that one submission is compiled. A real notebook with errors needs two or three.
const MAX_ROUNDS: usize = 30;

pub struct Compiler<'a> {
    pub toolchain: &'a Toolchain,
    /// The crates that the code may use, beside `std`.
    pub libraries: &'a [&'a str],
    /// Whether a `.rs` file must compile as a whole, as it must when a real program includes it.
    /// Otherwise only the items that the exercises need are compiled.
    pub whole_file: bool,
}

impl Compiler<'_> {
    /// Builds a program in `folder` that can call each of the `targets`.
    pub fn build(
        &self,
        folder: TempDir,
        submission: &Submission,
        targets: &[Target],
    ) -> Result<Program> {
        self.build_as("answers", self.begin(folder), submission, targets)
    }

    /// Makes an empty program, for [`Compiler::build_as`] to fill.
    pub fn begin(&self, folder: TempDir) -> Program {
        Program::new(folder, self.toolchain)
    }

    /// Like [`Compiler::begin`], but it also starts `rustc`, which loads while the caller does other
    /// work. That compiler waits by reading `/dev/stdin`, which a sandbox does not allow.
    pub fn begin_early(&self, folder: TempDir) -> Result<Program> {
        let mut program = self.begin(folder);
        program.waiting_compiler =
            Rustc::start_early(self.command(&program)?, program.folder())?.into();
        Ok(program)
    }

    /// Compiles the submission into `program`. A whole file becomes a module called `module`.
    pub fn build_as(
        &self,
        module: &str,
        mut program: Program,
        submission: &Submission,
        all_targets: &[Target],
    ) -> Result<Program> {
        program.items = submission.items.clone();
        let targets: Vec<&Target> = all_targets.iter().collect();
        match (&submission.unreadable, &submission.file) {
            (Some(cause), _) => program.fail(&targets, messages::plain(cause.clone())),
            (None, Some(file)) if self.whole_file => {
                self.build_file(&mut program, module, submission, file, targets)?
            }
            (None, None) if self.whole_file && submission.name.ends_with(".rs") => {
                program.fail(&targets, messages::notebook_in_rust_file())
            }
            _ => self.build_items(&mut program, submission, targets)?,
        }
        let note = messages::copied_type_note(&program.errors, all_targets, &submission.items);
        program.notes.extend(note);
        let line_tables = LineTables::of(program.folder(), self.toolchain, self.libraries)?;
        program.line_tables = Some(line_tables);
        Ok(program)
    }

    /// Compiles the whole file. An error in it fails every target.
    fn build_file(
        &self,
        program: &mut Program,
        module: &str,
        submission: &Submission,
        file: &Item,
        mut targets: Vec<&Target>,
    ) -> Result<()> {
        let items = &submission.items;
        program.items = vec![file.clone()];
        let names: Vec<_> = targets.iter().map(|target| target.name.as_str()).collect();
        let copy = rustc::file_name(0);
        let code = learner_file::with_public(&file.code, &names);
        fs::write(program.folder().join(&copy), code)?;
        let root = glue::root_for(module, &copy);
        while !targets.is_empty() {
            let diagnostics = self.compile(program, &root, &targets)?;
            let in_file: Vec<&Diagnostic> = diagnostics
                .iter()
                .filter(|c| !matches!(c.site, Site::Glue(_)))
                .collect();
            if !in_file.is_empty() {
                program.fail(&targets, messages::compile_error(&in_file, &program.items));
                break;
            }
            let place = |target: &Target| file.place_of_function(&target.name);
            if diagnostics.is_empty() {
                program.functions = targets.iter().map(|t| (t.name.clone(), place(t))).collect();
                break;
            }
            for target in take_uncallable(&mut targets, &diagnostics) {
                let error = match items.iter().any(|item| item.defines(&target.name)) {
                    true => messages::other_signature(target, place(target), items),
                    false => messages::missing(target, submission),
                };
                program.fail(&[target], error);
            }
        }
        Ok(())
    }

    /// Compiles only the items that the targets need, and leaves out more after each failure.
    fn build_items(
        &self,
        program: &mut Program,
        submission: &Submission,
        mut targets: Vec<&Target>,
    ) -> Result<()> {
        let items = &submission.items;
        let mut missing_crate = None;
        let mut selection =
            Selection::new(items, targets.iter().map(|t| t.name.as_str()).collect());
        for round in 1.. {
            let mut places = BTreeMap::new();
            targets.retain(|&target| {
                let name = &target.name;
                if let Some(index) = selection
                    .definition(name)
                    .or_else(|| selection.possible_source(name))
                {
                    places.insert(name.clone(), items[index].place_of_function(name));
                } else {
                    let error = selection.refusal_of(name).cloned();
                    program.fail(
                        &[target],
                        error.unwrap_or_else(|| messages::missing(target, submission)),
                    );
                }
                places.contains_key(name)
            });
            if targets.is_empty() {
                break;
            }
            let names: Vec<&str> = places.keys().map(String::as_str).collect();
            let compile = |chosen: &[usize], targets: &[&Target]| {
                let root = write_items(program.folder(), items, chosen)?;
                self.compile(program, &root, targets)
            };
            let chosen = selection.to_compile(&names);
            let mut diagnostics = compile(&chosen, &targets)?;
            if diagnostics.is_empty() {
                program.compiled_items = Some(chosen);
                program.functions = places;
                break;
            }
            locate::find_items(&mut diagnostics, items, &selection, &targets, compile)?;
            missing_crate = missing_crate.or_else(|| self.missing_crate(submission, &diagnostics));
            selection.agrees_with_kernel = missing_crate.is_none();
            let mut by_item: BTreeMap<usize, Vec<&Diagnostic>> = BTreeMap::new();
            for diagnostic in &diagnostics {
                if let Site::Item { index, .. } = diagnostic.site
                    && index < items.len()
                {
                    by_item.entry(index).or_default().push(diagnostic);
                }
            }
            let uncallable = if by_item.is_empty() {
                take_uncallable(&mut targets, &diagnostics)
            } else {
                Vec::new()
            };
            if round == MAX_ROUNDS {
                targets.extend(uncallable);
                program.fail(&targets, messages::too_many_errors());
                break;
            }
            if by_item.is_empty() && uncallable.is_empty() {
                program.fail(
                    &targets,
                    messages::compile_error(&diagnostics.iter().collect::<Vec<_>>(), items),
                );
                break;
            }
            for target in uncallable {
                let error = match selection.definition(&target.name) {
                    Some(_) => {
                        messages::other_signature(target, places[&target.name].clone(), items)
                    }
                    None => messages::missing(target, submission),
                };
                program.fail(&[target], error);
            }
            let errors = by_item
                .into_iter()
                .map(|(index, own)| (index, messages::compile_error(&own, items)));
            selection.blame(errors.collect());
        }
        let built: Vec<&str> = program.functions.keys().map(String::as_str).collect();
        program.notes.extend(selection.notes(&built));
        let missing_crate = missing_crate.filter(|_| !program.errors.is_empty());
        program
            .notes
            .extend(missing_crate.map(messages::missing_crate));
        Ok(())
    }

    /// Finds a crate that the notebook added to its kernel with `:dep`, and that the errors name.
    fn missing_crate<'s>(
        &self,
        notebook: &'s Submission,
        errors: &[Diagnostic],
    ) -> Option<&'s str> {
        let unresolved = errors
            .iter()
            .filter(|error| error.rendered.contains("crate"));
        let quoted = unresolved.flat_map(|error| error.message.split('`').skip(1).step_by(2));
        let roots = quoted.filter_map(|path| words(path).next());
        let mut foreign = roots.filter(|name| !self.libraries.contains(name));
        foreign
            .find_map(|name| notebook.crates.get(name))
            .map(String::as_str)
    }

    fn command(&self, program: &Program) -> Result<Command> {
        let mut command = self.toolchain.command(self.libraries, program.folder())?;
        command.arg("main.rs");
        Ok(command)
    }

    fn compile(
        &self,
        program: &Program,
        root: &str,
        targets: &[&Target],
    ) -> Result<Vec<Diagnostic>> {
        let flags = flags_for(&program.items);
        let run = |root: &str, targets: &[&Target]| {
            fs::write(program.folder().join("main.rs"), root)?;
            fs::write(program.folder().join(glue::FILE), glue::module(targets))?;
            let waiting = program.waiting_compiler.lock().expect("no panic").take();
            if let Some(rustc) = waiting {
                return rustc.finish_with(flags);
            }
            let mut command = self.command(program)?;
            command.args(flags);
            rustc::run(command, program.folder())
        };
        let diagnostics = run(root, targets)?;
        // A missing linker or a full disk must never be reported as the learner's mistake.
        if diagnostics
            .iter()
            .any(|diagnostic| matches!(diagnostic.site, Site::Nowhere | Site::GaveUp))
            && let Some(fault) = run(glue::MAIN, &[])?.first()
        {
            bail!(
                "the compiler cannot build even an empty program. Run `check doctor`.\n{}",
                fault.rendered
            );
        }
        Ok(diagnostics)
    }
}

/// Debug assertions are a tenth of the compiler's work, and only `debug_assert!` and `unsafe` code
/// can set one off. So they are left out of code that has neither. Overflow is always checked.
fn flags_for(items: &[Item]) -> &'static [&'static str] {
    let needs_them = |item: &Item| {
        words(&item.code).any(|word| word == "unsafe" || word.starts_with("debug_assert"))
    };
    if items.iter().any(needs_them) {
        &[]
    } else {
        &["-Cdebug-assertions=off", "-Coverflow-checks=on"]
    }
}

/// Removes and returns the targets that can't be called as their contracts say.
fn take_uncallable<'t>(
    targets: &mut Vec<&'t Target>,
    diagnostics: &[Diagnostic],
) -> Vec<&'t Target> {
    let mut uncallable = Vec::new();
    for (index, target) in std::mem::take(targets).into_iter().enumerate() {
        if diagnostics
            .iter()
            .any(|error| error.site == Site::Glue(index))
        {
            uncallable.push(target);
        } else {
            targets.push(target);
        }
    }
    uncallable
}

/// Saves each item at its own line in a file of its own, and returns a root that includes them.
fn write_items(folder: &Path, items: &[Item], chosen: &[usize]) -> Result<String> {
    let mut root = String::from("use ::mcp_lab::prelude::*;\n");
    for &index in chosen {
        let item = &items[index];
        let file = rustc::file_name(index);
        let above = "\n".repeat(item.first_line - 1);
        let code = match item.kind {
            Kind::BrokenStatement => format!("{above}fn _cell{index}() {{ {}\n}}", item.code),
            _ => above + &item.code,
        };
        fs::write(folder.join(&file), code)?;
        root += &format!("::std::include!(\"{file}\");\n");
    }
    Ok(root + glue::MAIN)
}
