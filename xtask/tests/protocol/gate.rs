//! `--strict` and `--baseline` decide the exit status, so that a project's CI can rely on it.

use crate::{ONE_FAULT, command, replay_cargo};
use std::fs;
use std::path::Path;

/// The exit status, and what was said on stderr.
fn run(folder: &Path, options: &str, fault: &str) -> (i32, String) {
    let mut check = command(&options.split_whitespace().collect::<Vec<_>>());
    replay_cargo(&mut check);
    check.args(["--", ONE_FAULT, "stdio", fault]);
    let output = check.current_dir(folder).output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    (output.status.code().unwrap(), said)
}

#[test]
#[ignore = "slow"]
fn a_baseline_accepts_just_the_faults_that_it_lists() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("known.toml");
    let expect = |options: &str, fault: &str, status: i32, words: &str| {
        let (found, said) = run(folder.path(), options, fault);
        assert!(
            found == status && said.contains(words),
            "{options} on {fault}: {found}, {said}"
        );
    };
    let known = "--strict --baseline known.toml";
    let update = "--baseline known.toml --update-baseline";
    expect("--strict", "none", 0, "");
    expect("--strict", "unknown-method-code", 1, "unknown-method-code");
    expect(known, "none", 2, "add --update-baseline");
    expect("--update-baseline", "none", 2, "needs --baseline");
    expect(update, "brittle-prompt", 2, "was not written");
    assert!(!file.exists());

    expect(update, "unknown-method-code", 0, "Wrote");
    expect(known, "unknown-method-code", 0, "Accepted");
    expect(known, "none", 1, "not broken in this run");
    expect(
        known,
        "stdout-clean",
        1,
        "Not in the baseline: stdout-clean",
    );
    expect(known, "brittle-prompt", 2, "--prompt");

    let note = r#"stdout-clean = "the \"SDK\" does it""#;
    let typed = format!("\u{feff}version = 1\r\n[known]\r\nshutdown = ''\r\n{note}\r\n");
    fs::write(&file, typed).unwrap();
    expect(update, "stdout-clean", 0, "Wrote");
    let written = fs::read_to_string(&file).unwrap();
    assert!(written.ends_with(&format!("[known]\n{note}\n")));
    expect(known, "stdout-clean", 0, "Accepted");

    for (text, complaint) in [
        ("print('my server')", "cannot use"),
        (
            "version = 1\nknown.shutdwn = ''",
            "Did you mean `shutdown`?",
        ),
    ] {
        fs::write(&file, text).unwrap();
        expect(update, "none", 2, complaint);
        assert_eq!(fs::read_to_string(&file).unwrap(), text);
    }
}
