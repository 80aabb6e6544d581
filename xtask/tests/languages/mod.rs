//! Each language's starters and worked answers, Node's errors, and the SDK programs on Server's page.

mod remote;

use grader::kit::write_atomically;
use grader::language::Language;
use grader::{Kit, LessonReport, Status};
use mcp_lab::cargo::program;
use std::env;
use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

/// A learner's folder, which starts empty.
struct Desk(TempDir);

impl Desk {
    fn new() -> Desk {
        Desk(TempDir::with_prefix("é x").unwrap())
    }

    fn write(&self, name: &str, text: &str) {
        let file = self.0.path().join("practical-work/server").join(name);
        write_atomically(&file, text.as_bytes()).unwrap();
    }

    fn command(&self, words: &str) -> Command {
        let mut check = Command::new(program(xtask::root(), "check").unwrap());
        check.args(words.split(' ')).current_dir(xtask::root());
        check.env("MCP_LAB_DESK", self.0.path());
        // Remote's answer needs PyJWT, which the tests' Python has.
        let python = testkit::python().unwrap();
        let mut folders = vec![Path::new(python.get_program()).with_file_name("")];
        folders.extend(env::split_paths(&testkit::path_with_node_22().unwrap()));
        check.env("PATH", env::join_paths(folders).unwrap());
        check
    }

    /// What the command printed, on both streams.
    fn check(&self, words: &str) -> String {
        let output = self.command(words).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    }

    fn report(&self, words: &str) -> LessonReport {
        let printed = self.check(&format!("{words} --json"));
        let mut output: serde_json::Value = serde_json::from_str(&printed).expect(&printed);
        serde_json::from_value(output["lessons"][0].take()).unwrap()
    }

    fn link(&self, name: &str, installed: &Path) {
        let link = self.0.path().join("practical-work/server").join(name);
        std::os::unix::fs::symlink(installed, link).unwrap();
    }
}

/// Runs `test` on each lesson's id with each of its languages. They run at once, since they mostly wait.
fn for_each_language(test: fn(&str, Language)) {
    let course = Kit::at(xtask::root()).unwrap().course;
    assert!(course.lessons.iter().any(|one| !one.languages.is_empty()));
    std::thread::scope(|scope| {
        for lesson in &course.lessons {
            for language in lesson.languages.keys() {
                scope.spawn(|| test(&lesson.id, *language));
            }
        }
    });
}

#[test]
#[ignore = "slow"]
fn every_worked_answer_passes_the_holdouts() {
    for_each_language(|id, language| {
        let name = language.name();
        let report = Desk::new().report(&format!(
            "{id} --solutions --language {name} --holdouts --seed 7"
        ));
        assert_eq!(Language::of_file(&report.file), Some(language));
        assert!(report.checks.iter().any(|check| check.holdout));
        assert_eq!(report.first_failure(), None, "{id} in {language}");
    });
}

#[test]
#[ignore = "needs Python and Node"]
fn every_starter_is_not_written_yet() {
    for_each_language(|id, language| {
        let desk = Desk::new();
        desk.check(&format!("language {id} {}", language.name()));
        for check in desk.report(id).checks {
            assert_eq!(check.status, Status::NotWritten, "{check:?}");
            let place = check.place.expect(&check.message);
            assert!(
                place.code.to_lowercase().contains("implemented"),
                "{place:?}"
            );
        }
    });
}

#[test]
#[ignore = "needs Node"]
fn each_way_that_node_stops_has_its_verdict_and_its_line() {
    let desk = Desk::new();
    desk.check("language server typescript");
    desk.write("old.cjs", "\n\nrequire('nowhere');");
    let does_not_load = "the program has an error";
    for (code, kind, words) in [
        (
            "\nconst a: number = (;",
            does_not_load,
            "Expression expected (abacus.ts, line 2)",
        ),
        (
            "\nenum A { B }",
            does_not_load,
            "(abacus.ts, line 2). Node only removes types",
        ),
        (
            "\nimport 'nowhere/x';",
            does_not_load,
            "`nowhere`, which is not installed (abacus.ts, line 2)",
        ),
        (
            "\nimport './tools';",
            does_not_load,
            "`tools`, which is not there (abacus.ts, line 2)",
        ),
        (
            "import './old.cjs';",
            does_not_load,
            "`nowhere`, which is not installed (old.cjs, line 3)",
        ),
        (
            "\nJSON.parse('{');",
            "the server stopped",
            "(abacus.ts, line 2)",
        ),
    ] {
        desk.write("abacus.ts", code);
        let printed = desk.check("server");
        assert!(
            printed.contains(kind) && printed.contains(words),
            "{code}\n{printed}"
        );
    }
}

/// The program in this language on the Server lesson's page.
fn program_on_the_page(fence: &str) -> String {
    let page = std::fs::read_to_string(xtask::root().join("notebooks/server.md")).unwrap();
    let rest = page.split_once(&format!("```{fence}\n")).unwrap().1;
    rest.split_once("```").unwrap().0.into()
}

#[test]
#[ignore = "needs the official SDK"]
fn the_pages_python_sdk_program_passes_three_stages() {
    let desk = Desk::new();
    desk.write("on_sdk.py", &program_on_the_page("python"));
    let python = testkit::python().unwrap();
    desk.link(
        ".venv",
        Path::new(python.get_program()).ancestors().nth(2).unwrap(),
    );
    desk.check("language server on_sdk.py");
    let printed = desk.check("server");
    assert!(printed.contains("3/10 passed"), "{printed}");
}

#[test]
#[ignore = "needs the official SDK"]
fn the_pages_typescript_sdk_program_passes_three_stages_and_only_with_serve_stdio() {
    let desk = Desk::new();
    let code = program_on_the_page("ts");
    desk.check("language server typescript");
    desk.write("on_sdk.ts", &code);
    desk.link("node_modules", &testkit::node_modules().unwrap());
    desk.check("language server on_sdk.ts");
    // The packed copy must find the learner's packages, which are not packed.
    let printed = desk.check("hand-in server");
    assert!(printed.contains("passes 3 of 10"), "{printed}");

    let plain = code.replace(
        "serveStdio(abacus)",
        "await abacus().connect(new StdioServerTransport())",
    );
    desk.write(
        "on_sdk.ts",
        &plain.replace("serveStdio", "StdioServerTransport"),
    );
    let printed = desk.check("server");
    assert!(printed.contains("2/10 passed"), "{printed}");
    assert!(desk.check("hint server opening").contains("serveStdio"));
}
