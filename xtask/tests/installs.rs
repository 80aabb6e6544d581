//! The kit built from what we hand out: `cargo install`, the offline bundle, the Gradescope ZIP.

use grader::Kit;
use grader::package::{Package, install};
use mcp_lab::cargo::{cargo, program};
use mcp_lab::prelude::Value;
use std::fs;
use std::path::Path;
use std::process::Command;
use xtask::{build_cache, dist, root};

#[track_caller]
fn run(command: &mut Command, folder: &Path, status: i32) -> String {
    command
        .current_dir(folder)
        .env_remove("CARGO_TARGET_DIR")
        .env_remove("MCP_LAB_DESK");
    let output = command.output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert_eq!(output.status.code(), Some(status), "{command:?}\n{printed}");
    printed
}

/// Puts `check` in `home/bin`.
fn cargo_install(home: &Path, source: &str, options: &[String]) {
    let built = Kit::at(root()).unwrap().build_folder("installed").unwrap();
    // The tests share the crates that they have built, and so take turns.
    let turn = fs::File::create(built.join("turn")).unwrap();
    turn.lock().unwrap();
    let mut install = cargo();
    install.args(["install", "--root=.", "--path", source]);
    install.args(options).arg("--target-dir").arg(built);
    // What is packed doesn't depend on this, and the build takes a third of the time.
    run(install.env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0"), home, 0);
}

#[test]
#[ignore = "builds the kit afresh"]
fn the_packaged_crates_alone_make_a_check_that_starts_a_course() {
    let scratch = tempfile::tempdir().unwrap();
    let home = scratch.path();
    xtask::crates::run(&Kit::at(root()).unwrap(), home, &["--no-verify"]).unwrap();
    let mut patches = Vec::new();
    for name in ["grader", "learner_file", "mcp_lab", "mcp_lab_protocol"] {
        let folder = format!("{name}-{}", env!("CARGO_PKG_VERSION"));
        let archive = format!("package/{folder}.crate");
        run(Command::new("tar").args(["-xzf", &archive]), home, 0);
        // In place of a registry that has them.
        let path = home.join(folder);
        patches.push(format!("--config=patch.crates-io.{name}.path={path:?}"));
    }
    let grader = format!("grader-{}", env!("CARGO_PKG_VERSION"));
    cargo_install(home, &grader, &patches[1..]);
    let check = || Command::new(home.join("bin/check"));
    run(check().args(["init", "course"]), home, 0);
    let course = home.join("course");
    assert!(!course.join("holdouts").exists() && !course.join("grader/carried").exists());
    build_cache::share_with(&course).unwrap();
    let verdict = run(check().arg("20"), &course, 1);
    assert_eq!(verdict.matches("not written yet").count(), 4);
    run(check().args(["a", "--solutions"]), &course, 0);
}

#[test]
#[ignore = "builds the kit afresh"]
fn an_installed_check_carries_the_course_and_no_holdout() {
    let scratch = tempfile::tempdir().unwrap();
    let home = scratch.path();
    let checkout = scratch.path().join("checkout");
    install(&Package::read(root()).unwrap(), &checkout).unwrap();
    cargo_install(home, "checkout/grader", &["--locked".into()]);
    let check = |words: &str, folder: &str, status| {
        run(
            Command::new(home.join("bin/check")).args(words.split(' ')),
            &home.join(folder),
            status,
        )
    };

    let built = fs::read(home.join("bin/check")).unwrap();
    let built = String::from_utf8_lossy(&built);
    let last_line = |path: &str| {
        let text = fs::read_to_string(root().join(path)).unwrap();
        text.lines()
            .rfind(|line| line.contains("args = "))
            .unwrap()
            .to_string()
    };
    assert!(built.contains(&last_line("lessons/20/checks/guard.toml")));
    assert!(!built.contains(&last_line("holdouts/20/guard/cases.toml")));

    check("init with-checkout", ".", 0);
    assert!(
        home.join("with-checkout/holdouts/20/guard/cases.toml")
            .exists()
    );
    fs::remove_dir_all(checkout).unwrap();
    assert!(check("init course", ".", 0).contains("No holdouts were copied"));
    build_cache::share_with(&home.join("course")).unwrap();
    assert_eq!(
        check("20", "course", 1).matches("not written yet").count(),
        4
    );
    check("all --solutions", "course", 0);
    check(
        "20 --solutions --holdouts-dir ../with-checkout/holdouts",
        "course",
        0,
    );
}

#[test]
#[ignore = "needs the kernel, and builds the kit afresh"]
fn the_offline_bundle_needs_no_network_and_no_cache() {
    let scratch = tempfile::tempdir().unwrap();
    let archive = dist::offline_student_bundle(&Kit::at(root()).unwrap(), scratch.path()).unwrap();
    run(
        Command::new("tar").arg("-xzf").arg(archive),
        scratch.path(),
        0,
    );
    // This test builds the kit from nothing, so it also shows that an awkward path does no harm.
    let course = scratch.path().join("copie du cours é");
    fs::rename(scratch.path().join(dist::FOLDER), &course).unwrap();
    let check = |words: &str, status| {
        let mut check = cargo();
        check
            .args(["run", "--quiet", "--bin", "check"])
            .args(words.split(' '));
        check
            .env("CARGO_HOME", scratch.path().join("cargo"))
            .env("CARGO_NET_OFFLINE", "true")
            .env("CARGO_INCREMENTAL", "0");
        check
            .env("MCP_LAB_CACHE", scratch.path().join("cache"))
            .env("PIP_NO_INDEX", "1");
        run(&mut check, &course, status)
    };
    assert_eq!(check("20", 1).matches("not written yet").count(), 4);
    assert!(check("notebook --kernel-only", 0).contains("JUPYTER_PATH="));
    let mut pip = grader::jupyter::Jupyter::in_cache().unwrap().command("pip");
    pip.args([
        "install",
        "--dry-run",
        "--ignore-installed",
        "--no-index",
        "--find-links=offline/wheels",
        "jupyterlab",
    ]);
    run(&mut pip, &course, 0);
}

#[test]
#[ignore = "builds the kit afresh"]
fn the_gradescope_zip_sets_itself_up_and_grades() {
    let scratch = tempfile::tempdir().unwrap();
    let home = scratch.path();
    let mut export = Command::new(program(root(), "classroom").unwrap());
    export.args(["export", "--gradescope", "20", "--out", "grader.zip"]);
    run(
        export.args(cfg!(not(target_os = "linux")).then_some("--no-sandbox")),
        home,
        0,
    );
    run(
        Command::new("python3").args(["-m", "zipfile", "-e", "grader.zip", "source"]),
        home,
        0,
    );
    build_cache::share_with(&home.join("source/kit")).unwrap();
    let kit = grader::Kit::at(root()).unwrap();
    let lesson = kit.course.lesson("20").unwrap();
    let mistake = kit.wrong_answer(lesson, "no_budget").unwrap();
    let answer = mistake.code(&kit, lesson).unwrap();
    grader::kit::write_atomically(&home.join("submission/guard.rs"), answer.as_bytes()).unwrap();
    fs::create_dir(home.join("results")).unwrap();
    // Only the folder differs from Gradescope's.
    for name in ["setup.sh", "run_autograder"] {
        let script = fs::read_to_string(home.join("source").join(name)).unwrap();
        let script = script.replace("/autograder", home.to_str().unwrap());
        // From the kit's folder on: a test must not install a system package or a toolchain.
        let script = format!("set -eu\n{}", &script[script.find("\ncd ").unwrap()..]);
        run(Command::new("bash").args(["-c", &script]), home, 0);
    }
    let results: Value = fs::read_to_string(home.join("results/results.json"))
        .unwrap()
        .parse()
        .unwrap();
    let budget = &results["tests"][2];
    assert_eq!(
        [&budget["name"], &budget["status"]],
        ["guard: budget", "failed"]
    );
    assert!(results["score"].as_u64() > Some(3), "{results}");
}
