//! `check protocol` is safe to run against a server that matters, and it ends whatever the server
//! does.

use crate::{ONE_FAULT, Report, check, in_parallel, on_http};
use std::fs;

const KEY: &str = "synthetic-key/0123456789";

#[test]
fn only_a_tool_that_is_named_is_called_and_only_as_often_as_asked() {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("calls");
    let calls = |options: &[&str]| {
        let logged = [
            "--",
            "sh",
            "-c",
            "exec \"$0\" stdio none 2>>\"$1\"",
            ONE_FAULT,
            log.to_str().unwrap(),
        ];
        let status = check(&[options, &logged].concat()).status.code();
        let said = fs::read_to_string(&log)
            .unwrap()
            .replace("called \"mcp_lab_no_such_name\"\n", "");
        fs::remove_file(&log).unwrap();
        (status, said)
    };
    assert_eq!(calls(&[]), (Some(0), "".into()));
    assert_eq!(
        calls(&["--call-once", "third", "{}"]),
        (Some(0), "called \"third\"\n".into())
    );
    // The server speaks three revisions.
    assert_eq!(
        calls(&["--call", "third", "{}"]),
        (Some(0), "called \"third\"\n".repeat(3))
    );
    assert_eq!(
        calls(&["--call", "delete_everything", "{}"]),
        (Some(0), "called \"delete_everything\"\n".into())
    );
    assert_eq!(calls(&["--call", "thrid", "{}"]), (Some(2), "".into()));
}

#[test]
fn a_headers_value_is_sent_and_never_shown() {
    let (_server, address) = on_http("wants-a-key");
    let folder = tempfile::tempdir().unwrap();
    let refusal = check(&["--url", &address]);
    assert_eq!(refusal.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&refusal.stderr).contains("--header"));

    let header = format!("Authorization: Bearer {KEY}");
    let page = folder.path().join("page.html");
    let usual = [
        "--url",
        &address,
        "--header",
        &header,
        "--report",
        page.to_str().unwrap(),
    ];
    let unquoted = [
        "--url",
        &address,
        "--header",
        "Authorization:",
        "Bearer",
        KEY,
    ];
    let outputs = [
        check(&usual),
        check(&[&usual[..], &["--json"]].concat()),
        check(&unquoted),
        check(&["--url", &address, "--header", KEY]),
    ];
    assert_eq!(
        outputs
            .each_ref()
            .map(|output| output.status.code().unwrap()),
        [1, 1, 2, 2]
    );
    let shown = outputs
        .into_iter()
        .flat_map(|output| [output.stdout, output.stderr])
        .flatten();
    let shown = String::from_utf8(shown.chain(fs::read(page).unwrap()).collect()).unwrap();
    assert!(
        shown.contains("you sent •••") && !shown.contains("0123456789"),
        "{shown}"
    );
}

#[test]
fn what_cannot_be_started_or_reached_gets_no_verdict() {
    let (_server, redirecting) = on_http("redirects");
    let closed = format!(
        "http://{}/mcp",
        std::net::TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
    );
    for (words, reason) in [
        (&["--", "no-such-program"][..], "cannot start"),
        (&["--", "sh", "-c", "no-such-program"], "cannot start"),
        (&["--url", &closed], "cannot reach"),
        (&["--url", &redirecting], "only the address that you give"),
        (&["--url", "localhost:80"], "http://"),
        (&["--call", "echo", "[]", "--", "true"], "JSON object"),
        (&[], "give either"),
    ] {
        let output = check(words);
        assert_eq!(
            (output.status.code(), output.stdout.len()),
            (Some(2), 0),
            "{words:?}"
        );
        assert!(
            String::from_utf8_lossy(&output.stderr).contains(reason),
            "{output:?}"
        );
    }
}

#[test]
#[ignore = "slow"]
fn a_server_that_hangs_floods_or_dies_fails_and_is_ended() {
    let cases = vec![
        ("trap '' TERM; sleep 600", "opens"),
        ("true", "opens"),
        ("cat", "opens"),
        ("yes", "stdout-clean"),
        ("yes | tr -d '\\n'", "newline"),
        (
            r#"yes '{"jsonrpc":"2.0","method":"notifications/x"}'"#,
            "opens",
        ),
    ];
    in_parallel(cases, |(script, rule)| {
        let report = Report::of(&["--timeout", "3", "--", "sh", "-c", script]);
        assert_eq!(report.status, Some(1), "{script}");
        assert!(
            report.rules("wrong").contains(&rule),
            "{script}: {:?}",
            report.rules("wrong")
        );
    });
}

#[test]
#[cfg(target_os = "linux")]
fn no_process_is_left_even_one_in_a_session_of_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let ids = folder.path().join("ids");
    let script = "setsid sleep 600 >/dev/null 2>&1 & echo $! >>\"$1\"; exec \"$0\" stdio none";
    Report::of(&["--", "sh", "-c", script, ONE_FAULT, ids.to_str().unwrap()]).assert_passes(script);
    let ids = fs::read_to_string(ids).unwrap();
    assert!(ids.lines().count() > 1);
    assert!(
        !ids.lines()
            .any(|id| mcp_lab::process::is_running(id.parse().unwrap()))
    );
}

#[test]
fn the_page_keeps_a_servers_text_as_text_and_replaces_only_an_earlier_page() {
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("page.html");
    let script = "printf '<script>go()</script>\\033[2J\\n'; exec \"$0\" stdio none";
    let words = [
        "--report",
        page.to_str().unwrap(),
        "--",
        "sh",
        "-c",
        script,
        ONE_FAULT,
    ];
    for _ in 0..2 {
        let output = check(&words);
        assert_eq!(
            (output.status.code(), output.stdout.contains(&0x1b)),
            (Some(1), false)
        );
    }
    let html = fs::read_to_string(&page).unwrap();
    assert!(
        html.contains("&lt;script&gt;go()") && html.contains("│◄") && !html.contains("<script")
    );
    fs::write(&page, "my essay").unwrap();
    assert_eq!(check(&words).status.code(), Some(2));
    assert_eq!(fs::read_to_string(&page).unwrap(), "my essay");
}

#[test]
#[ignore = "needs Chromium and axe-core"]
fn the_page_is_accessible_with_passes_failures_warnings_and_skips() {
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("page.html");
    let script = "echo banner; exec \"$0\" stdio unknown-method-code";
    let path = page.to_str().unwrap();
    check(&["--report", path, "--", "sh", "-c", script, ONE_FAULT]);
    let html = fs::read_to_string(&page).unwrap();
    for part in [
        "✓ passed",
        "✗ failed",
        "! warning",
        "– skipped",
        "From server to client",
    ] {
        assert!(html.contains(part), "{part}");
    }
    testkit::require_accessible(&[page]).unwrap();
}
