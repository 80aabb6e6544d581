//! What the path of a program's file says, and what an LMS or an editor may have added to it.

use super::bundle::File;
use crate::age::split_copy_number;
use grader::course::{Lesson, file_name};
use grader::language::Language;

/// These files are about a program, and are never the program itself.
const NEVER_MAIN: [&str; 8] = [
    "__init__", "config", "conftest", "d", "setup", "spec", "test", "tests",
];

/// The folder of a path, with a slash at its end. It is empty for a file at the top.
pub fn folder_prefix(path: &str) -> &str {
    &path[..path.len() - file_name(path).len()]
}

/// The file's path from that folder. A ZIP in the folder is no part of it.
pub fn inside<'a>(folder: &str, file: &'a File) -> Option<&'a str> {
    let path = file.path.strip_prefix(folder)?;
    (!path.to_lowercase().contains(".zip/")).then_some(path)
}

/// Gives `abacus.py` for `abacus-1.py`, `abacus (2).py`, `abacus.PY` and `abacus.py.txt`.
pub fn plain_name(name: &str) -> String {
    let before_txt = name.strip_suffix(".txt").filter(|rest| rest.contains('.'));
    match before_txt.unwrap_or(name).rsplit_once('.') {
        Some((stem, extension)) => {
            let stem = split_copy_number(stem).0;
            format!("{stem}.{}", extension.to_lowercase())
        }
        None => name.into(),
    }
}

/// The words of a file's name in lower case, without its extension. Numbers and dates are left out.
pub fn words_of(path: &str) -> Vec<String> {
    let name = plain_name(file_name(path)).to_lowercase();
    let stem = name
        .rsplit_once('.')
        .map_or(name.as_str(), |(stem, _)| stem);
    let words = stem.split(|letter: char| !letter.is_alphabetic());
    words
        .filter(|word| !word.is_empty())
        .map(String::from)
        .collect()
}

/// Whether a name such as `my_server.py` has the lesson's id in it, or the name of its starter.
pub fn is_named_for(path: &str, lesson: &Lesson) -> bool {
    let mains = lesson.languages.values().filter_map(|files| files.first());
    let mut usual = mains.chain(lesson.has_manifest().then_some(&lesson.id));
    let words = words_of(path);
    usual.any(|name| {
        // `sign_in.py` and `signin.py` have the name `sign-in`, and `answer_in_python.py` does not.
        let name = words_of(name);
        let mut runs = words.windows(name.len().max(1));
        words.contains(&name.concat()) || runs.any(|run| run == name)
    })
}

/// The names of the modules that come with the lesson's starters in Python and for Node.
pub fn supplied_modules(lesson: &Lesson) -> impl Iterator<Item = &String> {
    let names = lesson
        .languages
        .values()
        .flat_map(|files| files.iter().skip(1));
    names.filter(|name| Language::of_file(name).is_some())
}

/// Whether this is a name such as `test_abacus.py`, `eslint.config.js` or `types.d.ts`.
pub fn is_never_main(path: &str) -> bool {
    let name = plain_name(file_name(path)).to_lowercase();
    name.starts_with("test_")
        || name.contains("_test.")
        || name.split('.').any(|part| NEVER_MAIN.contains(&part))
}
