use crate::support::*;
use mcp_lab::prelude::*;

fn start(scratch: &Scratch, era: &str) -> Host {
    Host::start(
        scratch.command(&["--confirm"]),
        era,
        json!({"elicitation": {}}),
    )
}

fn memory(text: &str) -> Value {
    json!({"text": text, "kind": "semantic"})
}

fn yes() -> Value {
    json!({"action": "accept", "content": {"save": true}})
}

fn call_again(host: &mut Host, text: &str, state: &Value, answer: Value) -> Value {
    let params = json!({
        "name": "memory_save", "arguments": memory(text),
        "requestState": state, "inputResponses": {"confirm": answer},
    });
    host.request("tools/call", params)
}

fn save_answering(host: &mut Host, era: &str, answer: Value) -> Value {
    let asked = host.call("memory_save", memory("Ana drinks oolong."));
    let question = match era {
        HANDSHAKE => &asked,
        _ => &asked["result"]["inputRequests"]["confirm"],
    };
    assert_eq!(question["method"], "elicitation/create", "{asked}");
    assert_has(
        &question["params"]["message"].to_string(),
        "Ana drinks oolong.",
    );
    if era == HANDSHAKE {
        host.send(json!({"id": asked["id"], "result": answer}));
        return host.receive();
    }
    call_again(
        host,
        "Ana drinks oolong.",
        &asked["result"]["requestState"],
        answer,
    )
}

#[test]
fn only_a_clear_yes_saves() {
    for era in ERAS {
        let scratch = Scratch::new();
        let mut host = start(&scratch, era);
        for answer in [
            json!({"action": "decline"}),
            json!({"action": "cancel"}),
            json!({"action": "decline", "content": {"save": true}}),
            json!({"action": "accept"}),
            json!({"action": "accept", "content": {"save": false}}),
            json!({"action": "accept", "content": {"save": "true"}}),
            json!({}),
        ] {
            assert_has(
                refusal_of(&save_answering(&mut host, era, answer)),
                "Not saved",
            );
        }
        assert_has(
            refusal_of(&host.call("memory_save", memory(""))),
            "text must be",
        );
        assert_eq!(scratch.count(), 0);
        assert_eq!(text_of(&save_answering(&mut host, era, yes())), "Saved m0.");
        assert_eq!(host.search("oolong").len(), 1);
    }
}

#[test]
fn a_client_that_cannot_ask_saves_nothing() {
    let scratch = Scratch::new();
    for era in ERAS {
        for capabilities in [json!({}), json!({"elicitation": {"url": {}}})] {
            let mut host = Host::start(scratch.command(&["--confirm"]), era, capabilities);
            let reply = host.call("memory_save", memory("x"));
            if era == HANDSHAKE {
                assert_has(refusal_of(&reply), "can't ask");
                continue;
            }
            assert_eq!(reply["error"]["code"], -32021);
            let needed = &reply["error"]["data"]["requiredCapabilities"];
            assert_eq!(*needed, json!({"elicitation": {"form": {}}}));
        }
    }
    assert_eq!(scratch.count(), 0);
}

#[test]
fn an_error_for_an_answer_or_a_cancelled_call_saves_nothing() {
    let scratch = Scratch::new();
    let mut host = start(&scratch, HANDSHAKE);
    let asked = host.call("memory_save", memory("x"));
    host.send(json!({"id": asked["id"], "error": {"code": -32601, "message": "no"}}));
    assert_has(refusal_of(&host.receive()), "no answer");

    let call = json!({"name": "memory_save", "arguments": memory("x")});
    host.send(json!({"id": "mine", "method": "tools/call", "params": call}));
    let asked = host.receive();
    host.send(json!({"method": "notifications/cancelled", "params": {"requestId": "mine"}}));
    host.send(json!({"id": asked["id"], "result": yes()}));
    assert!(host.search("x").is_empty());
    assert_eq!(
        text_of(&save_answering(&mut host, HANDSHAKE, yes())),
        "Saved m0."
    );
}

#[test]
fn a_yes_covers_one_memory_once() {
    let scratch = Scratch::new();
    let mut host = start(&scratch, NO_HANDSHAKE);
    let [first, second] = [(); 2]
        .map(|()| host.call("memory_save", memory("shown"))["result"]["requestState"].take());
    assert_eq!(
        text_of(&call_again(&mut host, "shown", &first, yes())),
        "Saved m0."
    );
    for (text, state) in [
        ("shown", first),
        ("swapped", second),
        ("shown", json!("made up")),
    ] {
        assert_has(
            refusal_of(&call_again(&mut host, text, &state, yes())),
            "Not saved",
        );
    }
    assert_eq!(scratch.count(), 1);
}
