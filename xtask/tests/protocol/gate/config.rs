//! `--config` takes the server from a host's file, and no secret of that file is shown.

use super::Project;
use crate::{ONE_FAULT, on_http};
use serde_json::json;
use std::fs;

/// The scripted server's `wants-a-key` takes this key, and quotes it back.
const KEY: &str = "synthetic-key/0123456789";

#[test]
#[ignore = "slow"]
fn a_program_is_started_as_its_host_would_and_its_secrets_are_hidden() {
    let project = Project::new();
    let script = "#!/bin/sh\n\
        echo \"$MODE $PORT $FROM_FILE $API_KEY $CI_TOKEN $*\" | tee seen\n\
        exec \"$SERVER\" stdio none\n";
    project.write("sub/start.sh", script);
    grader::os::make_executable(&project.0.path().join("sub/start.sh")).unwrap();
    project.write(
        ".env",
        "MODE=lost\r\nexport FROM_FILE='hush$in-a-file' # Why.\r\n",
    );
    project.write(
        ".vscode/mcp.json",
        r#"{
            // As VS Code writes it.
            "inputs": [{"id": "api-key", "type": "promptString"}, {"id": "n", "default": "7"}],
            "servers": {
                "other": {"command": "${NOT_SET}"},
                "mine": {
                    "type": "stdio", "command": "./start.sh", "cwd": "${workspaceFolder}${/}sub",
                    "args": ["--token", "hush1", "${env:WORD}", "${input:n}", "${MODE}",], /* Mine. */
                    "env": {"MODE": "${NOT_SET:-dev}", "PORT": 80, "API_KEY": "${input:api-key}"},
                    "envFile": ".env", "dev": {"watch": "*.py"},
                },
            },
        }"#,
    );
    let mut check =
        project.command("--config .vscode/mcp.json --server mine --revision 2026-07-28");
    check.env_remove("MODE").envs([
        ("SERVER", ONE_FAULT),
        ("WORD", "hush-at-length"),
        ("CI_TOKEN", "hush-inherited"),
    ]);
    project
        .run(&mut check)
        .assert(2, "MCP_INPUT_API_KEY, which is not set");

    let run = project.run(check.env("MCP_INPUT_API_KEY", "hush2"));
    assert_eq!(
        project.read("sub/seen"),
        "dev 80 hush$in-a-file hush2 hush-inherited --token hush1 hush-at-length 7 ${MODE}\n"
    );
    run.assert(1, "dev 80 ••• ••• ••• --token ••• ••• 7");
    assert!(!run.shown.contains("hush"), "{}", run.shown);
}

#[test]
#[ignore = "slow"]
fn a_token_from_the_environment_is_sent_and_is_in_no_output_or_command_line() {
    let (_server, address) = on_http("wants-a-key");
    let project = Project::new();
    let server = json!({"url": format!("{address}?key=${{TOKEN}}"), "headers": {"Authorization": "Bearer ${env:TOKEN}"}});
    let server = json!({"mcpServers": {"web": server}}).to_string();
    project.write(".cursor/mcp.json", &server);
    // This stands in for `http-request`, and notes the arguments that it is given.
    let helper = project.0.path().join("helper");
    project.write(
        "helper",
        "#!/bin/sh\necho \"[$*]\" >>arguments\nexec \"$REAL\"\n",
    );
    grader::os::make_executable(&helper).unwrap();
    let answer = json!({"target": {"name": "http-request"}, "executable": helper});

    let mut from_config = project.command("--revision 2025-11-25 --config .cursor/mcp.json");
    let mut from_option = project.command("--revision 2025-11-25 --url");
    from_option.args([&address, "--header", "Authorization: Bearer ${TOKEN}"]);
    for check in [&mut from_config, &mut from_option] {
        check
            .env("CARGO_ANSWER", answer.to_string())
            .env("REAL", crate::built("http-request"));
        project
            .run(check.env("TOKEN", ""))
            .assert(2, "${TOKEN} is empty");
        let run = project.run(check.env("TOKEN", format!("{KEY}\n")));
        assert!(!run.assert(1, "you sent •••").shown.contains("0123456789"));
    }
    let arguments = project.read("arguments");
    assert!(!arguments.is_empty() && arguments.lines().all(|line| line == "[]"));
}

#[test]
#[ignore = "slow"]
fn claude_codes_own_file_gives_the_current_projects_server() {
    let project = Project::new();
    let folder = fs::canonicalize(&project.0).unwrap();
    let list =
        |fault| json!({"mcpServers": {"s": {"command": ONE_FAULT, "args": ["stdio", fault]}}});
    let mut file = list("opens");
    file["projects"] = json!({"/elsewhere": list("opens"), folder.to_str().unwrap(): list("none")});
    project.write("home/.claude.json", &file.to_string());
    let mut check = project.command("--config home/.claude.json --server s --revision 2026-07-28");
    project
        .run(check.env("HOME", folder.join("home")))
        .assert(0, "s in home/.claude.json");
}

#[test]
#[ignore = "slow"]
fn a_config_that_cannot_be_used_is_explained_and_not_quoted() {
    let project = Project::new();
    for (servers, complaint) in [
        (r#""a": {}, "b": {}"#, r#"one of ["a", "b"]"#),
        (r#""a": {"command": hush}"#, "line 1 column"),
        (r#""a": {"comand": "hush"}"#, "either a `command`"),
        (
            r#""a": {"command": "x", "args": "hush"}"#,
            "`args` must be a list",
        ),
        (
            r#""a": {"command": "x", "env": ["hush"]}"#,
            "`env` must be an object",
        ),
        (
            r#""a": {"command": "x", "cwd": "hush"}"#,
            "`cwd` is not a folder",
        ),
        (r#""a": {"command": "x --key hush"}"#, "a word of its own"),
        (r#""a": {"command": "${config:hush}"}"#, "only its host"),
        (r#""a": {"type": "sse", "url": "hush"}"#, "Streamable HTTP"),
        (r#""a": {"url": "hush"}"#, "http://"),
        (
            r#""a": {"url": "http://127.0.0.1:0", "headers": {"Authorization": "Bearer "}}"#,
            "no token after `Bearer`",
        ),
    ] {
        project.write("mcp.json", &format!("{{\"mcpServers\": {{{servers}}}}}"));
        let run = project.run(&mut project.command("--config mcp.json"));
        assert!(
            !run.assert(2, complaint).shown.contains("hush"),
            "{servers}"
        );
    }
}
