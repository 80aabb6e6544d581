use crate::*;

#[test]
fn a_rate_limit_is_explained_and_nothing_is_sent_again() {
    let desk = Desk::new();
    let limited = (429, json!({"error": {"message": "slow down"}}));
    let run = desk.against(
        vec![
            asks(&[("notes__add_note", r#"{"text": "once"}"#)]),
            limited,
            says("retried"),
        ],
        &[],
    );
    run.ended(
        2,
        &["429 (slow down)", "wait 7 seconds", "The calls above stand"],
    );
    assert_eq!((run.requests.len(), desk.notes()), (2, json!(["once"])));
}

#[test]
fn every_other_bad_answer_names_its_next_step() {
    let cut_off =
        json!({"choices": [{"finish_reason": "length", "message": {"content": "I will"}}]});
    for (reply, advice) in [
        (
            (
                401,
                json!({"error": {"message": format!("{KEY} is wrong")}}),
            ),
            "([redacted] is wrong). Check the key",
        ),
        (
            (404, json!({"error": "no such model"})),
            "has the model `qwen3`",
        ),
        ((500, json!("oops")), "See its own log"),
        ((200, json!("<html>")), "not a chat completion"),
        (
            (
                400,
                json!([{"error": {"message": "the prompt exceeds the context size"}}]),
            ),
            "(the prompt exceeds the context size). The conversation is too long",
        ),
        (
            (200, json!({"error": {"code": 429, "message": "slow"}})),
            "(slow). That is its rate limit",
        ),
        (
            (
                200,
                json!({"choices": [{"finish_reason": "content_filter", "message": {}}]}),
            ),
            "with `content_filter`",
        ),
        ((200, cut_off), "ran out of tokens"),
    ] {
        Desk::new().against(vec![reply], &[]).ended(2, &[advice]);
    }
}

#[test]
fn a_slow_endpoint_is_given_up_on() {
    // With no server to start, only the endpoint can miss the deadline.
    let desk = Desk::new();
    let flags = desk.attach("off", json!({"disabled": true}), &[]);
    let run = desk.against(vec![], &[&flags[..], &["--timeout", "1"]].concat());
    run.ended(
        2,
        &["the model at", "did not answer within 1s", "--timeout"],
    );
}

#[test]
fn an_endpoint_that_is_down_is_named() {
    // The near end of a connection holds a port on which nothing can be listening.
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let holder = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let endpoint = format!("http://{}/v1", holder.local_addr().unwrap());
    Desk::new()
        .rover(&endpoint, &[])
        .ended(2, &[&endpoint, "can't be reached", "--scripted"]);
    Desk::new()
        .rover("no address", &[])
        .ended(2, &["Begin it with http://"]);
}

#[test]
fn parts_are_shown_and_unknown_fields_go_back() {
    let parts = json!([
        {"type": "thinking", "thinking": [{"type": "text", "text": "hidden"}]},
        {"type": "text", "text": "Two "},
        {"type": "text", "text": "parts."},
    ]);
    let call = json!({
        "id": "a", "type": "function", "extra_content": {"google": {"thought_signature": "sig"}},
        "function": {"name": "list_files", "arguments": "{}", "own": 1},
    });
    let mut message = json!({"role": "assistant", "content": parts, "reasoning_content": "why", "tool_calls": [call, call]});
    let reply = |message: &Value| (200, json!({"choices": [{"message": message}]}));
    let replies = vec![
        reply(&message),
        reply(&json!({"content": null, "refusal": "I won't."})),
    ];
    let run = Desk::new().against(replies, &[]);
    run.ended(0, &["model: Two parts.\n", "model: I won't."]);
    message["tool_calls"][1]["id"] = json!("call01001");
    assert_eq!(run.requests[1]["messages"][2], message);
}
