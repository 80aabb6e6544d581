//! Finds files that may be a student's work and that we don't grade, so that a person is told.

use super::{Bundle, File};
use grader::Kit;
use grader::course::{Lesson, file_name};
use grader::text::one_line;
use std::path::Path;

/// Programs in other languages, and archives that we can't open.
const LIKELY_WORK: [&str; 25] = [
    "7z", "bz2", "c", "cjs", "cpp", "cs", "ex", "go", "gz", "hs", "java", "js", "kt", "mjs", "php",
    "py", "rar", "rb", "scala", "swift", "tar", "tgz", "ts", "xz", "zst",
];
/// What the kit and cargo write beside the work.
const RECORDS: [&str; 6] = ["json", "jsonl", "lock", "log", "toml", "wire"];

/// `read` has the files that need no mention here. If the one that counts `is_untouched`, the
/// real work could be in a file of any kind, such as a PDF or a page with a link.
pub fn not_graded(
    bundle: &Bundle,
    read: &[&File],
    is_untouched: bool,
    kit: &Kit,
    lesson: &Lesson,
) -> Vec<String> {
    let could_be_work = |file: &&File| {
        let name = file_name(&file.path);
        let ending = Path::new(name).extension().unwrap_or_default();
        let ending = ending.to_string_lossy().to_lowercase();
        let is_document = ending == "md" && lesson.files.iter().any(|own| file_name(own) == name);
        let is_routine = RECORDS.contains(&ending.as_str()) || name.starts_with('.') || is_document;
        LIKELY_WORK.contains(&ending.as_str()) || is_untouched && !is_routine
    };
    let was_read = |file: &File| read.iter().any(|other| other.bytes == file.bytes);
    let files = bundle.files.iter().filter(could_be_work);
    files
        .filter(|file| !file.bytes.is_empty() && !was_read(file) && !came_with_kit(file, kit))
        .map(|file| format!("{}: it was not graded", one_line(&file.path, 150)))
        .collect()
}

/// A student may zip the whole kit, in a folder of any name.
fn came_with_kit(file: &File, kit: &Kit) -> bool {
    let starts = file.path.match_indices('/').map(|(slash, _)| slash + 1);
    let mut tails = starts.chain([0]).map(|start| &file.path[start..]);
    tails.any(|tail| {
        !tail.starts_with('/')
            && std::fs::read(kit.root.join(tail)).is_ok_and(|bytes| bytes == file.bytes)
    })
}
