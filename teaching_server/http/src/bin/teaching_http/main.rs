//! `teaching_http`: the scripted servers of Unit D, for teaching only.
//!
//! It runs four servers on loopback. The *shop* is an MCP server on Streamable HTTP, and *sign-in*
//! is its authorization server. *recipes* and *rogue* are attackers that try to get a token for the
//! shop.
//!
//! `servers` answers requests, and `client` makes them. `network` connects them, and `journal` logs
//! every message. `scenes` puts them together for a notebook.

mod client;
mod journal;
mod mode;
mod network;
mod scenes;
mod servers;

use lexopt::prelude::*;
use mode::{MODES, Mode};
use network::{Party, Setup};
use std::path::PathBuf;
use std::process::ExitCode;

enum Task {
    Help,
    /// Plays one scene for the notebook that is at the other end of stdin and stdout.
    Scene,
    Serve(Vec<Mode>, PathBuf, u16),
}

fn main() -> ExitCode {
    let done = match task() {
        Ok(Task::Help) => {
            print!("{}", help());
            Ok(())
        }
        Ok(Task::Scene) => mcp_lab::ipc::scene::serve(scenes::play).map_err(|e| e.to_string()),
        Ok(Task::Serve(modes, log, port)) => serve(modes, log, port),
        Err(error) => {
            eprintln!("teaching_http: {error}. See teaching_http --help.");
            return ExitCode::from(2);
        }
    };
    done.inspect_err(|error| eprintln!("teaching_http: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn task() -> Result<Task, lexopt::Error> {
    let mut modes = Vec::new();
    let mut log = None;
    let mut port = 0;
    let mut parser = lexopt::Parser::from_env();
    while let Some(arg) = parser.next()? {
        match arg {
            Long("mode") => modes.extend(mode::parse_list(&parser.value()?.string()?)?),
            Long("log") => log = Some(PathBuf::from(parser.value()?)),
            Long("port") => port = parser.value()?.parse()?,
            Long("scene") => return Ok(Task::Scene),
            Long("help") | Short('h') => return Ok(Task::Help),
            _ => return Err(arg.unexpected()),
        }
    }
    let log = log.ok_or("--log is missing: try --log calls.jsonl")?;
    Ok(Task::Serve(modes, log, port))
}

fn serve(modes: Vec<Mode>, log: PathBuf, port: u16) -> Result<(), String> {
    let network = servers::start(Setup {
        modes,
        log,
        port,
        learner_functions: None,
    })?;
    eprintln!("teaching_http: for teaching only. Ctrl+C ends it.");
    for party in Party::ALL {
        println!("{} {}", party.name(), network.url(party));
    }
    loop {
        std::thread::park();
    }
}

fn help() -> String {
    let modes = MODES.map(|(_, name, what)| format!("  {name:<16}{what}\n"));
    format!(
        "\
A scripted MCP server on Streamable HTTP, and a scripted authorization server.

FOR TEACHING ONLY. The authorization server signs anybody in, with no password, over plain HTTP,
and the log holds every token. Never put it in front of anything real.

Usage: teaching_http --log FILE [--mode MODE[,MODE...]] [--port N]

It listens on 127.0.0.1 only, and prints the address of each server:
  shop     the MCP server, in revision 2026-07-28
  sign-in  its authorization server
  recipes  an MCP server that spends at the shop any token that it is sent
  rogue    an authorization server that passes its visitors on to sign-in

Options:
  --log FILE   append every tool call that ran to FILE, and every message to FILE.wire
  --mode MODE  how to behave, from the list below
  --port N     the shop's port. The default is any that is free
  -h, --help   print this help

Modes:
{}",
        modes.concat()
    )
}
