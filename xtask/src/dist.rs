//! `cargo xtask dist`: the facilitator's archive and the student bundle.

use anyhow::{Context, Result, ensure};
use grader::Kit;
use grader::compile::toolchain::{RECOMMENDED_RUST, cargo};
use grader::course::{Course, file_name};
use grader::jupyter::{JUPYTERLAB, Jupyter, KERNEL_PROGRAM};
use grader::kit::write_atomically;
use grader::package::{self, DATE, OFFLINE, Package};
use grader::text::checksum;
use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::SystemTime;

/// What an archive of the whole course unpacks to.
pub const FOLDER: &str = "mcp-lab";

const VENDORED: &str = "
[source.crates-io]
replace-with = \"kit\"

[source.kit]
directory = \"offline/vendor\"
";

/// Packs the facilitator's archive and the student bundle, and returns their paths in that order.
/// If `lessons` names any, it packs only a student bundle of those. Nothing is built first.
pub fn run(kit: &Kit, out: &Path, lessons: &[String], offline: bool) -> Result<Vec<PathBuf>> {
    pack(kit, editions(kit, lessons)?, out, offline)
}

/// Packs only the student's half of `cargo xtask dist --offline`.
pub fn offline_student_bundle(kit: &Kit, out: &Path) -> Result<PathBuf> {
    let mut editions = editions(kit, &[])?;
    editions.retain(Edition::is_for_students);
    Ok(pack(kit, editions, out, true)?.remove(0))
}

/// The files of the student bundle.
pub fn student_files(kit: &Kit) -> Result<Package> {
    let mut editions = editions(kit, &[])?;
    editions.retain(Edition::is_for_students);
    Ok(editions.remove(0).package)
}

/// Does what [`run`] does, but only after the student bundle has been built and run.
pub fn verify_and_pack(
    kit: &Kit,
    out: &Path,
    lessons: &[String],
    offline: bool,
) -> Result<Vec<PathBuf>> {
    let editions = editions(kit, lessons)?;
    for edition in editions.iter().filter(|one| one.is_for_students()) {
        require_builds(kit, &edition.package).context(
            "no bundle was made, because it would not build. If the error above names a missing file, `git add` it",
        )?;
    }
    pack(kit, editions, out, offline)
}

/// One archive: its name, the folder that it unpacks to, and its files.
struct Edition {
    name: String,
    folder: String,
    package: Package,
}

impl Edition {
    fn is_for_students(&self) -> bool {
        self.name.starts_with("student")
    }
}

fn editions(kit: &Kit, lessons: &[String]) -> Result<Vec<Edition>> {
    crate::generate::check(kit, false)?;
    let mut whole = Package::read(&kit.root)?;
    whole.set_date(SystemTime::now());
    require_tracked(kit, &whole)?;
    let edition = |name: &str, folder: &str, package| Edition {
        name: name.into(),
        folder: folder.into(),
        package,
    };
    if lessons.is_empty() {
        let for_students = edition("student", FOLDER, whole.clone().for_students());
        return Ok(vec![edition("facilitator", FOLDER, whole), for_students]);
    }
    let mut package = whole.for_students().with_only(lessons)?;
    let course = package.course()?;
    let ids: Vec<&str> = course.lessons.iter().map(|one| one.id.as_str()).collect();
    let name = format!("student-{}", ids.join("-"));
    // The kit's own README describes lessons and commands that this bundle lacks.
    package
        .0
        .insert("README.md".into(), weekly_readme(&course).into());
    // The folder has a name of its own, so that unpacking it can't overwrite a student's work.
    let checksums: String = package.0.values().map(checksum).collect();
    let folder = format!("{FOLDER}-{:.6}", checksum(checksums));
    Ok(vec![edition(&name, &folder, package)])
}

fn weekly_readme(course: &Course) -> String {
    let mut rows = String::new();
    for lesson in &course.lessons {
        rows += &format!(
            "| [{}]({}) | {} | `cargo run --bin check {}` |\n",
            lesson.title, lesson.page, lesson.topic, lesson.id
        );
    }
    include_str!("weekly_readme.md")
        .replace("LESSON_ROWS\n", &rows)
        .replace("FIRST_LESSON", &course.lessons[0].id)
        .replace("RUST_VERSION", RECOMMENDED_RUST)
}

/// Only tracked files are packed, and a lesson can't do without any of its own.
fn require_tracked(kit: &Kit, whole: &Package) -> Result<()> {
    let mut needed = Vec::new();
    for lesson in &kit.course.lessons {
        for folder in
            ["lessons", "solutions", "holdouts"].map(|top| Path::new(top).join(&lesson.id))
        {
            let files = crate::source_files(&kit.root.join(&folder)).unwrap_or_default();
            needed.extend(
                files
                    .iter()
                    .map(|file| folder.join(file).display().to_string()),
            );
        }
        needed.push(lesson.page.clone());
        needed.extend(
            lesson
                .is_notebook()
                .then(|| format!("notebooks/colab/{}", file_name(&lesson.work))),
        );
    }
    let is_temporary = |path: &str| {
        file_name(path).starts_with('.') || path.ends_with('~') || path.ends_with(".lock")
    };
    needed.retain(|path| {
        !whole.0.contains_key(path) && !is_temporary(path) && kit.root.join(path).exists()
    });
    needed.sort();
    needed.dedup();
    ensure!(
        needed.is_empty(),
        "no bundle was made, because it would lack these files. Run `git add` on them, or move them away:\n  {}",
        needed.join("\n  ")
    );
    Ok(())
}

/// Tries the bundle as a student would. Every program must compile, and `check` must reach a verdict on each lesson.
fn require_builds(kit: &Kit, package: &Package) -> Result<()> {
    let trial = kit.build_folder("bundle")?;
    let folder = trial.join(FOLDER);
    // The last bundle is removed, but its `target` folder is kept, which saves minutes.
    if folder.exists() {
        let _ = fs::rename(folder.join("target"), trial.join("target"));
        fs::remove_dir_all(&folder)?;
    }
    package::install(package, &folder)?;
    let _ = fs::rename(trial.join("target"), folder.join("target"));
    let in_bundle = |words: &str| {
        let mut command = cargo();
        command.args(words.split(' ')).current_dir(&folder);
        command
            .env_remove("CARGO_TARGET_DIR")
            .env_remove("MCP_LAB_DESK");
        command
    };
    println!("Building the student bundle. The first time takes a few minutes.");
    testkit::run(&mut in_bundle("check --quiet --workspace"))?;
    let graded = in_bundle("run --quiet --bin check all --json")
        .stdout(Stdio::null())
        .status()?;
    ensure!(
        matches!(graded.code(), Some(0 | 1)),
        "`check all` gave no verdict"
    );
    Ok(())
}

fn pack(kit: &Kit, editions: Vec<Edition>, out: &Path, offline: bool) -> Result<Vec<PathBuf>> {
    fs::create_dir_all(out)?;
    let supplies = kit.scratch()?;
    if offline {
        gather_offline_files(
            kit,
            &supplies.path().join(&editions[0].folder).join(OFFLINE),
        )?;
    }
    let mut archives = Vec::new();
    for Edition {
        name,
        folder,
        mut package,
    } in editions
    {
        if offline {
            package
                .0
                .entry(".cargo/config.toml".into())
                .or_default()
                .extend(VENDORED.bytes());
        }
        let staging = kit.scratch()?;
        let ending = kit.scratch()?;
        package::install(&package, &staging.path().join(&folder))?;
        let suffix = if offline {
            format!("-offline-{OS}-{ARCH}")
        } else {
            String::new()
        };
        let archive = out.join(format!("{FOLDER}-{name}{suffix}.tar.gz"));
        let mut tar = Command::new("tar");
        tar.arg("-czf")
            .arg(&archive)
            .arg("-C")
            .arg(staging.path())
            .arg(&folder);
        if offline {
            let supplied = format!("{folder}/{OFFLINE}");
            // This file comes last, so that an update can tell a whole unpacking from part of one.
            let last_file = format!("{supplied}/{DATE}");
            write_atomically(&ending.path().join(&last_file), &package.0[DATE])?;
            tar.arg("-C").arg(supplies.path()).arg(supplied);
            tar.arg("-C").arg(ending.path()).arg(last_file);
        }
        // Without this variable, a Mac's `tar` adds a `._` file beside every file.
        testkit::run(tar.env("COPYFILE_DISABLE", "1"))?;
        println!(
            "{} ({:.1} MB)",
            archive.display(),
            archive.metadata()?.len() as f64 / 1e6
        );
        archives.push(archive);
    }
    Ok(archives)
}

/// Puts the crates, the built kernel and JupyterLab's wheels in the folder `offline`.
fn gather_offline_files(kit: &Kit, offline: &Path) -> Result<()> {
    let jupyter = Jupyter::in_cache()?;
    jupyter.install()?;
    fs::create_dir_all(offline)?;
    fs::copy(jupyter.kernel(), offline.join(KERNEL_PROGRAM))?;
    let mut vendor = cargo();
    vendor
        .args(["vendor", "--quiet", "--locked", "--respect-source-config"])
        .arg(offline.join("vendor"));
    testkit::run(vendor.current_dir(&kit.root).stdout(Stdio::null()))?;
    testkit::run(
        jupyter
            .command("pip")
            .args(["download", "--quiet", JUPYTERLAB, "--dest"])
            .arg(offline.join("wheels")),
    )
}
