//! `--expect` makes a file's calls, and fails the run if a reply differs.

use super::Project;

const EXPECT: &str = "--expect calls.toml";

fn with_calls(calls: &[&str]) -> Project {
    let project = Project::new();
    let calls: Vec<String> = calls
        .iter()
        .map(|call| format!("[[call]]\n{call}\n"))
        .collect();
    project.write("calls.toml", &format!("version = 1\n{}", calls.concat()));
    project
}

#[test]
#[ignore = "slow"]
fn each_call_is_a_check_in_every_report() {
    let project = with_calls(&[
        "tool = 'third'\narguments.n = 1\nresult.structuredContent.n = 1",
        "tool = 'third'\ntext = '~'\nevery_revision = true",
        "name = 'two <b>'\ntool = 'third'\narguments.n = 1\nresult.structuredContent.n = 2",
    ]);
    let run = project.judge(&format!("{EXPECT} --call third"), "none");
    let difference = "result.structuredContent.n: expected 2, got 1";
    assert_eq!(run.assert(1, "").check("expect-3")["message"], difference);
    assert_eq!(run.check("expect-1")["status"], "passed");
    let revisions = |rule| run.check(rule)["revisions"].as_array().unwrap().len();
    assert_eq!(["expect-1", "expect-2"].map(revisions), [1, 3]);
    let [failure] = run.cases("failure")[..] else {
        panic!("{:?}", run.junit)
    };
    assert!(failure.starts_with(&format!("expect-3: two <b> {difference}")));
    let page = project.read("out/p.html");
    assert!(page.contains(difference) && page.contains("two &lt;b&gt;"));

    let update = format!("{EXPECT} --revision 2026-07-28 --baseline known.toml --update-baseline");
    project.judge(&update, "none").assert(1, "Wrote");
    assert!(!project.read("known.toml").contains("expect"));
}

#[test]
#[ignore = "slow"]
fn a_call_that_was_not_compared_is_never_a_pass() {
    with_calls(&[])
        .judge(EXPECT, "none")
        .assert(2, "it lists no call");
    with_calls(&["tool = 'third'\nreslut = {}"])
        .judge(EXPECT, "none")
        .assert(2, "unknown field `reslut`");
    with_calls(&["tool = 'thrid'\nresult = {}"])
        .judge(&format!("{EXPECT} --revision 2026-07-28"), "none")
        .assert(2, "the call was not made");
}

#[test]
#[ignore = "needs the official Python SDK"]
fn questions_get_their_answers_and_each_call_follows_the_one_before() {
    let project = with_calls(&[
        "tool = 'clear_history'\nanswers = [{ action = 'decline' }]\ntext = 'kept'",
        "tool = 'clear_history'\nerror.code = -32021",
        "tool = 'clear_history'\nanswers = [{ question = 'Rename', action = 'accept' }]\nresult = {}",
        "tool = 'count_history'\nanswers = [{ action = 'accept' }]\ntext = '2'",
        "tool = 'clear_history'\ntext = 'deleted 2'\n\
         answers = [{ question = 'Delete', action = 'accept', content.confirm = true }]",
        "tool = 'count_history'\ntext = '0'",
    ]);
    let mut check = project.command(&format!("{EXPECT} --revision 2026-07-28 --"));
    let run = project.run(check.args(crate::sdk::command("asking_server.py").unwrap()));
    let [unanswered, unasked] = run.cases("failure")[..] else {
        panic!("{:?}", run.junit)
    };
    assert!(
        unanswered.starts_with("expect-3")
            && unanswered.contains("\"Delete the history?\", and no answer")
    );
    assert!(unasked.starts_with("expect-4") && unasked.contains("asked only 0 of the 1"));
    for rule in ["expect-1", "expect-2", "expect-5", "expect-6"] {
        assert_eq!(run.check(rule)["status"], "passed");
    }
}
