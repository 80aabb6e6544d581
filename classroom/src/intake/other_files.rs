//! Finds files that may be a student's work and that we don't grade, so that a person is told.

use super::program::without_spaces;
use super::{Bundle, File};
use crate::examples::is_file_of_examples;
use grader::Kit;
use grader::course::{Lesson, file_name};
use grader::text::one_line;
use std::path::Path;

/// These are programs in other languages, and archives that we can't open.
const LIKELY_WORK_EXTENSIONS: [&str; 25] = [
    "7z", "bz2", "c", "cjs", "cpp", "cs", "ex", "go", "gz", "hs", "java", "js", "kt", "mjs", "php",
    "py", "rar", "rb", "scala", "swift", "tar", "tgz", "ts", "xz", "zst",
];
/// The kit and cargo write these beside the work.
const RECORD_EXTENSIONS: [&str; 6] = ["json", "jsonl", "lock", "log", "toml", "wire"];

/// Returns a line about each file that may be work. Copies of the `considered` files are left out.
///
/// `is_untouched` says that the file which counts is still the starter. The real work could then be
/// in a file of any kind, such as a PDF or a page with a link.
pub fn ungraded_files(
    bundle: &Bundle,
    considered: &[&File],
    is_untouched: bool,
    kit: &Kit,
    lesson: &Lesson,
) -> Vec<String> {
    let could_be_work = |file: &&File| {
        let name = file_name(&file.path);
        let extension = Path::new(name).extension().unwrap_or_default();
        let extension = extension.to_string_lossy().to_lowercase();
        let is_document = extension == "md"
            && lesson.files.iter().any(|own| file_name(own) == name)
            || is_file_of_examples(file);
        let is_routine =
            RECORD_EXTENSIONS.contains(&extension.as_str()) || name.starts_with('.') || is_document;
        LIKELY_WORK_EXTENSIONS.contains(&extension.as_str()) || (is_untouched && !is_routine)
    };
    let was_considered = |file: &File| considered.iter().any(|other| other.bytes == file.bytes);
    let files = bundle.files.iter().filter(could_be_work);
    files
        .filter(|file| !file.bytes.is_empty() && !was_considered(file) && !came_with_kit(file, kit))
        .filter(|file| !is_starter(file, kit, lesson))
        .map(|file| format!("{}: it was not graded", one_line(&file.path, 150)))
        .collect()
}

/// Whether this is the untouched main file of the lesson's program, in any language and under any name.
pub fn is_starter(file: &File, kit: &Kit, lesson: &Lesson) -> bool {
    let Some(language) = file.language().filter(|_| lesson.has_manifest()) else {
        return false;
    };
    let main = lesson.files_in(language).into_iter().next();
    let starter = main.and_then(|main| kit.starter(lesson, &main).ok());
    starter.is_some_and(|starter| without_spaces(&starter) == without_spaces(&file.bytes))
}

/// A student may zip the whole kit, in a folder of any name.
fn came_with_kit(file: &File, kit: &Kit) -> bool {
    file.path_endings()
        .any(|path| std::fs::read(kit.root.join(path)).is_ok_and(|bytes| bytes == file.bytes))
}
