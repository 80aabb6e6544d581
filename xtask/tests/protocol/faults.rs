//! Each rule can fail, fails alone, and holds for a server that keeps it.

use crate::{ANSWERS, CALL, MODERN_ONLY, TOKEN, in_parallel, judge_scripted};
use protocol::{RULES, Rule};
use std::sync::Mutex;

/// Returns the options that give a rule its occasion.
fn options_for(rule: &Rule) -> Vec<&'static str> {
    let is_in = |group| rule.group.starts_with(group);
    match rule.id {
        "state-checked" | "asks-again" | "answers-checked" | "extra-answers" => {
            [ANSWERS, MODERN_ONLY].concat()
        }
        "capability-error" | "param-header" | "changes-announced" => CALL.into(),
        "scope-challenge" => [&CALL[..], &TOKEN, &MODERN_ONLY].concat(),
        _ if is_in("Authorization") => {
            [&["--contact-auth-server"], &TOKEN[..], &MODERN_ONLY].concat()
        }
        _ if is_in("Calls") || is_in("Progress") => CALL.into(),
        _ => Vec::new(),
    }
}

#[test]
#[ignore = "slow"]
fn a_server_that_breaks_one_rule_fails_just_that_one() {
    assert!(RULES.len() >= 60);
    let mismatches = Mutex::new(Vec::new());
    in_parallel(RULES.iter().collect(), |rule| {
        let report = judge_scripted(
            rule.transport().unwrap_or("stdio"),
            rule.id,
            &options_for(rule),
        );
        let found = (
            report.status,
            report.rules("wrong"),
            report.rules("warning"),
        );
        let wanted = match rule.is_must() {
            true => (Some(1), vec![rule.id], vec![]),
            // The call that this server refuses leaves the run with no verdict.
            false if rule.id == "scope-challenge" => (Some(2), vec![], vec![rule.id]),
            false => (Some(0), vec![], vec![rule.id]),
        };
        let is_shown = report
            .checks("wrong")
            .chain(report.checks("warning"))
            .all(|check| check["messages"].is_array() || rule.id == "shutdown");
        if found != wanted || !is_shown {
            mismatches
                .lock()
                .unwrap()
                .push(format!("{}: {found:?}, shown: {is_shown}", rule.id));
        }
    });
    assert_eq!(mismatches.into_inner().unwrap(), [""; 0]);
}

#[test]
fn a_correct_server_passes_and_untested_rules_are_skipped() {
    let [stdio, http] = ["stdio", "HTTP"].map(|transport| judge_scripted(transport, "none", &CALL));
    for report in [&stdio, &http] {
        report.assert_passes("a sound server");
        assert_eq!(report.rules("warning"), [""; 0]);
        assert_eq!(
            report.lesson["revisions"],
            serde_json::json!(["2026-07-28", "2025-11-25", "2025-06-18"])
        );
        assert_eq!(report.lesson["passed"], report.lesson["total"]);
    }
    let mut untried = stdio.rules("skipped");
    assert!(untried.contains(&"origin") && http.rules("skipped").contains(&"newline"));
    untried.retain(|rule| http.rules("skipped").contains(rule));
    let is_about_tokens = |id: &str| {
        RULES
            .iter()
            .any(|rule| rule.id == id && rule.group.starts_with("Authorization"))
    };
    untried.retain(|id| !is_about_tokens(id));
    assert_eq!(
        untried,
        [
            "server-request-id",
            "initialize-refusal",
            "logging-declared",
            "changes-declared",
            "capability-error",
            "subscription-closed",
            "changes-announced",
            "content-kinds",
            "input-required",
            "input-requests",
            "state-checked",
            "asks-again",
            "answers-checked",
            "extra-answers",
            "only-post"
        ]
    );
}

#[test]
#[ignore = "slow"]
fn unusual_but_valid_behaviour_passes() {
    let on_stdio = [
        "slow-start",
        "noisy",
        "out-of-order",
        "in-between",
        "crlf",
        "asks-a-ping",
        "no-tools",
        "exits-on-discover",
        "ignores-discover",
        "batches",
        "announces",
        "half-an-emoji",
        "true-property-in-new",
        "whole-ttl",
        "no-templates",
        "one-resource-gone",
        "picky-prompt",
        "completed-prompt",
        "recursive-schema",
        "nested-choice",
        "embeds-its-argument",
    ];
    let on_http = [
        "closes-early",
        "polls-twice",
        "pings",
        "gzip",
        "batches",
        "oldest-too",
    ];
    let oddities = on_stdio
        .map(|oddity| ("stdio", oddity))
        .into_iter()
        .chain(on_http.map(|oddity| ("HTTP", oddity)));
    in_parallel(oddities.collect(), |(transport, oddity)| {
        let report = judge_scripted(transport, oddity, &[]);
        report.assert_passes(oddity);
        assert_eq!(report.rules("warning"), [""; 0], "{oddity}");
        assert!(report.rules("passed").len() > 40, "{oddity}");
    });
}

/// The report marks the last message that it shows.
#[test]
fn a_reply_with_an_unknown_id_is_the_last_message_shown() {
    let report = judge_scripted("stdio", "reply-id", &[]);
    let failure = report.checks("wrong").next().unwrap();
    let last = failure["messages"].as_array().unwrap().last().unwrap();
    let last: serde_json::Value = last["text"].as_str().unwrap().parse().unwrap();
    let named = format!("a reply came with the id {}", last["id"]);
    assert!(
        failure["message"].as_str().unwrap().contains(&named),
        "{failure}"
    );
}

#[test]
fn musts_md_and_rules_md_name_the_same_rules() {
    let account = std::fs::read_to_string(xtask::root().join("crates/protocol/musts.md")).unwrap();
    let judged = account.split("## Not judged").next().unwrap();
    let rows = judged.lines().filter_map(|line| line.split('|').nth(3));
    let named: Vec<&str> = rows
        .flat_map(|rules| rules.split('`').skip(1).step_by(2))
        .collect();
    for name in &named {
        assert!(RULES.iter().any(|rule| rule.id == *name), "{name}");
    }
    for rule in RULES
        .iter()
        .filter(|rule| rule.level == "MUST" && rule.is_in("2026-07-28"))
    {
        assert!(named.contains(&rule.id), "{}", rule.id);
    }
}

#[test]
fn the_table_of_the_official_suite_names_only_rules_that_exist() {
    let path = xtask::root().join("crates/protocol/official-suite.md");
    let page = std::fs::read_to_string(path).unwrap();
    let rows = page.split("## Not judged").next().unwrap().lines();
    let cells = rows.filter_map(|row| row.split('|').nth(3));
    let named: Vec<&str> = cells
        .flat_map(|rules| rules.split('`').skip(1).step_by(2))
        .collect();
    assert!(named.len() > 40);
    for name in named {
        assert!(RULES.iter().any(|rule| rule.id == name), "{name}");
    }
}
