//! The command line.

use crate::kit::note;
use crate::session::Session;
use crate::{Parts, connect, crash, handler, kit, live, playground, selftest};
use anyhow::Result;
use clap::{CommandFactory, Parser};
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::Arc;

/// Robo-Helper's MCP server. With no flag, it serves an AI app on stdin and stdout
#[derive(Parser)]
#[command(
    name = "robo-helper",
    override_usage = "cargo run --bin robo-helper -- [FLAG]"
)]
struct Flags {
    /// Make seven calls and show what happens
    #[arg(long, group = "mode")]
    selftest: bool,
    /// Be the AI app yourself, in a browser
    #[arg(long, group = "mode")]
    playground: bool,
    /// The playground's port
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Show the room, redrawn after every call
    #[arg(long, group = "mode")]
    watch: bool,
    /// Print what Claude Code and Claude Desktop need to start this server
    #[arg(long, group = "mode")]
    connect: bool,
}

pub fn run(parts: Parts) -> ExitCode {
    crash::report_briefly();
    let is_closed_pipe = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    let outcome = match Flags::try_parse() {
        Ok(Flags {
            port: Some(_),
            playground: false,
            ..
        }) => Err(with_help("--port goes with --playground")),
        Ok(flags) => start(flags, Arc::new(parts)),
        Err(error) if error.use_stderr() => {
            Err(with_help(error.to_string().lines().next().unwrap_or("")))
        }
        Err(help) => help.exit(),
    };
    match outcome {
        Ok(code) => code,
        Err(error) if error.downcast_ref().is_some_and(is_closed_pipe) => ExitCode::SUCCESS,
        Err(error) => {
            note(&format!("{error:#}"));
            ExitCode::from(2)
        }
    }
}

/// A young learner is shown every flag, and not sent to look for them.
fn with_help(problem: &str) -> anyhow::Error {
    anyhow::anyhow!("{problem}\n\n{}", Flags::command().render_help())
}

fn start(flags: Flags, parts: Arc<Parts>) -> Result<ExitCode> {
    match flags {
        Flags {
            playground: true,
            port,
            ..
        } => playground::run(parts, port)?,
        Flags { selftest: true, .. } => return selftest::run(parts),
        Flags { watch: true, .. } => live::watch()?,
        Flags { connect: true, .. } => writeln!(io::stdout(), "{}", connect::instructions()?)?,
        _ => serve(parts)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn serve(parts: Arc<Parts>) -> Result<()> {
    if io::stdin().is_terminal() {
        note("waiting for an AI app to send JSON. To be the app, press Ctrl+C and run");
        note("  cargo run --bin robo-helper -- --playground");
    }
    if let Some(file) = kit::edited_since_build() {
        note(&format!(
            "{file} has changed since this server was built. \
             Run `cargo build --bin robo-helper`, then restart the app"
        ));
    }
    let lines = stdio_transport::stdio(handler::MAX_LINE_BYTES);
    handler::serve(Session::start(parts), lines)
}
