//! The compiler, and the libraries that every answer is linked with.
//!
//! Cargo builds the libraries once. After that an answer costs one call of `rustc`.

use super::launcher::{self, Launcher, Phase, Ports};
use super::{direct_linker, shared_library};
use crate::kit::{Kit, NO_RUST_LESSONS, write_atomically};
use crate::text::checksum;
use anyhow::{Context, Result, bail, ensure};
pub use mcp_lab::cargo::cargo;
use mcp_lab::cargo::{Build, LIBRARY_KINDS};
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

/// The same as `recommended-rust` in the kit's `Cargo.toml`, which the compiler does not pass on.
pub const RECOMMENDED_RUST: &str = "1.95";

/// A program of the workspace that depends on every library of the toolchain.
pub(crate) const BINARY: &str = "empty-answer";

const SOURCES: [&str; 5] = [
    "mcp_lab",
    "crates/harness",
    "crates/protocol",
    "Cargo.toml",
    "Cargo.lock",
];

#[derive(Clone, Serialize, Deserialize)]
pub struct Toolchain {
    /// The path of the real compiler. The `rustc` on the `PATH` is rustup's proxy, which is slower.
    pub rustc: PathBuf,
    /// A folder with `libNAME.rlib` and perhaps `libNAME.rmeta` for each library, and the shared library.
    pub libraries: PathBuf,
    /// A checksum that changes whenever the compiler or the libraries' sources do.
    pub stamp: String,
    #[serde(skip, default = "launcher::direct")]
    pub launcher: Arc<dyn Launcher>,
    /// Why nothing can be compiled. Only `mcp-lab` goes on without a compiler.
    #[serde(skip)]
    pub missing: Option<String>,
}

impl Toolchain {
    /// A toolchain that can start programs, and gives `why` as the error if it is asked to compile.
    pub(crate) fn absent(why: String) -> Toolchain {
        Toolchain {
            rustc: PathBuf::new(),
            libraries: PathBuf::new(),
            stamp: String::new(),
            launcher: launcher::direct(),
            missing: Some(why),
        }
    }

    pub(crate) fn require(&self) -> Result<()> {
        match &self.missing {
            Some(why) => bail!("this needs Rust, and {why}"),
            None => Ok(()),
        }
    }

    /// Finds the libraries that were built before, or builds them if they are missing or stale.
    pub fn prepare(kit: &Kit) -> Result<Toolchain> {
        ensure!(Kit::has_rust_source(&kit.root), NO_RUST_LESSONS);
        let folder = kit.build_folder("libraries")?;
        let record = folder.join("toolchain.json");
        let current = || {
            let known: Toolchain = serde_json::from_slice(&fs::read(&record).ok()?).ok()?;
            let fresh = known.stamp == stamp(kit, &known.rustc)
                && known.libraries.is_dir()
                && !direct_linker::is_stale(&known.libraries);
            fresh.then_some(known)
        };
        if let Some(toolchain) = current() {
            return Ok(toolchain);
        }
        let lock = fs::File::create(folder.join("lock"))?;
        lock.lock()?;
        if let Some(toolchain) = current() {
            return Ok(toolchain);
        }
        kit.sweep_old("libraries")?;
        let toolchain = Toolchain::build(kit, &folder)?;
        write_atomically(&record, &serde_json::to_vec(&toolchain)?)?;
        Ok(toolchain)
    }

    fn build(kit: &Kit, folder: &Path) -> Result<Toolchain> {
        let rustc = find_rustc(&kit.root)?;
        // Under `cargo run`, most of this has just been built. `mcp-lab` starts from nothing.
        if crate::standalone::installation().is_some() {
            eprintln!(
                "Building the libraries of the Rust lessons. This takes about a minute, once."
            );
        }
        // With `--bin`, cargo chooses the same features as for `check`, and so reuses its crates.
        let build = cargo_build(kit, &["--bin", BINARY])?;
        let stamp = stamp(kit, &rustc);
        // The files are copied, because cargo may rebuild its own files while an answer is being linked.
        let libraries = folder.join(&stamp);
        fs::create_dir_all(&libraries)?;
        for (name, file) in build.libraries() {
            let kind = file.extension().unwrap_or_default().display();
            fs::copy(file, libraries.join(format!("lib{name}.{kind}")))?;
        }
        let toolchain = Toolchain {
            rustc,
            libraries,
            stamp,
            launcher: launcher::direct(),
            missing: None,
        };
        if cfg!(all(target_os = "linux", target_env = "gnu")) {
            shared_library::build(&kit.root, &toolchain)?;
        }
        Ok(toolchain)
    }

    /// The one file of ours that a running answer reads.
    pub fn shared_library(&self) -> PathBuf {
        shared_library::path(&self.libraries)
    }

    /// A `rustc` command, made by the launcher, that may use the named libraries.
    pub fn command(&self, libraries: &[&str], scratch: &Path) -> Result<Command> {
        self.require()?;
        let mut rustc =
            self.launcher
                .command(Phase::Compile, &self.rustc, scratch, &Ports::NONE)?;
        self.link(rustc.current_dir(scratch), libraries);
        Ok(rustc)
    }

    /// Adds the arguments that let `rustc` find the named libraries.
    pub(crate) fn link(&self, rustc: &mut Command, libraries: &[&str]) {
        rustc.args(["--edition", "2024"]);
        rustc.arg(format!("-Ldependency={}", self.libraries.display()));
        for &name in libraries {
            if name != "harness" {
                self.add_extern(rustc, name, name);
            } else if self.shared_library().exists() {
                rustc.args(shared_library::arguments(&self.libraries));
            } else {
                // A real program has no harness, so an answer must not find one by that name.
                self.add_extern(rustc, name, "__harness");
            }
        }
    }

    pub(super) fn add_extern(&self, rustc: &mut Command, library: &str, known_as: &str) {
        for kind in LIBRARY_KINDS {
            let file = self.libraries.join(format!("lib{library}.{kind}"));
            if file.exists() {
                rustc.arg(format!("--extern={known_as}={}", file.display()));
            }
        }
    }
}

/// Builds part of the kit's workspace.
pub fn cargo_build(kit: &Kit, what: &[&str]) -> Result<Build> {
    Ok(Build::run(&kit.root, what)?)
}

/// Prints `notice` if the work takes long enough to look stuck.
pub fn with_notice<T>(notice: String, work: impl FnOnce() -> T) -> T {
    let (_working, done) = mpsc::channel::<()>();
    std::thread::spawn(move || {
        if done.recv_timeout(Duration::from_secs(4)) == Err(RecvTimeoutError::Timeout) {
            eprintln!("{notice}");
        }
    });
    work()
}

/// The compiler that cargo would use now.
fn find_rustc(root: &Path) -> Result<PathBuf> {
    let output = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()))
        .args(["--print", "sysroot"])
        .current_dir(root)
        .output()
        .ok()
        .filter(|output| output.status.success())
        .context(concat!(
            "rustc cannot be run. Install Rust ",
            env!("CARGO_PKG_RUST_VERSION"),
            " or later from https://rustup.rs, and open a new terminal"
        ))?;
    let rustc = Path::new(String::from_utf8(output.stdout)?.trim()).join("bin");
    let rustc = crate::os::executable(rustc.join("rustc"));
    ensure!(
        rustc.is_file(),
        "rustc is not at {}. Install Rust again",
        rustc.display()
    );
    Ok(rustc)
}

fn stamp(kit: &Kit, rustc: &Path) -> String {
    let sources = SOURCES.iter().map(|name| kit.root.join(name));
    fingerprint(sources.chain([rustc.into()]).collect())
}

/// Whether a change to this file or folder makes the whole toolchain stale.
pub(super) fn is_in_stamp(kit: &Kit, path: &Path) -> bool {
    SOURCES
        .iter()
        .any(|name| path.starts_with(kit.root.join(name)))
}

/// A checksum of the name, size and time of every file at or below these paths.
pub fn fingerprint(mut waiting: Vec<PathBuf>) -> String {
    let mut facts = Vec::new();
    while let Some(path) = waiting.pop() {
        match fs::metadata(&path) {
            Ok(about) if about.is_dir() => {
                waiting.extend(
                    fs::read_dir(path)
                        .into_iter()
                        .flatten()
                        .flatten()
                        .map(|e| e.path()),
                );
            }
            Ok(about) => facts.push(format!(
                "{path:?} {} {:?}",
                about.len(),
                about.modified().ok()
            )),
            Err(_) => {}
        }
    }
    facts.sort();
    checksum(facts.concat())
}
