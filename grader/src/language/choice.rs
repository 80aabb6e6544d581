//! Which of the programs in a learner's folder counts, and how that is changed.

use super::{Language, PROGRAM_FILE, Start, is_source};
use crate::course::Lesson;
use crate::kit::{Kit, read_file, write_atomically};
use crate::package::BACKUPS;
use crate::records::attempt::{listing, new_numbered_folder};
use crate::starters::is_same_text;
use crate::text::with_slashes;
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

    /// The path of the learner's main file, from the course's folder.
    pub fn path_in(&self, lesson: &Lesson) -> String {
        let main = with_slashes(self.main(lesson.main_file().as_ref()));
        format!("{}/{main}", lesson.folder())
    }

    /// A line that says which program counts.
    pub fn describe(&self, lesson: &Lesson) -> String {
        let title = &lesson.title;
        let path = self.path_in(lesson);
        match self.language() {
            _ if !lesson.has_manifest() => format!("{title} is in Rust only.\n"),
            Some(language) => {
                format!("{title} is in {language}: {path} is graded and handed in.\n")
            }
            None => format!("{title} is started by the command in {path}\n"),
        }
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
    require_a_choice(lesson)?;
    let present = Start::of(kit, lesson).ok();
    let is_there = |start: &Start| main_of(kit, lesson, start).is_file();
    let start = match present.filter(|start| start.language() == Some(language) && is_there(start))
    {
        Some(start) => start,
        None => start_in(kit, lesson, language)?,
    };
    switch_to(kit, lesson, &start)
}

/// The same as [`switch`], for the program that starts from `file`. Its path may begin at the
/// lesson's folder or at the course's.
pub fn switch_to_file(kit: &Kit, lesson: &Lesson, file: &str) -> Result<String> {
    require_a_choice(lesson)?;
    let file = file.replace('\\', "/");
    let inside = file.split_once(&format!("{}/", lesson.folder()));
    let start = Start::of_file(inside.map_or(&file, |(_, inside)| inside))?;
    let path = start.path_in(lesson);
    ensure!(
        main_of(kit, lesson, &start).is_file()
            || start == Start::Rust
            || lesson.files_in_other_languages().contains(&path),
        "there is no {path}. Put your program in that folder first"
    );
    switch_to(kit, lesson, &start)
}

fn require_a_choice(lesson: &Lesson) -> Result<()> {
    ensure!(
        lesson.has_manifest(),
        "{} is in Rust only. `cargo run --bin check language` lists the lessons that have a choice",
        lesson.title
    );
    Ok(())
}

fn main_of(kit: &Kit, lesson: &Lesson, start: &Start) -> PathBuf {
    kit.work_folder.join(start.path_in(lesson))
}

/// Work in a learner's folder that is not the program that counts.
pub struct PassedOver {
    /// Names both files, and the command that makes the other one count.
    pub note: String,
    /// Whether the program that counts has no work in it, so that the choice must be a mistake.
    pub is_the_only_work: bool,
}

/// Looks for a program that the learner may believe is being graded.
pub fn work_passed_over(kit: &Kit, lesson: &Lesson) -> Option<PassedOver> {
    let start = Start::of(kit, lesson)
        .ok()
        .filter(|_| lesson.has_manifest())?;
    let language = start.language()?;
    let rust_main = Path::new(lesson.main_file());
    let is_the_only_work = !has_work(kit, lesson, start.main(rust_main));
    let mut names = top_files(kit, lesson);
    names.push(rust_main.into());
    // A lesson's usual main files come first, since the others may be their modules.
    names.sort_by_cached_key(|name| kit.starter(lesson, &with_slashes(name)).is_err());
    let other = names.into_iter().find(|name| {
        let could_be_the_program = match Language::of_file(name) {
            Some(Language::Rust) => name == rust_main && language != Language::Rust,
            Some(own) => is_the_only_work || !own.mixes_with(language),
            None => is_the_only_work && is_source(name),
        };
        could_be_the_program && has_work(kit, lesson, name)
    })?;
    let name = with_slashes(&other);
    let how = match Start::of_file(&name) {
        Ok(meant) => {
            let is_usual = |own: &Language| {
                start_in(kit, lesson, *own).is_ok_and(|usual| usual == meant) && *own != language
            };
            let word = meant
                .language()
                .filter(is_usual)
                .map_or(name.as_str(), |own| own.name());
            format!("run `cargo run --bin check language {} {word}`", lesson.id)
        }
        Err(_) => format!(
            "put a line such as `command = [\"go\", \"run\", \".\"]` in a {PROGRAM_FILE} beside it"
        ),
    };
    let counts = start.path_in(lesson);
    let state = if is_the_only_work {
        ", which has no work in it"
    } else {
        ""
    };
    Some(PassedOver {
        note: format!(
            "you have written {name}, but the program that counts is {counts}{state}. To choose {name}, {how}"
        ),
        is_the_only_work,
    })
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
    contents.is_some_and(|bytes| !kit.is_starter(lesson, &with_slashes(name), &bytes))
}

fn switch_to(kit: &Kit, lesson: &Lesson, start: &Start) -> Result<String> {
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
    Ok(text + &start.describe(lesson))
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
            let backup = with_slashes(backup.strip_prefix(&kit.work_folder)?);
            text = format!("Your earlier {PROGRAM_FILE} is kept in {backup}\n");
        }
    }
    write_atomically(&file, start.to_toml().as_bytes())?;
    Ok(text)
}
