//! `check protocol`, the teaching servers and the real ones.

use crate::computer::{Desk, Running, built, run, windows_path};

#[test]
#[ignore = "needs Windows or Wine"]
fn the_real_servers_pass_check_protocol() {
    let desk = Desk::new();
    let path = |name| windows_path(&desk.path(name));
    for (server, arguments) in [
        ("robo-helper-solution", vec![]),
        (
            "personal-memory-solution",
            vec!["--store", &path("memory.db")],
        ),
        ("mcp-servers", vec!["tickets"]),
        ("mcp-servers", vec!["notes", "--store", &path("notes.json")]),
        ("mcp-servers", vec!["files", "--folder", &path("notebooks")]),
    ] {
        let mut check = desk.command("check", "protocol --");
        run(check.arg(built(server)).args(arguments)).expect(0, "speaks");
    }
}

#[test]
#[ignore = "needs Windows or Wine"]
fn check_protocol_judges_a_server_on_http() {
    let desk = Desk::new();
    let mut server = desk.command("personal-memory-solution", "--http 0 --store");
    let mut server = Running::start(server.arg(windows_path(&desk.path("memory.db"))));
    let url = server.line_with("http://");
    desk.check(&format!("protocol --url {url}"))
        .expect(0, "speaks");
}

#[test]
#[ignore = "needs Windows or Wine"]
fn a_command_may_be_a_cmd_file_as_npx_is() {
    let desk = Desk::new();
    let script = "@echo Server started\n@\"%SERVER%\" %*\n";
    desk.save("noisy.cmd", script);
    let mut check = desk.command("check", "protocol --");
    check.arg(windows_path(&desk.path("noisy"))).arg("tickets");
    run(check.env("SERVER", built("mcp-servers"))).expect(1, "✗ stdout-clean");
}

#[test]
#[ignore = "needs Windows or Wine"]
fn the_real_programs_do_their_work() {
    let desk = Desk::new();
    for (program, arguments, words) in [
        ("personal-memory-solution", "--smoke-test", "Saved m0."),
        ("rover-solution", "--scripted", "✓"),
        (
            "robo-helper-solution",
            "--connect",
            "robo-helper-solution.exe",
        ),
    ] {
        run(&mut desk.command(program, arguments)).expect(0, words);
    }
}

#[test]
#[ignore = "needs Windows or Wine"]
fn the_teaching_server_answers_lines_that_end_in_crlf() {
    let desk = Desk::new();
    let mut server = desk.command("teaching_server", "--mode stale --log");
    let mut server = Running::start(server.arg(windows_path(&desk.path("calls.jsonl"))));
    server.send("{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"initialize\"}\r\n");
    server.finish().expect(0, "protocolVersion");
}
