//! The server of the `memory` lesson, apart from the functions that the learner writes.
//!
//! The learner's `main.rs` passes their [`Answers`] to [`main`]. Those functions validate each
//! request and build each result, and this crate does everything else. A request passes through
//! four layers, which are best read in this order:
//!
//! 1. A transport receives it: the `stdio_transport` crate, or `http`.
//! 2. `server` has one method for each MCP request. The SDK, `rmcp`, calls these.
//! 3. `memory` calls the learner's validator, then the store, and then the learner's handler.
//! 4. [`store`] keeps the memories in a SQLite file, and searches them.
//!
//! The other modules are optional features: `confirm` asks the user before a save, `embeddings`
//! loads a model for search by meaning, and `smoke` is a small client that tests the server.

mod answers;
mod confirm;
mod embeddings;
mod failure;
mod http;
mod listings;
mod memory;
mod options;
mod server;
mod smoke;
pub mod store;

pub use answers::{Answers, OwnTool};

use anyhow::{Context, Result};
use clap::Parser;
use options::Options;
use std::io::IsTerminal;
use std::process::ExitCode;

/// Runs the whole program. It reads the command line, and then serves until the client leaves.
pub fn main(answers: Answers) -> ExitCode {
    main_with(answers, Vec::new())
}

/// Like [`main`], but the server also offers `tools`.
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
    // An app keeps this server running while the learner builds the next version.
    mcp_lab::os::allow_rebuild();
    let outcome = if options.smoke_test {
        runtime.block_on(smoke::run(options.store.as_deref()))
    } else {
        let served = runtime.block_on(serve(answers, tools, options));
        served.map(|()| ExitCode::SUCCESS)
    };
    // Dropping the runtime would wait for any handler that is still running.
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
    if let Some(port) = options.http {
        return http::serve(server, port, token).await;
    }
    if std::io::stdin().is_terminal() {
        mcp_lab::log!(
            "personal-memory: waiting for JSON-RPC on stdin. To see the server work, press Ctrl+C \
             and run it again with --smoke-test"
        );
    }
    let transport = stdio_transport::stdio(stdio_transport::DEFAULT_MAX_LINE_BYTES);
    Ok(stdio_transport::serve(server, transport).await?)
}
