//! Builds the toolbox that the options ask for: Rover's own tools, the policy, and the servers.

use crate::options::Options;
use crate::toolbox::Toolbox;
use crate::{Functions, excerpt, remote};
use anyhow::{Context, Result, bail, ensure};
use host::rules::Supplied;
use host::{Audit, Config, Connection, Host, Launch, Policy};
use mcp_lab::{log, say};
use serde_json::json;
use servers::{Tool, files};
use std::{env, fs};

/// The `notes.txt` of a new desk.
pub const SAMPLE_NOTES: &str = "order more vanilla\nfix the freezer door\ncall Zoë about cones\n";

pub fn toolbox(options: &Options, functions: Functions) -> Result<Toolbox> {
    ensure!(
        options.config.is_none() || options.policy.is_some(),
        "--config needs a --policy that names the tools to allow, because a tool is not allowed \
         just because a server lists it. Put --menu in place of the task to see the tools"
    );
    let local = local_tools(options)?;
    Toolbox::new(functions, local, start_host(options, false)?)
}

/// Prints every tool, and whether the model is offered it.
pub fn show_menu(options: &Options, functions: Functions) -> Result<()> {
    let local = local_tools(options)?;
    let mut host = start_host(options, true)?;
    let listed = host.listed();
    let visible = host.visible()?;
    let toolbox = Toolbox::new(functions, local, host)?;
    let field = |tool: &serde_json::Value, key: &str| excerpt(tool[key].as_str().unwrap_or(""));
    for tool in &toolbox.menu {
        say!(
            "offered  {:20}  {}",
            field(tool, "name"),
            field(tool, "description")
        );
    }
    for tool in listed
        .iter()
        .filter(|tool| !visible.iter().any(|name| tool["name"] == *name))
    {
        say!(
            "denied   {:20}  {}",
            field(tool, "name"),
            field(tool, "description")
        );
    }
    Ok(())
}

fn local_tools(options: &Options) -> Result<Vec<Tool>> {
    let problem = || {
        format!(
            "cannot set up {}. Choose another folder with --desk",
            options.desk.display()
        )
    };
    fs::create_dir_all(&options.desk).with_context(problem)?;
    let folder = options.folder.clone().unwrap_or(options.desk.join("files"));
    if options.folder.is_none() && fs::create_dir(&folder).is_ok() {
        fs::write(folder.join("notes.txt"), SAMPLE_NOTES).with_context(problem)?;
    }
    Ok(vec![
        files::read_file(&folder)?,
        files::list_files(&folder)?,
    ])
}

/// Starts the host and its servers. A server that the policy doesn't name is started only if
/// `every_server` is set.
fn start_host(options: &Options, every_server: bool) -> Result<Host> {
    let policy = match &options.policy {
        Some(file) => Policy::read(file)?,
        None if options.config.is_some() => {
            Policy::from_json(json!({"version": 1, "policy_version": "none", "servers": {}}))?
        }
        None => Policy::from_json(
            json!({"version": 1, "policy_version": "rover-default", "servers": {
                "notes": {"tools": ["add_note", "list_notes", "delete_note"]},
            }}),
        )?,
    };
    let config = match &options.config {
        Some(file) => Config::read(file)?,
        None => notes_server(options)?,
    };
    let user = env::var("USER")
        .or(env::var("LOGNAME"))
        .unwrap_or("unknown".into());
    let mut host = Host::new(
        policy,
        Supplied,
        Audit::open(&options.desk.join("audit.jsonl"), &user)?,
    );
    for (name, launch) in &config.servers {
        if !every_server && !host.policy.servers.contains_key(name) {
            log!(
                "rover: the policy doesn't name `{}`, so it was not started",
                excerpt(name)
            );
            continue;
        }
        let server = host.attach(name, launch, |launch| match &launch.url {
            Some(url) => remote::connect(url, &launch.headers, options.timeout),
            None => Connection::start(launch, options.timeout),
        })?;
        // Stop here, because a model that lacks a tool may still claim to have done the task.
        if let Err(why) = &server.state {
            bail!("{why}");
        }
    }
    warn_of_unknown_tools(&host);
    Ok(host)
}

/// Warns of each name in the policy that no server lists. It is probably misspelt, and the user
/// would otherwise wonder why the tool is denied.
fn warn_of_unknown_tools(host: &Host) {
    let listed = host.listed();
    for (server, allowed) in &host.policy.servers {
        for name in allowed.tools.iter().map(|tool| format!("{server}.{tool}")) {
            if !listed.iter().any(|tool| tool["name"] == name) {
                log!(
                    "rover: the policy allows `{}`, which no server lists",
                    excerpt(&name)
                );
            }
        }
    }
}

fn notes_server(options: &Options) -> Result<Config> {
    let text = |path: std::path::PathBuf| {
        path.to_str()
            .map(String::from)
            .with_context(|| format!("{} is not UTF-8. Rename it", path.display()))
    };
    let launch = Launch {
        command: Some(text(env::current_exe()?)?),
        args: vec![
            "--serve-notes".into(),
            text(options.desk.join("notes.json"))?,
        ],
        ..Launch::default()
    };
    Ok(Config {
        servers: [("notes".into(), launch)].into(),
    })
}
