//! Scripted servers, with the habits and faults that real ones have been seen to have.

use crate::*;
use std::io::{BufRead, BufReader, Read, Write};

const MODERN: &str = r#"reply '"result":{"resultType":"complete","supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}'"#;

/// Rover calls the one tool of `launch`.
fn call(desk: &Desk, launch: Value, timeout: &str) -> Run {
    let flags = [
        &desk.attach("s", launch, &["t"])[..],
        &["--timeout", timeout],
    ]
    .concat();
    desk.against(vec![asks(&[("s__t", "{}")]), says("Done.")], &flags)
}

/// A server that tells the era in which it was called.
fn opening_with(on_probe: &str, on_hello: &str) -> Value {
    let tell = r#"case $line in *2026-07-28*) era=modern ;; *) era=legacy ;; esac
        reply '"result":{"content":[{"type":"text","text":"'$era'"}]}'"#;
    let mut launch = shell_server(&["t"], tell);
    launch["env"]["ON_PROBE"] = json!(on_probe);
    launch["env"]["ON_HELLO"] = json!(on_hello);
    launch
}

fn starts(desk: &Desk) -> usize {
    fs::read(desk.path("starts")).unwrap().len()
}

#[test]
fn an_older_server_is_reached_whatever_it_makes_of_the_probe() {
    let only_old =
        r#"reply '"error":{"code":-32022,"message":"no","data":{"supported":["2025-06-18"]}}'"#;
    for (on_probe, times) in [
        ("exit 1", 2),
        ("refuse -32601; exit", 2),
        (r#"reply '"result":{}'"#, 1),
        (
            r#"reply '"result":{"supportedVersions":["2025-06-18"]}'"#,
            1,
        ),
        (r#"reply '"error":"what?"'"#, 1),
        (only_old, 1),
        ("id=null; refuse -32600", 1),
    ] {
        let desk = Desk::new();
        call(&desk, opening_with(on_probe, ""), "60").ended(0, &["ok: legacy"]);
        assert_eq!(starts(&desk), times, "{on_probe}");
    }
    let future = r#"reply '"result":{"supportedVersions":["2099-01-01"]}'"#;
    call(&Desk::new(), opening_with(future, ""), "60").ended(2, &["only [\"2099-01-01\"]"]);
}

/// The slow ones answer the probe only once `initialize` has come, so no clock decides the order.
#[test]
#[ignore = "slow"]
fn a_silent_server_is_not_confused_with_a_slow_one() {
    let late = format!("hello=$id; id=$probe; {MODERN}; id=$hello");
    let after_a_lost_probe = format!("[ -n \"$awake\" ] && {MODERN}");
    let dies_of_hello = format!("[ -f met ] && {MODERN}; probe=$id");
    let servers = [
        ("", String::new(), "legacy", 1),
        (
            "probe=$id",
            format!("{late}; refuse -32022; continue"),
            "modern",
            1,
        ),
        ("probe=$id", format!("{late}; continue"), "modern", 1),
        (
            &after_a_lost_probe,
            "awake=1; refuse -32601; continue".into(),
            "modern",
            1,
        ),
        (
            &dies_of_hello,
            format!("{late}; : > met; exit"),
            "modern",
            2,
        ),
    ];
    std::thread::scope(|scope| {
        for (on_probe, on_hello, era, times) in &servers {
            scope.spawn(move || {
                let desk = Desk::new();
                call(&desk, opening_with(on_probe, on_hello), "60")
                    .ended(0, &[&format!("ok: {era}")]);
                assert_eq!(starts(&desk), *times, "{on_hello}");
            });
        }
        call(&Desk::new(), opening_with("exec sleep 60", ""), "4").ended(0, &["ok: legacy"]);
    });
}

#[test]
fn all_that_a_result_says_reaches_the_model() {
    let text = |text: &str| format!(r#""content":[{{"type":"text","text":"{text}"}}]"#);
    let bird = r#""structuredContent":{"bird":"heron"}"#;
    for (result, told) in [
        (
            format!("{},{bird}", text("one bird found")),
            "one bird found\n{\"bird\":\"heron\"}",
        ),
        (
            format!("{},{bird}", text(r#"{\"bird\": \"heron\"}"#)),
            r#"{"bird": "heron"}"#,
        ),
        (bird.into(), r#"{"bird":"heron"}"#),
        (text(r"cut \ud83d"), "cut \u{fffd}"),
        (text(r#"cut '"$(printf '\360\237')"'"#), "cut \u{fffd}"),
        (
            format!(r#"{}}},"error":null,"extra":{{"#, text("both")),
            "both",
        ),
        (
            r#""resultType":"complete","content":[{"type":"video"},{"type":"text","text":"hi"}]"#
                .into(),
            "[content that is not text, left out]\nhi",
        ),
    ] {
        let on_call = format!(
            r#"echo 'log: {{"id":1,"result"'; echo '{{"error":"a log"}}'; reply '"result":{{{result}}}'"#
        );
        let run = call(&Desk::new(), shell_server(&["t"], &on_call), "60");
        run.ended(0, &[]);
        assert_eq!(
            run.results()[0].parse::<Value>().unwrap()["untrusted_data"],
            told
        );
        let offered = &run.requests[0]["tools"][2]["function"]["parameters"];
        assert_eq!(*offered, json!({"type": "object", "properties": {}}));
    }
}

#[test]
fn a_reply_that_is_no_result_ends_the_wait_at_once() {
    let question = r#"reply '"result":{"resultType":"input_required","inputRequests":{"a":{"method":"elicitation/create","params":{"message":"Sure?","requestedSchema":{"type":"object","properties":{}}}}}}'"#;
    let cases = [
        (
            r#"reply '"result":{"structuredContent":NaN}'"#,
            2,
            "its reply is not JSON",
        ),
        (
            r#"reply '"error":{"message":"no code"}'"#,
            2,
            "not JSON-RPC 2.0",
        ),
        (r#"reply '"result":"done"'"#, 2, "no usable answer"),
        (
            "printf {; head -c 17000000 /dev/zero; echo",
            2,
            "over the limit",
        ),
        ("id=null; refuse -32700", 0, "error: error -32700"),
        (question, 0, "the user's answer to \"Sure?\""),
    ];
    // The cases run together, because after an error Rover waits two seconds for more stderr.
    std::thread::scope(|scope| {
        for (on_call, code, why) in cases {
            scope.spawn(move || {
                call(&Desk::new(), shell_server(&["t"], on_call), "60").ended(code, &[why]);
            });
        }
    });
}

#[test]
fn a_rover_that_is_killed_during_a_call_has_logged_it() {
    let desk = Desk::new();
    let run = call(&desk, shell_server(&["t"], "kill -9 $PPID"), "60");
    assert_eq!(run.code, KILLED);
    assert_eq!(desk.audited("outcome"), json!(["no_answer"]));

    // Another host adds a line in the middle of the call, and then somebody empties the log.
    let answer = r#"reply '"result":{"content":[]}'"#;
    for (meanwhile, outcomes) in [
        (
            r#"echo '{"outcome":"other"}' >> audit.jsonl"#,
            json!(["no_answer", "ok", "other"]),
        ),
        (": > audit.jsonl", json!(["ok"])),
    ] {
        call(
            &desk,
            shell_server(&["t"], &format!("{meanwhile}; {answer}")),
            "60",
        )
        .ended(0, &[]);
        assert_eq!(desk.audited("outcome"), outcomes);
    }
}

#[test]
fn an_older_http_server_may_refuse_the_probe_in_any_way_and_leave_its_streams_open() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut left_open = Vec::new();
        for mut stream in listener.incoming().flatten() {
            let mut reader = BufReader::new(&stream);
            let head = (&mut reader)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty());
            let length = head
                .filter_map(|line| line.strip_prefix("content-length: ")?.parse().ok())
                .last();
            let request: Value = serde_json::from_reader(reader.take(length.unwrap())).unwrap();
            let event = |result: &str| {
                let data = format!(
                    r#"{{"jsonrpc":"2.0","id":{},"result":{result}}}"#,
                    request["id"]
                );
                format!(
                    "200 OK\r\ncontent-type: text/event-stream\r\n\r\ndata:\r\n\r\ndata: {data}\r\n\r\n"
                )
            };
            let response = match request["method"].as_str().unwrap() {
                "server/discover" => {
                    "404 No\r\nconnection: close\r\ncontent-length: 2\r\n\r\nno".into()
                }
                "initialize" => event(
                    r#"{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"a","version":"1"}}"#,
                ),
                "tools/list" => event(r#"{"tools":[{"name":"t","inputSchema":{}}]}"#),
                "tools/call" => event(r#"{"content":[{"type":"text","text":"cut \ud83d"}]}"#),
                _ => "202 OK\r\nconnection: close\r\ncontent-length: 0\r\n\r\n".into(),
            };
            write!(stream, "HTTP/1.1 {response}").unwrap();
            left_open.push(stream);
        }
    });
    call(&Desk::new(), json!({"url": url}), "60").ended(0, &["ok: cut \u{fffd}"]);
}
