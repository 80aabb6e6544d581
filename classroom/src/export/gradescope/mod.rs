//! Packs an autograder for Gradescope.
//!
//! The ZIP holds two scripts and as much of the kit as they need. Gradescope runs `setup.sh` once to
//! build an image, and then `run_autograder` for each submission. That script calls
//! `classroom autograde`, which is in `results`.

mod results;

pub use results::{Request, write_results};

use crate::grade::{CheckOptions, note_public_holdouts};
use crate::interpreters::{Runtime, prepare};
use crate::rubric::rounded;
use crate::scheme::{self, Rules, Scheme, template};
use crate::terminal::say;
use anyhow::{Context, Result, ensure};
use grader::Kit;
use grader::compile::ProgramBuilder;
use grader::compile::toolchain::cargo;
use grader::course::Lesson;
use grader::kit::write_atomically;
use grader::text::with_slashes;
use serde_json::Value;
use std::collections::BTreeSet;
use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};
use zip::write::SimpleFileOptions;

/// What is packed besides the crates. These are listed by name so that a class's files, which may be
/// in the kit's folder too, are never packed.
const COURSE_FILES: [&str; 5] = [
    "Cargo.lock",
    "course.toml",
    "holdouts",
    "lessons",
    "solutions",
];
/// Where the ZIP keeps what `--holdouts-dir` named.
const PRIVATE: &str = "private-holdouts";

pub fn write_zip(
    lesson: &str,
    out: &Path,
    checks: &CheckOptions,
    scheme: Option<&Path>,
) -> Result<()> {
    let mut kit = Kit::find()?;
    kit.private_holdouts = checks.holdouts_dir.clone();
    let lesson = kit.course.lesson(lesson)?.or_stretch(checks.stretch)?;
    // This fails now, and not on Gradescope, if the lesson has no holdouts.
    kit.holdouts(lesson, &lesson.exercises[0].name)?;
    note_public_holdouts(&kit, lesson);
    ensure!(
        !out.exists(),
        "{} already exists. Choose another --out",
        out.display()
    );
    let beside = Some(scheme::path_for_class(out)?).filter(|path| path.exists());
    let scheme = scheme.or(beside.as_deref());
    let rules = scheme
        .map(|path| rules_in(&kit, path, &lesson.key()))
        .transpose()?;
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, mode, contents: &[u8]| {
        zip.start_file(name, SimpleFileOptions::default().unix_permissions(mode))?;
        anyhow::Ok(zip.write_all(contents)?)
    };
    let mut holdouts = format!("--seed {}", checks.seed.unwrap_or(0));
    if let Some(folder) = &checks.holdouts_dir {
        holdouts += &format!(" --holdouts-dir {PRIVATE}");
        for file in files_in([folder.clone()])? {
            add(
                &format!("kit/{PRIVATE}/{}", with_slashes(file.strip_prefix(folder)?)),
                0o644,
                &fs::read(&file)?,
            )?;
        }
    }
    let mut options = String::from(if checks.no_sandbox {
        "--no-sandbox"
    } else {
        "--or-other-user"
    });
    if let Some(rules) = &rules {
        options += &format!(" --scheme {}", scheme::FILE);
        add(
            &format!("kit/{}", scheme::FILE),
            0o644,
            points_only(rules).as_bytes(),
        )?;
    }
    let runtimes: &[Runtime] = if lesson.has_manifest() {
        &Runtime::ALL
    } else {
        &[]
    };
    let mut allowed = Vec::new();
    for runtime in runtimes {
        let mut packages = prepare::packages(*runtime)?;
        packages.extend(prepare::needed_by(&kit, lesson, *runtime));
        let lines: String = packages.iter().map(|name| format!("{name}\n")).collect();
        add(
            &format!("{}-packages.txt", runtime.key()),
            0o644,
            lines.as_bytes(),
        )?;
        allowed.extend(packages);
    }
    for (name, script) in [
        ("setup.sh", include_str!("setup.sh")),
        ("run_autograder", include_str!("run_autograder")),
    ] {
        let script = script
            .replace("@LESSON@", &lesson.key())
            .replace("@PROGRAMS@", &program_with_crates(&kit, lesson)?)
            .replace(
                "@RUNTIMES@",
                &runtimes
                    .iter()
                    .map(|one| one.key())
                    .collect::<Vec<_>>()
                    .join(" "),
            )
            .replace("@HOLDOUTS@", &holdouts)
            .replace("@OPTIONS@", &options)
            .replace("@RUST@", grader::compile::toolchain::RECOMMENDED_RUST);
        add(name, 0o755, script.as_bytes())?;
    }
    let crates = crates_needed(&kit, lesson)?;
    add(
        "kit/Cargo.toml",
        0o644,
        workspace_of(&kit, &crates)?.as_bytes(),
    )?;
    // A driver may include any crate's source, and a program's package names the learner's files.
    let folders = crates
        .iter()
        .map(String::as_str)
        .chain(COURSE_FILES)
        .chain(["crates"]);
    let paths = folders
        .map(|name| kit.root.join(name))
        .filter(|path| path.exists());
    for (_, copy) in lesson
        .sources_and_copies()
        .iter()
        .filter(|_| lesson.package().is_some())
    {
        add(&format!("kit/{copy}"), 0o644, &kit.starter(lesson, copy)?)?;
    }
    for file in files_in(paths)? {
        add(
            &format!("kit/{}", with_slashes(file.strip_prefix(&kit.root)?)),
            0o644,
            &fs::read(&file)?,
        )?;
    }
    write_atomically(&std::path::absolute(out)?, &zip.finish()?.into_inner())?;
    say(&format!(
        "Wrote {}. Upload it as the autograder of a programming assignment.",
        out.display()
    ));
    match rules.zip(scheme) {
        Some((rules, path)) => say(&format!(
            "Set the autograder's points to {}, as {} gives the checks.",
            rounded(rules.checks_out_of),
            path.display()
        )),
        None => say("Each check is worth 1 point. To use a scheme's points, give --scheme FILE."),
    }
    if !allowed.is_empty() {
        say(&format!(
            "It installs these packages: {}.",
            allowed.join(", ")
        ));
    } else if !runtimes.is_empty() {
        say(
            "It installs Python and Node with no packages. To allow some, run `classroom prepare`, and export again.",
        );
    }
    say("It holds the solutions and the holdouts, so keep it from students.");
    Ok(())
}

/// The program whose crates a student's own package may use. Empty if the lesson has none.
fn program_with_crates(kit: &Kit, lesson: &Lesson) -> Result<String> {
    match lesson.package() {
        Some(_) if lesson.has_manifest() => ProgramBuilder::binary_of(kit, lesson),
        _ => Ok(String::new()),
    }
}

fn rules_in(kit: &Kit, path: &Path, lesson: &str) -> Result<Rules> {
    let rules = Scheme::read(kit, path)?.listed(lesson)?.clone();
    ensure!(
        rules.checks_out_of > 0.0,
        "the scheme gives the checks of lesson `{lesson}` no weight, so an autograder could give no points"
    );
    Ok(rules)
}

/// A scheme with only the lesson's points. The real one names students, so it is not packed.
fn points_only(rules: &Rules) -> String {
    format!(
        "version = 1\n\n[[lesson]]\nid = {:?}\nout_of = {:?}\nweights = {{ checks = 1 }}\npoints = {}\n",
        rules.lesson,
        rules.checks_out_of,
        template::points(rules.points.iter().map(|(name, points)| (name, *points)))
    )
}

/// The folders of the kit's crates that grading this lesson needs.
fn crates_needed(kit: &Kit, lesson: &Lesson) -> Result<BTreeSet<String>> {
    let output = cargo()
        .args(["metadata", "--no-deps", "--format-version=1"])
        .current_dir(&kit.root)
        .output();
    let metadata: Value = serde_json::from_slice(&output.context("cannot run cargo")?.stdout)
        .context("`cargo metadata` failed")?;
    let packages = metadata["packages"]
        .as_array()
        .context("cargo listed no packages")?;
    let mut folders = BTreeSet::new();
    let mut waiting = vec!["classroom", "harness"];
    if let Some(folder) = lesson.package() {
        let manifest = Path::new(folder).join("Cargo.toml");
        let is_its = |path: &str| Path::new(path).ends_with(&manifest);
        let own = packages
            .iter()
            .find(|package| package["manifest_path"].as_str().is_some_and(is_its));
        waiting.push(
            own.and_then(|own| own["name"].as_str())
                .context("the lesson's package is missing")?,
        );
    }
    waiting.extend(lesson.libraries.iter().map(String::as_str));
    while let Some(name) = waiting.pop() {
        let package = packages
            .iter()
            .find(|package| package["name"] == name)
            .context("a crate of the kit is missing")?;
        let manifest = Path::new(package["manifest_path"].as_str().unwrap_or(""));
        let folder = manifest
            .strip_prefix(metadata["workspace_root"].as_str().unwrap_or(""))?
            .parent();
        if folders.insert(folder.unwrap_or(manifest).to_string_lossy().into_owned()) {
            let own = package["dependencies"]
                .as_array()
                .into_iter()
                .flatten()
                .filter(|needed| needed["path"].is_string());
            waiting.extend(own.filter_map(|needed| needed["name"].as_str()));
        }
    }
    Ok(folders)
}

/// The kit's `Cargo.toml`, with only these crates as members.
fn workspace_of(kit: &Kit, crates: &BTreeSet<String>) -> Result<String> {
    let mut manifest: toml::Table = fs::read_to_string(kit.root.join("Cargo.toml"))?.parse()?;
    let workspace = manifest
        .get_mut("workspace")
        .and_then(toml::Value::as_table_mut)
        .context("the kit has no workspace")?;
    workspace.insert(
        "members".into(),
        crates.iter().cloned().collect::<Vec<_>>().into(),
    );
    workspace.remove("default-members");
    Ok(manifest.to_string())
}

/// Every file at or below these paths, except hidden files and build folders.
fn files_in(paths: impl IntoIterator<Item = PathBuf>) -> Result<BTreeSet<PathBuf>> {
    let mut files = BTreeSet::new();
    let mut waiting: Vec<_> = paths.into_iter().collect();
    while let Some(path) = waiting.pop() {
        if path.is_file() {
            files.insert(path);
            continue;
        }
        for entry in fs::read_dir(&path)? {
            let entry = entry?;
            if entry.file_name() != "target"
                && !entry.file_name().to_string_lossy().starts_with('.')
            {
                waiting.push(entry.path());
            }
        }
    }
    Ok(files)
}
