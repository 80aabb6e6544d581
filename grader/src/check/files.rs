//! Finds a lesson's files that are missing or damaged, as opposed to unfinished.

use grader::course::Lesson;
use grader::editor::Work;
use grader::language::{PROGRAM_FILE, Start};
use grader::source::{Item, Kind, decode};
use grader::text::words;
use grader::{Kit, Submission};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

/// Reads the learner's work from the file that counts.
pub fn own_submission(kit: &Kit, lesson: &Lesson) -> Submission {
    read_submission(kit, lesson, &Work::of(kit, lesson).path)
}

/// A missing or damaged file is not an error. It gives a submission whose verdict says what is
/// wrong, and how to get the starter back.
pub fn read_submission(kit: &Kit, lesson: &Lesson, work: &str) -> Submission {
    if lesson.package().is_some() {
        let name = lesson.folder();
        let main = lesson.main_file();
        let mut program = Submission::read_folder(&kit.work_folder.join(name), main.as_ref(), name);
        if let Some(cause) = &mut program.unreadable {
            *cause += &advice_on_program(kit, lesson);
        }
        return program;
    }
    let cause = match read(&kit.work_folder.join(work)) {
        Ok(bytes) => match why_main_cannot_build(kit, lesson, &bytes) {
            None => {
                return Submission::from_bytes(work, &bytes)
                    .with_examples_beside(lesson, &kit.work_folder.join(work));
            }
            Some(cause) => cause,
        },
        Err(error) => {
            // Resetting the whole lesson would also replace its other files, if it has any.
            let has_folder = kit.work_folder.join(work).with_file_name("").exists();
            let has_other_files = has_folder && !lesson.files.is_empty();
            let what = if has_other_files {
                work
            } else {
                lesson.id.as_str()
            };
            let state = state(&error);
            format!("it {state}. `cargo run --bin check reset {what}` brings back the starter")
        }
    };
    Submission::unreadable(work, cause)
}

/// What to do about a program's folder that can't be read.
fn advice_on_program(kit: &Kit, lesson: &Lesson) -> String {
    let id = &lesson.id;
    let choose = format!("`cargo run --bin check language {id} LANGUAGE`");
    let Ok(start) = Start::of(kit, lesson) else {
        return format!(". {choose} writes that file afresh");
    };
    let main = start.path_in(lesson);
    if !kit.work_folder.join(lesson.folder()).exists() {
        let other = format!(", or {choose} for a language other than Rust");
        let other = if lesson.languages.is_empty() {
            ""
        } else {
            &other
        };
        format!(". `cargo run --bin check reset {id}` brings back the starter{other}")
    } else if kit.work_folder.join(&main).is_file() {
        String::new()
    } else if start == Start::Rust || lesson.files_in_other_languages().contains(&main) {
        format!(". `cargo run --bin check reset {main}` brings back the starter")
    } else {
        format!(". Correct `main` in {PROGRAM_FILE}, or run {choose}")
    }
}

/// The starter's `main.rs` declares the graded file through `learner_file`, which copes with UTF-16
/// and a missing `pub`. If the learner's has a plain `mod`, those would stop their real program.
fn why_main_cannot_build(kit: &Kit, lesson: &Lesson, bytes: &[u8]) -> Option<String> {
    let path = Path::new(&lesson.work).with_file_name("main.rs");
    let main = String::from_utf8(read(&kit.work_folder.join(&path)).ok()?).ok()?;
    let code = main.lines().flat_map(|line| line.split("//").next());
    let main_words: Vec<_> = code.flat_map(words).collect();
    let module = Path::new(&lesson.work).file_stem()?.to_str()?;
    // The first release's `main.rs` has a macro `use_MODULE!`, which does what `learner_file::module!` does.
    if main_words.contains(&format!("use_{module}").as_str())
        || !main_words.windows(2).any(|pair| pair == ["mod", module])
    {
        return None;
    }
    let text = decode(bytes).ok()?;
    let mut names = lesson.exercises.iter().map(|exercise| &*exercise.name);
    let fix = match names
        .find(|name| main_words.contains(name) && learner_file::is_private(&text, name))
    {
        Some(name) => format!("Put `pub` before `fn {name}`"),
        None => str::from_utf8(bytes)
            .err()
            .map(|_| "Save it as UTF-8".into())?,
    };
    Some(format!(
        "your main.rs can't build with it. {fix}, or run `cargo run --bin check reset {}`",
        path.display()
    ))
}

/// What is wrong with each file that the lesson's program or its marker needs, with the fix.
pub fn faults(kit: &Kit, lesson: &Lesson) -> Vec<String> {
    if Start::of(kit, lesson).ok() != Some(Start::Rust) {
        let cause = own_submission(kit, lesson).unreadable.into_iter();
        return cause
            .map(|cause| format!("{}: {cause}", lesson.folder()))
            .collect();
    }
    let work = fault(kit, lesson, &Work::of(kit, lesson).path, |_| {
        own_submission(kit, lesson).unreadable
    });
    let stray = stray_manifest(kit, lesson).map(|path| {
        format!(
            "{path} stops cargo inside its folder, and a program's manifest is now in crates/. \
             `cargo run --bin check reset {path}` moves it to a backup"
        )
    });
    let further = lesson.sources_and_copies().into_iter().skip(1);
    let prose = further.filter(|(_, path)| !path.ends_with(".rs"));
    let damage = |bytes: &[u8]| decode(bytes).err().map(|error| error.to_string());
    let bad_manifest = |bytes: &[u8]| {
        let table = str::from_utf8(bytes)
            .ok()
            .and_then(|text| text.parse::<toml::Table>().ok());
        table
            .is_none_or(|table| !table.contains_key("package"))
            .then(|| "it is not a package's manifest, in UTF-8".into())
    };
    let prose = prose.filter_map(|(_, path)| match path.ends_with("Cargo.toml") {
        true => fault(kit, lesson, &path, bad_manifest),
        false => fault(kit, lesson, &path, damage),
    });
    let all = work.into_iter().chain(program_faults(kit, lesson));
    all.chain(prose).chain(stray).collect()
}

/// What is wrong with each Rust file that the real program needs beside the graded one.
pub fn program_faults(kit: &Kit, lesson: &Lesson) -> Vec<String> {
    let damage = |bytes: &[u8]| match str::from_utf8(bytes) {
        Err(_) => Some("it is not UTF-8 text".into()),
        Ok(_) => {
            let file = Submission::from_bytes("file.rs", bytes);
            let unparsed = |item: &Item| item.kind == Kind::Unparsed;
            let has_error = file.items.is_empty() || file.items.iter().any(unparsed);
            (file.unreadable).or(has_error.then(|| "it is not valid Rust".into()))
        }
    };
    let further = lesson.sources_and_copies().into_iter().skip(1);
    let code = further.filter(|(_, path)| path.ends_with(".rs"));
    code.filter_map(|(_, path)| fault(kit, lesson, &path, damage))
        .collect()
}

/// `damage` says what is wrong with the contents of a file, if anything is.
fn fault(
    kit: &Kit,
    lesson: &Lesson,
    path: &str,
    damage: impl Fn(&[u8]) -> Option<String>,
) -> Option<String> {
    let (state, keeps) = match read(&kit.work_folder.join(path)) {
        Ok(bytes) if kit.is_starter(lesson, path, &bytes) => return None,
        Ok(bytes) => (format!("can't be used: {}", damage(&bytes)?), true),
        Err(error) => (state(&error), error.kind() != ErrorKind::NotFound),
    };
    let keeps = if keeps { ", and keeps yours" } else { "" };
    Some(format!(
        "{path} {state}. `cargo run --bin check reset {path}` brings back the starter{keeps}"
    ))
}

/// Reads an ordinary file. Reading anything else, such as a named pipe, could wait for ever.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    match fs::metadata(path)?.is_file() {
        true => fs::read(path),
        false => Err(io::Error::other("it is not a file")),
    }
}

fn state(error: &io::Error) -> String {
    match error.kind() {
        ErrorKind::NotFound => "is missing".into(),
        _ => format!("can't be read ({error})"),
    }
}

/// A `Cargo.toml` beside the lesson's files, where earlier versions of the kit had one.
pub fn stray_manifest(kit: &Kit, lesson: &Lesson) -> Option<String> {
    let folder = Path::new(&lesson.work).parent()?.to_str()?;
    // A lesson that a teacher added may still be a member there.
    let workspace = fs::read_to_string(kit.root.join("Cargo.toml")).unwrap_or_default();
    let is_member = workspace.contains(&format!("\"{folder}\""));
    let path = format!("{folder}/Cargo.toml");
    (!is_member && kit.work_folder.join(&path).is_file()).then_some(path)
}
