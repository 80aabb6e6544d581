//! Installs the outside programs that tests use, such as the official SDKs and a browser.
//!
//! Each is installed on first use, at a pinned version, in the user's cache folder.
//!
//! A test that calls one of these is marked `#[ignore]`, so that a plain `cargo test` installs
//! nothing. `cargo xtask test` runs them all.

pub mod conformance;
#[cfg(target_os = "linux")]
pub mod wine;

use anyhow::{Context, Result, bail, ensure};
use grader::language::{Language, interpreter};
use grader::os;
use grader::text::checksum;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const PYTHON_PACKAGES: [&str; 4] = [
    "mcp==2.4.1",
    "mypy==2.5.0",
    "playwright==1.66.1",
    "ruff==0.17.8",
];
const NODE_PACKAGES: [&str; 5] = [
    "@modelcontextprotocol/client@2.6.0",
    "@modelcontextprotocol/conformance@0.1.16",
    "@modelcontextprotocol/sdk@1.32.3",
    "@modelcontextprotocol/server@2.6.0",
    "zod@4",
];
/// The oldest Rust that the kit allows, as conda-forge has it.
const MINIMUM_RUST: &str = "1.93.1";
const AXE: &str = "axe-core@4.14.1";

/// Runs a command, and fails unless it exits with 0.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command
        .status()
        .with_context(|| format!("cannot run {:?}", command.get_program()))?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}

/// A Python that has the official MCP client, Playwright, ruff and mypy.
pub fn python() -> Result<Command> {
    let mut python = Command::new(os::python_in(&python_environment(&PYTHON_PACKAGES)?));
    python.env("PYTHONDONTWRITEBYTECODE", "1");
    Ok(python)
}

/// A [`python`] whose scripts can `import axe`, to check a page with axe-core.
pub fn python_with_axe() -> Result<Command> {
    let axe = node_modules_with(&[AXE])?.join("axe-core/axe.min.js");
    let modules = Path::new(env!("CARGO_MANIFEST_DIR")).join("python");
    let mut python = python()?;
    python.env("AXE_SCRIPT", axe).env("PYTHONPATH", modules);
    Ok(python)
}

/// Opens each HTML file in Chromium, and fails with whatever axe-core finds in either theme.
pub fn require_accessible(pages: &[PathBuf]) -> Result<()> {
    let mut axe = python_with_axe()?;
    let output = axe
        .args(["-m", "axe"])
        .arg(chromium()?)
        .args(pages)
        .output()?;
    let findings = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{findings}");
    Ok(())
}

/// The folder of a virtual environment with these packages.
pub fn python_environment(packages: &[&str]) -> Result<PathBuf> {
    installed_once("python", packages, |folder| {
        run(os::command("python3")
            .args(["-m", "venv", "--clear"])
            .arg(folder))?;
        run(Command::new(os::python_in(folder))
            .args(["-m", "pip", "install", "--quiet"])
            .args(packages))
    })
}

/// A `node_modules` folder with the official TypeScript SDKs and the conformance suite.
pub fn node_modules() -> Result<PathBuf> {
    node_modules_with(&NODE_PACKAGES)
}

pub fn node_modules_with(packages: &[&str]) -> Result<PathBuf> {
    let npm = system_program(&["npm"], "npm")?;
    let folder = installed_once("node", packages, |folder| {
        run(Command::new(npm)
            .args(["install", "--silent", "--no-audit", "--prefix"])
            .arg(folder)
            .args(packages))
    })?;
    Ok(folder.join("node_modules"))
}

/// Finds or installs Node 22.18 or later, which TypeScript and the conformance suite need.
pub fn node_22() -> Result<PathBuf> {
    if let Ok(node) = interpreter(Language::TypeScript, None) {
        return Ok(node);
    }
    let folder = installed_once("conda", &["nodejs=22"], |folder| {
        let mut micromamba = Command::new("micromamba");
        micromamba.args(["create", "-qy", "-c", "conda-forge", "nodejs=22", "-p"]);
        run(micromamba.arg(folder.join("node"))).context("install Node 22.18 or later")
    })?;
    Ok(folder.join("node/bin/node"))
}

/// The `PATH`, with [`node_22`]'s folder at its start.
pub fn path_with_node_22() -> Result<OsString> {
    let mut folders = vec![node_22()?.with_file_name("")];
    folders.extend(std::env::split_paths(
        &std::env::var_os("PATH").unwrap_or_default(),
    ));
    Ok(std::env::join_paths(folders)?)
}

/// A cargo that can check code for another system. It is rustup's if that has the target, and
/// otherwise conda-forge's, at the oldest version that the kit allows.
pub fn cargo_with_target(target: &str) -> Result<Command> {
    let mut rustc = Command::new("rustc");
    let folder = rustc
        .args(["--print=target-libdir", "--target", target])
        .output()?;
    if Path::new(String::from_utf8(folder.stdout)?.trim_end()).exists() {
        return Ok(grader::compile::toolchain::cargo());
    }
    let host = format!("{}-unknown-linux-gnu", std::env::consts::ARCH);
    let packages = [
        "rust".into(),
        format!("rust-std-{host}"),
        format!("rust-std-{target}"),
    ];
    let packages = packages.map(|name| format!("{name}={MINIMUM_RUST}"));
    let folder = installed_once(
        "conda",
        &packages.each_ref().map(String::as_str),
        |folder| {
            let mut micromamba = Command::new("micromamba");
            micromamba.args(["create", "-qy", "--no-deps", "-c", "conda-forge", "-p"]);
            run(micromamba.arg(folder.join("rust")).args(&packages))
                .with_context(|| format!("run `rustup target add {target}`"))
        },
    )?;
    let mut cargo = Command::new(folder.join("rust/bin/cargo"));
    cargo.env("RUSTC", folder.join("rust/bin/rustc"));
    // Cargo points this at its own Rust's libraries, for the programs that it runs.
    cargo.env_remove("LD_LIBRARY_PATH");
    Ok(cargo)
}

/// actionlint, which checks a workflow for GitHub Actions.
pub fn actionlint() -> Result<PathBuf> {
    const PACKAGE: &str = "actionlint=1.7.12";
    let folder = installed_once("conda", &[PACKAGE], |folder| {
        let mut micromamba = Command::new("micromamba");
        micromamba.args(["create", "-qy", "--no-deps", "-c", "conda-forge", PACKAGE]);
        run(micromamba.arg("-p").arg(folder.join("actionlint")))
    })?;
    Ok(folder.join("actionlint/bin/actionlint"))
}

/// The browser named by `CHROMIUM`, or else one on the `PATH`.
pub fn chromium() -> Result<PathBuf> {
    match std::env::var_os("CHROMIUM") {
        Some(path) => Ok(path.into()),
        None => system_program(
            &["chromium", "chromium-browser", "google-chrome"],
            "chromium",
        )
        .context("set CHROMIUM to the path of a Chromium or Chrome"),
    }
}

/// Finds the first of `names` on the `PATH`. If there is none, and this runs as root on Debian, it
/// installs `package` first.
pub fn system_program(names: &[&str], package: &str) -> Result<PathBuf> {
    let find = || names.iter().find_map(os::find_program);
    if find().is_none() && os::find_program("apt-get").is_some() && os::is_root() {
        let _lock = lock("apt")?;
        run(Command::new("apt-get").args(["update", "-qq"]))?;
        let install = [
            "install",
            "-qq",
            "--yes",
            "--no-install-recommends",
            package,
        ];
        run(Command::new("apt-get")
            .args(install)
            .env("DEBIAN_FRONTEND", "noninteractive"))?;
    }
    match find() {
        Some(path) => Ok(path),
        None => bail!(
            "the tests need `{}`. Install your system's {package} package",
            names[0]
        ),
    }
}

fn installed_once(
    kind: &str,
    packages: &[&str],
    install: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let name = format!("{kind}-{:.12}", checksum(packages.join(" ")));
    let folder = tools_folder()?.join(&name);
    let _lock = lock(&name)?;
    if !folder.join("installed").exists() {
        fs::create_dir_all(&folder)?;
        install(&folder)?;
        fs::write(folder.join("installed"), packages.join("\n"))?;
    }
    Ok(folder)
}

fn tools_folder() -> Result<PathBuf> {
    let folder = grader::cache_folder()?.join("test-tools");
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// Tests run in parallel, and this lock keeps two of them from installing the same thing at once.
fn lock(name: &str) -> Result<fs::File> {
    let file = fs::File::create(tools_folder()?.join(format!("{name}.lock")))?;
    file.lock()?;
    Ok(file)
}
