//! The command line.

use std::path::PathBuf;

/// An MCP server that remembers things
#[derive(clap::Parser)]
#[command(name = "personal-memory", args_override_self = true)]
pub struct Options {
    /// The SQLite file of memories, created if there is none
    #[arg(long, value_name = "FILE")]
    pub store: Option<PathBuf>,
    /// Serve http://127.0.0.1:PORT/mcp in place of stdio; 0 picks a free port
    #[arg(long, value_name = "PORT")]
    pub http: Option<u16>,
    /// Answer only requests that carry the token in this file
    #[arg(long, value_name = "FILE", requires = "http")]
    pub token_file: Option<PathBuf>,
    /// Ask the user before each save
    #[arg(long)]
    pub confirm: bool,
    /// Search by meaning too. MODEL is a folder, or an OWNER/NAME on Hugging Face
    #[arg(long, value_name = "MODEL")]
    pub embeddings: Option<String>,
    /// Try the server as a client would, on a scratch store. With --store, also save one memory there
    #[arg(long, conflicts_with_all = ["http", "token_file", "confirm", "embeddings"])]
    pub smoke_test: bool,
}
