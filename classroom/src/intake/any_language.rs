//! Picks the program that counts, for a lesson that may be answered in any language.
//!
//! The candidates are the Rust program, each program that a `program.toml` names, and each other
//! script that nothing imports. If two different programs are left and nothing says which counts,
//! a person is asked.

use super::bundle::{Bundle, File};
use super::choice::{Choice, NothingToGrade, describe, list_briefly};
use super::declared::{self, Declaration};
use super::names::{
    folder_prefix, inside, is_named_for, is_never_main, plain_name, supplied_modules, words_of,
};
use super::other_files::{is_starter, ungraded_files};
use super::program::{age_of, choose_rust, is_in_kit_folder, latest};
use crate::age::{self, Age};
use crate::evidence::HandIn;
use crate::script::Imports;
use crate::status::GradeStatus;
use grader::course::{Lesson, file_name};
use grader::language::{Language, PROGRAM_FILE, Start};
use grader::source::folder::Files;
use grader::text::{decode, one_line};
use grader::{Kit, Submission};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// A real program has a few. The imports of each are followed, so their number needs a limit.
const MAX_LOOSE_SCRIPTS: usize = 100;

struct Candidate<'a> {
    /// The main file, or else the `program.toml` of a program that cannot be started.
    file: &'a File,
    /// The start of the path of each of its files.
    folder: &'a str,
    start: Result<Start, String>,
    /// Whether a `program.toml` or the file's own name says that this is the lesson's program.
    is_named: bool,
}

pub fn choose_program<'a>(
    bundle: &'a Bundle,
    kit: &Kit,
    lesson: &'a Lesson,
) -> Result<Choice<'a>, NothingToGrade> {
    if !lesson.has_manifest() {
        return choose_rust(bundle, kit, lesson, |_| true);
    }
    let declarations = declared::find(bundle, |file| !is_in_kit_folder(file));
    let others: Vec<&Declaration> = declarations
        .iter()
        .filter(|declaration| declaration.start != Ok(Start::Rust))
        .collect();
    let may_be_rust = |file: &File| !others.iter().any(|other| other.contains(file));
    let rust = choose_rust(bundle, kit, lesson, may_be_rust);

    let mut candidates: Vec<Candidate> = others.iter().map(|one| declared(one, bundle)).collect();
    candidates.retain(|candidate| other_lesson(candidate.file, bundle, kit, lesson).is_none());
    let mut loose = loose_scripts(bundle, &declarations, kit)?;
    let elsewhere = loose.iter().find_map(|file| by_name(file, kit, lesson));
    loose.retain(|file| {
        by_name(file, kit, lesson)
            .or(other_lesson(file, bundle, kit, lesson))
            .is_none()
    });
    // A student may send a hand-in, and its main file once more beside it.
    loose.retain(|file| {
        !candidates
            .iter()
            .any(|other| other.file.bytes == file.bytes)
    });
    candidates.extend(entry_points(&loose, lesson));
    candidates.extend(rust.iter().map(|choice| Candidate {
        file: choice.file,
        folder: folder_prefix(&choice.file.path),
        start: Ok(Start::Rust),
        is_named: true,
    }));

    let is_edited = |one: &Candidate| !is_starter(one.file, kit, lesson);
    let has_edit = candidates.iter().any(is_edited);
    candidates.retain(|candidate| is_edited(candidate) || !has_edit);
    if candidates.iter().any(|candidate| candidate.is_named) {
        candidates.retain(|candidate| candidate.is_named);
    }
    let ages: Vec<Age> = candidates.iter().map(|one| one.age(bundle)).collect();
    let Some(index) = age::latest(&ages) else {
        return rust.map_err(|nothing| match elsewhere {
            Some(other) if nothing.0 == GradeStatus::NoWork => {
                let reason = format!("this is {}, not {}", other.title, lesson.title);
                (GradeStatus::WrongLesson, reason)
            }
            _ => nothing,
        });
    };
    let chosen = candidates.remove(index);
    let mut choice = match chosen.start {
        Ok(Start::Rust) => rust?,
        _ => chosen.choice(&candidates, !has_edit, bundle, kit, lesson),
    };
    if has_edit && candidates.iter().any(|other| other.kind() != chosen.kind()) {
        let all = [&chosen].into_iter().chain(&candidates);
        let names: Vec<String> = all.map(|one| describe(one.file)).collect();
        choice.question = Some(format!(
            "it has several programs, and nothing says which counts: {}. Put that one in a folder \
             by itself, and grade it with --even-if-older",
            list_briefly(&names)
        ));
    } else if has_edit {
        let differing = candidates
            .iter()
            .filter(|other| other.file.bytes != chosen.file.bytes);
        choice
            .passed_over
            .extend(differing.map(|other| describe(other.file)));
    }
    Ok(choice)
}

/// The program that a `program.toml` names. An LMS may have renamed its main file.
fn declared<'a>(declaration: &Declaration<'a>, bundle: &'a Bundle) -> Candidate<'a> {
    let mut candidate = Candidate {
        file: declaration.file,
        folder: declaration.folder,
        start: declaration.start.clone(),
        is_named: true,
    };
    let Ok(Start::Script { main, .. }) = &declaration.start else {
        return candidate;
    };
    let main = main.to_string_lossy();
    let files = files_of(declaration.folder, bundle);
    let is_copy = |path: &str| plain_name(path).eq_ignore_ascii_case(&plain_name(&main));
    let copies = files.iter().filter(|(path, _)| is_copy(path));
    let copies: Vec<&File> = copies.map(|(_, file)| *file).collect();
    match files
        .get(&*main)
        .or(latest(&copies).map(|index| &copies[index]))
    {
        Some(file) => candidate.file = file,
        None => {
            let main = one_line(&main, 100);
            candidate.start = Err(format!("its {PROGRAM_FILE} names {main}, which it lacks"));
        }
    }
    candidate
}

/// The student's Python, TypeScript and JavaScript files that no `program.toml` speaks for.
fn loose_scripts<'a>(
    bundle: &'a Bundle,
    declarations: &[Declaration],
    kit: &Kit,
) -> Result<Vec<&'a File>, NothingToGrade> {
    let is_kits_own = |path: &str| {
        path.contains('/') && !path.starts_with("practical-work/") && kit.root.join(path).is_file()
    };
    let is_loose = |file: &&File| {
        file.runtime().is_some()
            && !file.bytes.is_empty()
            && !declarations.iter().any(|one| one.contains(file))
            && !is_in_kit_folder(file)
            && !is_hidden(&file.path)
            && !file.path_endings().any(is_kits_own)
    };
    let scripts: Vec<&File> = bundle.files.iter().filter(is_loose).collect();
    if scripts.len() > MAX_LOOSE_SCRIPTS {
        let reason = format!("it has over {MAX_LOOSE_SCRIPTS} scripts, and no {PROGRAM_FILE}");
        return Err((GradeStatus::Refused, reason));
    }
    Ok(scripts)
}

/// The scripts that a program could start from.
fn entry_points<'a>(scripts: &[&'a File], lesson: &Lesson) -> Vec<Candidate<'a>> {
    let by_path = scripts
        .iter()
        .map(|file| (file.path.as_str(), &file.bytes[..]));
    let by_path: BTreeMap<&str, &[u8]> = by_path.collect();
    let is_compiled_copy = |file: &File| {
        let is_source = |other: &&File| other.language() == Some(Language::TypeScript);
        let mut sources = scripts.iter().copied().filter(is_source);
        file.language() == Some(Language::JavaScript)
            && sources.any(|source| words_of(&source.path) == words_of(&file.path))
    };
    let mut found: Vec<(Candidate, BTreeSet<&str>)> = Vec::new();
    for &file in scripts {
        let Some(language) = file.language() else {
            continue;
        };
        let own_name = plain_name(file_name(&file.path));
        let is_supplied = supplied_modules(lesson).any(|name| *name == own_name);
        if is_never_main(&file.path) || is_compiled_copy(file) || is_supplied {
            continue;
        }
        let own = folder_prefix(&file.path);
        // A package's `package.json` and data are above its `src`.
        let above = own
            .strip_suffix("src/")
            .filter(|above| *above == folder_prefix(above));
        let folder = above.unwrap_or(own);
        let main = plain_name(&file.path[folder.len()..]).into();
        let is_usual = |word: &String| word == "main" || word == "index";
        let candidate = Candidate {
            file,
            folder,
            start: Ok(Start::Script { language, main }),
            is_named: is_named_for(&file.path, lesson) || words_of(&file.path).iter().any(is_usual),
        };
        found.push((candidate, Imports::of(&file.path, &by_path).files));
    }
    // A script such as `try_it.py` may import the program, and is still not the program.
    let mut modules = BTreeSet::new();
    for (importer, its_files) in &found {
        for (module, own_files) in &found {
            let is_mutual = own_files.contains(importer.file.path.as_str());
            if its_files.contains(module.file.path.as_str())
                && (importer.is_named, true) > (module.is_named, is_mutual)
            {
                modules.insert(module.file.path.as_str());
            }
        }
    }
    let candidates = found.into_iter().map(|(candidate, _)| candidate);
    candidates
        .filter(|one| !modules.contains(one.file.path.as_str()))
        .collect()
}

impl<'a> Candidate<'a> {
    /// Candidates of one kind are versions of one program, and the latest of them counts.
    fn kind(&self) -> (Option<Language>, Vec<String>) {
        let language = self.start.as_ref().ok().and_then(Start::language);
        (language, words_of(&self.file.path))
    }

    fn age(&self, bundle: &Bundle) -> Age {
        let packed = HandIn::above(self.file, bundle).and_then(|hand_in| hand_in.last_event());
        Age {
            handed_in: packed.unwrap_or_default(),
            ..age_of(self.file)
        }
    }

    fn choice(
        &self,
        others: &[Candidate<'a>],
        is_untouched: bool,
        bundle: &'a Bundle,
        kit: &Kit,
        lesson: &Lesson,
    ) -> Choice<'a> {
        let mut files = files_of(self.folder, bundle);
        let mut considered: Vec<&File> = others.iter().map(|other| other.file).collect();
        let mut start = self.start.clone().unwrap_or(Start::Command(Vec::new()));
        if let Start::Script { language, main } = &mut start {
            // This leaves out the programs in other languages, and older copies of the main file.
            files.retain(|_, file| {
                let is_copy = others.iter().any(|other| std::ptr::eq(other.file, *file));
                let is_foreign = file
                    .language()
                    .is_some_and(|own| !own.mixes_with(*language));
                !is_copy && !is_foreign && !std::ptr::eq(*file, self.file)
            });
            // A lone file may be named for its student, and a marker may be scoring with names hidden.
            if files.values().all(|file| file.language().is_none()) {
                let stem = lesson.languages.values().flatten().next();
                let stem = stem
                    .and_then(|name| name.split('.').next())
                    .unwrap_or("main");
                let extension = main.extension().unwrap_or_default().to_string_lossy();
                *main = main.with_file_name(format!("{stem}.{extension}"));
            }
            files.insert(main.to_string_lossy().into(), self.file);
        }
        // Beside an untouched starter, the real work may be in any of the folder's files.
        considered.extend(files.values().filter(|_| !is_untouched));
        let mut skipped = bundle.damaged.clone();
        skipped.extend(ungraded_files(
            bundle,
            &considered,
            is_untouched,
            kit,
            lesson,
        ));
        let mut files: Files = files
            .into_iter()
            .map(|(path, file)| (path.into(), as_utf8_if_code(file)))
            .collect();
        if let Start::Script { main, .. } = &start {
            files.extend(modules_left_out(main, &files, kit, lesson));
        }
        let rust_main = lesson.main_file().as_ref();
        Choice {
            file: self.file,
            age: age_of(self.file),
            submission: Submission::from_program(lesson.folder(), rust_main, start, files),
            hand_in: None,
            passed_over: Vec::new(),
            skipped,
            question: self.start.clone().err(),
        }
    }
}

/// The starter's modules that the program imports and that the student did not send. They may well
/// send only the file that they edited.
fn modules_left_out(main: &Path, sent: &Files, kit: &Kit, lesson: &Lesson) -> Files {
    let starter =
        |name: &String| Some((main.with_file_name(name), kit.starter(lesson, name).ok()?));
    let mut supplied: Files = supplied_modules(lesson).filter_map(starter).collect();
    // A module of the student's own may be in another of their folders, or be a package.
    let is_sent = |module: &Path| {
        let mut parts = sent.iter().flat_map(|(path, _)| path.iter());
        parts.any(|part| [module.file_name(), module.file_stem()].contains(&Some(part)))
    };
    supplied.retain(|(path, _)| !is_sent(path));
    let all = sent.iter().chain(&supplied);
    let all = all.filter_map(|(path, bytes)| Some((path.to_str()?, &bytes[..])));
    let imported = Imports::of(main.to_str().unwrap_or_default(), &all.collect()).files;
    let is_imported = |path: &Path| path.to_str().is_some_and(|path| imported.contains(path));
    let needed = supplied.iter().filter(|(path, _)| is_imported(path));
    needed.cloned().collect()
}

/// The files of the program in `folder`, by their paths from it.
fn files_of<'a>(folder: &str, bundle: &'a Bundle) -> BTreeMap<String, &'a File> {
    let mut files: BTreeMap<String, &File> = BTreeMap::new();
    for file in &bundle.files {
        let Some(path) = inside(folder, file) else {
            continue;
        };
        if is_hidden(path) || (path.starts_with("attempt-") && path.contains('/')) {
            continue;
        }
        // Canvas renames a second upload of `tools.py` to `tools-1.py`, which nothing could import.
        let is_upload = file.upload > 0 && !file.path.contains('/');
        let path = if is_upload {
            plain_name(path)
        } else {
            path.into()
        };
        if files
            .get(&path)
            .is_none_or(|other| other.upload <= file.upload)
        {
            files.insert(path, file);
        }
    }
    files
}

/// Neither interpreter reads the UTF-16 that Windows PowerShell saves.
fn as_utf8_if_code(file: &File) -> Vec<u8> {
    let text = file.language().and_then(|_| decode(&file.bytes).ok());
    text.map_or_else(|| file.bytes.clone(), String::into_bytes)
}

fn is_hidden(path: &str) -> bool {
    path.split('/').any(|part| part.starts_with('.'))
}

/// The other lesson that a script is named for, as `client.py` is. But for a lesson on the network,
/// that name or `server.py` may only say what kind of program this is.
fn by_name<'k>(file: &File, kit: &'k Kit, lesson: &Lesson) -> Option<&'k Lesson> {
    let lessons = kit.course.lessons.iter();
    let mut lessons = lessons.filter(|other| other.network || !lesson.network);
    let other = lessons.find(|other| is_named_for(&file.path, other));
    other.filter(|_| !is_named_for(&file.path, lesson))
}

/// The other lesson in whose folder or hand-in a file is.
fn other_lesson<'k>(
    file: &File,
    bundle: &Bundle,
    kit: &'k Kit,
    lesson: &Lesson,
) -> Option<&'k Lesson> {
    let handed_in_for = HandIn::above(file, bundle).and_then(|hand_in| hand_in.lesson());
    let folder = file_name(grader::course::program_folder(&file.path));
    let is_its = |other: &&Lesson| match &handed_in_for {
        Some(id) => other.id == *id,
        None => other.has_manifest() && file_name(other.folder()) == folder,
    };
    kit.course
        .lessons
        .iter()
        .find(is_its)
        .filter(|other| other.id != lesson.id)
}

#[cfg(test)]
mod tests;
