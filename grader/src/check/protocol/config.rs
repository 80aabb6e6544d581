//! `--config`: reads one server from the `mcp.json` of a host, such as Claude Code, Claude Desktop,
//! Cursor or VS Code.
//!
//! Hosts keep keys of their own in these files, so an unknown key is no error. Any value may be a
//! secret, so no message quotes one.

use super::secrets::{Secrets, is_secret_name};
use super::target::{Address, Connection};
use super::variables::Variables;
use anyhow::{Context, Result, anyhow, bail, ensure};
use grader::text::decode;
use protocol::Program;
use serde_json::{Map, Value};
use std::env;
use std::path::{Path, PathBuf};

/// Returns the server's name, and how to reach it. `name` may be left out if the file has only one
/// server. The headers in `replaced` are left out, so their variables need not be set.
pub fn read(
    path: &Path,
    name: Option<&str>,
    replaced: &[(String, String)],
    secrets: &mut Secrets,
) -> Result<(String, Connection)> {
    let mut text = decode(&std::fs::read(path)?)?;
    // If this fails, the parser fails too, and it says where.
    let _ = json_strip_comments::strip(&mut text);
    let file: Value = serde_json::from_str(&text).context("it is not JSON")?;
    let workspace = workspace_of(&std::path::absolute(path)?)?;
    let (name, entry) = choose(&file, name, &workspace)?;
    let mut variables = Variables {
        workspace,
        inputs: file.get("mcp").unwrap_or(&file)["inputs"].clone(),
        secrets,
    };
    let connection = connection(entry, replaced, &mut variables);
    Ok((name.into(), connection.context(format!("in `{name}`"))?))
}

/// The folder of the project that the file belongs to. A file that is for all of a user's projects
/// takes the current folder.
fn workspace_of(file: &Path) -> Result<PathBuf> {
    let mut folder = file.parent().unwrap_or(file);
    if folder.ends_with(".vscode") || folder.ends_with(".cursor") {
        folder = folder.parent().unwrap_or(folder);
    }
    match env::home_dir().is_some_and(|home| home == folder) && !file.ends_with(".mcp.json") {
        true => Ok(env::current_dir()?),
        false => Ok(folder.into()),
    }
}

fn choose<'a>(
    file: &'a Value,
    name: Option<&str>,
    workspace: &Path,
) -> Result<(&'a str, &'a Value)> {
    // `~/.claude.json` has a list for each project, and VS Code's settings have one under `mcp`.
    let projects = file["projects"].as_object().into_iter().flatten();
    let own = projects.filter(|(folder, _)| Path::new(folder) == workspace);
    let lists = own.map(|(_, project)| &project["mcpServers"]).chain([
        &file["mcpServers"],
        &file["servers"],
        &file["mcp"]["servers"],
    ]);
    let servers: Vec<(&String, &Value)> = lists.filter_map(Value::as_object).flatten().collect();
    ensure!(
        !servers.is_empty(),
        "it has no server under `mcpServers` or `servers`"
    );
    let names: Vec<&String> = servers.iter().map(|(name, _)| *name).collect();
    let chosen = match name {
        Some(name) => servers.iter().find(|(own, _)| *own == name),
        None => servers.first().filter(|_| servers.len() == 1),
    };
    let (name, entry) = chosen.with_context(|| match name {
        Some(name) => format!("it has no server `{name}`. Give --server one of {names:?}"),
        None => format!("it has several servers. Give --server one of {names:?}"),
    })?;
    Ok((name, entry))
}

fn connection(
    entry: &Value,
    replaced: &[(String, String)],
    variables: &mut Variables,
) -> Result<Connection> {
    let kind = text(entry, "type")?.map(|kind| kind.to_lowercase().replace(['-', '_'], ""));
    match (
        kind.as_deref(),
        text(entry, "command")?,
        text(entry, "url")?,
    ) {
        (None | Some("stdio"), Some(command), None) | (Some("stdio"), Some(command), _) => {
            program(entry, command, variables).map(Connection::Program)
        }
        (None, None, Some(url)) | (Some("http" | "streamablehttp"), _, Some(url)) => {
            address(entry, url, replaced, variables).map(Connection::Address)
        }
        (Some("sse"), ..) => bail!(
            "its `type` is the HTTP+SSE transport, which 2025-03-26 replaced. Give it the type \"http\", and the server's Streamable HTTP address"
        ),
        (None | Some("stdio" | "http" | "streamablehttp"), ..) => {
            bail!("give it either a `command`, for stdio, or a `url`, for HTTP")
        }
        _ => bail!("only a server whose `type` is \"stdio\" or \"http\" can be judged"),
    }
}

fn address(
    entry: &Value,
    url: &str,
    replaced: &[(String, String)],
    variables: &mut Variables,
) -> Result<Address> {
    let url = variables.expand_for_request(url).context("in `url`")?;
    variables.secrets.add_path_of(&url);
    let mut headers = settings(entry, "headers")?;
    headers.retain(|(name, _)| {
        !replaced
            .iter()
            .any(|(own, _)| own.eq_ignore_ascii_case(name))
    });
    for (name, value) in &mut headers {
        *value = variables
            .expand_for_request(value.trim())
            .with_context(|| format!("in the header {name}"))?;
        variables.secrets.add_setting(name, value);
    }
    if entry.get("headersHelper").is_some() && replaced.is_empty() {
        eprintln!("note: `headersHelper` is not run. Give its headers with --header.");
    }
    Ok(Address { url, headers })
}

fn program(entry: &Value, command: &str, variables: &mut Variables) -> Result<Program> {
    let mut path_in = |key| {
        let expanded = text(entry, key)?.map(|path| variables.expand(path));
        let expanded = expanded.transpose().context(format!("in `{key}`"))?;
        anyhow::Ok(expanded.map(|path| variables.workspace.join(with_home(path))))
    };
    let env_file = path_in("envFile")?;
    let folder = path_in("cwd")?.unwrap_or(variables.workspace.clone());
    ensure!(folder.is_dir(), "its `cwd` is not a folder that exists");

    let mut environment = match env_file {
        Some(path) => read_env_file(&path)
            .with_context(|| format!("cannot use its `envFile`, {}", path.display()))?,
        None => Vec::new(),
    };
    for (name, value) in settings(entry, "env")? {
        let value = variables.expand(&value);
        let value = value.with_context(|| format!("in the value of {name}"))?;
        environment.push((name, value));
    }
    for (name, value) in &environment {
        if name != "PATH" && !folder.join(value).exists() {
            variables.secrets.add_setting(name, value);
        }
    }

    let in_argument = |placeholder: &str, value: Result<String>| match value {
        // Claude Desktop fills in no placeholders. So its configs have some that the program itself
        // fills in from `env`, as `mcp-remote` does.
        Err(_) if environment.iter().any(|(name, _)| name == placeholder) => {
            Ok(format!("${{{placeholder}}}"))
        }
        Ok(_) if is_secret_name(placeholder) => {
            eprintln!(
                "note: a secret in `args` shows in this machine's list of processes. In `env` it would not."
            );
            value
        }
        _ => value,
    };
    let command = with_home(variables.expand(command).context("in `command`")?);
    let mut words = vec![command.clone()];
    for argument in arguments(entry)? {
        let expanded = variables.expand_with(&argument, in_argument);
        words.push(with_home(expanded.context("in `args`")?));
    }
    variables.secrets.add_arguments(&words[1..], &folder);
    if !folder.join(&command).exists() {
        // The error for a whole command line in `command` quotes it.
        let rest: Vec<String> = command.split(' ').skip(1).map(String::from).collect();
        variables.secrets.add_arguments(&rest, &folder);
    }
    Ok(Program {
        words: words.into_iter().map(Into::into).collect(),
        env: environment,
        folder: Some(folder),
    })
}

/// Replaces a `~` at the start of a path, as VS Code does.
fn with_home(word: String) -> String {
    let rest = word.strip_prefix('~');
    match (rest, env::home_dir()) {
        (Some(rest), Some(home)) if rest.is_empty() || rest.starts_with(['/', '\\']) => {
            format!("{}{rest}", home.display())
        }
        _ => word,
    }
}

fn text<'a>(entry: &'a Value, key: &str) -> Result<Option<&'a str>> {
    match &entry[key] {
        Value::Null => Ok(None),
        Value::String(text) => Ok(Some(text.as_str()).filter(|text| !text.is_empty())),
        _ => bail!("`{key}` must be a text in quotes"),
    }
}

/// Hosts take a number or a boolean where a text is due.
fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

fn arguments(entry: &Value) -> Result<Vec<String>> {
    let words = match &entry["args"] {
        Value::Null => Some(Vec::new()),
        list => list
            .as_array()
            .and_then(|list| list.iter().map(scalar).collect()),
    };
    words.context("`args` must be a list of texts, as in [\"server.py\", \"--quiet\"]")
}

/// Reads `env` or `headers`. A name whose value is null is left out.
fn settings(entry: &Value, key: &str) -> Result<Vec<(String, String)>> {
    let wrong = || anyhow!("`{key}` must be an object of texts, as in {{\"NAME\": \"value\"}}");
    let fields = match &entry[key] {
        Value::Null => &Map::new(),
        fields => fields.as_object().ok_or_else(wrong)?,
    };
    let given = fields.iter().filter(|(_, value)| !value.is_null());
    given
        .map(|(name, value)| Ok((name.clone(), scalar(value).ok_or_else(wrong)?)))
        .collect()
}

/// Reads lines of `NAME=VALUE` as VS Code does. The crates for such files expand `$` and `\`, which
/// would change a password or a path of Windows.
fn read_env_file(path: &Path) -> Result<Vec<(String, String)>> {
    let text = decode(&std::fs::read(path)?)?;
    let mut settings = Vec::new();
    for (line, number) in text.lines().map(str::trim).zip(1..) {
        if !line.is_empty() && !line.starts_with('#') {
            settings.push(env_line(line).with_context(|| {
                format!("write line {number} as NAME=VALUE, with any quotes closed on that line")
            })?);
        }
    }
    Ok(settings)
}

fn env_line(line: &str) -> Option<(String, String)> {
    let line = line.strip_prefix("export ").unwrap_or(line);
    let (name, value) = line.split_once(['=', ':'])?;
    let value = value.trim();
    let value = match value.chars().next() {
        Some(quote @ ('"' | '\'' | '`')) => {
            let inside = &value[1..];
            let mut ends = inside.match_indices(quote).map(|(end, _)| end);
            let end = ends.find(|end| {
                inside[end + 1..]
                    .trim()
                    .chars()
                    .next()
                    .is_none_or(|next| next == '#')
            })?;
            match quote {
                '"' => inside[..end].replace("\\n", "\n").replace("\\r", "\r"),
                _ => inside[..end].into(),
            }
        }
        _ => value.split('#').next()?.trim_end().into(),
    };
    let name = name.trim();
    (!name.is_empty()).then(|| (name.into(), value))
}

#[cfg(test)]
mod tests {
    use super::env_line;

    #[test]
    fn a_line_of_an_env_file_keeps_its_dollars_and_backslashes() {
        for (line, value) in [
            (r"A=pa$s C:\new # a comment", r"pa$s C:\new"),
            ("export A = 'x # y' # it's a comment", "x # y"),
            (r#"A="one\ntwo""#, "one\ntwo"),
            ("A: b=c", "b=c"),
            ("A=", ""),
        ] {
            assert_eq!(env_line(line), Some(("A".into(), value.into())));
        }
        assert_eq!(env_line("A=\"unclosed"), None);
    }
}
