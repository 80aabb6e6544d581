//! Installs JupyterLab and the Rust kernel, once, in the user's cache folder.
//!
//! JupyterLab goes in a Python environment of its own, and `kernel` builds evcxr. Jupyter does not
//! start evcxr directly. It starts the scripts in `python/`, which keep the compiled library
//! between restarts and let a cell be run again. `execute` runs a notebook without a browser.

mod execute;
mod kernel;
mod step;

pub use execute::{code_cell, notebook_of};
pub use kernel::{PROGRAM as KERNEL_PROGRAM, kernel_build};

use crate::kit::{cache_folder, write_atomically};
use crate::os;
use anyhow::{Context, Result};
use serde_json::json;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

pub const JUPYTERLAB: &str = "jupyterlab>=4.2,<5";
/// The longest lesson has about a hundred cells.
const NUMBERED_CELLS: usize = 500;

pub struct Jupyter {
    cache: PathBuf,
    /// An offline kit's folder of wheels and kernel, to install from instead of the network.
    pub offline: Option<PathBuf>,
    /// Whether to build the kernel even if an offline kit has one.
    pub from_source: bool,
}

impl Jupyter {
    pub fn in_cache() -> Result<Jupyter> {
        Ok(Jupyter {
            cache: cache_folder()?,
            offline: None,
            from_source: false,
        })
    }

    fn environment(&self) -> PathBuf {
        self.cache.join("jupyter")
    }

    fn log(&self, name: &str) -> PathBuf {
        self.cache.join(format!("install-{name}.log"))
    }

    pub fn python(&self) -> PathBuf {
        os::python_in(&self.environment())
    }

    /// Whether JupyterLab is installed. The file `installed` is written last, so an interrupted
    /// install is done again. Python is checked too, because it is a link that an upgrade of the
    /// system can break.
    pub fn has_lab(&self) -> bool {
        self.python().exists() && self.environment().join("installed").exists()
    }

    /// Installs whatever is missing, and reports progress on stderr.
    pub fn install(&self) -> Result<()> {
        // JupyterLab comes first, so that a missing Python is reported before the long build of the
        // kernel.
        self.once(|| self.has_lab(), || self.install_lab())?;
        self.set_defaults()?;
        self.number_the_cells()?;
        self.install_kernel()
    }

    /// Runs `install` unless it is done already. A lock keeps two processes from installing at
    /// once.
    fn once(&self, is_done: impl Fn() -> bool, install: impl FnOnce() -> Result<()>) -> Result<()> {
        if is_done() {
            return Ok(());
        }
        let lock = fs::create_dir_all(&self.cache)
            .and_then(|()| fs::File::create(self.cache.join("install.lock")))
            .with_context(|| {
                format!(
                    "cannot write to {}. Set MCP_LAB_CACHE to a folder of your own",
                    self.cache.display()
                )
            })?;
        if lock.try_lock().is_err() {
            eprintln!("Another set-up is running. Waiting for it to finish.");
            lock.lock()?;
        }
        if is_done() { Ok(()) } else { install() }
    }

    fn install_lab(&self) -> Result<()> {
        eprintln!(
            "Installing JupyterLab in {}. This takes about a minute.",
            self.environment().display()
        );
        let mut create = os::command("python3");
        create
            .args(["-m", "venv", "--clear"])
            .arg(self.environment());
        step::run(&self.log("python"), create, |_| None).context(
            "cannot make a Python environment. Install Python 3.9 or later; on Debian and Ubuntu, \
             `sudo apt install python3-venv`",
        )?;
        let mut pip = Command::new(self.python());
        pip.args([
            "-m",
            "pip",
            "install",
            "--disable-pip-version-check",
            JUPYTERLAB,
        ]);
        let mut advice = "cannot install JupyterLab. Check the network, then run this again";
        if let Some(wheels) = self
            .offline
            .iter()
            .map(|offline| offline.join("wheels"))
            .find(|wheels| wheels.is_dir())
        {
            pip.args(["--no-index", "--find-links"]).arg(wheels);
            advice = "cannot install JupyterLab from offline/wheels, which suit only the system and \
                      version of Python that packed them. With a network, rename offline/wheels and run this again";
        }
        let mut fetched = 0;
        let progress = |line: &str| match line.split(' ').next()? {
            "Collecting" | "Processing" => {
                fetched += 1;
                Some(format!("{fetched} packages fetched, of about 90"))
            }
            "Installing" => Some("unpacking them".into()),
            _ => None,
        };
        step::run(&self.log("jupyterlab"), pip, progress).context(advice)?;
        Ok(fs::write(self.environment().join("installed"), JUPYTERLAB)?)
    }

    /// Verdicts name lines, so cells show their numbers. A user's own settings still come first.
    fn set_defaults(&self) -> Result<()> {
        let defaults = json!({
            "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": false},
            "@jupyterlab/notebook-extension:tracker": {"codeCellConfig": {"lineNumbers": true}},
        });
        let file = self
            .environment()
            .join("share/jupyter/lab/settings/overrides.json");
        write_atomically(&file, &serde_json::to_vec_pretty(&defaults)?)
    }

    /// Verdicts name a cell by its place in the notebook, but JupyterLab's own number beside a cell
    /// counts runs. So a style sheet shows the place too, as `cell 21`.
    fn number_the_cells(&self) -> Result<()> {
        let mut style = String::from(
            ".jp-CodeCell .jp-InputPrompt::before {\
             content: var(--cell); display: block; font: 11px/1.6 sans-serif; letter-spacing: 0 }\n",
        );
        // A CSS counter would miss the cells that JupyterLab leaves out of the page while unseen.
        for index in 0..NUMBERED_CELLS {
            let number = index + 1;
            style +=
                &format!("[data-windowed-list-index='{index}'] {{ --cell: 'cell {number}' }}\n");
        }
        let settings = self.environment().join("etc/jupyter");
        let styles = settings.join("custom");
        write_atomically(&styles.join("custom.css"), style.as_bytes())?;
        let config = json!({
            "LabApp": {"custom_css": true},
            "ServerApp": {"tornado_settings": {"static_custom_path": [styles]}},
        });
        write_atomically(
            &settings.join("jupyter_server_config.json"),
            &serde_json::to_vec_pretty(&config)?,
        )
    }

    /// The command `python -m MODULE`, set up to find our kernel before any other.
    pub fn command(&self, module: &str) -> Command {
        let mut command = Command::new(self.python());
        command
            .args(["-m", module])
            .env("JUPYTER_PATH", self.data_folder());
        command
    }
}
