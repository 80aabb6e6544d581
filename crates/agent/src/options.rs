//! Rover's command line.

use std::path::PathBuf;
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
    /// How Rover starts the notes server: as a second copy of its own program.
    #[arg(long, group = "job", hide = true)]
    pub serve_notes: Option<PathBuf>,
    /// How `check rover --stretch` runs the learner's loop.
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
    /// Holds files/, notes.json and audit.jsonl [default: desk/, beside rover.rs]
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
    /// The allowlists. Without one, only the notes server's tools are allowed
    #[arg(long, value_name = "FILE")]
    pub policy: Option<PathBuf>,
}

impl Options {
    /// Reads `words`, with `desk` in the place of a `--desk` that they lack.
    pub fn read(
        words: impl IntoIterator<Item = std::ffi::OsString>,
        desk: &std::path::Path,
    ) -> Options {
        let matches = <Options as clap::CommandFactory>::command().get_matches_from(words);
        let mut options: Options =
            clap::FromArgMatches::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
        if matches.value_source("desk") == Some(clap::parser::ValueSource::DefaultValue) {
            options.desk = desk.into();
        }
        options
    }
}

fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text
        .parse()
        .ok()
        .filter(|seconds| (1..=MAX_TIMEOUT_SECONDS).contains(seconds));
    let problem = || format!("--timeout takes whole seconds from 1 to {MAX_TIMEOUT_SECONDS}");
    seconds.map(Duration::from_secs).ok_or_else(problem)
}
