//! The command line.

use crate::kit::log;
use crate::session::Session;
use crate::{ServerParts, connect, crash, handler, kit, live, playground, selftest};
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

pub fn run(parts: ServerParts) -> ExitCode {
    crash::report_briefly();
    // An app keeps this server running while the learner builds the next version.
    mcp_lab::os::allow_rebuild();
    if !mcp_lab::os::enable_colours() {
        colored::control::set_override(false);
    }
    let is_closed_pipe = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    let outcome = match Flags::try_parse() {
        Ok(flags) if flags.port.is_some() && !flags.playground => {
            Err(with_help("--port can be used only with --playground"))
        }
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
            log(&format!("{error:#}"));
            ExitCode::from(2)
        }
    }
}

/// Adds the list of flags to an error, so that a young learner does not have to ask for it.
fn with_help(problem: &str) -> anyhow::Error {
    anyhow::anyhow!("{problem}\n\n{}", Flags::command().render_help())
}

fn start(flags: Flags, parts: Arc<ServerParts>) -> Result<ExitCode> {
    if flags.selftest {
        return selftest::run(parts);
    } else if flags.playground {
        playground::run(parts, flags.port)?;
    } else if flags.watch {
        live::watch()?;
    } else if flags.connect {
        writeln!(io::stdout(), "{}", connect::instructions()?)?;
    } else {
        serve(parts)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn serve(parts: Arc<ServerParts>) -> Result<()> {
    if io::stdin().is_terminal() {
        log("waiting for an AI app to send JSON. To be the app, press Ctrl+C and run");
        log("  cargo run --bin robo-helper -- --playground");
    }
    if let Some(file) = kit::edited_since_build() {
        log(&format!(
            "{file} has changed since this server was built. \
             Run `cargo build --bin robo-helper`, then restart the app"
        ));
    }
    let transport = stdio_transport::stdio(handler::MAX_LINE_BYTES);
    handler::serve(Session::start(parts), transport)
}
