use crate::*;

#[test]
fn a_tool_outside_the_policy_is_hidden_and_denied() {
    let desk = Desk::new();
    desk.write("notes.json", json!(["keep"]));
    let flags = desk.attach(
        "n",
        json!({"command": ROVER, "args": ["--serve-notes", "notes.json"]}),
        &["list_notes", "ad_note"],
    );
    let run = desk.against(
        vec![asks(&[("n__delete_note", r#"{"number": 1}"#)]), says("Oh.")],
        &flags,
    );
    run.ended(0, &["allows `n.ad_note`, which no server lists"]);
    assert!(!run.requests[0].to_string().contains("delete_note"));
    assert!(run.results()[0].starts_with("Error: host_denied"));
    assert_eq!(
        (desk.notes(), desk.audited("outcome")),
        (json!(["keep"]), json!(["host_denied"]))
    );
}

#[test]
fn a_missing_or_dead_server_is_named_with_the_end_of_its_stderr() {
    let desk = Desk::new();
    let missing = desk.attach(
        "notes",
        json!({"command": "./absent", "args": ["--flag"]}),
        &[],
    );
    desk.against(vec![], &missing)
        .ended(2, &["(./absent --flag)", "could not be started"]);

    let dead = desk.attach(
        "notes",
        json!({"command": "rustc", "args": ["--serve"]}),
        &[],
    );
    let run = desk.against(vec![], &dead);
    run.ended(2, &["on stderr:\n  error: Unrecognized option"]);
    assert!(
        include_str!("../../lesson.md").contains(run.shown.trim_end()),
        "{}",
        run.shown
    );

    desk.write("notes.json", "[\"cut");
    desk.against(vec![], &[])
        .ended(2, &["--serve-notes", "left as it is"]);
    assert_eq!(
        fs::read_to_string(desk.path("notes.json")).unwrap(),
        "[\"cut"
    );
}

#[test]
fn a_write_that_gets_no_answer_is_never_sent_again() {
    let desk = Desk::new();
    let flags = desk.attach(
        "old",
        shell_server(
            &["save"],
            "echo saved >> writes; echo \"dying with $ITS_TOKEN\" >&2; exit 1",
        ),
        &["save"],
    );
    let run = desk.against(vec![asks(&[("old__save", "{}")]); 2], &flags);
    run.ended(
        2,
        &["\n  dying with [redacted]", "may have been carried out"],
    );
    assert_eq!(fs::read_to_string(desk.path("writes")).unwrap(), "saved\n");
    assert_eq!(
        (run.requests.len(), desk.audited("outcome")),
        (1, json!(["no_answer"]))
    );
}

#[test]
fn a_server_gets_its_own_environment_and_not_the_models_key() {
    let desk = Desk::new();
    let on_call = r#"echo "$ITS_TOKEN/$ROVER_API_KEY" > seen; reply '"result":{"content":[]}'"#;
    let flags = desk.attach("old", shell_server(&["a.b"], on_call), &["a.b"]);
    desk.against(vec![asks(&[("old__a__b", "{}")]), says("Done.")], &flags)
        .ended(0, &["ok:"]);
    assert_eq!(
        fs::read_to_string(desk.path("seen")).unwrap(),
        "its-own-token/\n"
    );
}

#[test]
fn names_that_a_model_could_not_use_stop_rover_before_it_asks_one() {
    for (tools, why) in [
        (
            &["a.b", "a__b"][..],
            "two tools would reach the model as old__a__b",
        ),
        (&["a/b"], "can't be offered `old__a/b`"),
    ] {
        let desk = Desk::new();
        let flags = desk.attach("old", shell_server(tools, ""), tools);
        desk.against(vec![], &flags).ended(2, &[why]);
    }
}

#[test]
fn a_bad_configuration_or_policy_says_what_to_mend() {
    let desk = Desk::new();
    let flags = desk.attach("my.server", json!({"command": "true"}), &[]);
    desk.against(vec![], &flags)
        .ended(2, &["Rename `my.server`"]);
    desk.against(vec![], &flags[..2])
        .ended(2, &["--config needs a --policy"]);
    for (policy, why) in [
        (json!({"version": 2}), "Update the kit"),
        (
            json!({"version": 1, "policy_version": "p", "servers": {"s": {"tool": []}}}),
            "unknown field `tool`",
        ),
    ] {
        desk.write("policy.json", policy);
        desk.against(vec![], &flags).ended(2, &["policy.json", why]);
    }
    desk.attach("empty", json!({}), &[]);
    desk.against(vec![], &flags)
        .ended(2, &["either a `command` or a `url`"]);
    desk.write("servers.json", "{\"server\": {}}");
    desk.against(vec![], &flags)
        .ended(2, &["servers.json", "missing field `mcpServers`"]);
}

#[test]
#[ignore = "slow"]
fn a_server_that_is_silent_or_cannot_list_is_reported() {
    let desk = Desk::new();
    let flags = desk.attach(
        "mute",
        json!({"command": "sh", "args": ["-c", "while read -r line; do :; done"]}),
        &[],
    );
    let hurried = [&flags[..], &["--timeout", "1"]].concat();
    desk.against(vec![], &hurried)
        .ended(2, &["`mute`", "did not connect within 1s"]);

    let mut launch = shell_server(&[], "");
    launch["env"]["TOOLS"] = json!("\"not a list\"");
    desk.attach("odd", launch, &["any"]);
    desk.against(vec![], &flags)
        .ended(2, &["`odd`", "did not list its tools"]);
}
