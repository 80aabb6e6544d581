//! `--connect`: what to tell an app, so that it can start this very program.

use crate::kit;
use anyhow::{Context, Result};
use serde_json::json;
use std::path::Path;

pub fn instructions() -> Result<String> {
    let program = std::env::current_exe().context("cannot tell where this program is")?;
    let program = as_text(&program)?;
    let mut entry = json!({"command": program, "args": []});
    let mut line = "claude mcp add robo-helper".to_string();
    let mut setting = None;
    if let Some(folder) = kit::chosen_work_folder() {
        let name = kit::WORK_FOLDER_VARIABLE;
        let folder = as_text(&folder)?;
        let assignment = format!("{name}={folder}");
        entry["env"] = json!({name: folder});
        line += &format!(" --env {}", quoted(&assignment)?);
        setting = Some(assignment);
    }
    line += &format!(" -- {}", quoted(program)?);
    // Under WSL, Claude Desktop runs on Windows. It can start this Linux program, and set its
    // variables, only through `wsl.exe`.
    if let Ok(distribution) = std::env::var("WSL_DISTRO_NAME") {
        let mut args = vec!["--distribution", &distribution, "--exec"];
        if let Some(setting) = &setting {
            args.extend(["env", setting]);
        }
        args.push(program);
        entry = json!({"command": "wsl.exe", "args": args});
    }
    let config = json!({"mcpServers": {"robo-helper": entry}});
    let shell = if cfg!(windows) { "PowerShell, in " } else { "" };
    Ok(format!(
        "\
Claude Code: run this in {shell}an empty folder, then start `claude` in that folder.

{line}

Claude Desktop: open Settings > Developer > Edit Config, add this, and restart the app.
If the file has \"mcpServers\" already, add only the \"robo-helper\" part inside it.

{config:#}

An app starts the program as it was last built. After you change your code, run
`cargo build --bin robo-helper` and restart the app."
    ))
}

/// Makes `word` one argument, for PowerShell on Windows and for any other shell elsewhere.
fn quoted(word: &str) -> Result<String> {
    if cfg!(windows) {
        return Ok(format!("'{}'", word.replace('\'', "''")));
    }
    Ok(shlex::try_quote(word)?.into())
}

fn as_text(path: &Path) -> Result<&str> {
    path.to_str().with_context(|| {
        let path = path.display();
        format!("an app's settings can't hold the path {path}. Rename that folder in plain letters")
    })
}
