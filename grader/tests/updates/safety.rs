//! An update is whole, or it changes nothing.

use crate::common::{Folder, GUARD, Outcome, UNIT_A, root, solution};
use grader::package::{Package, install};
use grader::records::attempt::listing;
use grader::text::checksum;
use grader::{Grader, Kit, Options};
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, UNIX_EPOCH};

const PAGE: &str = "notebooks/lesson-20.md";

/// Each week's bundle has another version of Lesson 20's page, if it has that lesson.
fn week(number: u64, lessons: &[&str]) -> Package {
    let mut package = crate::bundle(lessons);
    package.set_date(UNIX_EPOCH + Duration::from_secs(number * 7 * 24 * 3_600));
    if let Some(page) = package.0.get_mut(PAGE) {
        *page = format!("week {number}").into();
    }
    package
}

fn course_and_bundle(course: &Package, bundle: &Package) -> Folder {
    let folder = Folder::new();
    install(course, &folder.path("course")).unwrap();
    install(bundle, &folder.path("bundle")).unwrap();
    folder
}

fn update(folder: &Folder, bundle: &str) -> Outcome {
    let mut check = folder.command(&format!("update ../{bundle}"));
    let output = check.current_dir(folder.path("course")).output().unwrap();
    Outcome {
        code: output.status.code().unwrap(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

/// The contents of each file, by its path from `top`.
fn files_in(top: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    let mut waiting = listing(top);
    while let Some(entry) = waiting.pop() {
        let path = entry.strip_prefix(top).unwrap().display().to_string();
        if entry.is_file() {
            files.insert(path, fs::read(entry).unwrap());
        } else if path != "target" {
            waiting.extend(listing(&entry));
        }
    }
    files
}

#[track_caller]
fn assert_refused(folder: &Folder, cause: &str) {
    let before = files_in(&folder.path("course"));
    let outcome = update(folder, "bundle");
    assert_eq!(outcome.code, 2, "{cause}: {}", outcome.stdout);
    assert!(outcome.stderr.contains(cause), "{}", outcome.stderr);
    assert!(files_in(&folder.path("course")) == before, "{cause}");
}

#[test]
fn a_damaged_bundle_changes_nothing() {
    let folder = course_and_bundle(&week(1, &["20"]), &week(2, &["20", "a"]));
    let manifest = folder.read("bundle/.kit-files");
    let mut lines: Vec<&str> = manifest.split_inclusive('\n').collect();
    lines.retain(|line| !line.contains(" teaching_server/"));
    let shortened = lines.concat();
    let with_line = |path: &str| format!("{manifest}{} {path}\n", checksum("planted"));
    folder.write("planted", "planted");
    for (path, contents, cause) in [
        ("mcp_lab/src/lib.rs", None, "lacks 1 of its files"),
        ("course.toml", None, "such as course.toml"),
        (".kit-files", None, "only partly unpacked"),
        (PAGE, Some("wee".into()), "lesson-20.md is damaged"),
        (
            ".kit-files",
            Some(manifest[..999].trim().into()),
            "cut short",
        ),
        (".kit-files", Some(shortened), "leaves out teaching_server"),
        (
            ".kit-files",
            Some(with_line("../planted")),
            "not a path inside",
        ),
        (
            ".kit-files",
            Some(with_line("docs/../../planted")),
            "not a path inside",
        ),
        (
            ".kit-files",
            Some(with_line("/planted")),
            "not a path inside",
        ),
        (
            ".kit-files",
            Some(with_line("..\\planted")),
            "not a path inside",
        ),
        (
            ".kit-files",
            Some(with_line(".git/hooks/post-commit")),
            "may write to",
        ),
    ] {
        let path = format!("bundle/{path}");
        let whole = folder.read(&path);
        match contents {
            Some(contents) => drop(folder.write(&path, contents)),
            None => fs::remove_file(folder.path(&path)).unwrap(),
        }
        assert_refused(&folder, cause);
        folder.write(&path, whole);
    }
    let without_its_end = &manifest[..=manifest.trim_end().rfind('\n').unwrap()];
    folder.write("bundle/.kit-files", without_its_end);
    assert_refused(&folder, "leaves out .kit-date");
    folder.write("bundle/.kit-files", &manifest);
    let own = folder.read("course/.kit-files");
    folder.write("course/.kit-files", own.trim_end());
    assert_refused(&folder, "Copy .kit-files from the last bundle");
    folder.write("course/.kit-files", own);

    // Work that somebody did in the bundle's own folder is no damage, and is not passed on.
    folder.write(&format!("bundle/{GUARD}"), "// theirs");
    assert_eq!(update(&folder, "bundle").code, 0);
    assert_eq!(folder.read(&format!("course/{PAGE}")), "week 2");
    assert_ne!(folder.read(&format!("course/{GUARD}")), "// theirs");
}

#[test]
fn an_offline_bundle_is_taken_only_with_all_of_its_supplies() {
    let mut offline = week(2, &["20"]);
    let settings = b"directory = \"offline/vendor\"".to_vec();
    offline.0.insert(".cargo/config.toml".into(), settings);
    let folder = course_and_bundle(&week(1, &["20"]), &offline);
    folder.write("course/offline/vendor/old", "");
    folder.write("bundle/offline/vendor/new", "");
    assert_refused(&folder, "offline/ folder is missing or cut short");
    folder.write("bundle/offline/.kit-date", folder.read("bundle/.kit-date"));
    assert_eq!(update(&folder, "bundle").code, 0);
    let crates = listing(&folder.path("course/offline/vendor"));
    assert_eq!(crates, [folder.path("course/offline/vendor/new")]);
}

#[test]
fn an_older_bundle_adds_a_missed_lesson_and_undoes_no_fix() {
    let folder = course_and_bundle(&week(3, &["20", "a"]), &week(1, &["20"]));
    assert_refused(&folder, "would undo later fixes");
    folder.write("course/docs/check.md", "my jottings");

    install(&week(2, &["20", "rover"]), &folder.path("missed")).unwrap();
    let told = update(&folder, "missed").stdout;
    assert!(told.contains("only the lessons that it lacked"), "{told}");
    assert!(told.contains("New: Rover"), "{told}");
    assert_eq!(folder.read(&format!("course/{PAGE}")), "week 3");
    let course = Kit::at(&folder.path("course")).unwrap().course;
    let ids: Vec<&str> = course.lessons.iter().map(|one| one.id.as_str()).collect();
    assert_eq!(ids, ["20", "a", "rover"]);
    assert!(folder.read("course/Cargo.toml").contains("crates/my-rover"));

    // A bundle that lacks a lesson must not record the student's edits to it as the kit's own.
    folder.write(&format!("course/{PAGE}"), "my jottings");
    install(&week(4, &["a"]), &folder.path("course")).unwrap();
    let mut last = week(5, &["20", "a", "rover"]);
    last.0.insert("docs/check.md".into(), b"mended".into());
    let changes = install(&last, &folder.path("course")).unwrap();
    let kept: Vec<&str> = changes.kept.iter().map(|(path, _)| path.as_str()).collect();
    assert_eq!(kept, ["docs/check.md", PAGE]);
}

#[test]
fn an_update_that_would_break_the_course_is_not_made() {
    let folder = course_and_bundle(&week(1, &["20"]), &week(2, &["20", "a"]));
    folder.write("course/lessons/20/lesson.toml", "title = ");
    let before = files_in(&folder.path("course"));
    let error = install(&week(2, &["20", "a"]), &folder.path("course")).err();
    assert!(format!("{:#}", error.unwrap()).contains("lessons/20/lesson.toml"));
    assert!(files_in(&folder.path("course")) == before);
}

#[test]
fn any_command_first_undoes_an_update_that_was_cut_short() {
    let folder = course_and_bundle(&week(1, &["20"]), &week(2, &["20"]));
    let journal = r#"{"version":1,"renames":[{"from":"course.toml","to":".kit-update/0"}]}"#;
    folder.write("course/.kit-update/journal.json", journal);
    let moved = folder.path("course/.kit-update/0");
    fs::rename(folder.path("course/course.toml"), moved).unwrap();
    let outcome = update(&folder, "bundle");
    assert!(outcome.stderr.contains("has been undone"));
    assert!(!outcome.stdout.contains("Kept"), "{}", outcome.stdout);
    let [course, bundle] = ["course", "bundle"].map(|name| files_in(&folder.path(name)));
    assert!(course == bundle);
}

/// Every file of a release, with the manifest that its `check init` wrote. `None` in a copy of the
/// kit that has no history.
fn course_made_by(release: &str) -> Option<Folder> {
    let folder = Folder::new();
    let course = folder.path("course");
    let archive = folder.path("release.tar");
    let mut git = Command::new("git");
    git.args(["archive", release, "--output"]).arg(&archive);
    if !git.current_dir(root()).output().ok()?.status.success() {
        eprintln!("skipped: git does not have the release {release} here");
        return None;
    }
    fs::create_dir(&course).unwrap();
    let mut tar = Command::new("tar");
    tar.arg("-xf").arg(archive).current_dir(&course);
    assert!(tar.status().unwrap().success());
    let mut manifest = String::from("mcp-lab files, version 1\n");
    for (path, contents) in files_in(&course) {
        manifest += &format!("{} {path}\n", checksum(contents));
    }
    folder.write("course/.kit-files", manifest);
    Some(folder)
}

#[test]
#[ignore = "slow"]
fn a_course_from_each_release_is_updated_with_its_work() {
    let today = Package::read(root()).unwrap();
    for release in ["3396bcd", "e08b17b"] {
        let Some(folder) = course_made_by(release) else {
            return;
        };
        let course = folder.path("course");
        let edit = |path: &str, from: &str, to: &str| {
            let path = format!("course/{path}");
            assert!(folder.read(&path).contains(from));
            folder.write(&path, folder.read(&path).replacen(from, to, 1));
        };
        folder.write(&format!("course/{GUARD}"), solution("20/guard"));
        edit(UNIT_A, "todo!()", "my_own_answer()");
        edit(
            "Cargo.toml",
            "members = [\n",
            "members = [\n    \"mine\",\n",
        );
        folder.write("course/mine/Cargo.toml", "[package]\nname = \"mine\"");
        folder.write("course/mine/src/lib.rs", "");
        if course.join("colab").is_dir() {
            folder.write("course/colab/notes.txt", "mine");
            let weekly = install(&week(1, &["20"]), &course).err().unwrap();
            assert!(weekly.to_string().contains("all of your lessons"));
        }

        let outcome = folder.check("init course");
        assert_eq!(outcome.code, 0, "{release}: {}", outcome.stderr);
        let files = files_in(&course);
        for (path, contents) in &today.0 {
            if ![GUARD, UNIT_A, "Cargo.toml"].contains(&path.as_str()) {
                assert!(files.get(path) == Some(contents), "{path}");
            }
        }
        assert_eq!(
            folder.read(&format!("course/{GUARD}")),
            solution("20/guard")
        );
        assert!(
            folder
                .read(&format!("course/{UNIT_A}"))
                .contains("my_own_answer()")
        );
        let has_notes = files.keys().any(|path| path.ends_with("/notes.txt"));
        assert_eq!(has_notes, release == "3396bcd");
        let workspace = grader::compile::toolchain::cargo()
            .args(["metadata", "--no-deps", "--format-version=1"])
            .current_dir(&course)
            .output()
            .unwrap();
        let listed = String::from_utf8_lossy(&workspace.stdout);
        assert!(listed.contains("mine/Cargo.toml"), "{workspace:?}");
        assert!(
            folder
                .check("init course")
                .stdout
                .contains("already up to date")
        );
    }
}

#[test]
#[ignore = "slow"]
fn a_teachers_course_from_the_first_release_is_updated_and_migrated() {
    let Some(folder) = course_made_by("3396bcd") else {
        return;
    };
    for (path, contents) in files_in(&root().join("xtask/tests/release/teacher")) {
        folder.write(&format!("course/{path}"), contents);
    }
    let name = "name = \"following_page\"";
    let with_scenario = format!("{name}\nscenarios = [\"my own\"]");
    let course_file = folder
        .read("course/course.toml")
        .replace(name, &with_scenario);
    folder.write("course/course.toml", course_file);
    let own_cases = folder.read("course/checks/guard.toml") + "# Mine.\n";
    folder.write("course/checks/guard.toml", &own_cases);

    // Before the update the course's own `check` must go on working, so nothing is migrated yet.
    let course = folder.path("course");
    let before = files_in(&course);
    let refusal = Kit::at(&course).err().unwrap().to_string();
    assert!(refusal.contains("check update BUNDLE"), "{refusal}");
    assert!(files_in(&course) == before);

    let mut today = Package::read(root()).unwrap();
    today.set_date(UNIX_EPOCH + Duration::from_secs(1));
    install(&today, &folder.path("bundle")).unwrap();
    let outcome = update(&folder, "bundle");
    assert_eq!(outcome.code, 0, "{}", outcome.stderr);
    assert!(
        outcome
            .stderr
            .contains("\"my own\" of `following_page` is no longer run")
    );
    assert_eq!(
        folder.read("course/lessons/20/checks/guard.toml"),
        own_cases
    );
    let mut grader = Grader::new(Kit::at(root()).unwrap()).unwrap();
    grader.kit = Kit::at(&course).unwrap();
    let paging = grader.kit.course.lesson("paging").unwrap();
    let options = Options {
        holdouts: true,
        ..Options::default()
    };
    let exam = grader.exam(paging, &options).unwrap();
    let report = grader
        .grade(&exam, &grader.reference(paging).unwrap())
        .unwrap();
    assert_eq!((report.passed, report.total), (2, 2));
}
