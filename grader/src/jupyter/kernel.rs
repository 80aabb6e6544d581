//! Getting the Rust kernel: from an offline kit, from upstream's release, or from source.

use super::{Jupyter, step};
use crate::compile::toolchain::cargo;
use crate::kit::write_atomically;
use anyhow::{Context, Result, ensure};
use serde_json::json;
use std::env::consts::ARCH;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Pinned, and built with its own lock file: an open look-up can resolve a much older kernel.
const VERSION: &str = "0.22.0";
const CRATES: usize = 273;
/// More cores help, but the largest crates are built one after another.
const MINUTES_ON_TWO_CORES: usize = 10;
pub const PROGRAM: &str = "evcxr_jupyter";

impl Jupyter {
    fn kernel_folder(&self) -> PathBuf {
        self.cache.join(format!("evcxr-{VERSION}"))
    }

    pub fn kernel(&self) -> PathBuf {
        self.kernel_folder().join("bin").join(PROGRAM)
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
        let ready_made = match &self.offline {
            Some(offline) => self.adopt(&offline.join(PROGRAM)),
            None if self.prebuilt => self.download(),
            None => return self.build(),
        };
        ready_made.or_else(|error| {
            eprintln!("The ready-made kernel can't be used: {error:#}");
            self.build()
        })
    }

    /// A program that was built elsewhere may need a newer system than this one.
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
        Ok(fs::rename(draft, self.kernel())?)
    }

    fn download(&self) -> Result<()> {
        let system = if cfg!(target_os = "macos") {
            "apple-darwin"
        } else {
            "unknown-linux-gnu"
        };
        let url = std::env::var("MCP_LAB_KERNEL_URL").unwrap_or(format!(
            "https://github.com/evcxr/evcxr/releases/download/v{VERSION}/{PROGRAM}-v{VERSION}-{ARCH}-{system}.tar.gz"
        ));
        eprintln!("Downloading the Rust kernel from {url}");
        let folder = tempfile::tempdir_in(&self.cache)?;
        let (mut curl, mut tar) = (Command::new("curl"), Command::new("tar"));
        curl.args([
            "--fail",
            "--silent",
            "--show-error",
            "--location",
            "--connect-timeout",
            "20",
            "--max-time",
            "600",
        ]);
        curl.args(["--output", "kernel.tar.gz", "--url", &url])
            .current_dir(&folder);
        tar.args(["-xzf", "kernel.tar.gz", "--strip-components=1"])
            .current_dir(&folder);
        for command in [curl, tar] {
            step::run(&self.log("download"), command, |_| None)?;
        }
        self.adopt(&folder.path().join(PROGRAM))
    }

    fn build(&self) -> Result<()> {
        let cores = std::thread::available_parallelism().map_or(2, usize::from);
        let minutes = (MINUTES_ON_TWO_CORES * 2 / cores).max(4);
        eprintln!(
            "Building the Rust kernel, once. Expect about {minutes} minutes on {cores} cores.\n\
             The count slows down near the end. If you stop it, the next run carries on."
        );
        let build_folder = self.cache.join("kernel-build");
        let mut install = cargo();
        install.args([
            "install",
            &format!("{PROGRAM}@{VERSION}"),
            "--locked",
            "--force",
            "--color=never",
        ]);
        install
            .arg("--root")
            .arg(self.kernel_folder())
            .arg("--target-dir")
            .arg(&build_folder);
        // Verbose, because then the crates left by an interrupted build are counted too.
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

    /// In a folder of our own, so that a Rust kernel which the user already has is left alone.
    fn register_kernel(&self) -> Result<()> {
        let folder = self.data_folder();
        let launcher = folder.join("launcher.py");
        write_atomically(&folder.join("relay.py"), include_bytes!("relay.py"))?;
        // The kernel shows a failed cell's warnings as errors. A note may be in any script.
        let lints = b"#![allow(warnings, text_direction_codepoint_in_literal)]\n";
        write_atomically(&folder.join("prelude.rs"), lints)?;
        write_atomically(&launcher, include_bytes!("launcher.py"))?;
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
