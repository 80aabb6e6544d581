//! Reads each `program.toml` that a student sent. It says which program in its folder counts.
//!
//! The file is untrusted. It can choose one of the student's own files for a prepared interpreter to
//! run, and nothing else: no word of a `command` is ever given to a process.

use super::bundle::{Bundle, File};
use super::names::{folder_prefix, inside, plain_name};
use crate::interpreters::Runtime;
use grader::course::file_name;
use grader::language::{Language, PROGRAM_FILE, Start};
use grader::records::hand_in::MANIFEST;
use grader::text::one_line;

/// The sandbox's way of starting a program makes no use of these, and a right program needs none.
const NEEDLESS_OPTIONS: [&str; 5] = [
    "-3",
    "-B",
    "-u",
    "--experimental-strip-types",
    "--no-warnings",
];

pub struct Declaration<'a> {
    pub file: &'a File,
    /// The start of the path of each file in its folder.
    pub folder: &'a str,
    /// The error says why the program cannot be started.
    pub start: Result<Start, String>,
}

impl Declaration<'_> {
    /// Whether `file` is in the same folder or below it. A ZIP that was only uploaded beside the
    /// `program.toml` is not.
    pub fn contains(&self, file: &File) -> bool {
        match self.folder {
            "" => inside("", file).is_some(),
            folder => file.path.starts_with(folder),
        }
    }
}

/// A folder may hold its own earlier hand-ins, so a declaration below another one is left out.
pub fn find<'a>(bundle: &'a Bundle, is_wanted: impl Fn(&File) -> bool) -> Vec<Declaration<'a>> {
    let is_named = |file: &File, name| plain_name(file_name(&file.path)).eq_ignore_ascii_case(name);
    let mut files: Vec<&File> = bundle.files.iter().filter(|file| is_wanted(file)).collect();
    files.retain(|file| is_named(file, PROGRAM_FILE) || is_named(file, MANIFEST));
    // Outer folders come first. In one folder, the latest `program.toml` does.
    files.sort_by_key(|file| {
        let folder = folder_prefix(&file.path);
        (
            folder.len(),
            is_named(file, MANIFEST),
            std::cmp::Reverse(file.upload),
        )
    });
    let mut found: Vec<Declaration> = Vec::new();
    for file in files {
        if found.iter().any(|outer| outer.contains(file)) {
            continue;
        }
        let start = match Start::parse(&file.bytes) {
            // A hand-in that has no `program.toml` is from a kit that knew only Rust.
            _ if is_named(file, MANIFEST) => Ok(Start::Rust),
            Ok(Start::Command(words)) => as_script(&words).ok_or_else(|| {
                let command = one_line(&words.join(" "), 100);
                format!(
                    "its {PROGRAM_FILE} has the command `{command}`, which was not run. \
                     Only a Rust, Python, TypeScript or JavaScript file is started here"
                )
            }),
            parsed => parsed.map_err(|error| format!("{error:#}")),
        };
        found.push(Declaration {
            file,
            folder: folder_prefix(&file.path),
            start,
        });
    }
    found
}

/// Recognises a command that only has Python or Node run one file, such as `python3 -u abacus.py`.
fn as_script(words: &[String]) -> Option<Start> {
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let (program, options, file) = match words[..] {
        ["uv", "run", file] => ("python", &[][..], file),
        ["uv", "run", program, ref options @ .., file] | [program, ref options @ .., file] => {
            (program, options, file)
        }
        _ => return None,
    };
    let program = program.rsplit(['/', '\\']).next()?.trim_end_matches(".exe");
    let runtime = Runtime::of(Language::named(program).ok()?)?;
    let is_plain = options
        .iter()
        .all(|option| NEEDLESS_OPTIONS.contains(option))
        && !file.starts_with('-')
        && Runtime::of_file(file) == Some(runtime);
    Start::of_file(file).ok().filter(|_| is_plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_counts_only_if_it_runs_one_file_of_the_folder() {
        let main = |command: &str| {
            let words: Vec<String> = command.split(' ').map(String::from).collect();
            Some(as_script(&words)?.main("".as_ref()).display().to_string())
        };
        for command in [
            "python3 -u a.py",
            "py -3 ./a.py",
            ".venv\\Scripts\\python.exe a.py",
            "uv run a.py",
            "uv run python a.py",
        ] {
            assert_eq!(main(command).as_deref(), Some("a.py"), "{command}");
        }
        assert_eq!(
            main("node --no-warnings src/a.ts").as_deref(),
            Some("src/a.ts")
        );
        for command in [
            "go run .",
            "sh a.py",
            "node a.py",
            "python3",
            "python3 ../a.py",
            "python3 /a.py",
            "python3 -ca.py",
            "python3 -m a.py",
            "node --require=./b.js a.js",
            "python3 a.py b.py",
        ] {
            assert_eq!(main(command), None, "{command}");
        }
    }
}
