//! `check doctor`: tries each thing that the course relies on, and gives the fix for what fails.

use crate::{files, grade, terminal};
use anyhow::{Context, Result, ensure};
use colored::Colorize;
use grader::compile::toolchain::cargo;
use grader::jupyter::Jupyter;
use grader::text::one_line;
use grader::{Grader, Kit, cache_folder, standalone};
use mcp_lab::process::{ChildProcess, is_running};
use std::fs;
use std::io::Write;
use std::process::Command;
use std::time::{Duration, Instant};

/// A name, a test that says what it found, and the fix.
type SetupTest = (&'static str, fn(&Kit) -> Result<String>, &'static str);

/// A verdict needs about 20 MB, and building one more program about 200.
const MIN_FREE_MB: u64 = 250;
const MAX_LINES: usize = 20;

const SETUP_TESTS: [SetupTest; 10] = [
    (
        "disk space",
        disk_space,
        "free some space. Deleting the kit's target folder is safe, and frees a few GB",
    ),
    (
        "toolchain",
        toolchain,
        "install Rust from https://rustup.rs, then run `rustup update stable` and `rustup default stable`",
    ),
    (
        "linker",
        linker,
        if cfg!(windows) {
            "install Visual Studio Build Tools with \"Desktop development with C++\", from https://visualstudio.microsoft.com/visual-cpp-build-tools/, and open a new terminal"
        } else {
            "run `sudo apt install build-essential` on Debian and Ubuntu, or `xcode-select --install` on a Mac"
        },
    ),
    (
        "write access",
        write_access,
        "move the kit to a folder of your own, or set MCP_LAB_CACHE to one for the cache",
    ),
    (
        "your files",
        lesson_files,
        "run each command above, or correct the file by hand",
    ),
    (
        "interpreters",
        crate::language::interpreters,
        "do as it says, or choose another language with `cargo run --bin check language`",
    ),
    (
        "child processes",
        child_processes,
        if cfg!(windows) {
            "let your virus scanner allow the programs in the kit's target folder"
        } else {
            "use a shell that may start programs: /bin/sh is needed, and a few spare processes"
        },
    ),
    (
        "grader",
        grader,
        "fix any failure above. If there is none, delete target/mcp-lab and try again",
    ),
    (
        "Python",
        python,
        if cfg!(windows) {
            "install Python 3.9 or later from https://www.python.org, and open a new terminal. Only notebooks need it"
        } else {
            "install Python 3.9 or later; on Debian and Ubuntu, `sudo apt install python3-venv`. Only notebooks need it"
        },
    ),
    (
        "kernel",
        kernel,
        "run `cargo run --bin check notebook`; if it is installed and broken, delete the cache folder first. Only notebooks need it",
    ),
];

/// `mcp-lab` leaves these out where there is no Rust, or no Rust lesson.
const ONLY_FOR_RUST: [&str; 5] = ["toolchain", "linker", "grader", "Python", "kernel"];

/// `mcp-lab` adds this one.
const PACKAGE_TEST: SetupTest = (
    "program lessons",
    program_lessons,
    "follow the advice above",
);

pub fn run() -> Result<bool> {
    let kit = Kit::find()?;
    let mut tests = SETUP_TESTS.to_vec();
    if standalone::installation().is_some() {
        if !Kit::has_rust_source(&kit.root) || toolchain(&kit).is_err() {
            tests.retain(|(name, ..)| !ONLY_FOR_RUST.contains(name));
        }
        tests.push(PACKAGE_TEST);
    }
    let mut healthy = true;
    terminal::print("\n")?;
    for (name, test, fix) in tests {
        terminal::print(&match test(&kit) {
            Ok(found) => format!("  {} {name}: {found}\n", "✓".green()),
            Err(error) => {
                healthy = false;
                let cause = format!("{error:#}");
                let lines = cause
                    .lines()
                    .take(MAX_LINES)
                    .map(|line| one_line(line, 300));
                let cause = lines.collect::<Vec<_>>().join("\n      ");
                format!("  {} {name}: {cause}\n      Fix: {fix}.\n", "✗".red())
            }
        })?;
    }
    terminal::print(if healthy {
        "  Everything works.\n"
    } else {
        "  Run this again after each fix.\n"
    })?;
    Ok(healthy)
}

fn output_of(command: &mut Command) -> Result<String> {
    let output = command
        .output()
        .with_context(|| format!("cannot run {:?}", command.get_program()))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    let cause = complaint
        .lines()
        .find(|line| line.to_lowercase().contains("error"));
    ensure!(
        output.status.success(),
        "{}",
        cause.unwrap_or(complaint.trim())
    );
    Ok(String::from_utf8_lossy(&output.stdout).trim().into())
}

fn toolchain(_: &Kit) -> Result<String> {
    output_of(cargo().arg("--version"))?;
    let found = output_of(Command::new("rustc").arg("--version"))?;
    let minor = |version: &str| version.split('.').nth(1)?.parse::<u32>().ok();
    let needed = env!("CARGO_PKG_RUST_VERSION");
    ensure!(
        minor(&found) >= minor(needed),
        "{found} is older than {needed}"
    );
    Ok(found)
}

fn linker(_: &Kit) -> Result<String> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("empty.rs"), "fn main() {}")?;
    output_of(Command::new("rustc").arg("empty.rs").current_dir(&folder))?;
    Ok("a program compiles and links".into())
}

fn write_access(kit: &Kit) -> Result<String> {
    let cache = cache_folder()?;
    for folder in [
        &kit.work_folder.join("practical-work"),
        &kit.work_folder.join("notebooks"),
        &kit.target_folder(),
        &cache,
    ] {
        let written = fs::create_dir_all(folder).and_then(|()| {
            // An empty file can be made on a full disk, and past a quota.
            tempfile::tempfile_in(folder)?.write_all(&[1; 1 << 16])
        });
        written.with_context(|| format!("cannot write to {}", folder.display()))?;
    }
    Ok(format!("the kit, and the cache folder {}", cache.display()))
}

fn disk_space(kit: &Kit) -> Result<String> {
    let mut least = u64::MAX;
    let built = kit.target_folder();
    let temporary = std::env::temp_dir();
    for folder in [
        kit.work_folder.join("practical-work"),
        built,
        cache_folder()?,
        temporary,
    ] {
        // A folder that is yet to be made will be on its parent's disk.
        let Some(bytes) = folder.ancestors().find_map(grader::os::free_bytes) else {
            continue;
        };
        let free = bytes / 1_000_000;
        let folder = folder.display();
        ensure!(
            free >= MIN_FREE_MB,
            "the disk of {folder} is nearly full: {free} MB is free, and {MIN_FREE_MB} MB is needed"
        );
        least = least.min(free);
    }
    Ok(format!("{:.1} GB free", least as f64 / 1e3))
}

fn lesson_files(kit: &Kit) -> Result<String> {
    let lessons = kit.course.lessons.iter();
    let mut faults: Vec<_> = lessons
        .flat_map(|lesson| files::faults(kit, lesson))
        .collect();
    let hints = grader::records::progress::help(kit, &kit.course.lessons[0]).err();
    faults.extend(hints.map(|error| format!("{error:#}. Rename it, and a new one is started")));
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    Ok("every lesson's files are there, and can be read".into())
}

fn child_processes(_: &Kit) -> Result<String> {
    let mut help = Command::new(std::env::current_exe()?);
    help.arg("--help");
    let mut child = ChildProcess::spawn(help)?;
    child.read(Instant::now() + Duration::from_secs(10))?;
    child.close();
    ensure!(!is_running(child.id()), "a child could not be ended");
    Ok("a program can be started, heard and ended".into())
}

fn grader(kit: &Kit) -> Result<String> {
    let grader = Grader::new(Kit::at(&kit.root)?)?;
    let mut lessons = grader.kit.course.lessons.iter();
    let lesson = lessons
        .find(|lesson| lesson.package().is_none())
        .context("no lesson has a function")?;
    let starter =
        grader::Submission::from_bytes("the starter", &kit.starter(lesson, &lesson.work)?);
    let report = grader.grade(&grader.exam(lesson, &Default::default())?, &starter)?;
    if let Some(error) = report.errors.first() {
        anyhow::bail!("the starter does not compile: {}", error.message);
    }
    Ok(format!("{}'s starter compiles and runs", lesson.title))
}

/// Any verdict will do. It shows that the lesson's driver and the learner's language both start.
fn program_lessons(kit: &Kit) -> Result<String> {
    let installation = standalone::installation().context("no package is installed")?;
    for helper in standalone::HELPERS {
        installation.program(helper)?;
    }
    let grader = Grader::new(Kit::at(&kit.root)?)?;
    let lessons = grader.kit.course.lessons.iter();
    for lesson in lessons.filter(|lesson| lesson.package().is_some()) {
        grade::own_work(&grader, lesson).context(lesson.title.clone())?;
    }
    Ok("each one can be graded".into())
}

fn python(_: &Kit) -> Result<String> {
    let test = "import sys, venv, ensurepip; assert sys.version_info >= (3, 9), 'error: too old'; print(sys.version.split()[0])";
    output_of(grader::os::command("python3").args(["-c", test]))
}

fn kernel(kit: &Kit) -> Result<String> {
    let jupyter = Jupyter::in_cache()?;
    ensure!(
        jupyter.has_lab() && jupyter.kernel().exists(),
        "it is not installed yet"
    );
    jupyter.install()?;
    jupyter.try_library(&kit.root)?;
    Ok("it starts, and runs a cell with the kit's library".into())
}
