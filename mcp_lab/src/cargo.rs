//! Builds parts of the kit. Every path comes from cargo's report, since its folders' layout changes.

use serde_json::Value;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

/// A newer cargo leaves a library's metadata out of its `.rlib`, and the compiler then needs both.
pub const LIBRARY_KINDS: [&str; 2] = ["rlib", "rmeta"];

/// The cargo that started this program, or else the one on the `PATH`.
pub fn cargo() -> Command {
    Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()))
}

/// What one `cargo build` reported.
pub struct Build {
    /// Cargo's exit status, and all that it printed.
    pub output: Output,
    messages: Vec<Value>,
}

impl Build {
    /// Runs `cargo build` with these arguments. Code that doesn't compile is an error.
    pub fn run(kit: &Path, arguments: &[&str]) -> io::Result<Build> {
        let build = Build::attempt(kit, arguments)?;
        if build.output.status.success() {
            return Ok(build);
        }
        let errors: String = build
            .errors()
            .flat_map(|e| e["rendered"].as_str())
            .collect();
        Err(io::Error::other(format!(
            "`cargo build {}` failed:\n{errors}{}",
            arguments.join(" "),
            String::from_utf8_lossy(&build.output.stderr)
        )))
    }

    /// The same, but it fails only if cargo can't be started.
    pub fn attempt(kit: &Path, arguments: &[&str]) -> io::Result<Build> {
        let mut cargo = cargo();
        cargo.args(["build", "--quiet", "--message-format=json"]);
        cargo.args(arguments).current_dir(kit).stdin(Stdio::null());
        let output = cargo.output().map_err(|error| {
            io::Error::other(format!(
                "cannot run cargo ({error}). Install Rust from https://rustup.rs"
            ))
        })?;
        let lines = output.stdout.split(|&byte| byte == b'\n');
        let messages = lines.flat_map(serde_json::from_slice).collect();
        Ok(Build { output, messages })
    }

    /// The compiler's errors, in its own JSON.
    pub fn errors(&self) -> impl Iterator<Item = &Value> {
        let diagnostics = self.messages.iter().map(|message| &message["message"]);
        diagnostics.filter(|diagnostic| diagnostic["level"] == "error")
    }

    /// The path of the program called `name`.
    pub fn program(&self, name: &str) -> io::Result<PathBuf> {
        let mut named = (self.messages.iter()).filter(|made| made["target"]["name"] == name);
        let path = named.find_map(|made| made["executable"].as_str());
        path.map(PathBuf::from)
            .ok_or_else(|| io::Error::other(format!("cargo built no `{name}`")))
    }

    /// The path of the program whose root is the file `source`.
    pub fn program_of(&self, source: &str) -> Option<PathBuf> {
        let is_its = |made: &&Value| {
            made["target"]["src_path"]
                .as_str()
                .is_some_and(|path| Path::new(path).ends_with(source))
        };
        self.messages
            .iter()
            .filter(is_its)
            .find_map(|made| Some(made["executable"].as_str()?.into()))
    }

    /// Every file that was needed, with the name of its crate.
    pub fn files(&self) -> impl Iterator<Item = (&str, &Path)> {
        self.messages.iter().flat_map(|made| {
            let name = made["target"]["name"].as_str().unwrap_or_default();
            let files = made["filenames"].as_array().into_iter().flatten();
            (files.filter_map(Value::as_str)).map(move |file| (name, Path::new(file)))
        })
    }

    /// The files of the library `name`, as programs link it. A macro may need a second build of it,
    /// and only its features tell the two apart.
    pub fn library_for_programs(&self, kit: &Path, name: &str) -> io::Result<Vec<&Path>> {
        let mut builds: Vec<_> = self
            .messages
            .iter()
            .filter(|made| made["target"]["name"] == name && made["filenames"].is_array())
            .collect();
        if builds.len() > 1 {
            let tree = [
                "tree",
                "--workspace",
                "--edges=normal,no-proc-macro",
                "--prefix=none",
                "--format={lib} {f};",
            ];
            let tree = cargo().args(tree).current_dir(kit).output()?.stdout;
            builds.retain(|made| {
                let features = made["features"].as_array().into_iter().flatten();
                let line = format!(
                    "{name} {};",
                    features
                        .filter_map(Value::as_str)
                        .collect::<Vec<_>>()
                        .join(",")
                );
                String::from_utf8_lossy(&tree)
                    .lines()
                    .any(|own| own.starts_with(&line))
            });
        }
        let files = builds.last().and_then(|made| made["filenames"].as_array());
        Ok(files
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
            .map(Path::new)
            .collect())
    }

    /// Those files that the compiler's `--extern` takes.
    pub fn libraries(&self) -> impl Iterator<Item = (&str, &Path)> {
        self.files().filter(|(_, file)| {
            (LIBRARY_KINDS.iter()).any(|kind| file.extension().is_some_and(|own| own == *kind))
        })
    }
}

/// Brings one of the kit's programs up to date, and returns its path.
pub fn program(kit: &Path, name: &str) -> io::Result<PathBuf> {
    Build::run(kit, &["--bin", name])?.program(name)
}
