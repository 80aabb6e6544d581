//! Reads the list of servers from the `mcpServers` JSON that most hosts use, or from VS Code's
//! `servers`. Keys that other hosts add are ignored.

mod variables;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Where the servers are: in most hosts' files, in VS Code's `mcp.json`, and in its `settings.json`.
const LISTS: [&str; 3] = ["/mcpServers", "/servers", "/mcp/servers"];

/// The servers in a configuration file, by name, without the disabled ones.
pub struct Config {
    pub servers: BTreeMap<String, Launch>,
}

/// How to reach one server: a `command` to start, or a `url`.
#[derive(Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct Launch {
    pub command: Option<String>,
    pub args: Vec<String>,
    /// Variables to set for the server. `None` removes a variable that it would inherit.
    pub env: BTreeMap<String, Option<String>>,
    pub env_file: Option<String>,
    pub cwd: Option<PathBuf>,
    pub url: Option<String>,
    pub headers: BTreeMap<String, String>,
    #[serde(rename = "type")]
    pub transport: Option<String>,
    pub disabled: bool,
    pub sandbox_enabled: bool,
    /// The variables that `${env:NAME}` copied from the host's environment. Some of them are
    /// secret.
    #[serde(skip)]
    pub from_environment: BTreeMap<String, String>,
    /// Why this server cannot be started. It is reported only if somebody tries to start it.
    #[serde(skip)]
    pub problem: Option<String>,
}

impl Config {
    pub fn read(path: &Path) -> Result<Config> {
        let config = crate::read_json(path).and_then(|json| Config::from_json(&json));
        let mut config = config
            .with_context(|| format!("cannot read {} as a list of servers", path.display()))?;
        let path = std::path::absolute(path)?;
        for launch in config.servers.values_mut() {
            let filled = variables::fill_in(launch, &path);
            launch.problem = filled.err().map(|error| format!("{error:#}"));
        }
        Ok(config)
    }

    pub fn from_json(json: &Value) -> Result<Config> {
        let lists: Vec<_> = LISTS
            .iter()
            .filter_map(|list| json.pointer(list)?.as_object())
            .collect();
        ensure!(
            !lists.is_empty(),
            "missing field `mcpServers`, or `servers`: an object with an entry for each server"
        );
        let mut servers = BTreeMap::new();
        for (name, entry) in lists.into_iter().flatten() {
            let launch =
                Launch::from_json(entry.clone()).with_context(|| format!("in `{name}`"))?;
            ensure!(
                servers.get(name).is_none_or(|other| *other == launch),
                "`{name}` is under both `mcpServers` and `servers`, and they differ. Remove one"
            );
            servers.insert(name.clone(), launch);
        }
        servers.retain(|_, launch| !launch.disabled);
        Ok(Config { servers })
    }
}

impl Launch {
    /// Reads one server's entry leniently, because people write a port as a number, and programs
    /// write an absent field as null.
    fn from_json(mut entry: Value) -> Result<Launch> {
        let fields = entry
            .as_object_mut()
            .context("a server must be an object")?;
        fields.retain(|_, value| !value.is_null());
        for (key, field) in fields {
            let values: Vec<&mut Value> = match (key.as_str(), field) {
                ("args", Value::Array(items)) => items.iter_mut().collect(),
                ("env" | "headers", Value::Object(named)) => named.values_mut().collect(),
                _ => continue,
            };
            for value in values
                .into_iter()
                .filter(|value| value.is_number() || value.is_boolean())
            {
                *value = value.to_string().into();
            }
        }
        Ok(serde_json::from_value(entry)?)
    }

    /// Returns an error, with advice, if this host cannot use the server called `name`.
    pub(crate) fn check(&self, name: &str) -> Result<()> {
        if let Some(problem) = &self.problem {
            bail!("`{name}` can't be started: {problem}");
        }
        ensure!(
            !self.sandbox_enabled,
            "`{name}` asks for a sandbox, and this host has none. To run it with your own rights, remove `sandboxEnabled`"
        );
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
