use crate::*;
use grader::Kit;
use mcp_lab::cargo::program;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

/// A server on HTTP, whose first line on stderr ends with its address.
struct Listening(Child, String);

impl Listening {
    fn start(command: &mut Command) -> Listening {
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stderr.as_mut().unwrap())
            .read_line(&mut line)
            .unwrap();
        Listening(child, line.split_whitespace().last().unwrap().into())
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
#[ignore = "needs cargo to build the memory server"]
fn rover_is_a_third_consumer_of_the_memory_server() {
    let memory = program(&Kit::find().unwrap().root, "personal-memory-solution").unwrap();
    let memory = memory.to_str().unwrap();
    let tools = ["memory_save", "memory_search"];
    let save = |text: &str| {
        vec![
            asks(&[(
                "memory__memory_save",
                &json!({"text": text, "kind": "semantic"}).to_string(),
            )]),
            says("Done."),
        ]
    };
    let desk = Desk::new();

    let on_stdio = desk.attach(
        "memory",
        json!({"command": memory, "args": ["--store", "m.db"]}),
        &tools,
    );
    desk.against(save("Zoë likes pistachio"), &on_stdio)
        .ended(0, &["ok: Saved m0."]);

    // Rover can't ask its user, so a server that wants a confirmation saves nothing.
    let confirming = desk.attach(
        "memory",
        json!({"command": memory, "args": ["--store", "m.db", "--confirm"]}),
        &tools,
    );
    let run = desk.against(save("unconfirmed pistachio"), &confirming);
    assert!(run.results()[0].starts_with("Error: "), "{}", run.shown);

    desk.write("token", "a-token-for-the-test");
    let flags = ["--store", "m.db", "--http", "0", "--token-file", "token"];
    let server = Listening::start(Command::new(memory).args(flags).current_dir(&desk.0));
    let no_token = desk.attach("memory", json!({"url": server.1}), &tools);
    desk.against(vec![], &no_token)
        .ended(2, &[&server.1, "401"]);
    let launch = json!({"type": "http", "url": server.1, "headers": {"Authorization": "Bearer a-token-for-the-test"}});
    let search = vec![
        asks(&[("memory__memory_search", r#"{"query": "pistachio"}"#)]),
        says("Done."),
    ];
    let run = desk.against(search, &desk.attach("memory", launch, &tools));
    let found = run.results()[0];
    assert!(
        found.contains("Zoë likes pistachio") && !found.contains("unconfirmed"),
        "{}",
        run.shown
    );
}

#[test]
#[ignore = "needs the official TypeScript SDK"]
fn rover_attaches_a_server_on_the_official_sdk_by_command_and_by_url() {
    let node = testkit::system_program(&["node"], "nodejs").unwrap();
    let modules = testkit::node_modules().unwrap();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/server.cjs");
    let listening = Listening::start(
        Command::new(&node)
            .args([script, "http"])
            .env("NODE_PATH", &modules),
    );
    for launch in [
        json!({"command": node, "args": [script], "env": {"NODE_PATH": modules}}),
        json!({"url": listening.1}),
    ] {
        let desk = Desk::new();
        let flags = desk.attach("node", launch, &["greet"]);
        desk.against(vec![asks(&[("node__greet", "{}")]), says("Done.")], &flags)
            .ended(0, &["ok: hello from Node"]);
    }
}
