//! The options that make `check protocol` a gate in a project's CI.
//!
//! Every run here also writes JSON, a page and JUnit XML, and they must agree with the exit status.

mod baseline;
mod config;
mod expect;

use crate::{ONE_FAULT, command, replay_cargo};
use serde_json::Value;
use std::fs;
use std::process::Command;
use tempfile::TempDir;

/// Python's XML parser stands in for a CI service's. This prints each test case that did not pass.
const READ_JUNIT: &str = r#"
import json, sys, xml.etree.ElementTree as xml
suite = xml.parse(sys.argv[1]).find("testsuite")
for count, path in [("tests", "testcase"), ("failures", "*/failure"), ("errors", "*/error"), ("skipped", "*/skipped")]:
    assert int(suite.get(count)) == len(suite.findall(path)), count
print(json.dumps([[mark.tag, case.get("name") + " " + mark.text] for case in suite for mark in case]))
"#;

struct Project(TempDir);

struct Run {
    status: i32,
    /// Everything that was printed or written.
    shown: String,
    lesson: Value,
    junit: Vec<(String, String)>,
}

impl Project {
    fn new() -> Project {
        Project(TempDir::with_prefix("Zoë's project ").unwrap())
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap_or_default()
    }

    fn command(&self, options: &str) -> Command {
        let mut check = command(&["--json", "--junit", "out/j.xml", "--report", "out/p.html"]);
        replay_cargo(&mut check);
        check.args(options.split_whitespace()).current_dir(&self.0);
        check
    }

    fn judge(&self, options: &str, fault: &str) -> Run {
        self.run(
            self.command(options)
                .args(["--", ONE_FAULT, "stdio", fault]),
        )
    }

    fn run(&self, check: &mut Command) -> Run {
        // A run that judges nothing writes no page, and an earlier one must not be taken for its own.
        let _ = fs::remove_file(self.0.path().join("out/p.html"));
        let output = check.output().unwrap();
        let status = output.status.code().unwrap();
        let report: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
        let shown = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
        let mut python = mcp_lab::os::command("python3");
        python
            .args(["-c", READ_JUNIT, "out/j.xml"])
            .current_dir(&self.0);
        let parsed = python.output().unwrap();
        let run = Run {
            status,
            lesson: report["lessons"][0].clone(),
            junit: serde_json::from_slice(&parsed.stdout)
                .unwrap_or_else(|_| panic!("{parsed:?}\n{shown}")),
            shown: shown + &self.read("out/j.xml") + &self.read("out/p.html"),
        };
        let has = |element: &str| !run.cases(element).is_empty();
        let in_junit = if has("failure") {
            1
        } else {
            2 * i32::from(has("error"))
        };
        assert_eq!(in_junit, status, "{}", run.shown);
        assert!(run.lesson.is_null() || run.lesson["exit_status"] == status);
        run
    }
}

impl Run {
    #[track_caller]
    fn assert(&self, status: i32, words: &str) -> &Run {
        assert!(
            self.status == status && self.shown.contains(words),
            "wanted {status} and {words:?}, got {}: {:?} {:.600}",
            self.status,
            self.cases("failure"),
            self.shown
        );
        self
    }

    fn cases(&self, element: &str) -> Vec<&str> {
        let cases = self.junit.iter().filter(|(own, _)| own == element);
        cases.map(|(_, text)| text.as_str()).collect()
    }

    fn check(&self, rule: &str) -> &Value {
        let mut checks = self.lesson["checks"].as_array().unwrap().iter();
        checks.find(|check| check["rule"] == rule).unwrap()
    }
}

#[test]
#[ignore = "slow"]
fn one_revision_is_judged_if_the_server_speaks_it() {
    let project = Project::new();
    for revision in ["2026-07-28", "2025-06-18"] {
        let run = project.judge(&format!("--revision {revision}"), "none");
        run.assert(0, &format!("judged in {revision} only"));
        assert_eq!(run.lesson["revisions"], Value::from([revision]));
        assert_eq!(
            run.check("parse-error")["revisions"],
            Value::from([revision])
        );
    }
    project
        .judge("--revision 2024-11-05", "none")
        .assert(2, "does not speak 2024-11-05");
    project
        .judge("--revision 2026-07-28", "batches")
        .assert(2, "does not speak 2026-07-28");
    project
        .judge("--revision latest", "none")
        .assert(2, "Give one of 2026-07-28, ");
}

#[test]
#[ignore = "slow"]
fn a_servers_text_stays_text_in_junit() {
    let project = Project::new();
    let script = r#"printf '</failure>]]>&x;"\001\033[0m\357\277\277\n'; exec "$0" stdio none"#;
    let mut check = project.command("--revision 2026-07-28 -- sh -c");
    let run = project.run(check.args([script, ONE_FAULT]));
    let [failure] = run.cases("failure")[..] else {
        panic!("{:?}", run.junit)
    };
    assert!(failure.starts_with("stdout-clean: "));
    assert!(
        failure.contains(r#"server: </failure>]]>&x;"\u{1}\u{1b}[0m\u{ffff}"#),
        "{failure}"
    );
}

#[test]
fn a_report_replaces_no_other_file_and_that_is_found_before_any_call() {
    let project = Project::new();
    let theirs = "<?xml version=\"1.0\"?><testsuites/>";
    project.write("theirs.xml", theirs);
    for option in ["--junit", "--report"] {
        let mut check = command(&[option, "theirs.xml", "--", "touch", "started"]);
        let output = check.current_dir(&project.0).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains("not an earlier report"));
        assert_eq!(project.read("theirs.xml"), theirs);
        assert!(!project.0.path().join("started").exists());
    }
}
