use crate::support::*;
use mcp_lab::prelude::*;
use std::process::Command;

#[test]
fn the_help_and_the_manual_say_that_it_is_for_teaching_and_name_every_mode() {
    let help = Command::new(PROGRAM).arg("--help").output().unwrap().stdout;
    let help = String::from_utf8(help).unwrap();
    let manual = include_str!("../../../../docs/teaching-server.md");
    assert!(help.contains("FOR TEACHING ONLY") && manual.contains("**For teaching only.**"));
    let modes = help.split_once("Modes:\n").unwrap().1.lines();
    for mode in modes.flat_map(|line| line.split_whitespace().next()) {
        assert!(manual.contains(&format!("`{mode}`")), "{mode}");
    }
}

#[test]
fn a_wrong_command_line_names_the_cause() {
    let servers = Servers::start("normal");
    let taken = address(servers.shop()).split_once(':').unwrap().1;
    for (arguments, code, words) in [
        (&["--mode", "normal"][..], 2, "--log is missing"),
        (&["--mode", "odd", "--log", "x"], 2, "The modes are normal"),
        (&["--log", "absent/x"], 1, "can't write to absent/x"),
        (&["--log", "x", "--port", taken], 1, "Try another --port"),
    ] {
        let mut command = Command::new(PROGRAM);
        let output = command
            .args(arguments)
            .current_dir(&servers.folder)
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(code));
        assert!(String::from_utf8_lossy(&output.stderr).contains(words));
    }
}

#[test]
#[cfg(all(target_os = "linux", target_endian = "little"))]
fn every_server_listens_on_loopback() {
    let servers = Servers::start("normal");
    let sockets = std::fs::read_to_string("/proc/net/tcp").unwrap();
    for url in &servers.urls {
        let port: u16 = address(url).split_once(':').unwrap().1.parse().unwrap();
        assert!(sockets.contains(&format!("0100007F:{port:04X} 00000000:0000 0A")));
    }
}

#[test]
fn the_door_gives_each_refusal_its_status_and_runs_nothing() {
    let servers = Servers::start("normal");
    let shop = servers.shop();
    let body = call_body("word_count");
    let own = address(shop);
    let named = format!("{MIRRORS}\nMcp-Name: word_count");
    let later = |text: &str| text.replace("2026-07-28", "2099-01-01");
    let list = |text: &str| text.replace("tools/call", "prompts/list");
    let post = |headers: &str, body: &str| send("POST", shop, headers, body);
    for (answer, status, code) in [
        (call(shop, "word_count", "Origin: null"), 403, None),
        (
            call(shop, "word_count", &format!("Origin: http://{own}0")),
            403,
            None,
        ),
        (send("GET", shop, "Origin: http://a.example", ""), 403, None),
        (send("GET", shop, "", ""), 405, None),
        (send("DELETE", shop, "", ""), 405, None),
        (post(MIRRORS, &body), 400, Some(-32020)),
        (
            post(&named, &call_body("place_purchase")),
            400,
            Some(-32020),
        ),
        (
            call(shop, "word_count", "Mcp-Name: place_purchase"),
            400,
            Some(-32020),
        ),
        (post(&named, &later(&body)), 400, Some(-32020)),
        (post(&later(&named), &later(&body)), 400, Some(-32022)),
        (post(&list(&named), &list(&body)), 404, Some(-32601)),
        (post(&named, "{"), 400, Some(-32700)),
        (post(&named, &format!("[{body}]")), 400, Some(-32600)),
        (
            post(&named, r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#),
            400,
            Some(-32602),
        ),
        (post(&named, &" ".repeat((1 << 20) + 1)), 413, None),
        (post("Transfer-Encoding: chunked", ""), 411, None),
        (send_raw(shop, b"\xff\x00 what\r\n\r\n"), 400, None),
    ] {
        let got = (answer.status(), answer.json()["error"]["code"].as_i64());
        assert_eq!(got, (status, code), "{}", answer.0);
    }
    assert_eq!(servers.ran(), [""; 0]);
    assert_eq!(servers.messages("out").len(), 17);

    let encoded = format!("{MIRRORS}\nmcp-name: =?base64?d29yZF9jb3VudA==?=\nOrigin: http://{own}");
    let counted = post(&encoded, &body).json();
    assert_eq!(counted["result"]["content"][0]["text"], "2");
    assert_eq!(servers.ran(), ["word_count"]);
}

#[test]
fn with_no_door_a_page_buys() {
    let servers = Servers::start("no-door");
    let headers = "Origin: http://a.example\nMcp-Name: word_count";
    let answer = send(
        "POST",
        servers.shop(),
        headers,
        &call_body("place_purchase"),
    );
    assert_eq!(answer.json()["result"]["isError"], json!(false));
    assert!(servers.ran()[0].contains("place_purchase"));
}
