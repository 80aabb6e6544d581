use crate::*;

#[test]
fn vs_codes_file_is_read_as_vs_code_reads_it() {
    let desk = Desk::new();
    let on_call =
        r#"echo "$PORT $DEBUG ${HOME-unset} $FROM_FILE $BOTH $0 $1" > seen; reply '"result":{}'"#;
    let mut launch = shell_server(&["t"], on_call);
    let mut flags = desk.attach("s", json!({}), &["t"]);
    let args = launch["args"].as_array_mut().unwrap();
    args.extend([json!("${env:ROVER_API_KEY}${/}a"), json!(7)]);
    for (name, value) in [
        ("PORT", json!(8080)),
        ("DEBUG", json!(true)),
        ("HOME", json!(null)),
        ("BOTH", json!("env")),
    ] {
        launch["env"][name] = value;
    }
    launch["envFile"] = json!("${workspaceFolder}/.env");
    fs::create_dir_all(desk.path("app/.vscode")).unwrap();
    desk.write(
        "app/.env",
        "\u{feff}# A=b\r\nexport FROM_FILE=\"a$b #c\" # why\r\nBOTH=file\r\n",
    );
    let unused = r#"{"url": "http://127.0.0.1/${input:key}"}"#;
    flags[1] = "app/.vscode/mcp.json";
    desk.write(
        flags[1],
        format!("// Mine\n{{\"inputs\": [], /* a */ \"servers\": {{\"s\": {launch}, \"unused\": {unused},}},}}"),
    );
    desk.against(vec![asks(&[("s__t", "{}")]), says("Done.")], &flags)
        .ended(0, &["ok:"]);
    let seen = fs::read_to_string(desk.path("app/seen")).unwrap();
    assert_eq!(seen, format!("8080 true unset a$b #c env {KEY}/a 7\n"));
}

#[test]
fn what_only_an_editor_can_give_a_server_is_named() {
    for (launch, why) in [
        (
            json!({"command": "true", "env": {"A": "${input:key}"}}),
            "can fill in ${input:key}",
        ),
        (
            json!({"command": "${env:NEVER_SET}"}),
            "needs the variable NEVER_SET",
        ),
        (
            json!({"command": "true", "envFile": "lost.env"}),
            "lost.env",
        ),
        (
            json!({"command": "true", "sandboxEnabled": true}),
            "this host has none",
        ),
        (
            json!({"command": "true", "args": "a b"}),
            "in `s`: invalid type",
        ),
        (
            json!({"command": "true", "args": ["${env:ROVER_API_KEY}"]}),
            "(true [redacted])",
        ),
    ] {
        let desk = Desk::new();
        desk.against(vec![], &desk.attach("s", launch, &[]))
            .ended(2, &[why]);
    }
}
