//! The `files` server, which reads text files in one folder. Rover also uses `read_file` and
//! `list_files` directly, as its own tools.

use crate::folder::Folder;
use crate::server::{NoArguments, Server, Tool};
use anyhow::Result;
use serde::Deserialize;
use serde_json::json;
use std::path::Path;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ReadFile {
    path: String,
}

pub fn server(folder: &Path) -> Result<Server> {
    Ok(Server {
        name: "files",
        tools: vec![read_file(folder)?],
        ..Server::default()
    })
}

pub fn read_file(folder: &Path) -> Result<Tool> {
    let folder = Folder::open(folder)?;
    Ok(Tool::new(
        "read_file",
        "Reads a text file in the folder.",
        json!({"path": {"type": "string", "description": "Its path from the top of the folder."}}),
        move |ReadFile { path }| folder.read(&path),
    ))
}

pub fn list_files(folder: &Path) -> Result<Tool> {
    let folder = Folder::open(folder)?;
    Ok(Tool::new(
        "list_files",
        "Lists the files in the folder.",
        json!({}),
        move |NoArguments {}| {
            let names = folder.list()?;
            Ok(if names.is_empty() {
                "The folder is empty.".into()
            } else {
                names.join("\n")
            })
        },
    ))
}
