//! The kit away from its checkout: the archives, and Colab.

use grader::jupyter::Jupyter;
use grader::{Kit, LessonReport};
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use xtask::{dist, root};

/// As Colab has them.
const COLAB_PACKAGES: [&str; 4] = [
    "ipykernel==6.17.1",
    "ipython==7.34.0",
    "jupyter_client==7.4.9",
    "tornado==6.4.2",
];

fn archives(out: &Path) -> Vec<PathBuf> {
    dist::run(&Kit::at(root()).unwrap(), out, &[], false).unwrap()
}

fn unpack(archive: &Path, folder: &Path) -> PathBuf {
    fs::create_dir_all(folder).unwrap();
    testkit::run(
        Command::new("tar")
            .arg("-xzf")
            .arg(archive)
            .arg("-C")
            .arg(folder),
    )
    .unwrap();
    folder.join(dist::FOLDER)
}

#[test]
fn the_student_bundle_is_a_whole_workspace_with_no_answers() {
    let out = tempfile::tempdir().unwrap();
    let archives = archives(out.path());
    let facilitator = unpack(&archives[0], &out.path().join("facilitator"));
    let student = unpack(&archives[1], &out.path().join("student"));
    let giveaways = [
        "its id is not the one we are waiting for",
        "\n// Earns:",
        "\nearns = ",
        "\n// ANSWER\n",
        "    // ANSWER\n",
    ];
    let leaks = |kit: &Path| {
        let mut files = xtask::source_files(kit).unwrap();
        files.retain(|file| {
            let text = String::from_utf8_lossy(&fs::read(kit.join(file)).unwrap()).into_owned();
            !file.starts_with("docs") && giveaways.iter().any(|giveaway| text.contains(giveaway))
        });
        files
    };
    assert!(leaks(&facilitator).len() > 50);
    assert_eq!(leaks(&student), Vec::<PathBuf>::new());
    for kit in [facilitator, student] {
        let mut metadata = grader::compile::toolchain::cargo();
        let listed = metadata
            .args(["metadata", "--no-deps", "--format-version=1"])
            .current_dir(kit)
            .output()
            .unwrap();
        assert!(
            listed.status.success(),
            "{}",
            String::from_utf8_lossy(&listed.stderr)
        );
    }
}

#[test]
fn no_bundle_is_made_without_a_file_that_a_lesson_needs() {
    let scratch = tempfile::tempdir().unwrap();
    let copy = scratch.path().join("kit");
    let out = scratch.path().join("out");
    grader::package::install(&grader::package::Package::read(root()).unwrap(), &copy).unwrap();
    let kit = Kit::at(&copy).unwrap();
    let untracked = format!("lessons/{}/new.rs", kit.course.lessons[0].id);
    fs::write(copy.join(&untracked), "").unwrap();
    let refusal = dist::verify_and_pack(&kit, &out, &[], false)
        .unwrap_err()
        .to_string();
    assert!(
        refusal.contains("git add") && refusal.contains(&untracked),
        "{refusal}"
    );
    assert!(!out.exists());
}

/// From an uploaded student bundle to a ZIP in the browser's downloads.
#[test]
#[ignore = "needs the kernel and Colab's Python libraries"]
fn a_colab_edition_runs_from_the_student_bundle_and_grades_like_a_local_one() {
    let jupyter = Jupyter::in_cache().unwrap();
    jupyter.install_kernel().unwrap();
    let scratch = tempfile::tempdir().unwrap();
    let browser = scratch.path();
    fs::remove_file(&archives(&browser.join("to-upload"))[0]).unwrap();
    // Colab builds the kernel, which would take this test minutes. So it borrows the built one.
    let built = jupyter.kernel().ancestors().nth(2).unwrap().to_owned();
    let cache = browser.join("a cache");
    fs::create_dir(&cache).unwrap();
    std::os::unix::fs::symlink(&built, cache.join(built.file_name().unwrap())).unwrap();
    let our_kit = grader::Kit::at(root()).unwrap();
    let worked = our_kit.untouched("solutions/unit-a.ipynb").unwrap();
    let for_colab = xtask::colab::edition(&our_kit, "unit-a.ipynb", &worked).unwrap();
    fs::write(browser.join("open.ipynb"), for_colab).unwrap();
    let python = testkit::python_environment(&COLAB_PACKAGES)
        .unwrap()
        .join("bin/python");
    let mut drive = Command::new(python);
    drive
        .arg("-B")
        .arg(root().join("xtask/tests/colab/drive.py"))
        .arg(browser);
    testkit::run(
        drive
            .env_remove("CARGO_TARGET_DIR")
            .env_remove("MCP_LAB_DESK"),
    )
    .unwrap();

    let zip = fs::File::open(browser.join("downloads/hand-in-a.zip")).unwrap();
    zip::ZipArchive::new(zip)
        .unwrap()
        .extract(browser.join("handed-in"))
        .unwrap();
    let kit = browser.join("content").join(dist::FOLDER);
    let check = |arguments: &[&str]| {
        Command::new(kit.join("target/debug/check"))
            .args(arguments)
            .current_dir(&kit)
            .output()
            .unwrap()
    };
    let report = |notebook: PathBuf| -> LessonReport {
        let output = check(&["a", "--json", "--from", notebook.to_str().unwrap()]);
        serde_json::from_value(
            serde_json::from_slice::<Value>(&output.stdout).unwrap()["lessons"][0].take(),
        )
        .unwrap()
    };
    assert!(report(browser.join("handed-in/unit-a.ipynb")).complete());
    let verdicts = |notebook| {
        report(kit.join(notebook))
            .checks
            .into_iter()
            .map(|c| (c.status, c.rule))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        verdicts("notebooks/colab/unit-a.ipynb"),
        verdicts("notebooks/unit-a.ipynb")
    );

    assert_eq!(
        String::from_utf8_lossy(&check(&["20"]).stdout)
            .matches("not written yet")
            .count(),
        4
    );
    for option in ["--solutions", "--holdouts"] {
        let refusal = check(&["20", option]);
        assert_eq!(refusal.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&refusal.stderr).contains("not in this copy of the kit"));
    }
}
