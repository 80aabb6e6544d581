//! `--connect`: what to tell an app, so that it can start this very program.

use crate::kit;
use anyhow::{Context, Result};
use serde_json::json;
use std::path::Path;

pub fn instructions() -> Result<String> {
    let program = std::env::current_exe().context("cannot tell where this program is")?;
    let mut entry = json!({"command": as_text(&program)?, "args": []});
    let mut line = "claude mcp add robo-helper".to_string();
    let mut in_wsl = vec![as_text(&program)?.to_string()];
    if let Some(folder) = kit::chosen_work_folder() {
        let name = kit::WORK_FOLDER_VARIABLE;
        let folder = as_text(&folder)?;
        entry["env"] = json!({name: folder});
        in_wsl.splice(..0, ["env".into(), format!("{name}={folder}")]);
        line += &format!(" --env {}", shlex::try_quote(&format!("{name}={folder}"))?);
    }
    line += &format!(" -- {}", shlex::try_quote(as_text(&program)?)?);
    // Claude Desktop runs on Windows, which can neither start this program nor set its variables.
    if let Ok(distribution) = std::env::var("WSL_DISTRO_NAME") {
        in_wsl.splice(
            ..0,
            ["--distribution".into(), distribution, "--exec".into()],
        );
        entry = json!({"command": "wsl.exe", "args": in_wsl});
    }
    let config = json!({"mcpServers": {"robo-helper": entry}});
    Ok(format!(
        "\
Claude Code: run this in an empty folder, then start `claude` in that folder.

{line}

Claude Desktop: open Settings > Developer > Edit Config, add this, and restart the app.
If the file has \"mcpServers\" already, add only the \"robo-helper\" part inside it.

{config:#}

An app starts the program as it was last built. After you change your code, run
`cargo build --bin robo-helper` and restart the app."
    ))
}

fn as_text(path: &Path) -> Result<&str> {
    path.to_str().with_context(|| {
        let path = path.display();
        format!("an app's settings can't hold the path {path}. Rename that folder in plain letters")
    })
}
