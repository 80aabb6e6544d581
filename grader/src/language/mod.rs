//! Program lessons in languages other than Rust.
//!
//! A learner's folder may hold a program in each language, and its `program.toml` says which one
//! counts. `start` reads that file, and `choice` changes it. `interpreter` finds Python or Node,
//! `script` starts the program on it, and `traceback` finds the learner's line in what it printed
//! as it stopped.

mod choice;
mod interpreter;
mod script;
mod start;
mod traceback;

pub use choice::{PassedOver, switch, switch_to_file, work_passed_over};
pub use interpreter::interpreter;
pub(crate) use script::Script;
pub use start::{PROGRAM_FILE, Start};
pub(crate) use traceback::Diagnosis;
pub use traceback::{COMPILES, MISSING_IMPORT};

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::path::Path;

/// The extensions of some other languages, which are started by a `command`.
const OTHER_EXTENSIONS: [&str; 20] = [
    "c", "cc", "cpp", "cs", "dart", "exs", "go", "h", "hs", "java", "jl", "kt", "lua", "ml", "php",
    "pl", "rb", "scala", "swift", "zig",
];

/// Whether a file is code that a person wrote, as opposed to data or a log.
pub fn is_source(path: &Path) -> bool {
    let has = |extension: &str| path.extension().is_some_and(|own| own == extension);
    Language::of_file(path).is_some() || OTHER_EXTENSIONS.into_iter().any(has)
}

/// A language that the engine can start without being given a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Rust,
    Python,
    TypeScript,
    JavaScript,
}

impl Language {
    pub const ALL: [Language; 4] = [
        Language::Rust,
        Language::Python,
        Language::TypeScript,
        Language::JavaScript,
    ];

    /// What `program.toml` and the command line call it.
    pub fn name(self) -> &'static str {
        match self {
            Language::Rust => "rust",
            Language::Python => "python",
            Language::TypeScript => "typescript",
            Language::JavaScript => "javascript",
        }
    }

    /// Reads a language's name as people type it, such as `Python`, `python3` or `ts`.
    pub fn named(typed: &str) -> Result<Language> {
        let word = typed.trim().to_lowercase();
        let word = word.trim_end_matches(|last: char| last.is_ascii_digit() || ". ".contains(last));
        let is_meant =
            |language: &Language| language.name() == word || language.extensions().contains(&word);
        match Language::ALL.into_iter().find(is_meant) {
            Some(language) => Ok(language),
            None if ["node", "nodejs", "node.js"].contains(&word) => Ok(Language::JavaScript),
            None => bail!(
                "`{}` is not one of rust, python, typescript and javascript. For any other \
                 language, {PROGRAM_FILE} takes a line such as `command = [\"go\", \"run\", \".\"]`",
                crate::text::one_line(typed, 40)
            ),
        }
    }

    /// The language of a source file, by its extension.
    pub fn of_file(path: impl AsRef<Path>) -> Option<Language> {
        let extension = path.as_ref().extension()?.to_str()?.to_lowercase();
        let mut all = Language::ALL.into_iter();
        all.find(|language| language.extensions().contains(&extension.as_str()))
    }

    /// Whether one program can have files in both languages, as Node allows.
    pub fn mixes_with(self, other: Language) -> bool {
        self == other || self.runs_on_node() && other.runs_on_node()
    }

    pub fn runs_on_node(self) -> bool {
        matches!(self, Language::TypeScript | Language::JavaScript)
    }

    fn extensions(self) -> &'static [&'static str] {
        match self {
            Language::Rust => &["rs"],
            Language::Python => &["py"],
            Language::TypeScript => &["ts", "mts", "cts"],
            Language::JavaScript => &["js", "mjs", "cjs"],
        }
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{self:?}")
    }
}
