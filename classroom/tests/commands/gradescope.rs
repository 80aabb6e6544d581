//! The autograder that `export --gradescope` packs, and the results that it writes.

use crate::support::*;
use serde_json::Value;
use std::os::unix::fs::PermissionsExt;

#[test]
#[ignore = "slow"]
fn the_zip_holds_its_scripts_and_a_whole_workspace() {
    let folder = Folder::sandboxed();
    folder.run("export --gradescope a --out autograder.zip --seed 9");
    let file = std::fs::File::open(folder.path("autograder.zip")).unwrap();
    zip::ZipArchive::new(file)
        .unwrap()
        .extract(folder.path("source"))
        .unwrap();
    for script in ["source/setup.sh", "source/run_autograder"] {
        assert_eq!(
            folder.path(script).metadata().unwrap().permissions().mode() & 0o111,
            0o111
        );
        testkit::run(
            std::process::Command::new("bash")
                .arg("-n")
                .arg(folder.path(script)),
        )
        .unwrap();
    }
    assert_has(
        &folder.read("source/run_autograder"),
        "autograde a /autograder/submission",
    );
    assert_has(
        &folder.read("source/run_autograder"),
        "/autograder/results/results.json --seed 9\n",
    );
    assert!(
        folder
            .path("source/kit/holdouts/a/offer/cases.toml")
            .exists()
            && !folder.path("source/kit/practical-work").exists()
    );
    let mut cargo = grader::compile::toolchain::cargo();
    let metadata = cargo
        .args(["metadata", "--no-deps", "--format-version=1"])
        .current_dir(folder.path("source/kit"))
        .output()
        .unwrap();
    assert!(metadata.status.success(), "{metadata:?}");
    assert_has(
        &folder.refusal("export --gradescope a --out autograder.zip"),
        "already exists",
    );
}

#[test]
#[ignore = "slow"]
fn setup_builds_the_crates_that_a_program_may_use_while_it_has_a_network() {
    let folder = Folder::sandboxed();
    folder.run("export --gradescope server --out autograder.zip");
    let file = std::fs::File::open(folder.path("autograder.zip")).unwrap();
    let mut zip = zip::ZipArchive::new(file).unwrap();
    let script = std::io::read_to_string(zip.by_name("setup.sh").unwrap()).unwrap();
    assert_has(&script, "for program in rmcp-server; do");
}

#[test]
fn results_come_from_the_code_and_holdouts_wait_for_publication() {
    let folder = Folder::sandboxed();
    let kit = grader::Kit::at(kit()).unwrap();
    let lesson = kit.course.lesson("20").unwrap();
    let mistake = kit.wrong_answer(lesson, "no_budget").unwrap();
    folder.put("submission/guard.rs", mistake.code(&kit, lesson).unwrap());
    folder.put("submission/results.json", r#"{"score": 100}"#);
    folder.run("autograde 20 submission --out results.json");
    let results: Value = serde_json::from_str(&folder.read("results.json")).unwrap();
    let tests = results["tests"].as_array().unwrap();
    let passed = tests.iter().filter(|test| test["score"] == 1).count();
    assert!(0 < passed && passed < tests.len());
    assert_eq!(results["score"], passed);
    for test in tests {
        assert_eq!(
            test["name"].as_str().unwrap().contains("holdout"),
            test["visibility"] == "after_published"
        );
    }
}

#[test]
#[ignore = "slow"]
fn a_flag_for_staff_is_no_test_and_reaches_no_student() {
    let folder = Folder::sandboxed();
    let flagged = guard_doing("use mcp_lab::supplied;");
    folder.put("submission/guard.rs", flagged);
    let printed = folder.run("autograde 20 submission --out results.json");
    assert_has(&printed, "Flagged: May call the kit's supplied answers");
    let text = folder.read("results.json");
    let results: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(results["extra_data"]["flags"][0], "uses_supplied");
    assert_eq!(results["stdout_visibility"], "hidden");
    assert!(!text.contains("May call"), "{text}");
    // Gradescope shows no total while any test is hidden.
    for test in results["tests"].as_array().unwrap() {
        assert_ne!(test["visibility"], "hidden");
    }
}
