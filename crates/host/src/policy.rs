//! The operator's allowlists. Whatever they don't name is denied.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::Path;

/// The operator's allowlists, by server.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Policy {
    /// The version of the file's format.
    version: u64,
    /// The operator's name for this edition of the lists, which goes in every audit entry.
    pub policy_version: String,
    pub servers: BTreeMap<String, Allowlists>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Allowlists {
    pub tools: Vec<String>,
    pub resources: Vec<String>,
    pub prompts: Vec<String>,
}

/// What a request asks a server for.
pub(crate) enum Wanted<'a> {
    Tool(&'a str),
    Resource(&'a str),
    Prompt(&'a str),
}

impl<'a> Wanted<'a> {
    pub(crate) fn by(request: &'a Value) -> Result<Self, String> {
        let method = &request["method"];
        let params = &request["params"];
        let wanted = match method.as_str() {
            Some("tools/call") => params["name"].as_str().map(Wanted::Tool),
            Some("resources/read") => params["uri"].as_str().map(Wanted::Resource),
            Some("prompts/get") => params["name"].as_str().map(Wanted::Prompt),
            _ => None,
        };
        wanted.ok_or_else(|| format!("host_denied: no allowlist covers {method}"))
    }
}

impl Policy {
    pub(crate) fn check(&self, server: &str, wanted: Wanted) -> Result<(), String> {
        let nothing = Allowlists::default();
        let lists = self.servers.get(server).unwrap_or(&nothing);
        let (name, kind, allowed) = match wanted {
            Wanted::Tool(name) => (name, "tools", &lists.tools),
            Wanted::Resource(uri) => (uri, "resources", &lists.resources),
            Wanted::Prompt(name) => (name, "prompts", &lists.prompts),
        };
        if allowed.iter().any(|own| own == name) {
            Ok(())
        } else {
            Err(format!(
                "host_denied: {} is not among the {kind} allowed for {server}",
                json!(name)
            ))
        }
    }

    pub fn read(path: &Path) -> Result<Policy> {
        let unread = || format!("cannot read {} as a policy", path.display());
        let policy = Policy::from_json(crate::read_json(path).with_context(unread)?);
        policy.map_err(|error| error.context(format!("cannot use {}", path.display())))
    }

    pub fn from_json(policy: Value) -> Result<Policy> {
        let version = &policy["version"];
        ensure!(
            version.as_u64().is_none_or(|version| version <= 1),
            "the policy's format is version {version}, and this kit reads version 1. Update the kit"
        );
        let shape = json!({"version": 1, "policy_version": "NAME", "servers": {"SERVER": {"tools": ["TOOL"]}}});
        serde_json::from_value(policy)
            .map_err(|error| anyhow::anyhow!("{error}. A policy looks like {shape}"))
    }
}
