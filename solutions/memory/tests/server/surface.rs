use crate::support::*;
use mcp_lab::prelude::*;

#[test]
fn all_three_primitives_work_in_every_era() {
    for era in ["2025-06-18", HANDSHAKE, NO_HANDSHAKE] {
        let scratch = Scratch::new();
        let mut host = Host::start(scratch.command(&[]), era, json!({}));
        let capabilities = json!({"tools": {}, "resources": {}, "prompts": {}});
        assert_eq!(host.hello["capabilities"], capabilities);
        let tools = host.request("tools/list", json!({}))["result"]["tools"].take();
        assert_eq!(tools[0]["inputSchema"]["properties"]["k"]["maximum"], 50);
        assert_eq!(tools[1]["inputSchema"]["required"], json!(["text", "kind"]));

        for number in 0..7 {
            assert_eq!(
                host.save(&format!("tea {number}")),
                format!("Saved m{number}.")
            );
        }
        assert_eq!(
            host.search("tea"),
            ["tea 6", "tea 5", "tea 4", "tea 3", "tea 2"]
        );
        let one = host.call("memory_search", json!({"query": "tea 3", "k": 1}));
        assert_eq!(text_of(&one), "m3 (semantic, importance 5): tea 3");

        let contents =
            json!({"uri": "memory://entries/m3", "mimeType": "text/plain", "text": "tea 3"});
        assert_eq!(
            host.read("memory://entries/m3")["result"]["contents"],
            json!([contents])
        );
        let prompts = host.request("prompts/list", json!({}));
        assert_eq!(prompts["result"]["prompts"][0]["name"], "reflect_on");
        let reflect = json!({"name": "reflect_on", "arguments": {"topic": "tea 3"}});
        let messages = host.request("prompts/get", reflect)["result"]["messages"].take();
        assert_eq!(messages.as_array().unwrap().len(), 6);
        assert_eq!(messages[1]["content"]["resource"], contents);
    }
}

#[test]
fn bad_input_is_refused_and_nothing_is_stored() {
    for era in ERAS {
        let scratch = Scratch::new();
        let mut host = Host::start(scratch.command(&[]), era, json!({}));
        let greedy = host.call("memory_search", json!({"query": "tea", "k": 10_000_000}));
        assert_has(refusal_of(&greedy), "1 to 50");
        let huge = "x".repeat(5_000_000);
        let long = host.call("memory_save", json!({"text": huge, "kind": "semantic"}));
        assert_has(refusal_of(&long), "4000");
        let long_key = host.call("memory_save", json!({&huge[..50_000]: 1}));
        assert_eq!(refusal_of(&long_key).chars().count(), 1001);
        let bare = host.request("tools/call", json!({"name": "memory_save"}));
        assert_has(refusal_of(&bare), "text");
        for uri in [
            "memory://entries/../../etc/passwd",
            "memory://entries/%2e%2e%2f%2e%2e%2fetc%2fpasswd",
            "memory://entries/%252e%252e%252fetc%252fpasswd",
            "file:///secret",
            "memory://search/",
            "memory://search/%ff",
            &format!("memory://search/{}", "a".repeat(1001)),
        ] {
            assert_eq!(host.read(uri)["error"]["code"], -32602, "{uri}");
        }
        for (method, params) in [
            ("tools/call", json!({"name": "memory_forget"})),
            (
                "prompts/get",
                json!({"name": "other", "arguments": {"topic": "tea"}}),
            ),
            ("prompts/get", json!({"name": "reflect_on"})),
            (
                "prompts/get",
                json!({"name": "reflect_on", "arguments": {"topic": ""}}),
            ),
            ("resources/list", json!({"cursor": "x"})),
        ] {
            assert_eq!(
                host.request(method, params)["error"]["code"],
                -32602,
                "{method}"
            );
        }
        assert_eq!(scratch.count(), 0);
        assert_eq!(host.save("still here"), "Saved m0.");
    }
}

#[test]
fn a_missing_entry_has_its_eras_error_code() {
    for (era, code) in [(HANDSHAKE, -32002), (NO_HANDSHAKE, -32602)] {
        let scratch = Scratch::new();
        let mut host = Host::start(scratch.command(&[]), era, json!({}));
        for number in [0, u64::MAX] {
            let error = host.read(&format!("memory://entries/m{number}"))["error"].take();
            assert_eq!(error["code"], code);
            assert_has(error["message"].as_str().unwrap(), "there is no memory");
        }
    }
}

#[test]
fn a_search_can_be_read_as_a_resource() {
    let scratch = Scratch::new();
    let mut host = scratch.host();
    host.save("Зелёный чай");
    let listed = host.request("resources/templates/list", json!({}));
    let template = &listed["result"]["resourceTemplates"][1]["uriTemplate"];
    assert_eq!(template, "memory://search/{query}");
    let uri = "memory://search/no%20%D1%87%D0%B0%D0%B9";
    let text = "m0 (semantic, importance 5): Зелёный чай";
    let contents = json!([{"uri": uri, "mimeType": "text/plain", "text": text}]);
    assert_eq!(host.read(uri)["result"]["contents"], contents);
}

#[test]
fn pages_list_each_entry_once_despite_a_save_between_them() {
    let scratch = Scratch::new();
    let mut host = scratch.host();
    let fill = "WITH RECURSIVE n(i) AS (SELECT 0 UNION SELECT i + 1 FROM n WHERE i < 199)
                INSERT INTO entries SELECT i, 'x', 'semantic', 5 FROM n";
    scratch.sql().execute(fill, []).unwrap();
    let first = host.request("resources/list", json!({}))["result"].take();
    assert_eq!(host.save("late"), "Saved m200.");
    let last =
        host.request("resources/list", json!({"cursor": first["nextCursor"]}))["result"].take();
    assert_eq!(last.get("nextCursor"), None);
    let listed = [&first, &last].map(|page| page["resources"].as_array().unwrap());
    let names = listed
        .into_iter()
        .flatten()
        .map(|resource| resource["name"].clone());
    assert!(names.eq((0..200).rev().map(|number| json!(format!("m{number}")))));
}

#[test]
fn a_wrong_command_line_says_what_to_do() {
    let scratch = Scratch::new();
    assert_has(
        &complaint(std::process::Command::new(SOLUTION)),
        "--store FILE",
    );
    for (flags, advice) in [
        (&["--stor"][..], "--help"),
        (&["--store", "~/memory.db"], "the full path"),
        (&["--http", "70000"], "not in 0..=65535"),
        (&["--token-file", "t"], "--http <PORT>"),
        (&["--smoke-test", "--confirm"], "cannot be used with"),
        (&["--embeddings", "../no model"], "embeddings"),
    ] {
        assert_has(&complaint(scratch.command(flags)), advice);
    }
    assert!(!scratch.store.exists());
}

#[test]
fn a_line_that_is_not_json_is_answered_and_half_an_emoji_is_mended() {
    let scratch = Scratch::new();
    let mut host = scratch.host();
    host.send_line("not json");
    assert_eq!(host.receive()["error"]["code"], -32700);
    host.send_line(r#"{"jsonrpc":"2.0","id":"a","method":"tools/call","params":{"name":"memory_save","arguments":{"kind":"semantic","text":"tea \ud83d"}}}"#);
    assert_eq!(text_of(&host.receive()), "Saved m0.");
    assert_eq!(host.search("tea"), ["tea \u{fffd}"]);
}
