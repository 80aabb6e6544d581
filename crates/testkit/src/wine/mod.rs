//! A Windows computer for tests: Wine, with the Rust, Python and Node that are made for Windows.
//!
//! `docs/windows.md` says how it differs from a real one.

mod kernel;
mod sdk;

pub use kernel::kernel;

use crate::{MINIMUM_RUST, installed_once, run, system_program};
use anyhow::{Context, Result};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The target of rustup's default toolchain on Windows.
const TARGET: &str = "x86_64-pc-windows-msvc";

/// Windows comes with libarchive's `tar`, and Wine does not. Python brings SQLite.
const TOOLS: &str = "python=3.13 nodejs=22 libarchive";
/// What pip is given, to install the package that Remote's answer in Python needs.
const PYTHON_PACKAGES: &str = "pyjwt[crypto] --python-version=3.13 --platform=win_amd64";
/// The notebook kernel reads the standard library's source. On Windows, it has rustup fetch that.
const RUST_SOURCE: &str = "rust-src";
/// Wine 8 lacks what these two need. Without them, Python has other ways to copy a file and to ask
/// which system it is on.
const PYTHON_START: &str = "import _winapi, sys; del _winapi.CopyFile2; sys.modules['_wmi'] = None";
const RUST_PROGRAMS: &str = r"C:\rust\Library\bin";

/// These are in the registry, so that a person who opens a shell in the prefix has them too.
///
/// With no screen, Wine's `explorer.exe` would inherit the linker's pipes and never close them.
/// Microsoft's C runtime comes with Python, but Wine's own is the one that works with Wine.
const SETTINGS: &str = r#"REGEDIT4

[HKEY_CURRENT_USER\Environment]
"PATH"="C:\\linker;C:\\tools;C:\\tools\\Library\\bin"
"LIB"="C:\\sdk;C:\\tools\\Library\\lib"
"CARGO_HOME"="C:\\cargo"
"CARGO_INCREMENTAL"="0"
"CARGO_NET_OFFLINE"="true"
"LIBSQLITE3_SYS_USE_PKG_CONFIG"="1"
"SQLITE3_LIB_DIR"="C:\\tools\\Library\\lib"

[HKEY_CURRENT_USER\Software\Wine]
"Version"="win10"

[HKEY_CURRENT_USER\Software\Wine\DllOverrides]
"explorer.exe"=""
"*ucrtbase"="builtin"
"*vcruntime140"="builtin"
"*vcruntime140_1"="builtin"

[HKEY_LOCAL_MACHINE\Software\Microsoft\Windows NT\CurrentVersion\AeDebug]
"Debugger"=""
"#;

pub struct Wine {
    /// The folder in which Wine keeps its `C:` drive and its registry.
    pub prefix: PathBuf,
}

impl Wine {
    /// Installs whatever is missing, and starts Wine's server. That stops by itself when it has
    /// had no program for two minutes.
    pub fn install() -> Result<Wine> {
        system_program(&["wine"], "wine")?;
        let sdk = sdk::install()?;
        let rust = format!("rust={MINIMUM_RUST}");
        let parts = [
            &rust,
            RUST_SOURCE,
            TOOLS,
            PYTHON_PACKAGES,
            SETTINGS,
            &sdk.folder.to_string_lossy(),
        ];
        let at = |folder: &Path| Wine {
            prefix: folder.join("prefix"),
        };
        let wine = at(&installed_once("wine", &parts, |folder| {
            at(folder).set_up(&rust, &sdk)
        })?);
        wine.start()?;
        Ok(wine)
    }

    /// A command that runs a Windows program. The variable `WINEPATH` puts Rust on its `PATH`.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut wine = self.tool("wine");
        wine.env("WINEPATH", RUST_PROGRAMS).arg(program);
        wine
    }

    /// Ends every program in this prefix, and its server.
    pub fn stop(&self) -> Result<()> {
        // This fails if the server has stopped already.
        self.tool("wineserver").arg("-k").status()?;
        run(self.tool("wineserver").arg("-w"))
    }

    /// What to type for a Windows command prompt in the current folder.
    pub fn shell_command(&self) -> String {
        let prefix = self.prefix.display();
        format!(
            "WINEPREFIX='{prefix}' WINEPATH='{RUST_PROGRAMS}' WINEDEBUG=-all LC_ALL=C.UTF-8 wine cmd"
        )
    }

    /// One of Wine's own programs. Cargo's variables are left out, since they name Linux's Rust.
    fn tool(&self, name: &str) -> Command {
        let mut tool = Command::new(name);
        let kept = |(name, _): &(_, _)| name == "PATH" || name == "HOME";
        tool.env_clear().envs(std::env::vars_os().filter(kept));
        tool.env("WINEPREFIX", &self.prefix);
        tool.env("WINEDEBUG", "-all").env("LC_ALL", "C.UTF-8");
        tool
    }

    /// The first program starts Wine's services, which would keep its output open for as long as
    /// they run. So that program is one whose output goes nowhere.
    fn start(&self) -> Result<()> {
        // This fails if the server is running already.
        silenced(self.tool("wineserver").arg("-p120")).status()?;
        let mut first = self.command("cmd");
        // Wine would otherwise offer to download .NET and a browser, and add menus to the desktop.
        first.env("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe=");
        run(silenced(first.args(["/c", "exit"])))
    }

    fn set_up(&self, rust: &str, sdk: &sdk::Sdk) -> Result<()> {
        if self.prefix.exists() {
            self.stop()?;
            fs::remove_dir_all(&self.prefix)?;
        }
        fs::create_dir(&self.prefix)?;
        self.start()?;
        let drive = self.prefix.join("drive_c");
        install_for_windows(rust, &drive.join("rust"))?;
        add_rust_source(&drive)?;
        install_for_windows(TOOLS, &drive.join("tools"))?;
        let mut pip = crate::python()?;
        pip.args([
            "-m",
            "pip",
            "install",
            "--quiet",
            "--only-binary=:all:",
            "--no-compile",
        ]);
        pip.args(PYTHON_PACKAGES.split(' ')).arg("--target");
        run(pip.arg(drive.join("tools/Lib/site-packages")))?;
        fs::write(drive.join("tools/Lib/sitecustomize.py"), PYTHON_START)?;
        let tools = drive.join("tools/Library/bin");
        fs::copy(tools.join("bsdtar.exe"), tools.join("tar.exe"))?;

        // Under this name, Rust's own linker takes the arguments of Microsoft's.
        let linker = format!("rust/Library/lib/rustlib/{TARGET}/bin/rust-lld.exe");
        fs::create_dir(drive.join("linker"))?;
        fs::copy(drive.join(linker), drive.join("linker/link.exe"))?;
        link(&sdk.folder, &drive.join("sdk"))?;
        // Here a program finds them even when it is started with no `PATH`.
        let system = drive.join("windows/system32");
        for (folder, name) in [
            (&sdk.folder, "bcryptprimitives.dll"),
            (&tools, "sqlite3.dll"),
        ] {
            link(&folder.join(name), &system.join(name))?;
        }
        fs::create_dir(drive.join("cargo"))?;
        link(&sdk.cargo_config(), &drive.join("cargo/config.toml"))?;
        link(&sdk.crates, &drive.join("cargo/registry"))?;

        fs::write(drive.join("settings.reg"), SETTINGS)?;
        run(self.command("reg").args(["import", r"C:\settings.reg"]))?;
        self.stop()
    }
}

/// The path by which a program under Wine knows a file of this system, given its absolute path.
pub fn windows_path(path: &Path) -> String {
    format!("Z:{}", path.display()).replace('/', r"\")
}

fn install_for_windows(packages: &str, folder: &Path) -> Result<()> {
    let mut micromamba = Command::new("micromamba");
    micromamba.args(["create", "-qy", "--platform=win-64", "-c", "conda-forge"]);
    micromamba.env("CONDA_OVERRIDE_WIN", "10");
    run(micromamba.args(packages.split(' ')).arg("-p").arg(folder))
        .context("the tests need micromamba, to install Windows programs from conda-forge")
}

/// The source is the same for every system, so this takes Linux's package.
fn add_rust_source(drive: &Path) -> Result<()> {
    let package = drive.join(RUST_SOURCE);
    let mut micromamba = Command::new("micromamba");
    micromamba.args(["create", "-qy", "--no-deps", "-c", "conda-forge"]);
    micromamba.arg(format!("{RUST_SOURCE}={MINIMUM_RUST}"));
    run(micromamba.arg("-p").arg(&package))?;
    let source = "lib/rustlib/src";
    link(
        &package.join(source),
        &drive.join("rust/Library").join(source),
    )
}

fn link(original: &Path, link: &Path) -> Result<()> {
    Ok(grader::os::symlink(original, link)?)
}

fn silenced(command: &mut Command) -> &mut Command {
    command.stdin(Stdio::null());
    command.stdout(Stdio::null()).stderr(Stdio::null())
}
