//! Compiles what can be compiled, and works out whose fault each error is.

use super::line_tables::LineTables;
use super::rustc::{self, Complaint, Rustc, Site};
use super::selection::Selection;
use super::{Program, Target, Toolchain, glue, messages, unplaced};
use crate::source::{Item, Kind, Submission};
use crate::text::words;
use anyhow::{Result, bail};
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

/// Each round settles something about a broken item; real notebooks need two or three.
const MAX_ROUNDS: usize = 30;

pub struct Compiler<'a> {
    pub toolchain: &'a Toolchain,
    /// The crates that the code may use, beside `std`.
    pub libraries: &'a [&'a str],
    /// A `.rs` file that a real program includes must compile as it stands.
    pub whole_file: bool,
}

impl Compiler<'_> {
    pub fn build(
        &self,
        folder: TempDir,
        submission: &Submission,
        targets: &[Target],
    ) -> Result<Program> {
        self.build_as("answers", self.begin(folder), submission, targets)
    }

    pub fn begin(&self, folder: TempDir) -> Program {
        Program::new(folder, self.toolchain)
    }

    /// For when there is other work to do before `build_as`. A sandbox would refuse it its input.
    pub fn begin_early(&self, folder: TempDir) -> Result<Program> {
        let mut program = self.begin(folder);
        program.head_start = Rustc::start_early(self.command(&program)?, program.folder())?.into();
        Ok(program)
    }

    /// `module` is the name that the real program has for a whole file.
    pub fn build_as(
        &self,
        module: &str,
        mut program: Program,
        submission: &Submission,
        targets: &[Target],
    ) -> Result<Program> {
        program.items = submission.items.clone();
        let all = targets;
        let targets: Vec<_> = targets.iter().collect();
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
        let copy = messages::copied_type_note(&program.errors, all, &submission.items);
        program.notes.extend(copy);
        let later = LineTables::of(program.folder(), self.toolchain, self.libraries)?;
        program.line_tables = Some(later);
        Ok(program)
    }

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
            let complaints = self.compile(program, &root, &targets)?;
            let own: Vec<&Complaint> = complaints
                .iter()
                .filter(|c| !matches!(c.site, Site::Glue(_)))
                .collect();
            if !own.is_empty() {
                program.fail(&targets, messages::compile_error(&own, &program.items));
                break;
            }
            let place = |target: &Target| file.place_of_function(&target.name);
            if complaints.is_empty() {
                program.functions = targets.iter().map(|t| (t.name.clone(), place(t))).collect();
                break;
            }
            for target in take_misfits(&mut targets, &complaints) {
                let error = match items.iter().any(|item| item.defines(&target.name)) {
                    true => messages::other_signature(target, place(target), items),
                    false => messages::missing(target, submission),
                };
                program.fail(&[target], error);
            }
        }
        Ok(())
    }

    fn build_items(
        &self,
        program: &mut Program,
        submission: &Submission,
        mut targets: Vec<&Target>,
    ) -> Result<()> {
        let items = &submission.items;
        let mut lacking = None;
        let mut selection =
            Selection::new(items, targets.iter().map(|t| t.name.as_str()).collect());
        for round in 1.. {
            let mut places = BTreeMap::new();
            targets.retain(|&target| {
                let name = &target.name;
                if let Some(index) = selection.definition(name).or_else(|| selection.maker(name)) {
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
            let mut complaints = compile(&selection.to_compile(&names), &targets)?;
            if complaints.is_empty() {
                program.functions = places;
                break;
            }
            unplaced::place(&mut complaints, items, &selection, &targets, compile)?;
            lacking = lacking.or_else(|| self.lacking_crate(submission, &complaints));
            selection.agrees_with_kernel = lacking.is_none();
            let mut by_item: BTreeMap<usize, Vec<&Complaint>> = BTreeMap::new();
            for complaint in &complaints {
                if let Site::Item { index, .. } = complaint.site
                    && index < items.len()
                {
                    by_item.entry(index).or_default().push(complaint);
                }
            }
            let misfits = if by_item.is_empty() {
                take_misfits(&mut targets, &complaints)
            } else {
                Vec::new()
            };
            if round == MAX_ROUNDS {
                targets.extend(misfits);
                program.fail(&targets, messages::too_many_errors());
                break;
            }
            if by_item.is_empty() && misfits.is_empty() {
                program.fail(
                    &targets,
                    messages::compile_error(&complaints.iter().collect::<Vec<_>>(), items),
                );
                break;
            }
            for target in misfits {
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
        let lacking = lacking.filter(|_| !program.errors.is_empty());
        program.notes.extend(lacking.map(messages::lacking_crate));
        Ok(())
    }

    /// A crate that the notebook gave its kernel, and that the compiler has just missed.
    fn lacking_crate<'s>(&self, notebook: &'s Submission, errors: &[Complaint]) -> Option<&'s str> {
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
    ) -> Result<Vec<Complaint>> {
        let run = |root: &str, targets: &[&Target]| {
            fs::write(program.folder().join("main.rs"), root)?;
            fs::write(program.folder().join(glue::FILE), glue::module(targets))?;
            let waiting = program.head_start.lock().expect("no panic").take();
            match waiting {
                Some(rustc) => rustc.finish(),
                None => rustc::run(self.command(program)?, program.folder()),
            }
        };
        let complaints = run(root, targets)?;
        // A missing linker or a full disk must never be reported as the learner's mistake.
        if complaints
            .iter()
            .any(|complaint| matches!(complaint.site, Site::Nowhere | Site::GaveUp))
            && let Some(fault) = run(glue::MAIN, &[])?.first()
        {
            bail!(
                "the compiler cannot build even an empty program. Run `check doctor`.\n{}",
                fault.rendered
            );
        }
        Ok(complaints)
    }
}

/// Removes and returns the targets that can't be called as their contracts say.
fn take_misfits<'t>(targets: &mut Vec<&'t Target>, complaints: &[Complaint]) -> Vec<&'t Target> {
    let mut index = 0..;
    let blamed = |_: &mut &Target| {
        let site = index.next().map(Site::Glue);
        complaints
            .iter()
            .any(|complaint| Some(complaint.site) == site)
    };
    targets.extract_if(.., blamed).collect()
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
