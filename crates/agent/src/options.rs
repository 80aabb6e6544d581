//! Rover's command line.

use clap::parser::ValueSource;
use clap::{CommandFactory, FromArgMatches};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

const MAX_TIMEOUT_SECONDS: u64 = 24 * 60 * 60;

/// Rover, an agent with tools of its own and tools from MCP servers
#[derive(clap::Parser)]
#[command(name = "rover", args_override_self = true, group = clap::ArgGroup::new("job").required(true))]
pub struct Options {
    /// A task, in quotes, to do with a real model
    #[arg(group = "job")]
    pub task: Option<String>,
    /// Do the lesson's two tasks in a scratch folder, with a scripted model
    #[arg(long, group = "job", exclusive = true)]
    pub scripted: bool,
    /// Show each tool, and whether the model is offered it
    #[arg(long, group = "job")]
    pub menu: bool,
    /// Runs the notes server on this file. Rover starts a second copy of itself with this flag.
    #[arg(long, group = "job", hide = true)]
    pub serve_notes: Option<PathBuf>,
    /// Runs the learner's loop for `check rover --stretch`, which plays the model and the tools.
    #[arg(long, group = "job", hide = true)]
    pub be_checked: bool,
    /// An OpenAI-compatible API. The default is Ollama's
    #[arg(long, value_name = "URL", default_value = "http://127.0.0.1:11434/v1")]
    pub endpoint: String,
    /// The model to ask for. Its key, if any, goes in ROVER_API_KEY
    #[arg(long, value_name = "NAME", default_value = "qwen3")]
    pub model: String,
    /// How long to wait for the model or a server
    #[arg(long, value_name = "SECONDS", default_value = "120", value_parser = seconds)]
    pub timeout: Duration,
    /// The folder for files/, notes.json and audit.jsonl [default: desk/, beside rover.rs]
    #[arg(
        long,
        value_name = "DIR",
        default_value = ".",
        hide_default_value = true
    )]
    pub desk: PathBuf,
    /// The one folder that read_file and list_files can see [default: files/ in the desk]
    #[arg(long, value_name = "DIR")]
    pub folder: Option<PathBuf>,
    /// `mcpServers` JSON or VS Code's mcp.json, to attach in place of the notes server
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// A JSON file that names the allowed tools. Without it, only the notes server's tools are
    /// allowed
    #[arg(long, value_name = "FILE")]
    pub policy: Option<PathBuf>,
}

impl Options {
    /// Parses a command line. If it has no `--desk`, the desk is `default_desk`.
    pub fn read(arguments: impl IntoIterator<Item = OsString>, default_desk: &Path) -> Options {
        let matches = Options::command().get_matches_from(arguments);
        let mut options = Options::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
        if matches.value_source("desk") == Some(ValueSource::DefaultValue) {
            options.desk = default_desk.into();
        }
        options
    }
}

fn seconds(text: &str) -> Result<Duration, String> {
    match text.parse() {
        Ok(seconds @ 1..=MAX_TIMEOUT_SECONDS) => Ok(Duration::from_secs(seconds)),
        _ => Err(format!(
            "--timeout takes whole seconds from 1 to {MAX_TIMEOUT_SECONDS}"
        )),
    }
}
