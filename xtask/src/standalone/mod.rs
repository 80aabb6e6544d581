//! `cargo xtask package --standalone`: a Python wheel and an npm package that install `mcp-lab`.
//!
//! Both hold the same files, which `grader::standalone` describes. `programs` builds those, and
//! `wheel` and `npm` hand them to each ecosystem's own tool.

mod npm;
mod programs;
mod wheel;

use anyhow::Result;
use grader::Kit;
use grader::course::folder_of;
use grader::kit::write_atomically;
use grader::package::Package;
use grader::standalone::{COMMAND, COURSE_ZIP, Index, PrebuiltDriver};
use grader::starters::text_checksum;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;
use std::{env, fs};

const SUMMARY: &str = "Learn the Model Context Protocol by building it, and judge any MCP server";
const LICENCES: [&str; 2] = ["LICENSE-APACHE", "LICENSE-MIT"];

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum System {
    Linux,
    Macos,
    Windows,
}

impl System {
    pub const HOST: System = if cfg!(windows) {
        System::Windows
    } else if cfg!(target_os = "macos") {
        System::Macos
    } else {
        System::Linux
    };
}

#[derive(Clone, Copy)]
pub enum Build {
    /// Programs that run on other machines with this system.
    Portable(System),
    /// The programs as `cargo run` builds them. The tests pack these, which they have built already.
    Dev,
}

impl Build {
    fn system(self) -> System {
        match self {
            Build::Portable(system) => system,
            Build::Dev => System::HOST,
        }
    }

    /// The processor, as Rust names it.
    fn arch(self) -> &'static str {
        match self {
            Build::Portable(System::Windows) => "x86_64",
            _ => env::consts::ARCH,
        }
    }

    fn file_name(self, program: &str) -> String {
        match self.system() {
            System::Windows => format!("{program}.exe"),
            _ => program.into(),
        }
    }
}

pub struct Packages {
    pub wheel: PathBuf,
    pub npm: PathBuf,
}

/// What both packages are made from.
struct Contents<'a> {
    kit: &'a Kit,
    build: Build,
    /// The files that are installed side by side, by the names that they get there.
    files: BTreeMap<String, PathBuf>,
    /// The time of packing, in digits. It is part of the version, because pip ignores a new file
    /// whose version is the installed one.
    stamp: String,
}

impl Contents<'_> {
    fn python_version(&self) -> String {
        format!("{}.post{}", env!("CARGO_PKG_VERSION"), self.stamp)
    }

    fn copy_to(&self, programs: &Path, licences: &Path) -> Result<()> {
        fs::create_dir_all(programs)?;
        fs::create_dir_all(licences)?;
        for (name, file) in &self.files {
            fs::copy(file, programs.join(name))?;
        }
        for name in LICENCES {
            fs::copy(self.kit.root.join(name), licences.join(name))?;
        }
        Ok(())
    }
}

/// Writes both packages to the folder `out`.
pub fn run(kit: &Kit, build: Build, out: &Path) -> Result<Packages> {
    let course = crate::dist::student_files(kit)?;
    let drivers = drivers(kit, &course);
    let now = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
    let mut contents = Contents {
        kit,
        build,
        files: programs::build(kit, build, &drivers)?,
        stamp: now.chars().filter(char::is_ascii_digit).collect(),
    };
    let in_rust = kit
        .course
        .lessons
        .iter()
        .filter(|own| own.package().is_none());
    let index = Index {
        version: 1,
        release: contents.python_version(),
        drivers,
        rust_lessons: in_rust.map(|lesson| lesson.id.clone()).collect(),
    };
    let scratch = kit.scratch()?;
    let zip = scratch.path().join(COURSE_ZIP);
    write_atomically(&zip, &index.zip_with(&course)?)?;
    contents.files.insert(COURSE_ZIP.into(), zip);

    fs::create_dir_all(out)?;
    let packages = Packages {
        wheel: wheel::pack(&contents, out)?,
        npm: npm::pack(&contents, out)?,
    };
    for file in [&packages.wheel, &packages.npm] {
        let megabytes = file.metadata()?.len() as f64 / 1e6;
        println!("{} ({megabytes:.1} MB)", file.display());
    }
    Ok(packages)
}

/// The visible drivers of the program lessons, by the paths of their sources.
fn drivers(kit: &Kit, course: &Package) -> BTreeMap<String, PrebuiltDriver> {
    let mut drivers = BTreeMap::new();
    let lessons = kit.course.lessons.iter();
    for lesson in lessons.filter(|lesson| lesson.package().is_some()) {
        let tasks = [lesson].into_iter().chain(lesson.stretch.as_deref());
        let exercises = tasks.flat_map(|task| &task.exercises);
        for source in exercises.filter_map(|exercise| exercise.driver.as_ref()) {
            let folder = format!("{}/", folder_of(source));
            let is_source = |path: &str| {
                path.starts_with(&folder) && path.ends_with(".rs") && !path.contains("/starters/")
            };
            let files = course.0.iter().filter(|(path, _)| is_source(path));
            let driver = PrebuiltDriver {
                program: format!("driver-{}", drivers.len() + 1),
                sources: files
                    .map(|(path, bytes)| (path.clone(), text_checksum(bytes)))
                    .collect(),
            };
            drivers.entry(source.clone()).or_insert(driver);
        }
    }
    drivers
}

/// What a package's page says.
fn description() -> String {
    format!("{SUMMARY}.\n\nTo begin, run `{COMMAND} init my-course --language python`.\n")
}

/// A command for a tool from PyPI, which finds the others of `packages` on its PATH.
fn python_tool(packages: &[&str], name: &str) -> Result<Command> {
    let programs = testkit::python_environment(packages)?.join("bin");
    let mut command = Command::new(programs.join(name));
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = [programs].into_iter().chain(env::split_paths(&path));
    command.env("PATH", env::join_paths(folders)?);
    Ok(command)
}
