//! The `mcpServers` JSON that most hosts read. Keys that other hosts add are left alone.

use anyhow::{Result, bail, ensure};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

#[derive(Deserialize)]
pub struct Config {
    #[serde(rename = "mcpServers")]
    pub servers: BTreeMap<String, Launch>,
}

/// How to reach one server: a `command` to start, or a `url`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Launch {
    pub command: Option<String>,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub cwd: Option<PathBuf>,
    pub url: Option<String>,
    pub headers: BTreeMap<String, String>,
    #[serde(rename = "type")]
    pub transport: Option<String>,
    pub disabled: bool,
}

impl Config {
    pub fn read(path: &Path) -> Result<Config> {
        let mut config: Config = crate::read_json(path, "a list of `mcpServers`")?;
        config.servers.retain(|_, launch| !launch.disabled);
        Ok(config)
    }
}

impl Launch {
    pub(crate) fn check(&self, name: &str) -> Result<()> {
        // A dot would make `server.tool` ambiguous, and a model's API refuses the rest.
        let fits = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
        ensure!(
            !name.is_empty() && name.chars().all(fits),
            "a server's name can have only letters, digits, `_` and `-`. Rename `{name}`"
        );
        if self.transport.as_deref() == Some("sse") {
            bail!(
                "`{name}` uses the retired SSE transport. Give its Streamable HTTP address, or a command"
            );
        }
        ensure!(
            self.command.is_some() != self.url.is_some(),
            "`{name}` needs either a `command` or a `url`"
        );
        Ok(())
    }

    /// The command or the address, for a message. A query can hold a key, so it is left out.
    pub(crate) fn shown(&self) -> String {
        let address = self.url.as_deref().and_then(|url| url.split('?').next());
        let start = self.command.as_deref().or(address);
        let words: Vec<&str> = start
            .into_iter()
            .chain(self.args.iter().map(String::as_str))
            .collect();
        words.join(" ")
    }
}
