//! `--strict` and `--baseline` decide the exit status, so that a project's CI can rely on it.

use super::Project;

const KNOWN: &str = "--strict --baseline known.toml";
const UPDATE: &str = "--baseline known.toml --update-baseline";

#[test]
#[ignore = "slow"]
fn a_baseline_accepts_just_the_faults_that_it_lists() {
    let project = Project::new();
    project.judge("--strict", "none").assert(0, "");
    project
        .judge("", "unknown-method-code")
        .assert(0, "Warning: ");
    project.judge("--strict", "unknown-method-code").assert(
        1,
        "With --strict, these fail the server: unknown-method-code.",
    );
    project
        .judge(KNOWN, "none")
        .assert(2, "add --update-baseline");
    project
        .judge("--update-baseline", "none")
        .assert(2, "needs --baseline");
    project
        .judge(UPDATE, "brittle-prompt")
        .assert(2, "was not written");
    assert_eq!(project.read("known.toml"), "");

    project
        .judge(UPDATE, "unknown-method-code")
        .assert(0, "Wrote");
    project
        .judge(KNOWN, "unknown-method-code")
        .assert(0, "Baseline: 1 accepted, 0 stale");
    let run = project.judge(KNOWN, "stdout-clean");
    run.assert(1, "Not in the baseline: stdout-clean.");
    assert_eq!(run.cases("failure").len(), 2);
    let run = project.judge(KNOWN, "none");
    run.assert(1, "not broken in this run");
    assert_eq!(run.check("unknown-method-code")["baseline"], "stale");
    project.judge(KNOWN, "brittle-prompt").assert(2, "--prompt");
}

#[test]
#[ignore = "slow"]
fn an_entry_that_a_run_could_not_judge_is_neither_stale_nor_lost() {
    let project = Project::new();
    let entries = "call-works = \"needs a call\"\n\
        parse-error = { note = \"\", seen_in = [\"2025-11-25\"] }\n\
        ping = \"not in the newest revision\"\n";
    let file = format!("version = 1\n\n[known]\n{entries}");
    project.write("known.toml", &file);
    project
        .judge(&format!("{KNOWN} --revision 2026-07-28"), "none")
        .assert(0, "but not judged in this run");
    project
        .judge(&format!("{UPDATE} --revision 2026-07-28"), "none")
        .assert(0, "Wrote");
    assert_eq!(project.read("known.toml"), file);

    let run = project.judge(&format!("{KNOWN} --revision 2025-11-25"), "none");
    assert_eq!(
        run.assert(1, "0 accepted, 2 stale").check("call-works")["baseline"],
        "untested"
    );
}

#[test]
#[ignore = "slow"]
fn no_baseline_passes_a_server_that_never_opened() {
    let project = Project::new();
    project.judge(UPDATE, "opens").assert(2, "was not written");
    project.write("known.toml", "version = 1\nknown.opens = ''");
    project.judge(KNOWN, "opens").assert(2, "can't accept that");
}

#[test]
#[ignore = "slow"]
fn an_update_keeps_what_the_user_wrote() {
    let project = Project::new();
    let typed = "\u{feff}# Ours.\r\nversion = 1\r\n[known]\r\nshutdown = ''\r\n\
        # Since May.\r\nstdout-clean = 'the \"SDK\" #1' # Soon.\r\n";
    project.write("known.toml", typed);
    project
        .judge(&format!("{UPDATE} --revision 2025-06-18"), "stdout-clean")
        .assert(0, "Wrote");
    project
        .judge(&format!("{UPDATE} --revision 2026-07-28"), "stdout-clean")
        .assert(0, "Wrote");
    let entry =
        r#"stdout-clean = { note = "the \"SDK\" #1", seen_in = ["2026-07-28", "2025-06-18"] }"#;
    assert_eq!(
        project.read("known.toml"),
        format!("# Ours.\nversion = 1\n\n[known]\n# Since May.\n# Soon.\n{entry}\n")
    );

    for (text, complaint) in [
        ("print('my server')", "cannot use"),
        (
            "version = 1\nknown.shutdwn = ''",
            "Did you mean `shutdown`?",
        ),
        (
            "version = 1\nknown.shutdown.seen = []",
            "unknown field `seen`",
        ),
        (
            "version = 1\nknown.shutdown.seen_in = ['2025']",
            "no revision",
        ),
    ] {
        project.write("known.toml", text);
        project.judge(UPDATE, "none").assert(2, complaint);
        assert_eq!(project.read("known.toml"), text);
    }
}
