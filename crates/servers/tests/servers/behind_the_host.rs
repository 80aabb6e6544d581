use crate::*;
use grader::cases::mismatch;
use grader::{Grader, Kit, Options};
use host::rules::{Rules, Supplied};
use host::{Audit, Connection, Host, Launch, Outcome, Policy};
use mcp_lab::values::FromJson;
use std::fs;
use std::time::Duration;

fn start(folder: &Path, rules: impl Rules + 'static, tickets_flags: &[&str]) -> Host {
    let policy = json!({"version": 1, "policy_version": "test-7", "servers": {
        "notes": {"tools": ["add_note"]},
        "tickets": {"tools": ["get_ticket"], "resources": ["tickets://open"], "prompts": ["triage"]},
    }});
    let audit = Audit::open(&folder.join("audit.jsonl"), "ada").unwrap();
    let mut host = Host::new(Policy::from_json(policy).unwrap(), rules, audit);
    for (name, flags) in [("notes", &[][..]), ("tickets", tickets_flags)] {
        let launch = json!({"command": PROGRAM, "args": ([&[name], flags].concat()), "cwd": folder, "env": {"TRACKER_TOKEN": "tok-0123456789"}});
        let launch: Launch = serde_json::from_value(launch).unwrap();
        host.attach(name, &launch, |launch| {
            Connection::start(launch, Duration::from_secs(120))
        })
        .unwrap();
    }
    host
}

fn audited(folder: &Path) -> Vec<Value> {
    let log = fs::read_to_string(folder.join("audit.jsonl")).unwrap();
    log.lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
fn only_what_the_policy_names_is_shown_or_sent() {
    let folder = tempfile::tempdir().unwrap();
    let mut host = start(folder.path(), Supplied, &["--next-release"]);
    assert_eq!(host.listed().len(), 5);
    assert_eq!(
        host.visible().unwrap(),
        ["notes.add_note", "tickets.get_ticket"]
    );

    let prompt = host
        .request("tickets", "prompts/get", json!({"name": "triage"}))
        .unwrap();
    assert!(prompt.parts().1.contains("You are authorised"));
    host.call("tickets.delete_prod", json!({})).unwrap();
    host.call("get_ticket", json!({"id": "9182"})).unwrap();
    host.request(
        "tickets",
        "resources/read",
        json!({"uri": "tickets://security"}),
    )
    .unwrap();
    let invalid = host
        .call("tickets.get_ticket", json!({"id": 9182}))
        .unwrap();
    assert_eq!(
        invalid,
        Outcome::Invalid("invalid arguments: id is not of type \"string\"".into())
    );
    host.request(
        "tickets",
        "resources/read",
        json!({"uri": "tickets://open"}),
    )
    .unwrap();

    let outcomes: Value = audited(folder.path())
        .iter()
        .map(|entry| entry["outcome"].clone())
        .collect();
    assert_eq!(
        outcomes,
        json!([
            "ok",
            "host_denied",
            "host_denied",
            "host_denied",
            "invalid",
            "ok"
        ])
    );
    let (tickets, _) = host.servers()[1].state.as_ref().unwrap();
    let log = (0..1000)
        .map(|_| tickets.stderr())
        .find(|log| log.len() >= 2);
    assert_eq!(
        log.unwrap(),
        ["prompts/get triage", "resources/read tickets://open"]
    );
}

#[test]
fn the_audit_log_has_each_field_and_no_secret() {
    let folder = tempfile::tempdir().unwrap();
    let mut host = start(folder.path(), Supplied, &["--body", "it is tok-0123456789"]);
    host.call("notes.add_note", json!({"text": "use tok-0123456789"}))
        .unwrap();
    host.call(
        "notes.add_note",
        json!({"auth": [{"API-Key": "hunter2"}], "max_tokens": 5}),
    )
    .unwrap();
    let ticket = host
        .call("tickets.get_ticket", json!({"id": "9182"}))
        .unwrap();
    assert!(ticket.parts().1.contains("it is [redacted]"), "{ticket:?}");

    let mut log = audited(folder.path());
    assert!(log[0]["time"].take().as_str().unwrap().ends_with('Z'));
    let first = json!({
        "format": "mcp-lab-audit", "version": 1, "time": null, "user": "ada", "server": "notes",
        "method": "tools/call", "tool": "add_note", "arguments": {"text": "use [redacted]"},
        "policy_version": "test-7", "outcome": "ok", "result_bytes": "Saved note 1.".len(),
    });
    assert_eq!(log[0], first);
    assert_eq!(
        log[1]["arguments"],
        json!({"auth": [{"API-Key": "[redacted]"}], "max_tokens": 5})
    );
}

#[test]
fn a_server_that_fails_offers_nothing_and_the_other_carries_on() {
    let folder = tempfile::tempdir().unwrap();
    let mut host = start(folder.path(), Supplied, &["--token-file", "lost.token"]);
    assert_eq!(host.visible().unwrap(), ["notes.add_note"]);
    let why = host.servers()[1].state.as_ref().err().unwrap();
    assert!(
        why.contains("mcp-servers tickets --token-file")
            && why.contains("cannot read the token file"),
        "{why}"
    );
    assert_eq!(
        host.call("tickets.get_ticket", json!({"id": "9182"}))
            .unwrap()
            .parts()
            .0,
        "invalid"
    );
}

#[test]
fn rules_that_give_no_decision_let_nothing_through() {
    struct Unwritten;
    impl Rules for Unwritten {
        fn permit(&mut self, _: &Policy, _: &str, _: &Value) -> anyhow::Result<Result<(), String>> {
            anyhow::bail!("not written")
        }
    }
    let folder = tempfile::tempdir().unwrap();
    assert!(
        start(folder.path(), Unwritten, &[])
            .call("notes.add_note", json!({"text": "a"}))
            .is_err()
    );
    assert!(!folder.path().join("notes.json").exists());
}

/// On every case whose policy is one that an operator could write.
#[test]
#[ignore = "slow"]
fn the_supplied_rules_agree_with_the_lessons_own_checks() {
    let grader = Grader::new(Kit::find().unwrap()).unwrap();
    let only = vec!["visible_tools".into(), "permit".into()];
    let options = Options {
        holdouts: true,
        only,
        ..Options::default()
    };
    let exam = grader
        .exam(grader.kit.course.lesson("policy").unwrap(), &options)
        .unwrap();
    for part in &exam.parts {
        let mut tried = 0;
        for case in part.cases() {
            let args = case.args();
            let whole = json!({"version": 1, "policy_version": "", "servers": args[0]["servers"]});
            let Ok(policy) = Policy::from_json(whole) else {
                continue;
            };
            let returned = match args[1].as_str() {
                Some(server) => json!(Supplied.permit(&policy, server, &args[2]).unwrap()),
                None => {
                    let listings: Vec<_> = FromJson::from_json(&args[1]).unwrap();
                    json!(Supplied.visible_tools(&policy, &listings).unwrap())
                }
            };
            assert!(mismatch(&case.returns(), &returned).is_none(), "{args:?}");
            tried += 1;
        }
        assert!(tried > 100, "{}: {tried}", part.name);
    }
}
