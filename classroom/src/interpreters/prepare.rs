//! `classroom prepare`, which chooses an interpreter and installs the packages that students may use.
//!
//! This is the only step that needs a network. A teacher may take a package's name from a student's
//! import, so no package's installation script is run.

use super::{Runtime, link};
use crate::terminal::say;
use anyhow::{Context, Result, anyhow, ensure};
use grader::Kit;
use grader::course::Lesson;
use grader::text::decode;
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(clap::Args)]
pub struct Request {
    /// The interpreter to prepare. Node runs TypeScript and JavaScript [default: only show both]
    runtime: Option<Runtime>,
    /// Packages to add, as pip or npm names them
    #[arg(value_name = "PACKAGE")]
    packages: Vec<String>,
    /// The Python or the Node to use from now on [default: the one on the PATH]
    #[arg(long, value_name = "PROGRAM", requires = "runtime")]
    with: Option<PathBuf>,
}

pub fn run(request: &Request) -> Result<()> {
    let Some(runtime) = request.runtime else {
        for runtime in Runtime::ALL {
            say(&summary(runtime).unwrap_or_else(|error| format!("{error:#}.")));
        }
        return Ok(());
    };
    let with = request.with.as_deref();
    fs::create_dir_all(super::folder()?)?;
    match runtime {
        Runtime::Python => prepare_python(with, &request.packages)?,
        Runtime::Node => prepare_node(with, &request.packages)?,
    }
    say(&summary(runtime)?);
    say("If any work was waiting for this, run `classroom grade` again.");
    Ok(())
}

fn summary(runtime: Runtime) -> Result<String> {
    let title = runtime.title();
    let interpreter = runtime.interpreter();
    let interpreter = interpreter.map_err(|why| anyhow!("There is no {title}: {why}"))?;
    let mut text = format!(
        "{title} {} is {}.",
        interpreter.version,
        interpreter.program.display()
    );
    if runtime == Runtime::Node && !interpreter.strips_types {
        text += " It cannot run TypeScript, so give Node 22.18 or later with --with.";
    }
    let packages = packages(runtime)?;
    text += &match packages.is_empty() {
        true => " No package has been prepared for it.".into(),
        false => format!(" Programs may import: {}.", packages.join(", ")),
    };
    Ok(text)
}

/// The packages that have been prepared, each with its version, as [`Request`] takes them. Those
/// that came only because another needs them are left out.
pub fn packages(runtime: Runtime) -> Result<Vec<String>> {
    let folder = runtime.folder()?;
    let mut packages = Vec::new();
    if runtime == Runtime::Node {
        let manifest = fs::read(folder.join("package.json")).unwrap_or_default();
        let manifest: Value = serde_json::from_slice(&manifest).unwrap_or_default();
        for (name, version) in manifest["dependencies"].as_object().into_iter().flatten() {
            packages.push(format!("{name}@{}", version.as_str().unwrap_or("latest")));
        }
        return Ok(packages);
    }
    // pip leaves a file `REQUESTED` in the record of each package that it was asked for. This can be
    // read even after the environment's Python has been removed.
    let listing = grader::records::attempt::listing;
    let libraries = listing(&folder.join("lib"));
    for record in libraries
        .iter()
        .flat_map(|one| listing(&one.join("site-packages")))
    {
        let name = record.file_name().unwrap_or_default().to_string_lossy();
        if let Some((name, version)) = name
            .strip_suffix(".dist-info")
            .and_then(|name| name.rsplit_once('-'))
            && record.join("REQUESTED").exists()
            && !["pip", "setuptools"].contains(&name)
        {
            packages.push(format!("{name}=={version}"));
        }
    }
    Ok(packages)
}

/// The packages that the lesson's own answer needs, which are in the `requirements.txt` beside it.
pub fn needed_by(kit: &Kit, lesson: &Lesson, runtime: Runtime) -> Vec<String> {
    let list = kit.reader()(&format!("solutions/{}/requirements.txt", lesson.id));
    let list = list.filter(|_| runtime == Runtime::Python);
    let list = decode(&list.unwrap_or_default()).unwrap_or_default();
    let lines = list.lines().filter_map(|line| line.split('#').next());
    let names = lines.map(str::trim).filter(|name| !name.is_empty());
    names.map(String::from).collect()
}

fn prepare_python(with: Option<&Path>, added: &[String]) -> Result<()> {
    let folder = Runtime::Python.folder()?;
    if with.is_none() && folder.exists() {
        return pip_install(&folder, added);
    }
    let python = Runtime::Python.describe(with.unwrap_or("python3".as_ref()))?;
    // The old environment stays until the new one is whole.
    let draft = tempfile::tempdir_in(super::folder()?)?;
    let new = draft.path().join("new");
    succeed(
        Command::new(python.program)
            .args(["-I", "-m", "venv"])
            .arg(&new),
    )
    .context("cannot make a virtual environment. On Debian or Ubuntu, install python3-venv")?;
    pip_install(&new, &packages(Runtime::Python)?)?;
    pip_install(&new, added)?;
    if folder.exists() {
        fs::rename(&folder, draft.path().join("old"))?;
    }
    Ok(fs::rename(new, folder)?)
}

fn pip_install(environment: &Path, packages: &[String]) -> Result<()> {
    if packages.is_empty() {
        return Ok(());
    }
    let mut pip = Command::new(environment.join("bin/python3"));
    pip.args([
        "-I",
        "-m",
        "pip",
        "install",
        "--quiet",
        "--disable-pip-version-check",
    ]);
    succeed(pip.args(["--only-binary=:all:", "--"]).args(packages))
        .context("pip could not install the packages. Check their names, and the network")
}

fn prepare_node(with: Option<&Path>, added: &[String]) -> Result<()> {
    let folder = Runtime::Node.folder()?;
    let chosen = folder.join("bin/node");
    if with.is_some() || chosen.symlink_metadata().is_err() {
        let node = Runtime::Node.describe(with.unwrap_or("node".as_ref()))?;
        if chosen.canonicalize().ok().as_ref() != Some(&node.program) {
            fs::create_dir_all(folder.join("bin"))?;
            let _ = fs::remove_file(&chosen);
            link(&node.program, &chosen)?;
        }
    }
    if added.is_empty() {
        return Ok(());
    }
    // The npm that came with this Node is beside it, and finds `node` on the PATH.
    let node = Runtime::Node.describe(&chosen)?.program;
    let usual = std::env::var_os("PATH").unwrap_or_default();
    let path = [node.with_file_name("")]
        .into_iter()
        .chain(std::env::split_paths(&usual));
    let mut npm = Command::new("npm");
    npm.env("PATH", std::env::join_paths(path)?)
        .args(["install", "--loglevel=error", "--no-audit", "--no-fund"])
        .args(["--ignore-scripts", "--save-exact", "--prefix"])
        .arg(&folder);
    succeed(npm.arg("--").args(added))
        .context("npm could not install the packages. Check their names, and the network")
}

fn succeed(command: &mut Command) -> Result<()> {
    let name = command.get_program().display().to_string();
    let status = command
        .status()
        .with_context(|| format!("`{name}` cannot be started"))?;
    ensure!(status.success(), "`{name}` failed");
    Ok(())
}
