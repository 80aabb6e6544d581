//! The Python and the Node that run students' programs, and the packages that those may import.
//!
//! `prepare` fills a folder with them, once. If it has not, the ones on the `PATH` are used. Each is
//! asked where its files are, so that the sandbox can open those and nothing around them. `launcher`
//! starts a program with one, and `missing` finds the imports that one does not have.

mod launcher;
mod missing;
pub mod prepare;

pub use launcher::{run_script, use_in};
pub use missing::missing_imports;

use anyhow::{Context, Result, ensure};
use grader::language::Language;
use grader::records::attempt::listing;
use grader::text::{checksum, one_line};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::OnceLock;

/// One machine has one of each, so they are looked for only once. The index is the `Runtime`.
static FOUND: [OnceLock<Result<Interpreter, String>>; 2] = [const { OnceLock::new() }; 2];

/// A kind of interpreter. Node runs both TypeScript and JavaScript.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Runtime {
    Python,
    Node,
}

/// What `describe.py` or `describe.cjs` prints.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Interpreter {
    /// The real program, and not a shim that chooses one.
    pub program: PathBuf,
    pub version: String,
    /// The files and folders that it must be able to read.
    pub reads: BTreeSet<PathBuf>,
    /// The folders that hold its packages.
    packages: Vec<PathBuf>,
    options: Vec<String>,
    pub strips_types: bool,
    /// A digest that changes when the interpreter or any of its packages does.
    #[serde(skip)]
    pub stamp: String,
}

/// The folder that `classroom prepare` fills.
pub fn folder() -> Result<PathBuf> {
    match std::env::var_os("MCP_LAB_INTERPRETERS").filter(|folder| !folder.is_empty()) {
        Some(folder) => Ok(std::path::absolute(folder)?),
        None => Ok(grader::cache_folder()?.join("interpreters")),
    }
}

impl Runtime {
    pub const ALL: [Runtime; 2] = [Runtime::Python, Runtime::Node];

    /// Rust has none.
    pub fn of(language: Language) -> Option<Runtime> {
        match language {
            Language::Rust => None,
            Language::Python => Some(Runtime::Python),
            Language::TypeScript | Language::JavaScript => Some(Runtime::Node),
        }
    }

    pub fn of_file(path: &str) -> Option<Runtime> {
        Runtime::of(Language::of_file(path)?)
    }

    /// The kind of interpreter that `program` is, if it is one that has been found.
    pub fn of_program(program: &Path) -> Option<(Runtime, &'static Interpreter)> {
        Runtime::ALL.into_iter().find_map(|runtime| {
            let interpreter = FOUND[runtime as usize].get()?.as_ref().ok()?;
            (interpreter.program == program).then_some((runtime, interpreter))
        })
    }

    /// Its name in `classroom prepare`, and in that command's folder.
    pub fn key(self) -> &'static str {
        match self {
            Runtime::Python => "python",
            Runtime::Node => "node",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Runtime::Python => "Python",
            Runtime::Node => "Node",
        }
    }

    fn command_name(self) -> &'static str {
        match self {
            Runtime::Python => "python3",
            Runtime::Node => "node",
        }
    }

    fn folder(self) -> Result<PathBuf> {
        Ok(folder()?.join(self.key()))
    }

    /// The error says why there is none.
    pub fn interpreter(self) -> Result<&'static Interpreter, &'static String> {
        let find = || self.find().map_err(|error| format!("{error:#}"));
        FOUND[self as usize].get_or_init(find).as_ref()
    }

    fn find(self) -> Result<Interpreter> {
        let folder = self.folder()?;
        let prepared = folder.join("bin").join(self.command_name());
        // A link to an interpreter that has been removed is an error. Falling back on another one
        // would change the marks without a word.
        let mut interpreter = match prepared.symlink_metadata() {
            Ok(_) => self.describe(&prepared)?,
            Err(_) => self.describe(self.command_name().as_ref())?,
        };
        if self == Runtime::Node {
            interpreter.packages.push(folder.join("node_modules"));
        }
        interpreter.packages.retain(|path| path.is_dir());
        interpreter.reads.extend(interpreter.packages.clone());
        let reads = interpreter.reads.iter();
        interpreter.reads = reads.filter_map(|path| path.canonicalize().ok()).collect();
        // Python has a package's version in the name of a folder, and npm has it in this file.
        let names: Vec<PathBuf> = interpreter
            .packages
            .iter()
            .flat_map(|path| listing(path))
            .collect();
        let names: Vec<_> = names
            .iter()
            .filter(|path| !path.ends_with("__pycache__"))
            .collect();
        let locked = std::fs::read(folder.join("node_modules/.package-lock.json")).map(checksum);
        interpreter.stamp = checksum(format!(
            "{:?} {} {names:?} {:?}",
            interpreter.program,
            interpreter.version,
            locked.ok()
        ));
        Ok(interpreter)
    }

    /// Runs the teacher's own `program` outside the sandbox, on the kit's own script.
    fn describe(self, program: &Path) -> Result<Interpreter> {
        let mut command = mcp_lab::os::command(program);
        match self {
            // With `-I`, a student's `json.py` in the current folder is not imported.
            Runtime::Python => command.args(["-I", "-c", include_str!("describe.py")]),
            Runtime::Node => command.args(["-e", include_str!("describe.cjs")]),
        };
        let shown = program.display();
        let output = command
            .env_remove("NODE_OPTIONS")
            .stdin(Stdio::null())
            .output();
        let output = output.with_context(|| format!("`{shown}` cannot be started"))?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        let complaint = one_line(
            complaint.trim().lines().next().unwrap_or("it says nothing"),
            150,
        );
        ensure!(output.status.success(), "`{shown}` fails: {complaint}");
        let description = serde_json::from_slice(&output.stdout).ok();
        description.with_context(|| format!("`{shown}` is not {}", self.title()))
    }
}

#[cfg(unix)]
fn link(target: &Path, link: &Path) -> std::io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(not(unix))]
fn link(_: &Path, _: &Path) -> std::io::Result<()> {
    Err(std::io::Error::other("grading a class needs Linux"))
}
