//! Right answers to Sign-in in other styles pass, and a failure is drawn with all of its parties.

use grader::solution::SolutionSource;
use grader::{LessonReport, Status};
use mcp_lab::cargo::program;
use std::fs;
use std::process::Command;
use tempfile::TempDir;

fn check(words: &[&str]) -> String {
    let mut check = Command::new(program(xtask::root(), "check").unwrap());
    check.arg("sign-in").args(words).current_dir(xtask::root());
    check.env("PATH", testkit::path_with_node_22().unwrap());
    let output = check.output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

/// Grades a worked answer, whose main file is named first, after some edits to it.
fn check_edited(files: [&str; 2], edits: &[(&str, &str)], options: &[&str]) -> String {
    let is_python = files[0].ends_with(".py");
    let mut texts = files.map(|name| {
        let path = xtask::root().join("solutions/sign-in").join(name);
        let comment = if is_python { "#" } else { "//" };
        let source = SolutionSource::parse_with(&fs::read_to_string(path).unwrap(), comment);
        source.unwrap().worked
    });
    for (old, new) in edits {
        let text = texts.iter_mut().find(|text| text.contains(old)).expect(old);
        *text = text.replace(old, new);
    }
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("package.json"), r#"{"type": "module"}"#).unwrap();
    for (name, text) in files.iter().zip(texts) {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let main = folder.path().join(files[0]).display().to_string();
    let interpreter = if is_python { "python3" } else { "node" };
    check(&[options, &["--", interpreter, &main]].concat())
}

/// Each stage that failed, with its rule.
fn broken_rules(json: &str) -> Vec<String> {
    let mut output: serde_json::Value = serde_json::from_str(json).expect(json);
    let report: LessonReport = serde_json::from_value(output["lessons"][0].take()).unwrap();
    let checks = report.checks.into_iter();
    checks
        .filter(|check| check.status != Status::Passed)
        .map(|check| format!("{} {}", check.exercise, check.rule.unwrap_or_default()))
        .collect()
}

const PYTHON: [&str; 2] = ["sign_in.py", "support.py"];
const TYPESCRIPT: [&str; 2] = ["sign_in.ts", "support.ts"];

#[test]
#[ignore = "slow"]
fn a_client_that_takes_every_freedom_passes() {
    let client = xtask::root().join("xtask/tests/sign_in/eager.py");
    let printed = check(&["--", "python3", &client.display().to_string()]);
    assert!(printed.contains("11/11 passed"), "{printed}");
}

#[test]
#[ignore = "slow"]
fn a_client_may_skip_the_list_listen_late_and_follow_a_harmless_redirect() {
    let edits = [
        ("await this.inputSchema(name)", "{}"),
        // `fetch` drops `Authorization` on the way to another origin, but not a form's code.
        ("\"manual\"", "url.endsWith('/token') ? 'manual' : 'follow'"),
        ("  say(\"open\", address);\n", ""),
        (
            "  const own = new URL(redirectUri);",
            "say('open', address); await new Promise((go) => setTimeout(go, 10)); const own = new URL(redirectUri);",
        ),
    ];
    let printed = check_edited(TYPESCRIPT, &edits, &[]);
    assert!(printed.contains("11/11 passed"), "{printed}");
}

/// The lesson's page says that learners will see this leak.
#[test]
#[ignore = "slow"]
fn the_default_redirects_of_python_and_node_fail_the_last_stage_alone() {
    for (files, edit) in [
        (PYTHON, ("build_opener(NoRedirects)", "build_opener()")),
        (TYPESCRIPT, (", redirect: \"manual\"", "")),
    ] {
        let json = check_edited(files, &[edit], &["--json"]);
        assert_eq!(broken_rules(&json), ["hostile_addresses redirect"]);
    }
}

#[test]
#[ignore = "slow"]
fn a_mix_up_is_shown_by_four_messages_between_four_parties() {
    let json = check(&["--mistake", "ignores_iss", "--json"]);
    let output: serde_json::Value = serde_json::from_str(&json).expect(&json);
    let checks = output["lessons"][0]["checks"].as_array().unwrap();
    let failed = checks.iter().find(|check| check["rule"] == "mix-up");
    let messages = failed.expect(&json)["messages"].as_array().unwrap();
    let arrows: Vec<_> = messages
        .iter()
        .map(|message| [&message["from"], &message["to"]].map(|party| party.as_str().unwrap()))
        .collect();
    let expected = [
        ["attacker", "client"],
        ["browser", "issuer"],
        ["browser", "client"],
        ["client", "attacker"],
    ];
    assert_eq!(arrows, expected);

    let printed = check(&["--mistake", "ignores_iss"]);
    let parties = ["client", "attacker", "browser", "issuer"];
    let is_heading = |line: &str| line.split_whitespace().eq(parties);
    assert!(printed.lines().any(is_heading), "{printed}");
    assert!(printed.contains("client to attacker: (POST /"), "{printed}");
}
