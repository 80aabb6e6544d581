//! `program.toml`, which says how a learner's program starts. `docs/formats.md` has its keys.

use super::Language;
use crate::source::folder::Files;
use crate::text::{decode, nearest, one_line, require_version};
use crate::toml_file::{CURLY_QUOTES, line_at_fault};
use anyhow::{Context, Result, anyhow, bail, ensure};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use toml::Value;

pub const PROGRAM_FILE: &str = "program.toml";
const KEYS: [&str; 4] = ["version", "language", "main", "command"];

#[derive(Clone, Debug, PartialEq)]
pub enum Start {
    /// The lesson's `main.rs` is built. A folder with no `program.toml` starts in this way.
    Rust,
    /// The language's interpreter runs `main`, which is a path inside the program's folder.
    Script { language: Language, main: PathBuf },
    /// A program and its arguments. These are run only on their author's own machine.
    Command(Vec<String>),
}

impl Start {
    /// How the program with these files starts.
    pub fn among(files: &Files) -> Result<Start> {
        let named = |name: &str| {
            let mut all = files.iter();
            all.find(|(path, _)| path.as_os_str().eq_ignore_ascii_case(name))
        };
        if let Some((_, bytes)) = named(PROGRAM_FILE) {
            return Start::parse(bytes);
        }
        // Notepad adds this ending, and Windows then hides it.
        ensure!(
            named(&format!("{PROGRAM_FILE}.txt")).is_none(),
            "{PROGRAM_FILE} was saved as {PROGRAM_FILE}.txt. Take `.txt` off its name"
        );
        Ok(Start::Rust)
    }

    /// Reads the contents of a `program.toml`.
    pub fn parse(bytes: &[u8]) -> Result<Start> {
        let start = decode(bytes).and_then(|text| Start::from_keys(&keys_in(&text)?));
        start.map_err(|cause| anyhow!("{PROGRAM_FILE} can't be used: {cause:#}"))
    }

    /// The start of a program whose main file this is, going by its extension.
    pub fn of_file(main: &str) -> Result<Start> {
        let main = path_inside(main)?;
        match Language::of_file(&main) {
            Some(Language::Rust) => Ok(Start::Rust),
            Some(language) => Ok(Start::Script { language, main }),
            None => bail!(
                "the name `{}` doesn't end in .py, .ts or .js",
                one_line(&main.to_string_lossy(), 100)
            ),
        }
    }

    pub fn language(&self) -> Option<Language> {
        match self {
            Start::Rust => Some(Language::Rust),
            Start::Script { language, .. } => Some(*language),
            Start::Command(_) => None,
        }
    }

    /// The file that stands for the program. `rust_main` is the one that the lesson has for Rust.
    pub fn main<'a>(&'a self, rust_main: &'a Path) -> &'a Path {
        match self {
            Start::Rust => rust_main,
            Start::Script { main, .. } => main,
            Start::Command(_) => Path::new(PROGRAM_FILE),
        }
    }

    /// The text of a `program.toml` that says this.
    pub fn to_toml(&self) -> String {
        // JSON's strings and lists are also TOML's.
        let lines = match self {
            Start::Rust => "language = \"rust\"".into(),
            Start::Script { language, main } => {
                let main = serde_json::json!(main.to_string_lossy());
                format!("language = \"{}\"\nmain = {main}", language.name())
            }
            Start::Command(words) => format!("command = {}", serde_json::json!(words)),
        };
        format!(
            "# This says which program in this folder is graded and handed in.\nversion = 1\n{lines}\n"
        )
    }

    fn from_keys(keys: &BTreeMap<String, Value>) -> Result<Start> {
        let text = |key: &str| match keys.get(key) {
            None => Ok(None),
            Some(Value::String(text)) => Ok(Some(text.trim()).filter(|text| !text.is_empty())),
            Some(_) => Err(anyhow!("`{key}` takes one name, in quotes")),
        };
        if let Some(version) = keys.get("version") {
            require_version(
                "it",
                whole_number(version).context("write `version = 1`")?,
                1,
            )?;
        }
        if let Some(key) = keys.keys().find(|key| !KEYS.contains(&key.as_str())) {
            let advice = match nearest(key, KEYS.into_iter()) {
                Some(meant) => format!("Did you mean `{meant}`?"),
                None => format!("Its keys are {}", KEYS.join(", ")),
            };
            bail!("it can't have `{}`. {advice}", one_line(key, 40));
        }
        if let Some(command) = keys.get("command") {
            ensure!(
                !keys.contains_key("main"),
                "it has both `main` and `command`. Take one out"
            );
            return words_of(command).map(Start::Command);
        }
        let language = text("language")?.map(Language::named).transpose()?;
        let Some(main) = text("main")? else {
            ensure!(
                language == Some(Language::Rust),
                "it names no file to run. Add a line such as `main = \"main.{}\"`",
                language.unwrap_or(Language::Python).extensions()[0]
            );
            return Ok(Start::Rust);
        };
        let start = Start::of_file(main)?;
        if let (Some(said), Some(found)) = (language, start.language()) {
            ensure!(
                said.mixes_with(found),
                "its `language` is {said}, and its `main` is a {found} file. Change one of them"
            );
        }
        ensure!(
            start != Start::Rust || path_inside(main)?.ends_with("main.rs"),
            "a Rust program always starts from main.rs. Take `main` out"
        );
        Ok(start)
    }
}

/// The file's keys, in lower case.
fn keys_in(text: &str) -> Result<BTreeMap<String, Value>> {
    // Text that was copied from a web page may have no-break spaces.
    let text = &text
        .replace('\u{a0}', " ")
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    let table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
        let (number, line) = line_at_fault(&error, text);
        let advice = if line.contains('\\') {
            "Write a path with / between its parts".into()
        } else if line.contains(CURLY_QUOTES) {
            "Use straight quotes".into()
        } else {
            format!(
                "A line looks like `language = \"python\"` ({})",
                error.message()
            )
        };
        anyhow!("line {number} is `{}`. {advice}", one_line(line.trim(), 80))
    })?;
    let mut keys = BTreeMap::new();
    for (key, value) in table {
        let is_new = keys.insert(key.to_lowercase(), value).is_none();
        ensure!(is_new, "it has `{}` twice", one_line(&key, 40));
    }
    Ok(keys)
}

fn whole_number(value: &Value) -> Option<u64> {
    let number = match value {
        Value::Integer(number) => return u64::try_from(*number).ok(),
        Value::Float(number) => *number,
        Value::String(text) => text.trim().parse().ok()?,
        _ => return None,
    };
    (number.fract() == 0.0).then_some(number as u64)
}

/// Reads `command`. It may be one string, as long as a shell would only split that at its spaces.
fn words_of(command: &Value) -> Result<Vec<String>> {
    let words: Option<Vec<String>> = match command {
        Value::Array(words) => words
            .iter()
            .map(|word| Some(word.as_str()?.into()))
            .collect(),
        Value::String(line) if !line.contains(['"', '\'', '|', '&', ';', '<', '>', '$']) => {
            Some(line.split_whitespace().map(String::from).collect())
        }
        _ => None,
    };
    let has_program = |words: &Vec<String>| words.first().is_some_and(|first| !first.is_empty());
    words.filter(has_program).context(
        "give `command` as a list of words, such as [\"go\", \"run\", \".\"]. No shell reads it",
    )
}

/// Reads a path that may have been typed on any system, and refuses one that leaves the folder.
fn path_inside(typed: &str) -> Result<PathBuf> {
    let shown = one_line(typed, 100);
    // In TOML, the `\t` of "src\tools.py" is a tab.
    ensure!(
        !typed.contains(char::is_control),
        "write `{shown}` with / between its parts"
    );
    let mut parts: Vec<&str> = typed.split(['/', '\\']).collect();
    ensure!(
        !typed.starts_with(['/', '\\', '~']) && !typed.contains(':') && !parts.contains(&".."),
        "`{shown}` is not inside the program's folder. Give its path from that folder"
    );
    parts.retain(|part| !["", "."].contains(part));
    Ok(parts.join("/").into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_read_as_people_type_it() {
        let python = Start::of_file("src/abacus.py").unwrap();
        let go = Start::Command(vec!["go".into(), "run".into(), ".".into()]);
        for (text, start) in [
            (python.to_toml().as_str(), &python),
            (
                "\u{feff}Version = '1'\r\nLanguage = 'Python 3.12'\r\nMAIN = '.\\src\\abacus.py '",
                &python,
            ),
            (
                "version =\u{a0}1.0\rlanguage = ''\rmain = \"./src/abacus.py\"",
                &python,
            ),
            (&go.to_toml(), &go),
            ("language = \"go\"\ncommand = \"go  run .\"", &go),
            (&Start::Rust.to_toml(), &Start::Rust),
            ("language = 'rs'\nmain = 'src/main.rs'", &Start::Rust),
            (
                "language = 'node'\nmain = 'a.ts'",
                &Start::of_file("a.ts").unwrap(),
            ),
        ] {
            assert_eq!(&Start::parse(text.as_bytes()).unwrap(), start, "{text}");
        }
    }

    #[test]
    fn each_mistake_is_named() {
        for (text, words) in [
            ("", "names no file"),
            ("language = 'ts'", "main.ts"),
            ("version = 2\nnew = 1", "Update the kit"),
            (
                "version = 1\nlanguage = python",
                "line 2 is `language = python`",
            ),
            ("main = “a.py”", "straight quotes"),
            ("main = \"src\\abacus.py\"", "with /"),
            ("main = \"src\\tools.py\"", "with /"),
            ("langauge = 'python'", "Did you mean `language`?"),
            ("language = 'go'\nmain = 'main.go'", "command = "),
            ("language = 'python'\nmain = 'a.ts'", "Change one"),
            ("main = 'a.py'\ncommand = ['a']", "both"),
            ("main = 'a.py'\nMain = 'b.py'", "twice"),
            ("main = '../a.py'", "not inside"),
            ("main = '/tmp/a.py'", "not inside"),
            ("main = 'C:\\a.py'", "not inside"),
            ("main = 'other.rs'", "main.rs"),
            ("command = []", "list of words"),
            ("command = 'make && ./a'", "No shell"),
        ] {
            let error = Start::parse(text.as_bytes()).unwrap_err().to_string();
            assert!(error.contains(words), "{text}: {error}");
        }
    }
}
