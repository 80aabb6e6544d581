//! The command line, and the learner's daily loop.

mod common;
mod companion;
mod counterexample;
mod editor;
mod examples;
mod languages;
mod two_sittings;

use common::{Folder, GUARD, UNIT_A, eventually, guard_starting_with, read, solution, untouched};
use serde_json::Value;
use std::fs;
use std::io::Write;
use std::process::Stdio;

#[test]
#[ignore = "slow"]
fn every_reference_passes_every_holdout() {
    let outcome = Folder::new().check("all --solutions --holdouts");
    assert_eq!(outcome.code, 0, "{}{}", outcome.stdout, outcome.stderr);
    let total = outcome.stdout.matches('✓').count();
    assert!(
        outcome
            .stdout
            .ends_with(&format!("Total: {total}/{total} checks passed\n"))
    );
    assert!(outcome.stdout.contains("problems: holdout: "));
}

#[test]
#[ignore = "slow"]
fn every_starter_compiles_and_no_exercise_starts_out_finished() {
    let output: Value = serde_json::from_str(&Folder::new().check("all --json").stdout).unwrap();
    assert_eq!(output["version"], 1);
    for lesson in output["lessons"].as_array().unwrap() {
        let report: grader::LessonReport = serde_json::from_value(lesson.clone()).unwrap();
        assert_eq!(report.errors, []);
        for check in &report.checks {
            let (passed, total) = report.score(&check.exercise);
            assert!(passed < total, "{}", check.exercise);
        }
    }
}

#[test]
fn json_has_the_fields_that_programs_rely_on() {
    let folder = Folder::new();
    folder.write(
        GUARD,
        guard_starting_with("assert!(calls.len() < 40, \"full\");"),
    );
    insta::assert_snapshot!(folder.check("20 --json").stdout);
}

#[test]
fn a_wrong_call_exits_2_and_says_what_to_do() {
    let folder = Folder::new();
    for (arguments, words) in [
        ("21", "Did you mean `20`?"),
        ("unit-a", "Did you mean `a`?"),
        ("split_frames", "Did you mean `b`?"),
        ("wacth", "Did you mean `watch`?"),
        ("hnit 20", "the nearest is `hint`"),
        ("zzzzzz", "The lessons are 20, a, b"),
        ("20 --from nowhere.rs", "cannot read nowhere.rs"),
        ("20 guard.rs", "goes after --from"),
        ("20 --solutions --from x", "not both"),
        ("20 --hodlouts", "--hodlouts"),
        ("list --json", "does not go with `list`"),
        ("a --stretch", "has no stretch task"),
        ("reset", "say which lesson"),
        ("restore 20", "there is no command `restore`"),
        ("reset guard.rs", "folder: practical-work/lesson20/guard.rs"),
        (
            "protocol -- pyhton3",
            "there is no program called `pyhton3`",
        ),
        ("protocol -- pyhton3 --call add", "put it before `--`"),
    ] {
        let outcome = folder.check(arguments);
        assert_eq!(outcome.code, 2, "{arguments}");
        assert!(
            outcome.stderr.contains(words),
            "{arguments}: {}",
            outcome.stderr
        );
    }
    assert!(folder.check("").stdout.starts_with("Usage: "));
}

#[test]
fn a_group_of_protocol_rules_with_a_failure_has_no_tick() {
    let shown = Folder::new().check("protocol -- echo hello").stdout;
    assert!(shown.contains("✗ Framing on stdio: "), "{shown}");
    assert!(!shown.contains("✓ Framing on stdio: "), "{shown}");
}

#[test]
fn colour_follows_the_environment() {
    let folder = Folder::new();
    let stdout = |name, value| {
        String::from_utf8(
            folder
                .command("20")
                .env(name, value)
                .output()
                .unwrap()
                .stdout,
        )
        .unwrap()
    };
    assert_eq!(
        stdout("CLICOLOR_FORCE", "1").matches("\x1b[33m…").count(),
        4
    );
    assert!(!stdout("NO_COLOR", "1").contains('\x1b'));
}

#[test]
fn a_missing_linker_is_a_fault_of_ours_and_never_a_verdict() {
    let folder = Folder::new();
    assert_eq!(folder.check("20").code, 1);
    let output = folder
        .command("20")
        .env("PATH", folder.path("nothing"))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(output.stdout.is_empty());
}

#[test]
fn hints_open_one_at_a_time_and_the_list_shows_them() {
    let folder = Folder::new();
    let first = folder.check("hint").stdout;
    assert!(
        first.contains("Hint 1 of 3 for guard") && !first.contains("Hint 2"),
        "{first}"
    );
    assert!(
        folder
            .check("hint 20")
            .stdout
            .contains("Hint 2 of 3 for guard")
    );
    assert!(
        folder
            .check("hint offer")
            .stdout
            .contains("Hint 1 of 3 for offer")
    );
    folder.write(GUARD, solution("20/guard"));
    assert!(
        folder
            .check("hint 20")
            .stdout
            .contains("no hint was opened")
    );
    assert!(
        folder
            .check("hint")
            .stdout
            .contains("Hint 1 of 3 for answer_for")
    );
    let list = folder
        .check("list")
        .stdout
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    assert!(
        list.contains("✓ guard 4/4 (hint 2 opened)")
            && list.contains("… offer 0/2 (hint 1 opened)"),
        "{list}"
    );
    assert!(list.ends_with("Next: read notebooks/unit-a.md, and edit notebooks/unit-a.ipynb or practical-work/unit-a.rs"));
}

#[test]
#[ignore = "builds a lesson's libraries and crates"]
fn a_lessons_libraries_are_built_only_once_its_work_has_begun_and_only_once() {
    let folder = Folder::new();
    assert!(folder.check("list").stdout.contains("remote  new "));
    let main = "practical-work/remote/src/main.rs";
    folder.write(main, untouched(main) + "// Mine.\n");
    assert!(folder.check("list").stdout.contains("remote  0/"));
    let mut check = folder.command("remote");
    let verdict = check
        .env("CARGO", folder.path("no-cargo"))
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&verdict.stdout);
    assert!(said.contains("not written yet"), "{verdict:?}");
}

#[test]
fn a_bare_hint_is_for_the_lesson_being_worked_on() {
    let folder = Folder::new();
    folder.write(
        "notebooks/unit-b.ipynb",
        untouched("notebooks/unit-b.ipynb") + "\n",
    );
    assert!(
        folder
            .check("hint")
            .stdout
            .contains("Hint 1 of 3 for split_frames")
    );
}

#[test]
fn a_torn_progress_log_is_kept_and_a_newer_one_is_refused() {
    let folder = Folder::new();
    let log = "practical-work/progress.jsonl";
    folder.write(
        log,
        "{\"version\":1,\"kind\":\"hint\",\"exercise\":\"guard\",\"level\":1}\n{\"ver",
    );
    assert!(folder.check("hint 20").stdout.contains("Hint 2"));
    assert!(folder.check("hint 20").stdout.contains("Hint 3"));
    folder.write(log, "{\"version\":2}\n");
    assert!(folder.check("hint 20").stderr.contains("Update the kit"));
    assert_eq!(folder.read(log), "{\"version\":2}\n");
}

#[test]
fn reset_keeps_every_version_that_it_replaces() {
    let folder = Folder::new();
    assert!(folder.check("reset 20").stdout.contains("already"));
    for (work, backup) in [("// first", "20-001"), ("// second", "20-002")] {
        assert!(
            folder
                .write(GUARD, work)
                .check("reset 20")
                .stdout
                .contains(&format!("{backup}\nTo get it back"))
        );
        assert_eq!(folder.read(GUARD), untouched(GUARD));
        assert_eq!(
            folder.read(&format!("practical-work/backups/{backup}/guard.rs")),
            work
        );
    }
    fs::remove_file(folder.path(UNIT_A)).unwrap();
    assert!(folder.check("a").stdout.contains("check reset a"));
    folder.check("reset a");
    assert_eq!(folder.read(UNIT_A), untouched("notebooks/unit-a.ipynb"));
}

#[test]
fn doctor_finds_damaged_files_and_its_commands_mend_them_and_keep_the_work() {
    let folder = Folder::new();
    folder
        .write(GUARD, guard_starting_with(""))
        .write("practical-work/lesson20/service.rs", "<<<<<<< HEAD")
        .write("practical-work/rover/Cargo.toml", "[pack")
        .write(UNIT_A, "{\"cells");
    fs::remove_file(folder.path("practical-work/lesson20/main.rs")).unwrap();
    fs::remove_dir_all(folder.path("practical-work/memory")).unwrap();
    assert_eq!(folder.report("20").notes.len(), 2);
    let doctor = || {
        let mut doctor = folder.command("doctor");
        let output = doctor.env("MCP_LAB_CACHE", folder.path("cache")).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    let found = doctor();
    let commands = found
        .split('`')
        .filter_map(|text| text.strip_prefix("cargo run --bin check "));
    let resets: Vec<_> = commands
        .filter(|command| command.starts_with("reset"))
        .collect();
    assert_eq!(resets.len(), 9, "{found}");
    for reset in resets {
        assert_eq!(folder.check(reset).code, 0);
    }
    assert!(doctor().contains("✓ your files"));
    let report = folder.report("20");
    assert!(report.complete() && report.notes.is_empty());
    let kept = ["20-001/service.rs", "rover-001/Cargo.toml"];
    let kept = kept.map(|file| folder.read(&format!("practical-work/backups/{file}")));
    assert_eq!(kept, ["<<<<<<< HEAD", "[pack"]);
    assert_eq!(folder.check("reset ../course.toml").code, 2);
}

#[test]
fn reset_changes_nothing_if_it_cannot_make_the_backup() {
    let folder = Folder::new();
    folder
        .write(GUARD, "// mine")
        .write("practical-work/backups", "a file in the way");
    assert_eq!(folder.check("reset 20").code, 2);
    assert_eq!(folder.read(GUARD), "// mine");
}

#[test]
fn watch_follows_saves_of_every_kind_and_answers_keys() {
    let folder = Folder::new();
    let screen = fs::File::create(folder.path("screen")).unwrap();
    let mut watch = folder
        .command("watch")
        .stdin(Stdio::piped())
        .stdout(screen)
        .spawn()
        .unwrap();
    let shows = |text: &str| eventually(text, || folder.read("screen").contains(text));
    let mut press = |key| watch.stdin.as_mut().unwrap().write_all(key).unwrap();
    shows("0/4 passed");
    press(b"h");
    shows("Hint 1 of 3 for guard");
    fs::write(
        folder.path(GUARD),
        guard_starting_with("let calls = &calls[..0];"),
    )
    .unwrap();
    shows("3/4 passed");
    // `write` saves by renaming, as many editors do.
    folder.write(GUARD, solution("20/guard"));
    shows("4/4 passed");
    folder.write(UNIT_A, untouched("solutions/unit-a.ipynb"));
    shows("✓ offer");
    press(b"l");
    shows("Next: read notebooks/unit-b.md");
    press(b"q");
    assert!(watch.wait().unwrap().success());
}

#[test]
fn doctor_gives_a_fix_for_what_is_missing() {
    let folder = Folder::new();
    let output = folder
        .command("doctor")
        .env("MCP_LAB_CACHE", folder.path("cache"))
        .output()
        .unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(1));
    for name in [
        "toolchain",
        "linker",
        "write access",
        "child processes",
        "grader",
    ] {
        assert!(stdout.contains(&format!("✓ {name}: ")), "{stdout}");
    }
    assert!(stdout.contains(
        "✗ kernel: it is not installed yet\n      Fix: run `cargo run --bin check notebook`"
    ));
    let output = folder
        .command("doctor")
        .env("PATH", folder.path("nothing"))
        .env("MCP_LAB_CACHE", folder.path(GUARD))
        .output()
        .unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    for name in ["toolchain", "linker", "write access", "grader", "Python"] {
        assert!(stdout.contains(&format!("✗ {name}: ")), "{stdout}");
    }
}

#[test]
fn a_course_with_one_name_for_two_exercises_is_refused() {
    let folder = Folder::new();
    folder.write("course.toml", "version = 2\nlessons = [\"20\", \"a\"]");
    for path in ["lessons/20/lesson.toml", "lessons/a/lesson.toml"] {
        folder.write(path, read(path).replace("\"offer\"", "\"guard\""));
    }
    let error = grader::Kit::at(&folder.path("")).err().unwrap();
    assert!(error.to_string().contains("two exercises called `guard`"));
}

#[test]
fn a_stretch_task_has_hints_and_takes_any_command() {
    let folder = Folder::new();
    assert!(
        folder
            .check("hint stretch")
            .stdout
            .contains("Hint 1 of 3 for stretch")
    );
    assert!(
        folder
            .check("hint 20 stretch")
            .stdout
            .contains("Hint 2 of 3 for stretch")
    );
    let named = folder.check("20 --stretch -- false");
    assert_eq!(
        (
            named.code,
            named.stdout.matches("the server stopped").count()
        ),
        (1, 4)
    );
    for (call, complaint) in [
        ("20 -- false", "takes no command"),
        ("20 --stretch --", "give a command"),
    ] {
        assert!(folder.check(call).stderr.contains(complaint), "{call}");
    }
}

#[test]
#[ignore = "slow"]
fn a_package_of_the_learners_own_is_built_by_cargo_and_mended_by_reset() {
    let folder = Folder::new();
    let manifest = "practical-work/server/Cargo.toml";
    folder.write(
        "practical-work/server/extra/Cargo.toml",
        "[package]\nname = \"extra\"\nedition = \"2024\"",
    );
    folder.write(
        "practical-work/server/extra/src/lib.rs",
        "pub fn greet() { println!(\"hello\") }",
    );
    folder.write(
        "practical-work/server/src/main.rs",
        "fn main() { extra::greet() }",
    );
    folder.write(
        manifest,
        "[package]\nname = \"mine\"\nedition = \"2021\"\n[dependencies]\nextra.path = \"extra\"",
    );
    let shown = folder.check("server").stdout;
    assert!(
        shown.contains("stdout is for messages alone") && shown.contains("server: hello"),
        "{shown}"
    );
    assert!(
        shown.contains("check hint server one_line") && !shown.contains("2. errors"),
        "{shown}"
    );

    folder.write(manifest, "[[[");
    let shown = folder.check("server").stdout;
    assert!(
        shown.contains(&format!("check reset {manifest}")),
        "{shown}"
    );
    assert!(
        folder
            .check("reset server")
            .stdout
            .contains("extra/src/lib.rs, which you added")
    );
    assert!(folder.check("server").stdout.contains("not written yet"));
}
