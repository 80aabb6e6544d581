//! Unit C's client against servers that others wrote, and both ends against the official schemas.

use anyhow::{Context, Result};
use mcp_lab::client::{Client, ClientError, Settings};
use mcp_lab::prelude::*;
use mcp_lab::process::is_running;
use mcp_lab::rules::Supplied;
use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;
use xtask::root;

const NODE_SERVERS: [&str; 2] = [
    "@modelcontextprotocol/server-everything@2026.8.31",
    "@modelcontextprotocol/server-filesystem@2026.8.31",
];

/// Long enough for a heavily loaded machine.
const AMPLE: Duration = Duration::from_secs(120);

fn patient(allowed: &[&str]) -> Settings {
    Settings {
        probe_deadline: AMPLE,
        deadline: AMPLE,
        ..Settings::allowing(allowed)
    }
}

fn launch(words: Vec<OsString>, settings: Settings) -> Result<Client> {
    let command = move || {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]);
        command
    };
    Ok(Client::launch(
        command,
        Box::new(Supplied),
        Box::new(Supplied),
        settings,
    )?)
}

fn connect(words: Vec<OsString>, settings: Settings) -> Result<Client> {
    let mut client = launch(words, settings)?;
    client.initialize().with_context(|| client.stderr())?;
    println!("{:?}, with {} tools", client.era(), client.tools().len());
    Ok(client)
}

fn built(name: &str) -> Result<OsString> {
    Ok(mcp_lab::cargo::program(root(), name)?.into())
}

fn node_program(name: &str) -> Result<PathBuf> {
    Ok(testkit::node_modules_with(&NODE_SERVERS)?
        .join(".bin")
        .join(name))
}

#[test]
#[ignore = "needs node"]
fn server_everything_behind_npx() -> Result<()> {
    let modules = testkit::node_modules_with(&NODE_SERVERS)?;
    let words = vec![
        "npx".into(),
        "--offline".into(),
        "--prefix".into(),
        modules.join("..").into(),
        "mcp-server-everything".into(),
        "stdio".into(),
    ];
    let tools = ["echo", "get-tiny-image", "trigger-long-running-operation"];
    // No launcher starts in a millisecond, so the probe meets silence and is answered late.
    let mut client = connect(
        words,
        Settings {
            probe_deadline: Duration::from_millis(1),
            ..patient(&tools)
        },
    )?;
    let slow = client.send_call(tools[2], json!({"duration": 1, "steps": 20}))?;
    assert_eq!(
        client.call_tool("echo", json!({"message": "café"}))?,
        "Echo: café"
    );
    assert!(
        client
            .call_tool(tools[1], json!({}))?
            .contains("[image: image/png]")
    );
    assert!(client.wait(slow)?.contains("completed"));
    assert!(
        client
            .wire_log()
            .iter()
            .any(|entry| entry["text"].to_string().contains("notifications/progress"))
    );
    client.close();
    assert!(!is_running(client.server_id()));
    Ok(())
}

#[test]
#[ignore = "needs node"]
fn server_filesystem() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let file = scratch.path().canonicalize()?.join("stock.txt");
    let words = vec![
        node_program("mcp-server-filesystem")?.into(),
        scratch.path().into(),
    ];
    let settings = Settings {
        needs_approval: vec!["write_file".into()],
        ..patient(&["write_file", "read_text_file"])
    };
    let mut client = connect(words, settings)?;
    let stock = "vanilla 2\n".repeat(20_000);
    let write = json!({"path": file, "content": stock});
    assert!(client.call_tool("write_file", write.clone()).is_err() && !file.exists());
    client.approve("write_file", write.clone())?;
    client.call_tool("write_file", write)?;
    assert!(client.call_tool("read_text_file", json!({"path": file}))? == stock);
    let missing = client.call_tool(
        "read_text_file",
        json!({"path": file.with_extension("gone")}),
    );
    assert!(matches!(missing, Err(ClientError::Tool(_))), "{missing:?}");
    Ok(())
}

#[test]
#[ignore = "needs python"]
fn mcp_server_time() -> Result<()> {
    let program =
        testkit::python_environment(&["mcp-server-time==2026.10.19"])?.join("bin/mcp-server-time");
    let words = vec![program.into(), "--local-timezone=UTC".into()];
    let settings = patient(&["convert_time"]);
    let noon = json!({"source_timezone": "UTC", "time": "12:00", "target_timezone": "Asia/Tokyo"});
    let converted = connect(words, settings)?.call_tool("convert_time", noon)?;
    assert!(converted.contains("T21:00:00+09:00"), "{converted}");
    Ok(())
}

#[test]
fn an_rmcp_server_in_each_era() -> Result<()> {
    let words = vec![built("mcp-servers")?, "tickets".into()];
    let modern = "2026-07-28";
    for (ours, era) in [
        (vec![modern], Era::Modern(modern.into())),
        (vec!["2099-01-01", modern], Era::Modern(modern.into())),
        (vec![], Era::Legacy),
    ] {
        let modern_versions = ours.into_iter().map(String::from).collect();
        let mut client = connect(
            words.clone(),
            Settings {
                modern_versions,
                ..patient(&["get_ticket"])
            },
        )?;
        assert_eq!(client.era().map(|agreed| &agreed.0), Some(&era));
        assert!(
            client
                .call_tool("get_ticket", json!({"id": "9182"}))?
                .contains("Runner OOM")
        );
    }
    Ok(())
}

#[test]
#[ignore = "needs python"]
fn both_ends_keep_to_the_official_schemas() -> Result<()> {
    let Some(schemas) = std::env::var_os("MCP_LAB_SCHEMAS") else {
        // Unlike `eprintln!`, this is not hidden when the test passes.
        let notice =
            "SKIPPED both_ends_keep_to_the_official_schemas: set MCP_LAB_SCHEMAS to their folder\n";
        return Ok(std::io::stderr().write_all(notice.as_bytes())?);
    };
    let scratch = tempfile::tempdir()?;
    let server = built("teaching_server")?;
    let mut logs = Vec::new();
    for era in ["normal", "modern", "both-eras", "future-version"] {
        for habits in [
            "paged,progress,notify,server-requests,image,crlf",
            "tool-error",
            "rpc-error",
        ] {
            let log = scratch.path().join(logs.len().to_string());
            let words = vec![
                server.clone(),
                "--mode".into(),
                format!("{era},late,{habits}").into(),
                "--log".into(),
                log.clone().into(),
            ];
            let mut client = launch(words, patient(&["word_count"]))?;
            if client.initialize().is_ok() {
                let unwanted = client.send_call("word_count", json!({"text": "one"}))?;
                client.cancel(unwanted)?;
                // Every outcome is wanted in the log, the errors too.
                let _ = client.call_tool("word_count", json!({"text": "one two"}));
                let _ = client.call_tool("word_count", json!({"text": 3}));
            }
            logs.push(log.with_extension("wire"));
        }
    }
    let python = testkit::python_environment(&["jsonschema==4.26.0"])?.join("bin/python");
    testkit::run(
        Command::new(python)
            .arg(root().join("xtask/tests/unit_c/validate.py"))
            .arg(schemas)
            .args(logs),
    )
}
