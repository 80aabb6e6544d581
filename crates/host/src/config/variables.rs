//! Fills in a server's entry as VS Code does: its `${…}` variables, its `envFile` and its folder.

use super::Launch;
use anyhow::{Context, Result, bail};
use std::collections::BTreeMap;
use std::env;
use std::path::Path;

/// Fills in `launch`, which was read from the configuration at the absolute path `file`.
pub fn fill_in(launch: &mut Launch, file: &Path) -> Result<()> {
    let folder = file.parent().unwrap_or(file);
    let is_editors = folder.ends_with(".vscode") || folder.ends_with(".cursor");
    let workspace = folder.parent().filter(|_| is_editors).unwrap_or(folder);
    let mut cwd = launch.cwd.as_ref().map(|cwd| cwd.display().to_string());
    let texts = launch
        .command
        .iter_mut()
        .chain(&mut launch.args)
        .chain(launch.env.values_mut().flatten())
        .chain(&mut launch.env_file)
        .chain(&mut cwd)
        .chain(&mut launch.url)
        .chain(launch.headers.values_mut());
    for text in texts {
        *text = expand(text, workspace, &mut launch.from_environment)?;
    }
    launch.cwd = if is_editors {
        Some(workspace.join(cwd.unwrap_or_default()))
    } else {
        cwd.map(Into::into)
    };
    if let Some(file) = &launch.env_file {
        let file = workspace.join(file);
        let text = crate::read_text(&file)
            .with_context(|| format!("cannot read its `envFile`, {}", file.display()))?;
        // The lines are read backwards, so that `env` wins over the file, and a later line wins
        // over an earlier one.
        for (name, value) in text.lines().rev().filter_map(assignment) {
            launch.env.entry(name.into()).or_insert(Some(value.into()));
        }
    }
    Ok(())
}

/// Replaces the variables that VS Code knows. Any other `${…}` stays as it is, since it may be
/// meant for a shell.
fn expand(
    text: &str,
    workspace: &Path,
    from_environment: &mut BTreeMap<String, String>,
) -> Result<String> {
    let mut variable = |name: &str| {
        let value = env::var(name)
            .ok()
            .with_context(|| format!("it needs the variable {name}. Set it"))?;
        from_environment.insert(name.into(), value.clone());
        anyhow::Ok(value)
    };
    let mut pieces = text.split("${");
    let mut expanded = pieces.next().unwrap_or_default().to_string();
    for piece in pieces {
        let (name, rest) = piece.split_once('}').unwrap_or_default();
        let value = match (name, name.split_once(':')) {
            ("workspaceFolder", _) => workspace.display().to_string(),
            ("workspaceFolderBasename", _) => workspace
                .file_name()
                .unwrap_or_default()
                .display()
                .to_string(),
            ("userHome", _) if cfg!(windows) => variable("USERPROFILE")?,
            ("userHome", _) => variable("HOME")?,
            ("pathSeparator" | "/", _) => std::path::MAIN_SEPARATOR.into(),
            (_, Some(("env", name))) => variable(name)?,
            (_, Some(("input" | "config" | "command" | "workspaceFolder", id)))
                if !id.starts_with(['-', '=', '?', '+']) =>
            {
                bail!(
                    "only an editor can fill in ${{{name}}}. Write ${{env:NAME}} there, and set that variable"
                )
            }
            _ => {
                expanded.extend(["${", piece]);
                continue;
            }
        };
        expanded.extend([&value, rest]);
    }
    Ok(expanded)
}

/// Reads one line of an `envFile`. The crates for such files expand a `$` in a value, and VS Code
/// does not.
fn assignment(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.trim().trim_start_matches("export ").split_once('=')?;
    let value = value.trim();
    let unquoted = |quote| Some(value.strip_prefix(quote)?.split_once(quote)?.0);
    let bare = value.split('#').next()?.trim_end();
    let value = unquoted('"').or(unquoted('\'')).unwrap_or(bare);
    (!name.starts_with('#')).then_some((name.trim(), value))
}
