//! `mcp-servers`: runs one of the three servers on stdio.

use anyhow::Result;
use clap::Parser;
use servers::{files, notes, tickets};
use std::path::PathBuf;
use std::process::ExitCode;

/// Runs an MCP server on stdin and stdout, for a host to start
#[derive(Parser)]
#[command(name = "mcp-servers", args_override_self = true)]
enum Command {
    /// The files in one folder
    Files {
        #[arg(long, value_name = "DIR")]
        folder: PathBuf,
    },
    /// Notes, kept in a file
    Notes {
        #[arg(long, value_name = "FILE", default_value = "notes.json")]
        store: PathBuf,
    },
    /// A made-up issue tracker
    Tickets {
        /// Offer the tools that its next release adds
        #[arg(long)]
        next_release: bool,
        /// The ticket's text
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        body: Option<String>,
        /// The file that holds the tracker's token
        #[arg(long, value_name = "FILE")]
        token_file: Option<PathBuf>,
    },
}

fn main() -> ExitCode {
    match run(Command::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            mcp_lab::log!("mcp-servers: {error:#}");
            ExitCode::from(2)
        }
    }
}

fn run(command: Command) -> Result<()> {
    let server = match command {
        Command::Files { folder } => files::server(&folder)?,
        Command::Notes { store } => notes::server(&store)?,
        Command::Tickets {
            next_release,
            body,
            token_file,
        } => tickets::server(tickets::Options {
            next_release,
            body,
            token_file,
        })?,
    };
    server.serve()
}
