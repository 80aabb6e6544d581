//! Chooses what `check hand-in` packs from a program's folder, and makes a submission of just that.

use crate::files;
use crate::hand_in::MAX_FILES;
use anyhow::{Context, Result, bail, ensure};
use grader::course::Lesson;
use grader::kit::write_atomically;
use grader::language::{self, Language, PROGRAM_FILE, Start};
use grader::records::hand_in::MANIFEST;
use grader::source::folder;
use grader::text::with_slashes;
use grader::{Kit, Submission};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

pub struct ProgramFiles {
    /// Each packed file's contents, by its path in the ZIP.
    pub packed: BTreeMap<String, Vec<u8>>,
    pub submission: Submission,
    /// What the learner is told about the files that stay behind.
    pub notes: Vec<String>,
    /// The folder that the submission runs in, which lasts as long as this does.
    _copy: Option<TempDir>,
}

impl ProgramFiles {
    pub fn choose(kit: &Kit, lesson: &Lesson) -> Result<ProgramFiles> {
        if let Some(cause) = files::own_submission(kit, lesson).unreadable {
            bail!("{}: {cause}", lesson.folder());
        }
        let mut notes = Vec::new();
        match language::work_passed_over(kit, lesson) {
            Some(other) if other.is_the_only_work => bail!(other.note),
            Some(other) => notes.push(other.note + "."),
            None => {}
        }
        let start = Start::of(kit, lesson)?;
        let own = std::path::absolute(kit.work_folder.join(lesson.folder()))?;
        let (paths, mut left_out) = folder::survey(&own)?;
        let mut packed = BTreeMap::from([(PROGRAM_FILE.to_string(), start.to_toml().into_bytes())]);
        for path in paths {
            let name = with_slashes(&path);
            let bytes =
                files::read(&own.join(&path)).with_context(|| format!("cannot read {name}"))?;
            if !belongs(kit, lesson, &start, &name, &bytes) {
                left_out.push(path);
            } else if !name.eq_ignore_ascii_case(PROGRAM_FILE) {
                packed.insert(name, bytes);
            }
        }
        ensure!(
            packed.len() <= MAX_FILES,
            "{} has over {MAX_FILES} files. Move out what the program doesn't need",
            lesson.folder()
        );
        notes.extend(left_out_note(&own, left_out));

        let copy = (start != Start::Rust).then(|| copy_of(kit, &start, &own, &packed));
        let copy = copy.transpose()?;
        let files = packed
            .iter()
            .map(|(name, bytes)| (name.into(), bytes.clone()));
        let main = lesson.main_file().as_ref();
        let mut submission = Submission::from_files(lesson.folder(), main, files.collect())
            .kept_in(copy.as_ref().map_or(&own, TempDir::path));
        if let Some(folder) = &mut submission.folder {
            folder.installed_in = Some(own);
        }
        Ok(ProgramFiles {
            packed,
            submission,
            notes,
            _copy: copy,
        })
    }
}

/// Whether a file is part of the program that counts. The folder may also hold a program in another
/// language, or an earlier hand-in that was unzipped there.
fn belongs(kit: &Kit, lesson: &Lesson, start: &Start, name: &str, bytes: &[u8]) -> bool {
    if name == MANIFEST || name.starts_with("attempt-") && name.contains('/') {
        return false;
    }
    let Some(language) = start.language() else {
        return Language::of_file(name).is_none() || !kit.is_starter(lesson, name, bytes);
    };
    let path = format!("{}/{name}", lesson.folder());
    let mut owners = Language::ALL.into_iter();
    let owner =
        Language::of_file(name).or(owners.find(|one| lesson.files_in(*one).contains(&path)));
    owner.is_none_or(|owner| owner.mixes_with(language))
        || lesson.shared_files().any(|own| own == name)
}

fn left_out_note(folder: &Path, mut paths: Vec<PathBuf>) -> Option<String> {
    paths.sort();
    let shown = |path: &PathBuf| {
        let slash = if folder.join(path).is_dir() { "/" } else { "" };
        with_slashes(path) + slash
    };
    let names: Vec<String> = paths.iter().map(shown).collect();
    let has_packages = paths.iter().any(|path| {
        path.ends_with("node_modules") || folder::is_virtual_environment(&folder.join(path))
    });
    let packages = match has_packages {
        true => {
            " The score used the packages that you installed, but a class has only those that your teacher has prepared."
        }
        false => "",
    };
    (!names.is_empty()).then(|| format!("these were left out: {}.{packages}", names.join(", ")))
}

/// Writes the packed files to a new folder, so that the program can't use one that was left out.
fn copy_of(
    kit: &Kit,
    start: &Start,
    own: &Path,
    packed: &BTreeMap<String, Vec<u8>>,
) -> Result<TempDir> {
    // Node looks for its packages in the folders above a program. Python's `dotenv` looks there for
    // `.env`, so a Python program is copied somewhere else.
    let copy = match start.language() {
        Some(Language::Python) => kit.scratch()?,
        _ => TempDir::with_prefix_in(".hand-in-", own)?,
    };
    for (name, bytes) in packed {
        write_atomically(&copy.path().join(name), bytes)?;
    }
    Ok(copy)
}
