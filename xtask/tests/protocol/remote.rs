//! The rules for servers that ask questions, announce changes and want a token.

use crate::{
    ANSWERS, CALL, MODERN_ONLY, ONE_FAULT, Report, TOKEN, command, in_parallel, judge_scripted,
    on_http, replay_cargo,
};
use protocol::RULES;
use std::fs;
use std::time::{Duration, Instant};

const CONTACT: &str = "--contact-auth-server";

#[test]
#[ignore = "slow"]
fn a_challenge_and_its_metadata_are_judged_with_no_token_too() {
    let is_seen = |rule: &&protocol::Rule| {
        rule.group.starts_with("Authorization") && rule.id != "scope-challenge"
    };
    in_parallel(RULES.iter().filter(is_seen).collect(), |rule| {
        let report = judge_scripted("HTTP", rule.id, &[CONTACT]);
        let broken = [report.rules("wrong"), report.rules("warning")].concat();
        let status = if rule.is_must() { 1 } else { 2 };
        assert_eq!((report.status, broken), (Some(status), vec![rule.id]));
        assert!(report.lesson["unjudged"].to_string().contains("--header"));
    });
}

#[test]
#[ignore = "slow"]
fn each_lawful_way_to_want_a_token_passes() {
    let cases = vec![
        ("oauth", "resource-matches"),
        ("oauth-no-pointer", "resource-matches"),
        ("oauth-behind-proxy", "resource-metadata"),
        // This one lists its tools for anyone, so only a run with no token meets its challenge.
        ("oauth-for-calls", "opens"),
    ];
    in_parallel(cases, |(server, passed)| {
        let report = judge_scripted("HTTP", server, &[TOKEN, MODERN_ONLY].concat());
        report.assert_passes(server);
        assert_eq!(report.rules("warning"), [""; 0], "{server}");
        assert!(report.rules("passed").contains(&passed), "{server}");
        let report = judge_scripted("HTTP", server, &MODERN_ONLY);
        assert_eq!(report.status, Some(2), "{server}");
        assert!(
            report.rules("passed").contains(&"bearer-challenge"),
            "{server}"
        );
    });
    let report = judge_scripted("HTTP", "wants-a-key", &[TOKEN, MODERN_ONLY].concat());
    let skipped = report.rules("skipped");
    let mut rules = RULES
        .iter()
        .filter(|rule| rule.group.starts_with("Authorization"));
    assert!(rules.all(|rule| skipped.contains(&rule.id)));
    let report = judge_scripted("HTTP", "forbids-strangers", &[TOKEN, MODERN_ONLY].concat());
    assert_eq!(report.rules("wrong"), ["token-refused"]);
}

#[test]
#[ignore = "slow"]
fn an_issuer_is_contacted_only_if_allowed_and_no_document_is_sent_the_token() {
    let requests = |options: &[&str]| {
        let (mut server, address) = on_http("oauth");
        let mut check = command(&["--json", "--url", &address]);
        replay_cargo(check.args(TOKEN).args(MODERN_ONLY).args(options));
        Report::from_command(&mut check).assert_passes("oauth");
        let mut said = Vec::new();
        while let Ok(bytes) = server.read(Instant::now() + Duration::from_millis(200)) {
            said.extend(bytes);
        }
        String::from_utf8(said).unwrap()
    };
    let own = "GET /.well-known/oauth-protected-resource/mcp None\n";
    assert_eq!(requests(&[]), own);
    let issuers = "GET /.well-known/oauth-authorization-server/issuer None\n\
                   GET /.well-known/openid-configuration/issuer None\n\
                   GET /issuer/.well-known/openid-configuration None\n";
    assert_eq!(requests(&[CONTACT]), format!("{own}{issuers}"));
}

#[test]
#[ignore = "slow"]
fn a_tool_that_may_do_harm_runs_once_however_badly_the_server_checks_its_answers() {
    let mut cases = Vec::new();
    for tool in ["delete_everything", "third", "fourth"] {
        cases.extend(["state-checked", "answers-checked"].map(|fault| (tool, fault)));
    }
    in_parallel(cases, |(tool, fault)| {
        let folder = tempfile::tempdir().unwrap();
        let calls = fs::read_to_string(ANSWERS[1])
            .unwrap()
            .replace("echo", tool);
        fs::write(
            folder.path().join("calls.toml"),
            calls + "every_revision = true\n",
        )
        .unwrap();
        let mut check = command(&["--json", "--expect", "calls.toml"]);
        let logged = [
            "--",
            "sh",
            "-c",
            "exec \"$0\" stdio \"$1\" 2>>log",
            ONE_FAULT,
            fault,
        ];
        let report =
            Report::from_command(check.args(MODERN_ONLY).args(logged).current_dir(&folder));
        assert!(report.rules("skipped").contains(&fault));
        let log = fs::read_to_string(folder.path().join("log")).unwrap();
        assert_eq!(log.matches(tool).count(), 1, "{tool} {fault}");
    });
}

#[test]
#[ignore = "slow"]
fn a_sound_round_trip_and_an_announced_change_pass_their_rules() {
    let round_trip = [
        "input-requests",
        "state-checked",
        "asks-again",
        "answers-checked",
        "extra-answers",
    ];
    let cases: Vec<(&str, &str, &[&str], &[&str])> = vec![
        ("stdio", "none", &ANSWERS, &round_trip),
        ("HTTP", "none", &ANSWERS, &round_trip),
        ("stdio", "changes-tools", &CALL, &["changes-announced"]),
        (
            "HTTP",
            "ends-subscriptions",
            &CALL,
            &["subscription-closed"],
        ),
    ];
    in_parallel(cases, |(transport, server, options, rules)| {
        let report = judge_scripted(transport, server, &[options, &MODERN_ONLY].concat());
        report.assert_passes(server);
        assert_eq!(report.rules("warning"), [""; 0], "{server}");
        let passed = report.rules("passed");
        assert!(
            rules.iter().all(|rule| passed.contains(rule)),
            "{server}: {passed:?}"
        );
    });
    let report = judge_scripted("stdio", "asks-anyone", &[ANSWERS, MODERN_ONLY].concat());
    assert_eq!(report.rules("wrong"), ["client-capabilities"]);
}
