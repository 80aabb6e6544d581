//! Builds parts of the kit with cargo, and finds the files that cargo made.
//!
//! Every path is read from cargo's JSON report. None is guessed, because the layout of `target/`
//! depends on cargo's version and on the user's settings.

use serde_json::Value;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

/// The extensions of a compiled library's files. A newer cargo leaves the metadata out of the
/// `.rlib`, and the compiler then needs both files.
pub const LIBRARY_KINDS: [&str; 2] = ["rlib", "rmeta"];

/// A command for the cargo that started this program, or else for the one on the `PATH`.
pub fn cargo() -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    // `cargo run` describes this program's package in these variables. The build script of `ring`
    // watches them, so passing them on would compile it again, with everything that depends on it.
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_")
            || text.starts_with("CARGO_MANIFEST_")
            || text == "OUT_DIR"
        {
            cargo.env_remove(name);
        }
    }
    cargo
}

/// What one `cargo build` reported.
pub struct Build {
    /// Cargo's exit status, and all that it printed.
    pub output: Output,
    messages: Vec<Value>,
}

impl Build {
    /// Runs `cargo build` with these arguments in the folder `kit`. It returns an error if the code
    /// does not compile.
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

    /// Runs `cargo build` as [`Build::run`] does, but returns an error only if cargo cannot be
    /// started. Use [`Build::errors`] to see what did not compile.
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
        self.executable(|target| target["name"] == name)
            .ok_or_else(|| io::Error::other(format!("cargo built no `{name}`")))
    }

    /// The path of the program whose `main` is in the file `source`, such as `src/main.rs`.
    pub fn program_of(&self, source: &str) -> Option<PathBuf> {
        self.executable(|target| {
            let path = target["src_path"].as_str();
            path.is_some_and(|path| Path::new(path).ends_with(source))
        })
    }

    /// The first program that cargo made for a target that `is_wanted` accepts.
    fn executable(&self, is_wanted: impl Fn(&Value) -> bool) -> Option<PathBuf> {
        self.messages
            .iter()
            .filter(|message| is_wanted(&message["target"]))
            .find_map(|message| message["executable"].as_str())
            .map(PathBuf::from)
    }

    /// Every file that the build made or reused, with the name of its crate.
    pub fn files(&self) -> impl Iterator<Item = (&str, &Path)> {
        self.messages.iter().flat_map(|message| {
            let name = message["target"]["name"].as_str().unwrap_or_default();
            strings(&message["filenames"]).map(move |file| (name, Path::new(file)))
        })
    }

    /// The folder of each library's source, for those libraries that come from no registry.
    pub fn local_sources(&self) -> impl Iterator<Item = &Path> {
        self.messages.iter().filter_map(|message| {
            let is_local = message["package_id"].as_str()?.starts_with("path+");
            let root = Path::new(message["target"]["src_path"].as_str()?);
            root.parent()
                .filter(|_| is_local && root.ends_with("lib.rs"))
        })
    }

    /// The files of the library `name`, in the form that programs link to. Cargo may build a
    /// library a second time for a macro, and only the features tell the two builds apart.
    pub fn library_for_programs(&self, kit: &Path, name: &str) -> io::Result<Vec<&Path>> {
        let mut builds: Vec<_> = self
            .messages
            .iter()
            .filter(|message| message["target"]["name"] == name && message["filenames"].is_array())
            .collect();
        if builds.len() > 1 {
            let mut tree = cargo();
            tree.args(["tree", "--workspace", "--edges=normal,no-proc-macro"]);
            tree.args(["--prefix=none", "--format={lib} {f};"]);
            let tree = tree.current_dir(kit).output()?.stdout;
            let tree = String::from_utf8_lossy(&tree);
            builds.retain(|build| {
                let features: Vec<_> = strings(&build["features"]).collect();
                let start = format!("{name} {};", features.join(","));
                tree.lines().any(|line| line.starts_with(&start))
            });
        }
        let files = builds
            .pop()
            .into_iter()
            .flat_map(|build| strings(&build["filenames"]));
        Ok(files.map(Path::new).collect())
    }

    /// The files that can be given to the compiler's `--extern`, each with the name of its crate.
    pub fn libraries(&self) -> impl Iterator<Item = (&str, &Path)> {
        self.files().filter(|(_, file)| {
            LIBRARY_KINDS
                .iter()
                .any(|kind| file.extension().is_some_and(|own| own == *kind))
        })
    }
}

/// The strings in a JSON list.
fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
}

/// Brings one of the kit's programs up to date, and returns its path.
pub fn program(kit: &Path, name: &str) -> io::Result<PathBuf> {
    Build::run(kit, &["--bin", name])?.program(name)
}

#[cfg(test)]
mod tests {
    #[test]
    fn cargo_is_not_told_about_the_package_that_started_it() {
        let cargo = super::cargo();
        let mut changes = cargo.get_envs();
        assert!(changes.any(|(name, value)| name == "CARGO_PKG_NAME" && value.is_none()));
    }
}
