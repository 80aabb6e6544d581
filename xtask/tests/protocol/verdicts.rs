//! Exit status 0 means that the server works, a correct server never fails, and a cause is shown
//! only if the evidence fits it.

use crate::{CALL, ONE_FAULT, Report, check, command, in_parallel, judge_scripted};
use std::sync::Mutex;

/// The transport, the fault, whether `echo` is called, the one rule that fails, whether its usual
/// cause is shown, and words from its message.
const FAILURES: &str = "
stdio  dies-in-old           call  call-works                 cause  KeyError
stdio  malformed-in-old      call  call-shape                 cause  content must be a list
stdio  drifts-in-old         call  structured-content         cause  does not match
stdio  text-minimum          -     schema-valid               -      minimum must be a number
stdio  ref-to-nothing        -     schema-valid               -      where there is no schema
stdio  true-property-in-old  -     input-schema               -      n must be an object
stdio  open-template         -     templates-shape            -      must be a URI template
stdio  bad-blob              -     read-shape                 -      must be Base64
stdio  failing-templates     -     declared-served            -      resources/templates/list gave error -32603
stdio  failing-completion    -     declared-served            -      completions
stdio  hidden-completion     -     served-declared            -      completions
stdio  failing-discover      -     discover-shape             -      serves other requests
stdio  no-subscriptions      -     subscription-acknowledged  -      -32601
stdio  header-under-items    -     header-parameters          -      n.items is not reached
stdio  header-under-any-of   -     header-parameters          -      anyOf[0].properties.n is not reached
stdio  header-under-ref      -     header-parameters          -      $defs.n is not reached
stdio  fractional-ttl        -     cache-hints                -      a whole number
stdio  bad-extension         -     meta-keys                  cause  tasks
stdio  announces-too-much    -     notifications-asked        -      did not ask for
stdio  refuses-text-ids      -     id-text                    cause  -32600
stdio  batches-always        -     stdout-clean               -      only 2025-03-26
stdio  no-headers            -     no-headers                 cause  is a header
stdio  needs-headers         -     no-headers                 cause  answers only
stdio  stays-up              -     stays-up                   cause  out of handles
stdio  sticks-midway         -     stays-up                   -      nor to a plain request
stdio  pages-end             -     pages-end                  cause  page 2 has nothing new
stdio  last-resource-dies    -     resource-readable          -      test://last gave error -32603
stdio  last-prompt-dies      -     prompt-works               -      `last` gave error -32603
stdio  nan                   call  stdout-clean               -      JSON has no NaN
stdio  nan-in-discover       -     stdout-clean               -      JSON has no NaN
stdio  printed-dict          -     stdout-clean               -      invalid JSON at column 2
stdio  ref-loop              -     schema-valid               -      leads into a loop
stdio  all-of-loop           -     schema-valid               -      leads into a loop
stdio  announces-to-all      call  notifications-asked        -      did not ask for
stdio  supports-another      -     unsupported-version        -      lacks 2026-07-28
stdio  no-subscribe          -     declared-served            cause  resources/subscribe
HTTP   listens-in-json       -     subscription-acknowledged  -      not an event stream
HTTP   folds-case            -     method-header              cause  was served
HTTP   keeps-spaces          -     headers-accepted           -      -32020
HTTP   trusts-the-header     -     meta-required              cause  a result
HTTP   nan                   call  body-json                  -      JSON has no NaN
HTTP   no-blank-line         -     answered                   -      no blank line
HTTP   crashes-midway        -     stays-up                   cause  no more connections
HTTP   crashes-in-a-body     -     stays-up                   cause  no more connections
HTTP   secret-gzip           -     body-json                  -      gzip
HTTP   drops-bad-headers     -     version-header             -      closed with no response
HTTP   failing-origin        -     origin-status              -      500
HTTP   fails-with-no-id      -     answered                   -      -32603
";

/// The transport, the oddity, whether `echo` is called, and words from the reason that is given.
const NO_VERDICTS: &str = "
stdio  declines            call  `echo` was not seen to work
stdio  bad-arguments       call  `echo` was not seen to work
stdio  declines-in-old     call  --call-once
stdio  needs-elicitation   call  elicitation
stdio  brittle-prompt      -     --prompt p JSON
stdio  failing-initialize  -     initialize for 2025-06-18
stdio  long-message        -     over 16 MB
stdio  last-resource-odd   -     a refusal or a crash
stdio  last-prompt-brittle -     --prompt last JSON
stdio  huge-number         call  over 308 digits
stdio  deep-nesting        call  over 127 levels
HTTP   huge-number         call  over 308 digits
HTTP   wants-a-scope       call  tools:write
HTTP   unavailable         -     unknown-method could not be judged
HTTP   failing-delete      -     session-ended could not be judged
";

/// Runs the server of each row, and gives `is_right` the report and the row's further columns.
fn assert_each(table: &str, is_right: impl Fn(&Report, &[&str]) -> bool + Sync) {
    let mismatches = Mutex::new(Vec::new());
    in_parallel(table.trim().lines().collect(), |row| {
        let words: Vec<&str> = row.split_whitespace().collect();
        let options: &[&str] = if words[2] == "call" { &CALL } else { &[] };
        let report = judge_scripted(words[0], words[1], options);
        if !is_right(&report, &words[3..]) {
            let failures: Vec<String> = report
                .checks("wrong")
                .map(|check| format!("{} {} {}", check["rule"], check["message"], check["cause"]))
                .collect();
            let found = format!(
                "{:?} {failures:?} {}",
                report.status, report.lesson["notes"]
            );
            mismatches
                .lock()
                .unwrap()
                .push(format!("{row}\n    {found}"));
        }
    });
    let mismatches = mismatches.into_inner().unwrap();
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}

#[test]
#[ignore = "slow"]
fn one_fault_is_one_failure_with_a_cause_only_where_it_fits() {
    assert_each(FAILURES, |report, columns| {
        let failure = report.checks("wrong").next().cloned().unwrap_or_default();
        let message = failure["message"].as_str().unwrap_or_default();
        report.status == Some(1)
            && report.rules("wrong") == columns[..1]
            && failure["cause"].is_string() == (columns[1] == "cause")
            && message.contains(&columns[2..].join(" "))
    });
}

#[test]
#[ignore = "slow"]
fn what_could_not_be_judged_is_neither_a_pass_nor_a_failure() {
    assert_each(NO_VERDICTS, |report, words| {
        report.status == Some(2)
            && report.rules("wrong").is_empty()
            && report.lesson["unjudged"]
                .to_string()
                .contains(&words.join(" "))
    });
}

#[test]
fn the_option_that_is_suggested_leads_to_a_verdict() {
    let once = ["--call-once", "echo", r#"{"text": "a"}"#];
    judge_scripted("stdio", "declines-in-old", &once).assert_passes("one call");
    let prompt = ["--prompt", "p", r#"{"x": "real"}"#];
    let report = judge_scripted("stdio", "brittle-prompt", &prompt);
    report.assert_passes("real arguments");
    assert!(report.rules("passed").contains(&"prompt-shape"));
}

#[test]
fn an_event_that_never_ends_is_shown() {
    let report = judge_scripted("HTTP", "no-blank-line", &[]);
    let failure = report.checks("wrong").next().unwrap();
    let last = failure["messages"].as_array().unwrap().last().unwrap();
    assert!(last["text"].as_str().unwrap().contains("data: {"), "{last}");
}

#[test]
fn a_call_is_followed_through_a_round_that_asks_for_nothing() {
    let report = judge_scripted("stdio", "needs-a-second-round", &CALL);
    report.assert_passes("two rounds");
    let mut passed = report.checks("passed");
    let check = passed.find(|check| check["rule"] == "call-works").unwrap();
    assert_eq!(check["revisions"][0], "2026-07-28");
}

#[test]
fn a_script_given_without_its_interpreter_is_told_to_add_one() {
    let script = tempfile::NamedTempFile::new().unwrap();
    let output = check(&["--", script.path().to_str().unwrap()]);
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("put its interpreter first"));
}

#[test]
fn with_no_cargo_an_output_schema_gets_no_verdict_and_the_rest_needs_none() {
    let without_cargo = |options: &[&str]| {
        let mut check = command(&[options, &["--", ONE_FAULT, "stdio", "drifts-in-old"]].concat());
        check.env("CARGO", "/no/such/cargo").output().unwrap()
    };
    let output = without_cargo(&CALL);
    let said = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(2));
    assert!(
        said.contains("structured-content could not be judged: cannot run cargo"),
        "{said}"
    );
    assert!(String::from_utf8_lossy(&output.stdout).contains("No verdict"));
    assert_eq!(without_cargo(&[]).status.code(), Some(0));
}

#[test]
fn a_reply_in_a_coding_that_we_cannot_read_is_named_as_that() {
    let (_server, address) = crate::on_http("brotli");
    let output = check(&["--url", &address]);
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("Content-Encoding: br"));
}

/// The server plays the two habits of the Go SDK 1.7.0, as its `mcp/transport.go` has them.
#[test]
fn a_server_that_ends_at_a_bad_line_gets_only_a_warning() {
    let report = judge_scripted("stdio", "like-go", &[]);
    report.assert_passes("like the Go SDK");
    assert_eq!(report.rules("warning"), ["bad-line-survived"]);
    assert!(report.rules("passed").contains(&"any-spelling"));
}

#[test]
#[ignore = "slow"]
fn a_tool_may_take_17_seconds() {
    let call = ["--call-once", "echo", r#"{"text": "a"}"#];
    let report = Report::of(&[&call[..], &["--", ONE_FAULT, "stdio", "slow-tool"]].concat());
    report.assert_passes("a slow tool");
    assert!(report.rules("passed").contains(&"call-works"));
}

#[test]
fn the_skipped_rules_take_one_line() {
    let output = check(&["--", ONE_FAULT, "stdio", "none"]);
    let text = String::from_utf8_lossy(&output.stdout);
    let skips: Vec<&str> = text
        .lines()
        .filter(|line| line.starts_with("  - "))
        .collect();
    assert!(
        matches!(skips[..], [line] if line.contains("--call")),
        "{text}"
    );
}
