//! Getting the Rust kernel: from an offline kit, or else from source.
//!
//! Upstream's ready-made kernels are not used. They are published without a checksum or a
//! signature, and the one for Linux is built on the newest Ubuntu, whose programs may not run on
//! Debian or Colab. Cargo checks every crate of a build against the kernel's lock file.

use super::{Jupyter, step};
use crate::compile::toolchain::cargo;
use crate::kit::write_atomically;
use crate::os;
use anyhow::{Context, Result, ensure};
use serde_json::json;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The version is pinned, and built with its own lock file. Otherwise cargo can choose a much older
/// kernel.
const VERSION: &str = "0.22.0";
const CRATES: usize = 273;
/// More cores help, but the largest crates are built one after another.
const MINUTES_ON_TWO_CORES: usize = 5;
/// The kernel spends its time in these crates, reading Rust's standard library. The others are not
/// optimised, which shortens the build.
const OPTIMISED: [&str; 13] = [
    "libmimalloc-sys",
    "ra-ap-rustc_lexer",
    "ra_ap_hir_def",
    "ra_ap_hir_expand",
    "ra_ap_intern",
    "ra_ap_mbe",
    "ra_ap_parser",
    "ra_ap_span",
    "ra_ap_syntax",
    "ra_ap_syntax-bridge",
    "ra_ap_tt",
    "rowan",
    "salsa",
];
pub const PROGRAM: &str = "evcxr_jupyter";
/// The scripts that start the kernel and relay its messages. Each is written after those that it
/// imports.
const SCRIPTS: [(&str, &str); 7] = [
    ("system.py", include_str!("python/system.py")),
    ("items.py", include_str!("python/items.py")),
    ("cells.py", include_str!("python/cells.py")),
    ("errors.py", include_str!("python/errors.py")),
    ("library.py", include_str!("python/library.py")),
    ("relay.py", include_str!("python/relay.py")),
    ("launcher.py", include_str!("python/launcher.py")),
];

/// The command that compiles the kernel in `build_folder`, and installs it in `folder/bin`.
pub fn kernel_build(folder: &Path, build_folder: &Path) -> Command {
    let mut install = cargo();
    install.args([
        "install",
        &format!("{PROGRAM}@{VERSION}"),
        "--locked",
        "--force",
        "--color=never",
    ]);
    install.arg("--root").arg(folder);
    install.arg("--target-dir").arg(build_folder);
    install.arg("--config=profile.release.opt-level=0");
    install
        .args(OPTIMISED.map(|name| format!("--config=profile.release.package.{name}.opt-level=2")));
    install
}

impl Jupyter {
    fn kernel_folder(&self) -> PathBuf {
        self.cache.join(format!("evcxr-{VERSION}"))
    }

    pub fn kernel(&self) -> PathBuf {
        os::executable(self.kernel_folder().join("bin").join(PROGRAM))
    }

    /// What `JUPYTER_PATH` must be for Jupyter to find our kernel.
    pub fn data_folder(&self) -> PathBuf {
        self.cache.join("kernel")
    }

    /// Installs the kernel if it is missing, without JupyterLab.
    pub fn install_kernel(&self) -> Result<()> {
        self.once(|| self.kernel().exists(), || self.obtain_kernel())?;
        self.register_kernel()
    }

    fn obtain_kernel(&self) -> Result<()> {
        let Some(offline) = self.offline.as_ref().filter(|_| !self.from_source) else {
            return self.build();
        };
        self.adopt(&os::executable(offline.join(PROGRAM)))
            .or_else(|error| {
                eprintln!("The kernel in offline/ can't be used: {error:#}");
                self.build()
            })
    }

    /// Installs a kernel that was built elsewhere. It is tried first, because it may need a newer
    /// system than this one.
    fn adopt(&self, program: &Path) -> Result<()> {
        let trial = Command::new(program)
            .arg("--help")
            .output()
            .context("it does not run here")?;
        ensure!(
            trial.status.success(),
            "it does not run here: {}",
            String::from_utf8_lossy(&trial.stderr).trim()
        );
        let draft = self.kernel().with_extension("draft");
        fs::create_dir_all(self.kernel_folder().join("bin"))?;
        fs::copy(program, &draft)?;
        Ok(os::rename(&draft, &self.kernel())?)
    }

    fn build(&self) -> Result<()> {
        let cores = std::thread::available_parallelism().map_or(2, usize::from);
        let minutes = (MINUTES_ON_TWO_CORES * 2 / cores).max(3);
        eprintln!(
            "Building the Rust kernel, once. Expect {minutes} to {} minutes on {cores} cores.\n\
             The count slows down near the end. If you stop it, the next run carries on.",
            minutes * 2
        );
        let build_folder = self.cache.join("kernel-build");
        let mut install = kernel_build(&self.kernel_folder(), &build_folder);
        // With `--verbose`, cargo also lists the crates that an interrupted build has left, so they
        // are counted too.
        install.arg("--verbose");
        let mut built = 0;
        let progress = |line: &str| {
            let (verb, name) = line.trim_start().split_once(' ')?;
            ["Compiling", "Fresh"].contains(&verb).then(|| {
                built += 1;
                format!("crate {built} of about {CRATES}: {name}")
            })
        };
        step::run(&self.log("kernel"), install, progress)
            .context("cannot build the Rust kernel. Mend the cause below, then run this again")?;
        Ok(fs::remove_dir_all(build_folder)?)
    }

    /// Registers the kernel in a folder of our own, so that a Rust kernel which the user already
    /// has is left alone.
    fn register_kernel(&self) -> Result<()> {
        let folder = self.data_folder();
        let launcher = folder.join("launcher.py");
        for (name, code) in SCRIPTS {
            write_atomically(&folder.join(name), code.as_bytes())?;
        }
        // The kernel shows a failed cell's warnings as errors, so they are turned off. The second
        // lint would refuse a note in a language that is written from right to left.
        let lints = b"#![allow(warnings, text_direction_codepoint_in_literal)]\n";
        write_atomically(&folder.join("prelude.rs"), lints)?;
        // `check` has already fetched every crate that the notebooks use.
        write_atomically(&folder.join("init.evcxr"), b":offline 1\n")?;
        // Jupyter reads `python` as the Python that it runs on.
        let kernel = json!({
            "argv": ["python", launcher, self.kernel(), "--control_file", "{connection_file}"],
            "display_name": "Rust",
            "language": "rust",
            "interrupt_mode": "message",
        });
        write_atomically(
            &folder.join("kernels/rust/kernel.json"),
            &serde_json::to_vec_pretty(&kernel)?,
        )
    }
}
