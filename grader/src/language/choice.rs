//! Which of the programs in a learner's folder counts, and how that is changed.

use super::{Language, PROGRAM_FILE, Start};
use crate::course::Lesson;
use crate::kit::{Kit, read_file, write_atomically};
use crate::package::BACKUPS;
use crate::records::attempt::{listing, new_numbered_folder};
use crate::starters::is_same_text;
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};

impl Start {
    /// How the learner's own program for this lesson starts.
    pub fn of(kit: &Kit, lesson: &Lesson) -> Result<Start> {
        if !lesson.has_manifest() {
            return Ok(Start::Rust);
        }
        let read =
            |name: PathBuf| Some((name.clone(), read_file(&folder(kit, lesson).join(name))?));
        let names = top_files(kit, lesson).into_iter().filter(|name| {
            let name = name.to_string_lossy().to_lowercase();
            name.starts_with(PROGRAM_FILE)
        });
        Start::among(&names.filter_map(read).collect())
    }
}

fn folder(kit: &Kit, lesson: &Lesson) -> PathBuf {
    kit.work_folder.join(lesson.folder())
}

/// The names of the files that are directly in the learner's folder.
fn top_files(kit: &Kit, lesson: &Lesson) -> Vec<PathBuf> {
    let files = listing(&folder(kit, lesson)).into_iter();
    let files = files.filter(|path| path.is_file());
    files
        .filter_map(|path| Some(path.file_name()?.into()))
        .collect()
}

/// Makes the program in `language` the one that counts, and returns what to tell the learner. Any
/// starter that it lacks is added, and no work is changed.
pub fn switch(kit: &Kit, lesson: &Lesson, language: Language) -> Result<String> {
    let present = Start::of(kit, lesson).ok();
    let is_there = |start: &Start| main_of(kit, lesson, start).is_file();
    let start = match present.filter(|start| start.language() == Some(language) && is_there(start))
    {
        Some(start) => start,
        None => start_in(kit, lesson, language)?,
    };
    switch_to(kit, lesson, &start)
}

fn main_of(kit: &Kit, lesson: &Lesson, start: &Start) -> PathBuf {
    folder(kit, lesson).join(start.main(lesson.main_file().as_ref()))
}

/// The lesson's own main file, unless the learner has written just one other and left that alone.
fn start_in(kit: &Kit, lesson: &Lesson, language: Language) -> Result<Start> {
    if language == Language::Rust {
        return Ok(Start::Rust);
    }
    let mut written = top_files(kit, lesson);
    written.retain(|name| Language::of_file(name) == Some(language) && has_work(kit, lesson, name));
    if let [only] = &written[..] {
        return Start::of_file(&only.to_string_lossy());
    }
    let main = lesson
        .languages
        .get(&language)
        .and_then(|files| files.first());
    Start::of_file(main.with_context(|| {
        format!(
            "{} has no starter in {language}. Write your program in {}, and give its file's name in place of the language",
            lesson.title,
            lesson.folder()
        )
    })?)
}

/// Whether the learner's folder has this file, and it is not an untouched starter.
fn has_work(kit: &Kit, lesson: &Lesson, name: &Path) -> bool {
    let contents = read_file(&folder(kit, lesson).join(name));
    contents.is_some_and(|bytes| !kit.is_starter(lesson, &name.to_string_lossy(), &bytes))
}

fn switch_to(kit: &Kit, lesson: &Lesson, start: &Start) -> Result<String> {
    ensure!(
        lesson.has_manifest(),
        "{} is in Rust only. A lesson can be in another language if it is a whole program",
        lesson.title
    );
    let mut text = String::new();
    let language = start.language().context("a command has no language")?;
    let main = main_of(kit, lesson, start);
    let files = lesson.files_in(language);
    // A program that the learner began in a file of their own needs none of the starter's.
    if files.iter().any(|path| kit.work_folder.join(path) == main) {
        for path in files {
            let file = kit.work_folder.join(&path);
            if file.symlink_metadata().is_err() {
                write_atomically(&file, &kit.starter(lesson, &path)?)?;
                text += &format!("Added the starter {path}\n");
            }
        }
    }
    text += &record(kit, lesson, start)?;
    let main = start.main(lesson.main_file().as_ref()).display();
    Ok(format!(
        "{text}{} is in {language}: {}/{main} is graded and handed in.\n",
        lesson.title,
        lesson.folder()
    ))
}

/// Writes `program.toml`. One that the learner wrote or changed is first copied to a backup.
fn record(kit: &Kit, lesson: &Lesson, start: &Start) -> Result<String> {
    let mut names = top_files(kit, lesson).into_iter();
    let name = names.find(|name| name.as_os_str().eq_ignore_ascii_case(PROGRAM_FILE));
    let file = folder(kit, lesson).join(name.unwrap_or(PROGRAM_FILE.into()));
    let mut text = String::new();
    if let Some(earlier) = read_file(&file) {
        let said = Start::parse(&earlier).ok();
        if said.as_ref() == Some(start) {
            return Ok(text);
        }
        let can_be_made_again = said.is_some_and(|said| {
            let usual = said
                .language()
                .and_then(|language| start_in(kit, lesson, language).ok());
            is_same_text(said.to_toml().as_bytes(), &earlier) && usual == Some(said)
        });
        if !can_be_made_again {
            let backup = new_numbered_folder(&kit.work_folder.join(BACKUPS), &lesson.id)?;
            write_atomically(&backup.join(PROGRAM_FILE), &earlier)?;
            let backup = backup.strip_prefix(&kit.work_folder)?.display();
            text = format!("Your earlier {PROGRAM_FILE} is kept in {backup}\n");
        }
    }
    write_atomically(&file, start.to_toml().as_bytes())?;
    Ok(text)
}
