//! Fills in `${NAME}` and the other placeholders that hosts allow in an `mcp.json`.

use super::secrets::Secrets;
use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use std::env;
use std::path::{MAIN_SEPARATOR_STR, PathBuf};

/// Knows the value of each placeholder, and adds those from the environment to the secrets.
pub struct Variables<'a> {
    pub workspace: PathBuf,
    /// The `inputs` of a config from VS Code, which may give defaults.
    pub inputs: Value,
    pub secrets: &'a mut Secrets,
}

impl Variables<'_> {
    pub fn expand(&mut self, text: &str) -> Result<String> {
        self.expand_with(text, |_, value| value)
    }

    /// Expands a header or an address. A CI service gives a secret that it lacks as an empty
    /// variable, so here that is an error.
    pub fn expand_for_request(&mut self, text: &str) -> Result<String> {
        self.expand_with(text, |placeholder, value| {
            let value = value?;
            ensure!(
                !value.trim().is_empty() || placeholder.contains(":-"),
                "${{{placeholder}}} is empty. Give it a value in the environment"
            );
            // A token that was read from a file often has a line break after it.
            Ok(value.trim().into())
        })
    }

    /// `adjust` gets each placeholder with its value, and returns the text to put in its place.
    pub fn expand_with(
        &mut self,
        text: &str,
        adjust: impl Fn(&str, Result<String>) -> Result<String>,
    ) -> Result<String> {
        let mut expanded = String::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once("${")
            && let Some((placeholder, after)) = after.split_once('}')
        {
            expanded += before;
            expanded += &adjust(placeholder, self.value(placeholder))?;
            rest = after;
        }
        Ok(expanded + rest)
    }

    fn value(&mut self, placeholder: &str) -> Result<String> {
        let path = match placeholder {
            "workspaceFolder" => self.workspace.clone(),
            "workspaceFolderBasename" => self.workspace.file_name().unwrap_or_default().into(),
            "userHome" => env::home_dir().context("there is no home folder for ${userHome}")?,
            "pathSeparator" | "/" => MAIN_SEPARATOR_STR.into(),
            _ => return self.environment_value(placeholder),
        };
        Ok(path.to_string_lossy().into())
    }

    fn environment_value(&mut self, placeholder: &str) -> Result<String> {
        let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        let (name, default) = if let Some(id) = placeholder.strip_prefix("input:") {
            let mut inputs = self.inputs.as_array().into_iter().flatten();
            let input = inputs.find(|input| input["id"] == id);
            let name = id.to_uppercase().replace(|letter| !is_in_name(letter), "_");
            (
                format!("MCP_INPUT_{name}"),
                input.and_then(|input| input["default"].as_str()),
            )
        } else {
            let variable = placeholder.strip_prefix("env:").unwrap_or(placeholder);
            match variable.split_once(":-") {
                Some((name, default)) => (name.into(), Some(default)),
                None => (variable.into(), None),
            }
        };
        // Neither message quotes the placeholder, which may be a part of a password.
        if name.is_empty() || !name.chars().all(is_in_name) {
            bail!(
                "it has a ${{...}} that only its host can fill in. Write ${{NAME}} there, and set NAME in the environment"
            );
        } else if default.is_some_and(|default| default.contains("${")) {
            bail!("the default of ${{{name}}} has another ${{...}} in it. Give it a plain one");
        }
        let value = env::var(&name).ok().or(default.map(String::from));
        let value = value.with_context(|| {
            format!("it needs the environment variable {name}, which is not set. Set it, and run this again")
        })?;
        if !self.workspace.join(&value).exists() {
            self.secrets.add_setting(&name, value.trim());
        }
        Ok(value)
    }
}
