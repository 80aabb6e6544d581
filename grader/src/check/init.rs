//! `check init`: a course of one's own, from the copy that this program carries.

use anyhow::{Context, Result, anyhow, bail, ensure};
use grader::Kit;
use grader::course::{COURSE_FILE, Course, Lesson};
use grader::language::{self, Language, Start};
use grader::package::{self, Bundle, MANIFEST, Package};
use grader::standalone::{self, Installation};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Request {
    pub folder: PathBuf,
    pub for_students: bool,
    pub all_lessons: bool,
    pub language: Option<Language>,
}

/// The kit's files, which `build.rs` packs. The list is empty in a debug build, and has no holdout.
const PACKED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/packed.rs"));

/// The kit inside this program, if it has one.
pub fn carried() -> Option<Package> {
    let files = PACKED
        .iter()
        .map(|(path, contents)| (path.to_string(), contents.to_vec()));
    Some(Package(files.collect())).filter(|package| !package.0.is_empty())
}

fn is_holdout(path: &str) -> bool {
    path.starts_with("holdouts/")
}

/// The files that this program carries, or else those of the kit that it was built in.
fn source() -> Result<Bundle> {
    let kit = Kit::built_from();
    if let Some(mut package) = carried() {
        let files = Package::read(kit).unwrap_or_default().0.into_iter();
        package.0.extend(files.filter(|(path, _)| is_holdout(path)));
        return Ok(Bundle {
            package,
            offline: None,
        });
    }
    Bundle::unverified(kit).map_err(|cause| {
        if kit.join(MANIFEST).exists() {
            anyhow!(
                "{} is not a whole kit: {cause:#}. Nothing was changed. \
                 Unpack its archive again, in a new place",
                kit.display()
            )
        } else {
            cause.context(
                "this build of `check` carries no course. Install it without --debug, \
                 from git or from the crates that `cargo xtask package` makes",
            )
        }
    })
}

pub fn run(request: &Request) -> Result<String> {
    let folder = &request.folder;
    let shown = folder.display();
    package::undo_interrupted(folder)?;
    let is_update = folder.join(COURSE_FILE).exists();
    ensure!(
        is_update || !repeats_the_course_around_it(folder),
        "{shown} would be a second course, inside the one that has that name already. \
         To update the course and keep your work, run `check init .` in its folder"
    );
    let mut text = String::new();
    let bundle = match standalone::installation() {
        Some(installation) => installed_edition(installation, request)?,
        None => built_edition(request, is_update, &mut text)?,
    };
    let language = chosen_language(request, &bundle.package.course()?, is_update)?;
    let changes =
        package::update(&bundle, folder).with_context(|| format!("{shown} was not changed"))?;
    text += &match (changes.written, changes.removed) {
        (0, 0) => format!("The course in {shown} is already up to date.\n"),
        (written, removed) => {
            format!("The course is in {shown}: {written} files written, {removed} removed.\n")
        }
    };
    text += &changes.to_text();
    if is_update && language.is_none() && standalone::installation().is_none() {
        return Ok(text);
    }
    let mut kit = Kit::at(folder)?;
    kit.work_folder = folder.clone();
    text += &set_languages(&kit, language)?;
    if is_update {
        return Ok(text);
    }
    let lessons = &kit.course.lessons;
    let mut in_language = lessons.iter().filter(|own| !own.languages.is_empty());
    let first = language.and(in_language.next()).unwrap_or(&lessons[0]);
    let check = match carried() {
        Some(_) => "check",
        None => "cargo run --bin check",
    };
    let id = &first.id;
    Ok(text + &format!("Next, go into that folder and run `{check} {id}`.\n"))
}

/// Whether this is `my-course/my-course`, as it is when `init` is repeated from inside the course.
/// A second course there would have only starters, and the learner's work would seem to be lost.
fn repeats_the_course_around_it(folder: &Path) -> bool {
    let folder = std::path::absolute(folder).unwrap_or_default();
    folder.parent().is_some_and(|parent| {
        parent.file_name() == folder.file_name() && parent.join(COURSE_FILE).exists()
    })
}

/// What `check` installs. `notes` gets anything that the user should know about it.
fn built_edition(request: &Request, is_update: bool, notes: &mut String) -> Result<Bundle> {
    let mut bundle = source()?;
    // An update must not hand a student the answers.
    let was_for_students = is_update && !request.folder.join("solutions").exists();
    if request.for_students || was_for_students {
        bundle.package = bundle.package.for_students();
    } else if !bundle.package.0.keys().any(|path| is_holdout(path)) {
        *notes += "No holdouts were copied: `check` carries none, and has no checkout. \
                   Give those of a clone with --holdouts-dir.\n";
    }
    bundle.package = bundle.package.normalized();
    Ok(bundle)
}

/// What `mcp-lab` installs. A folder that has the Rust lessons keeps them.
fn installed_edition(installation: &Installation, request: &Request) -> Result<Bundle> {
    let mut package = installation.course()?;
    if !request.all_lessons && !Kit::has_rust_source(&request.folder) {
        package = package.program_lessons_only()?;
    }
    Ok(Bundle {
        package: package.for_standalone(&request.folder)?,
        offline: None,
    })
}

/// Checks `--language` before anything is written. `check` takes Rust if none is given, but
/// somebody who has installed `mcp-lab` is unlikely to mean that.
fn chosen_language(
    request: &Request,
    course: &Course,
    is_update: bool,
) -> Result<Option<Language>> {
    let lessons = course.lessons.iter();
    let mut offered: BTreeSet<_> = lessons.flat_map(|own| own.languages.keys()).collect();
    offered.insert(&Language::Rust);
    let mut names: Vec<&str> = offered.iter().map(|own| own.name()).collect();
    names.sort();
    let advice = format!("Add --language and one of these: {}", names.join(", "));
    let Some(language) = request.language else {
        if standalone::installation().is_some() && !is_update && offered.len() > 1 {
            bail!("say which language you will write in. {advice}");
        }
        return Ok(None);
    };
    ensure!(
        offered.contains(&language),
        "the course has no starter in {language}. {advice}"
    );
    Ok(Some(language))
}

/// Puts each lesson that can be in `chosen` in that language. With no choice, only a lesson that
/// has no files yet is set up, in the language of the learner's other work.
fn set_languages(kit: &Kit, chosen: Option<Language>) -> Result<String> {
    let lessons = || {
        kit.course
            .lessons
            .iter()
            .filter(|own| !own.languages.is_empty())
    };
    let has_files = |lesson: &Lesson| kit.work_folder.join(lesson.folder()).is_dir();
    let in_use = lessons()
        .filter(|lesson| has_files(lesson))
        .find_map(|lesson| Start::of(kit, lesson).ok()?.language());
    let mut text = String::new();
    for lesson in lessons() {
        let is_offered = |language: &Language| !lesson.files_in(*language).is_empty();
        let language = match chosen.filter(is_offered) {
            Some(language) => language,
            None if has_files(lesson) => continue,
            None => in_use.filter(is_offered).unwrap_or(Language::Rust),
        };
        text += &language::switch(kit, lesson, language)?;
    }
    Ok(text)
}
