//! Storage and transport for `personal-memory`. The decisions are the learner's: see [`Answers`].
//!
//! A request passes through these in order: `stdio` or `http`, `server` (MCP, by
//! `rmcp`), `memory` (the learner's functions, in the right order) and [`store`] (SQLite).

mod answers;
mod confirm;
mod embeddings;
mod http;
mod memory;
mod options;
mod server;
mod smoke;
mod stdio;
pub mod store;
mod surface;

pub use answers::{Answers, OwnTool};

use anyhow::{Context, Result};
use clap::Parser;
use options::Options;
use std::process::ExitCode;

/// The whole program: reads the command line, then serves until the client leaves.
pub fn main(answers: Answers) -> ExitCode {
    main_with(answers, Vec::new())
}

/// The same, with further tools of your own.
pub fn main_with(answers: Answers, tools: Vec<OwnTool>) -> ExitCode {
    run(answers, tools).unwrap_or_else(|error| {
        mcp_lab::log!("personal-memory: {error:#}");
        ExitCode::from(2)
    })
}

fn run(answers: Answers, tools: Vec<OwnTool>) -> Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let options = Options::parse();
    let outcome = match options.smoke_test {
        true => runtime.block_on(smoke::run(options.store.as_deref())),
        false => runtime
            .block_on(serve(answers, tools, options))
            .map(|()| ExitCode::SUCCESS),
    };
    // A plain drop would wait for a handler that is still at work.
    runtime.shutdown_background();
    outcome
}

async fn serve(answers: Answers, tools: Vec<OwnTool>, options: Options) -> Result<()> {
    let file = options
        .store
        .context("say where the memories are kept, with --store FILE")?;
    let token = options.token_file.as_deref().map(http::read_token);
    let token = token.transpose()?;
    let embedder = options.embeddings.as_deref().map(embeddings::load);
    let embedder = embedder.transpose()?;
    let store = store::Store::open(&file)?;
    let memory = memory::Memory::new(answers, store, embedder).with_tools(tools);
    let server = server::Server::new(memory, options.confirm);
    match options.http {
        Some(port) => http::serve(server, port, token).await,
        None => stdio::serve(server).await,
    }
}
